"""`normsmith spaces`: build, compare and export vector spaces, with no database."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from modelling.evaluation.space_comparison import comparing, plot, questions
from modelling.evaluation.space_comparison.report import Report
from modelling.predictors import MODEL_NAMES
from modelling.spaces import DEFAULT_SPACE, open_space
from modelling.spaces.corpus import METHODS, BuildSettings, build_space
from modelling.spaces.corpus.settings import DOCUMENT_UNITS
from modelling.spaces.files import word2vec_file
from norms.errors import UserError
from norms.formats import ReadOptions, read_norms
from norms_site.commands.read_options import read_options
from norms_site.console import json_option, print_json, progress_bar, warn

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEW_FILE = click.Path(dir_okay=False, path_type=Path)


def _setting(name: str, help: str, **more: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    default = getattr(BuildSettings, name.replace("-", "_"))
    return click.option(f"--{name}", default=default, show_default=True, help=help, **more)


@click.group()
def spaces() -> None:
    """Fetch, build, compare and export word vectors.

    A SPACE is a spaCy pipeline, a vector file, a built space's folder, or a text encoder's hub name or folder.
    """


@spaces.command()
@click.argument("space", default=DEFAULT_SPACE)
def prepare(space: str) -> None:
    """Download and convert a space now, rather than at its first use."""
    with progress_bar() as progress:
        opened = open_space(space, progress)
    click.echo(f"{space} is ready, with {opened.dimensions:,} dimensions.")


@spaces.command()
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--output", required=True, type=click.Path(path_type=Path), help="A new folder for the space.")
@_setting("method", "How words become vectors.", type=click.Choice(list(METHODS)))
@_setting("documents", "What makes one document of the corpus.", type=click.Choice(DOCUMENT_UNITS))
@_setting("dimensions", "The vectors' length. Each method has its own default.", type=int)
@_setting("window", "How many words on either side are a word's context.")
@_setting("min-count", "Leave out rarer words.")
@_setting("max-words", "Keep no more than this many of the commonest words.")
@_setting("epochs", "Passes over the corpus, for skip-gram, CBOW and fastText.")
@_setting("threads", "More are faster for those three, but only 1 repeats exactly.")
@_setting("seed", "The same seed gives the same space.")
@_setting("encoding", "The text encoding, if not UTF-8, UTF-16 or Windows-1252.")
@json_option
def build(corpus: Path, output: Path, as_json: bool, **settings: Any) -> None:
    """Build a space from a text file, or a folder or zip of text files."""
    with progress_bar() as progress:
        space = build_space(corpus, output, BuildSettings(**settings), progress)
    if as_json:
        print_json(
            {"space": str(output), "words": len(space.vocabulary), "dimensions": space.dimensions, **space.about}
        )
        return
    click.echo(
        f"Built {output}: {len(space.vocabulary):,} words in {space.dimensions:,} dimensions, "
        f"from {space.about['tokens']:,} words of text in {space.about['document_count']:,} documents."
    )
    warn(space.about["notes"])


@spaces.command()
@click.argument("names", metavar="SPACE...", nargs=-1, required=True)
@click.option("--norms", type=_FILE, help="Measure coverage and held-out overlap on these norms.")
@read_options
@click.option("--model", type=click.Choice(MODEL_NAMES), default=comparing.DEFAULT_MODEL, show_default=True)
@click.option("--splits", type=click.IntRange(1, 100), default=comparing.DEFAULT_SPLITS, show_default=True)
@click.option("--similarity", type=_FILE, multiple=True, help="Rows of two words and a rating.")
@click.option("--analogies", type=_FILE, multiple=True, help="Rows of four words.")
@click.option("--synonyms", type=_FILE, multiple=True, help="Columns headed word and answer, and other choices.")
@click.option("--english/--no-english", default=True, help="Run WordSim-353, SimLex-999 and word2vec's analogies.")
@click.option("--plot", "image", type=_NEW_FILE, help="Also draw the table, as .svg, .png or .pdf.")
@json_option
def compare(
    names: tuple[str, ...],
    norms: Path | None,
    options: ReadOptions,
    model: str,
    splits: int,
    english: bool,
    image: Path | None,
    as_json: bool,
    **files: tuple[Path, ...],
) -> None:
    """Score spaces side by side."""
    if image and (image.suffix[1:].lower() not in plot.FORMATS or not image.parent.is_dir()):
        raise UserError(f"The plot cannot be saved as {image}: name a .svg, .png or .pdf file in a folder that exists.")
    if not (norms or english or any(files.values())):
        raise UserError("There is nothing to measure: give --norms, or a file of word tests.")
    tests = questions.published_tests() if english else questions.WordTests()
    for kind, paths in files.items():
        for path in paths:
            warn(tests.read(kind, path))
    matrix = read_norms(norms, options).to_matrix() if norms else None
    with progress_bar() as progress:
        opened = {name: open_space(name, progress) for name in names}
        report = comparing.compare_spaces(opened, tests, matrix, model=model, splits=splits, progress=progress)
    if as_json:
        print_json(report.to_json())
    else:
        _print_table(report)
        warn(report.warnings)
    if image:
        image.write_bytes(plot.plot_report(report, image.suffix[1:].lower()))


def _print_table(report: Report) -> None:
    table = Table("Space", box=None)
    for measure in report.measures:
        table.add_column(Text(measure), justify="right")
    for space in report.spaces:
        cells = ((report.text(space, measure), report.detail(space, measure)) for measure in report.measures)
        table.add_row(Text(space), *(Text.assemble(text, (detail and f"\n{detail}", "dim")) for text, detail in cells))
    console = Console()
    table.columns[0].overflow = "fold"
    (console if console.is_terminal else Console(width=500)).print(table)


@spaces.command()
@click.argument("space")
@click.option("--output", required=True, type=_NEW_FILE, help="The file to write.")
@click.option("--binary", is_flag=True, help="Write word2vec's binary format, not its text format.")
@click.option("--norms", type=_FILE, help="Write only these norms' concepts, under their labels.")
@read_options
def export(space: str, output: Path, binary: bool, norms: Path | None, options: ReadOptions) -> None:
    """Write a space in word2vec's format."""
    if not output.parent.is_dir():
        raise UserError(f"There is no folder {output.parent}: make it first.")
    concepts = read_norms(norms, options).to_matrix().concepts if norms else None
    with progress_bar() as progress, tempfile.TemporaryDirectory(dir=output.parent, prefix=".") as scratch:
        count, blocks = word2vec_file(open_space(space, progress), concepts, binary=binary, progress=progress)
        with (partial := Path(scratch) / "vectors").open("wb") as file:
            file.writelines(blocks)
        partial.replace(output)
    click.echo(f"Wrote {count:,} vectors to {output}.")
    if concepts and count < len(concepts):
        warn([f"{len(concepts) - count:,} concepts have no vector in this space, and were left out."])
