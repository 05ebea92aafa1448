import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from annotation.blocks.updating import fill_now
from norms.formats import read_words
from norms.formats.files import read_bytes
from norms.formats.word_pairs import parse_word_pairs
from norms.formats.writers.files import whole_file
from norms.jobs import perform_now
from norms.projects.actions import get_project
from norms.stimuli.matching import DEFAULT_SETS, DEFAULT_SIZE
from norms.stimuli.numeric_matrix import VALUES
from norms_site.commands.home import project_option, uses_home
from norms_site.console import progress_bar, warn
from publishing.exports import FORMATS, ExportOptions, export_project, preview_export
from publishing.exports.blocks import COMPLETED
from publishing.exports.formats import block_of
from publishing.exports.options import DEFAULT_TOP
from publishing.releases.actions import get_release, start_release

_FILE = click.Path(dir_okay=False, allow_dash=True, path_type=Path)
_collected_option = click.option(
    "--collected-only",
    "--additions-only",
    is_flag=True,
    help="Only what was collected in this project: no row of any imported file.",
)
_FORMAT_LIST = "\b\nFormats:\n" + "\n".join(f"  {name:16}{format.title}" for name, format in FORMATS.items())


@click.command(epilog=_FORMAT_LIST)
@project_option
@click.option(
    "--format",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    metavar="FORMAT",
    help="By default long, or xlsx for a file that ends in .xlsx.",
)
@click.option("--output", required=True, type=_FILE, help="The file to write, or - for standard output.")
@click.option(
    "--set", default="", metavar="NAME", help="One norm set’s own rows. A file’s set is named after the file."
)
@click.option("--include-false", is_flag=True, help="Add the rejected pairs, and a verdict column.")
@_collected_option
@click.option("--imported-columns", is_flag=True, help="Add the other columns that the imported files had.")
@click.option("--raw", is_flag=True, help="For R and pandas: no apostrophe before formulas, and no byte-order mark.")
@click.option("--top", type=int, default=DEFAULT_TOP, show_default=True, help="Predictions for each word.")
@click.option(
    "--values",
    type=click.Choice([*VALUES, COMPLETED], case_sensitive=False),
    help="What the cells of numeric-matrix hold, and what cosines are over. By default, frequencies if there are any.",
)
@click.option(
    "--listers", type=int, metavar="N", help="For shares: people for each concept, where a file does not say."
)
@click.option("--min-cosine", type=float, metavar="X", help="Only the pairs with at least this cosine, which may be 0.")
@click.option("--max-cosine", type=float, metavar="X", help="Only the pairs with at most this cosine.")
@click.option("--pairs", type=click.Path(path_type=Path), help="Only these pairs: a table of primes and targets.")
@click.option(
    "--words", type=click.Path(path_type=Path), help="For rdm, its words in order. For matched, those to choose from."
)
@click.option("--feature-type", multiple=True, metavar="TYPE", help="For rdm: only such features. May be repeated.")
@click.option("--block", default="", metavar="NAME", help="For the completed formats and rdm, if there are several.")
@click.option("--differ", default="", metavar="MEASURE", help="For matched: a column of the concept table.")
@click.option("--match", multiple=True, metavar="MEASURE", help="A column that the sets match on. May be repeated.")
@click.option("--sets", type=int, default=DEFAULT_SETS, show_default=True, help="How many matched sets.")
@click.option("--size", type=int, default=DEFAULT_SIZE, show_default=True, help="Words in each matched set.")
@click.option("--seed", type=int, default=0, help="Another number gives other matched sets.")
@uses_home
def export(
    project_name: str, format: str | None, output: Path, pairs: Path | None, words: Path | None, **options: Any
) -> None:
    """Write a project's norms, stimuli, similarities, records or predictions to a file."""
    project = get_project(project_name)
    format = format or ("xlsx" if output.suffix.lower() == ".xlsx" else "long")
    options |= {"pairs": pairs and parse_word_pairs(read_bytes(pairs)), "words": words and read_words(words)}
    chosen = ExportOptions(**options)
    if block := block_of(project, format, chosen):
        with progress_bar() as progress:
            fill_now(block, progress)
    _write(output, export_project(project, format, chosen).chunks)
    warn(preview_export(project, format, chosen).notes)


@click.command()
@click.argument("name")
@project_option
@click.option("--notes", default="", help="For the release’s README.")
@_collected_option
@click.option(
    "--block", multiple=True, metavar="NAME", help="A block to hold, in place of every closed one. May be repeated."
)
@click.option("--no-blocks", is_flag=True, help="Hold no block.")
@click.option("--output", type=_FILE, help="Also write the release’s zip to this file.")
@click.option("--existing", is_flag=True, help="Make none: write the one that has this name to --output.")
@uses_home
def release(
    name: str,
    project_name: str,
    output: Path | None,
    existing: bool,
    block: tuple[str, ...],
    no_blocks: bool,
    **details: Any,
) -> None:
    """Freeze the norms as a named zip that can be cited, without what may not be passed on."""
    project = get_project(project_name)
    if existing:
        made = get_release(project, name)
    else:
        blocks = block if block or no_blocks else None
        made = start_release(project=project, name=name, by=None, queue=False, blocks=blocks, **details)
        with progress_bar() as progress:
            perform_now(made, progress)
    click.echo(f"The release “{made}” is whole, with the SHA-256 {made.sha256}.", err=output == Path("-"))
    warn(made.summary.get("notices", []))
    if output:
        with made.open() as file:
            _write(output, file.chunks())


def _write(output: Path, chunks: Iterable[bytes]) -> None:
    if output == Path("-"):
        sys.stdout.buffer.writelines(chunks)
    else:
        with whole_file(output) as file:
            file.writelines(chunks)
