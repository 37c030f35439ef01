"""Skipping the tests of a recipe whose tool is not installed."""

import pytest

import taxbench
from taxbench.classifiers.runner.prepared import prepare_classifiers


def need(name):
    try:
        prepare_classifiers([name], "nt")
    except taxbench.TaxbenchError as error:
        pytest.skip(str(error))
