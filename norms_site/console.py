"""What every command prints: results on standard output, progress and warnings on standard error."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import click
import rich.markup
import rich.progress
from rich import box
from rich.console import Console
from rich.table import Table

from norms.progress import Progress

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value, for programs.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2, allow_nan=False))


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(headings[0], title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in headings[1:]:
        table.add_column(heading, justify="right")
    for row in rows:
        table.add_row(*row)
    Console(width=max(Console().width, 100)).print(table)


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        click.echo(f"Note: {message}", err=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    console = Console(stderr=True)
    bars = rich.progress.Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    )
    with bars:
        bar = bars.add_task("", visible=False)

        def show(stage: str, done: int, total: int, loss: float | None = None) -> None:
            bars.update(bar, description=rich.markup.escape(stage), completed=done, total=total or None, visible=True)

        yield show
