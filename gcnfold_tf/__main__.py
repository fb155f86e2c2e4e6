"""`python -m gcnfold_tf` is the `gcnfold` command."""

import sys

from gcnfold_tf.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
