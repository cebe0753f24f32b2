"""python -m benchmarks [--quick] [--tsplib DIR] [SECTION...]"""

import os
from importlib import import_module
from pathlib import Path

import click

# `commands` is first, because a child's peak memory counts what its parent held when it started.
SECTIONS = (
    "commands",
    "quality",
    "public_maps",
    "search",
    "attention",
    "own_maps",
    "grids",
    "rings",
    "proofs",
    "terminal",
)


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
@click.option("--quick", is_flag=True, help="Tiny samples, to find errors. Ignore the figures.")
@click.option(
    "--tsplib",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path(__file__).resolve().parents[2] / "shared" / "tsplib",
    help="A folder of TSPLIB files with optima.csv.  [default: ../shared/tsplib]",
)
def main(sections: tuple[str, ...], quick: bool, tsplib: Path) -> None:
    """Print the benchmark tables as Markdown: those of the sections named, or all."""
    # BLAS reads these when numpy is first imported.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    from benchmarks import common

    common.tsplib_folder = tsplib
    for section in sections or SECTIONS:
        for table in import_module(f"benchmarks.{section}").tables(quick):
            print(table, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
