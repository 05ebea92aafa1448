"""Importing a long CSV of 100,000 pairs and of a million, beside Django's bulk_create of the same 100,000.

Works in a scratch database: SQLite, or one beside the database that DATABASE_URL names.
"""

import random
import time
from collections.abc import Callable

from benchmarks.scratch import scratch_site

PAIRS_A_CONCEPT = 25


def made_up_norms(pairs: int) -> bytes:
    chance, features = random.Random(0), range(pairs // 10)
    rows = (
        f"concept_{concept},has_feature_{feature},{chance.randint(2, 30)},type {feature % 7}\n"
        for concept in range(pairs // PAIRS_A_CONCEPT)
        for feature in chance.sample(features, PAIRS_A_CONCEPT)
    )
    return ("concept,feature,frequency,feature type\n" + "".join(rows)).encode()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run() -> None:
    from django.db import connection

    from norms.formats.reading import parse_norms
    from norms.models import Entry
    from norms.sources import Provenance
    from workflows.importing.norm_sets import import_to_named_project

    def bring(name: str, data: bytes) -> None:
        import_to_named_project(name=name, table=parse_norms(data), provenance=Provenance.of(name, data), by=None)

    small, large = made_up_norms(100_000), made_up_norms(1_000_000)
    small_time = seconds(lambda: bring("small", small))
    rows = list(Entry.objects.values("concept_id", "feature_id", "norm_set_id", "origin", "frequency"))
    Entry.objects.all().delete()
    baseline = seconds(lambda: Entry.objects.bulk_create((Entry(**row) for row in rows), batch_size=2000))
    rows.clear()
    large_time = seconds(lambda: bring("large", large))
    assert Entry.objects.count() == 1_100_000
    print(f"On {connection.display_name}")
    print(f"bulk_create of 100,000 entries {baseline:6.2f} s")
    print(f"import of 100,000 pairs        {small_time:6.2f} s  {small_time / baseline:5.2f} x bulk_create")
    print(f"import of 1,000,000 pairs      {large_time:6.2f} s  {large_time / small_time:5.2f} x 100,000")


if __name__ == "__main__":
    with scratch_site():
        run()
