"""The `normsmith` command."""

import os
from importlib import import_module
from typing import Any

import click

from norms.errors import UserError

# A command's module loads only when it is called, so that `inspect` pays for neither Django nor torch.
# The flag says whether the command works on the home's database.
COMMANDS = {
    "serve": ("serving:serve", True),
    "web": ("serving:web", True),
    "worker": ("serving:worker", True),
    "sign-in-link": ("accounts:sign_in_link", True),
    "inspect": ("inspecting:inspect", False),
    "code": ("coding:code", False),
    "estimate": ("estimating:estimate", False),
    "fetch": ("importing:fetch", True),
    "import": ("importing:import_norms", True),
    "import-judgements": ("importing:import_judgements", True),
    "import-answers": ("importing:import_raw_answers", True),
    "publish-sample": ("samples:publish_sample", True),
    "free-text": ("samples:free_text", True),
    "import-suggestions": ("suggesting:import_suggestions", True),
    "import-variables": ("variables:import_variables", True),
    "variables": ("variables:variables", True),
    "import-results": ("offline:import_result_files", True),
    "plan": ("planning:plan", True),
    "add-words": ("words:add_words", True),
    "language-model": ("suggesting:language_model", True),
    "suggest": ("suggesting:suggest", True),
    "train": ("training:train", True),
    "predict": ("training:predict", True),
    "export": ("exporting:export", True),
    "evaluate": ("evaluating:evaluate", False),
    "simulate": ("simulating:simulate", False),
    "complete": ("completing:complete", False),
    "spaces": ("spaces:spaces", False),
    "use-space": ("choosing_spaces:use_space", True),
    "release": ("exporting:release", True),
    "backup": ("backups:backup", True),
    "restore": ("backups:restore", True),
    "doctor": ("doctor:doctor", True),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        target, uses_home = COMMANDS[cmd_name]
        if uses_home:
            import django

            os.environ["DJANGO_SETTINGS_MODULE"] = "norms_site.settings"
            django.setup()
        module, name = target.split(":")
        return getattr(import_module(f"norms_site.commands.{module}"), name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has gone
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            raise click.ClickException(f"{error.strerror or error}{place}.") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Grow semantic feature norms: a model proposes features, people verify them."""
