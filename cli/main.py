"""The `taxbench` command. Command modules import only click until they run, so that it starts quickly."""

import atexit
import gc
import importlib
import logging
import os
import pkgutil
import sys

import click

from taxbench.cli import commands
from taxbench.cli.options import cli
from taxbench.common.errors import TaxbenchError

# Importing pandas or numba makes many objects and no garbage. Collecting them is a third of start-up.
gc.set_threshold(100_000)
atexit.register(gc.freeze)

for module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{module.name}")


def main(args: list[str] | None = None) -> None:
    log = logging.getLogger("taxbench")
    log.handlers = [logging.StreamHandler(sys.stderr)]
    log.setLevel(logging.INFO)
    try:
        cli.main(args, prog_name="taxbench")
    except (TaxbenchError, OSError) as error:
        if os.environ.get("TAXBENCH_TRACEBACK"):
            raise
        click.echo(f"error: {error}", err=True)
        sys.exit(1)
