"""`python -m gcnfold_tf.fit` is `gcnfold fit`."""

import sys

from gcnfold_tf.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["fit", *sys.argv[1:]]))
