"""Puts the top-level `saved_models/` inside the package. The rest is in `pyproject.toml`."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["gcnfold_tf*"]), "gcnfold_tf.saved_models"],
    package_dir={"gcnfold_tf.saved_models": "saved_models"},
    package_data={"gcnfold_tf": ["py.typed"], "gcnfold_tf.saved_models": ["*/*"]},
    include_package_data=False,
)
