from typing import Any

import click

import taxbench
from taxbench.cli import options
from taxbench.cli.cutting import primer_options
from taxbench.cli.libraries import library_options
from taxbench.cli.printing import say, show

EXAMPLES = 10


@options.cli.command()
@click.argument("file", required=False)
@click.option("--taxonomy", metavar="FILE", help="The lineages, if the library is a bare FASTA.")
@click.option("--benchmark", metavar="NAME", help="Audit this benchmark's reference, and store the result.")
@click.option("--checklist", metavar="FILE", help="Species that the library should cover.")
@click.option(
    "--part",
    type=click.Choice(["ranks", "summary", "findings"]),
    help="Print one part in full.  [default: a digest of all as a table, or else the findings]",
)
@primer_options
@library_options
@options.output
@options.db
def audit(file: str | None, part: str | None, output: str, **arguments: Any) -> None:
    """Check the health of a reference library.

    \b
    taxbench audit library.fasta --checklist flora.txt
    taxbench audit library.fasta --output tsv > findings.tsv
    taxbench audit --benchmark coi
    """
    if (file is None) == (arguments["benchmark"] is None):
        raise click.UsageError("Give either a FILE or --benchmark.")
    result = taxbench.audit(file, **arguments)
    if part or output != "table":
        say(result)
        show(getattr(result, part or "findings"), output)
        return
    click.echo(result)
    examples = result.findings.groupby("finding").head(EXAMPLES)
    for table in (result.ranks, result.summary.dropna(), examples):
        if len(table):
            click.echo()
            show(table)
    if len(examples) < len(result.findings):
        say(f"\nThese are the first {EXAMPLES} findings of each kind. Add --part findings for all of them.")
