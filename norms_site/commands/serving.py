import webbrowser
from pathlib import Path

import click
from django.conf import settings
from django.db import connection
from django.urls import reverse

from annotation.tasks.verifying.rounds.actions import start_round
from modelling.models import Setup
from modelling.project_spaces.vector_download import start_download
from norms.formats import ReadOptions
from norms.models import Project
from norms.people.accounts import ensure_site_admin, password_path
from norms_site import launcher
from norms_site.commands.home import uses_home

host_option = click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines in.")
port_option = click.option("--port", default=8000, type=click.IntRange(1, 65535), show_default=True)
processes_option = click.option("--processes", default=2, type=click.IntRange(1, 64), help="Web server processes.")


@click.command()
@host_option
@port_option
@processes_option
@click.option("--norms", type=click.Path(path_type=Path), help="Import this file, train on it, and open its project.")
@click.option("--no-browser", is_flag=True, help="Do not open the site in a browser.")
@uses_home
def serve(host: str, port: int, processes: int, norms: Path | None, no_browser: bool) -> None:
    """Start the site and its worker. Ctrl-C stops both."""
    launcher.check_port_is_free(host, port)
    # The site never waits for the download, and so neither for a training that needs it.
    is_fetching = start_download()
    path = _import_and_train(norms, in_background=is_fetching).get_absolute_url() if norms else reverse("home")
    admin = ensure_site_admin()
    site = settings.PUBLIC_URL or launcher.local_url(host, port)
    link = None if admin.has_usable_password() else site + password_path(admin)
    connection.close()

    def announce() -> None:
        click.echo(f"Normsmith is running at {site}{path} (Ctrl-C stops it). Its data is in {settings.HOME}")
        if is_fetching:
            click.echo("The word vectors (310 MB) are being fetched, once. The site shows the progress.", err=True)
        if link:
            click.echo(f"Set the password of “{admin}” with this link, which works once:\n{link}")
        if not no_browser:
            webbrowser.open(link or site + path)

    launcher.run_site(host, port, processes, announce)


@click.command()
@host_option
@port_option
@processes_option
@uses_home
def web(host: str, port: int, processes: int) -> None:
    """Start the web server alone."""
    launcher.check_port_is_free(host, port)
    launcher.become_web_server(host, port, processes)


@click.command()
@click.option("--jobs", default=launcher.DEFAULT_JOBS, type=click.IntRange(1, 64), help="How many to do at once.")
@uses_home
def worker(jobs: int) -> None:
    """Start a worker alone."""
    connection.close()
    launcher.run_worker(jobs)


def _import_and_train(file: Path, *, in_background: bool) -> Project:
    # Loaded only now: this process lives as long as the site does, and most starts need neither.
    from norms_site.commands.importing import import_file
    from norms_site.commands.training import train_now

    project = import_file(file, file.stem, ReadOptions())
    if Setup.of(project).run is not None:
        return project
    if in_background:
        start_round(project=project, by=None)
    else:
        train_now(project)
    return project
