"""The options of every command that reads a table."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from norms.formats import ReadOptions

Command = Callable[..., Any]

_LINE = click.IntRange(min=0)
# By the field of `ReadOptions` that each one fills.
_OPTIONS: dict[str, dict[str, Any]] = {
    "concept": {"metavar": "COL", "help": "The column of words, by name or number; or 'header', if each has a column."},
    "feature": {"metavar": "COL", "help": "The column of features, or several answer boxes: 3,4,5 or 3-5."},
    "frequency": {"metavar": "COL", "help": "The column of frequencies or judgements, several as 3-9, or 'none'."},
    "participant": {"metavar": "COL", "help": "The column of participants, if each row is one answer."},
    "word": {"metavar": "WORD", "help": "The one word that the whole table is about."},
    "true": {"metavar": "VALUE", "multiple": True, "help": "A judgement that means true. May be repeated."},
    "false": {"metavar": "VALUE", "multiple": True, "help": "One that means false. Any other abstains."},
    "min_frequency": {"metavar": "N", "type": click.FloatRange(min=0), "help": "Leave out rarer pairs."},
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook, or the file in a zip."},
    "header_row": {"metavar": "N", "type": _LINE, "help": "The line of the header, from 1; or 0 if there is none."},
    "skip_row": {"metavar": "N", "type": _LINE, "multiple": True, "help": "Leave this line out. May be repeated."},
    "transpose": {"is_flag": True, "help": "The matrix has its concepts across the top."},
    "encoding": {"metavar": "NAME", "help": "The text encoding, if not UTF-8, UTF-16 or Windows-1252."},
    "delimiter": {"metavar": "CHAR", "help": "What parts the columns: a character, 'tab' or 'space'."},
    "ignore": {"metavar": "COL", "multiple": True, "help": "Leave this column out. May be repeated."},
    "where": {"metavar": "COL=VALUE", "multiple": True, "help": "Read only such rows. May be repeated."},
    "count_rows": {"is_flag": True, "help": "Each row is one person's, though no column names them."},
    "split": {"metavar": "auto|none|SEPARATOR", "help": "How to part several answers in one cell."},
}
_OF_ANY_TABLE = ("concept", "sheet", "header_row", "skip_row", "encoding", "delimiter", "ignore", "where")


def _adding(*names: str) -> Callable[[Command], Command]:
    """Make a decorator that adds these options to a command, which receives them as one argument, `options`."""

    def add(command: Command) -> Command:
        @wraps(command)
        def with_options(*args: Any, **kwargs: Any) -> Any:
            options = ReadOptions(**{name: kwargs.pop(name) for name in names})
            return command(*args, options=options, **kwargs)

        for name in reversed(names):
            with_options = click.option(f"--{name.replace('_', '-')}", **_OPTIONS[name])(with_options)
        return with_options

    return add


read_options = _adding(*_OPTIONS)
word_list_options = _adding(*_OF_ANY_TABLE, "split")
variable_options = _adding(*_OF_ANY_TABLE)
