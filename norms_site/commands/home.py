"""What the commands that work on the home's database share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from norms_site.preparing import prepare_home

project_option = click.option("--project", "project_name", required=True, metavar="NAME", help="The project's name.")


def uses_home(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def prepared(*args: Any, **kwargs: Any) -> None:
        prepare_home()
        command(*args, **kwargs)

    return prepared
