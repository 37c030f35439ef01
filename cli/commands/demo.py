import click

import taxbench
from taxbench.cli import options
from taxbench.cli.printing import say


@options.cli.command()
@click.option("--out", metavar="DIR", default="taxbench-demo", help="Where the data, registry and site go.")
@click.option("--db", metavar="FILE", help="The registry.  [default: DIR/taxbench.duckdb]")
@options.overwrite
def demo(out: str, db: str | None, overwrite: bool) -> None:
    """Simulate barcodes, run classifiers on them, score them and build the site.

    \b
    taxbench demo --out demo
    """
    say(f"The data is simulated. Open {taxbench.demo(out, overwrite=overwrite, db=db)}")
