"""The `gcnfold` command. Each module imports its work late, so that `--help` answers at once."""
