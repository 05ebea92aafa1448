"""Exporting 100,000 pairs and a million, beside a bare csv.writer over three columns of the same 100,000.

Works in a scratch database: SQLite, or one beside the database that DATABASE_URL names.
Each step has a process of its own, so that its peak memory is its own.
"""

import csv
import os
import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.importing import made_up_norms, seconds

SMALL, LARGE = 100_000, 1_000_000


def create_database() -> str:
    from django.db import connection

    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    return connection.display_name


def destroy_database() -> None:
    from django.db import connection

    connection.creation.destroy_test_db(verbosity=0)


def fill(pairs: int) -> None:
    from norms.formats.reading import parse_norms
    from norms.sources import Provenance
    from workflows.importing.norm_sets import import_to_named_project

    data = made_up_norms(pairs)
    import_to_named_project(name=str(pairs), table=parse_norms(data), provenance=Provenance.of("a.csv", data), by=None)


def bare_export(output: Path) -> float:
    from norms.models import Entry

    rows = Entry.objects.values_list("concept__label", "feature__label", "frequency")
    with output.open("w", newline="") as file:
        return seconds(lambda: csv.writer(file).writerows(rows.iterator(5000)))


def export(pairs: int, output: Path) -> tuple[float, float]:
    """Seconds, and the process's peak memory in MiB."""
    from norms.formats.writers.files import whole_file
    from norms.projects.actions import get_project
    from publishing.exports import export_project

    def write() -> None:
        with whole_file(output) as file:
            file.writelines(export_project(get_project(str(pairs))).chunks)

    taken = seconds(write)
    with output.open("rb") as file:
        assert sum(1 for _ in file) == pairs + 1
    return taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def in_scratch_database(step: Callable[..., Any], *arguments: Any) -> Any:
    import django
    from django.conf import settings
    from django.db import connection

    django.setup()
    name = f"{settings.HOME}/benchmark.sqlite3" if connection.vendor == "sqlite" else "normsmith_export_benchmark"
    connection.settings_dict["TEST"]["NAME"] = connection.settings_dict["NAME"] = name
    return step(*arguments)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        os.environ.update(NORMSMITH_HOME=home, DJANGO_SETTINGS_MODULE="norms_site.settings")
        output = Path(home, "norms.csv")

        def run(*step: Any) -> Any:
            return processes.submit(in_scratch_database, *step).result()

        print(f"On {run(create_database)}")
        try:
            run(fill, SMALL)
            bare, (small, small_peak) = run(bare_export, output), run(export, SMALL, output)
            run(fill, LARGE)
            large, large_peak = run(export, LARGE, output)
        finally:
            run(destroy_database)
    print(f"bare csv.writer, 100,000 pairs  {bare:6.2f} s")
    print(f"export of 100,000 pairs         {small:6.2f} s  {small / bare:5.2f} x bare     peak {small_peak:4.0f} MiB")
    print(f"export of 1,000,000 pairs       {large:6.2f} s  {large / small:5.2f} x 100,000  peak {large_peak:4.0f} MiB")


if __name__ == "__main__":
    main()
