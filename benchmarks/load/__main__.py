import click

from benchmarks.scratch import scratch_site


@click.command()
@click.argument("sizes", nargs=-1, type=int)
@click.option("--raters", type=int, help="The size of each crowd: by default 200 on PostgreSQL and 30 on SQLite.")
@click.option("--seconds", default=20, help="How long each crowd works once it has arrived. 0 leaves the crowds out.")
def main(sizes: tuple[int, ...], raters: int | None, seconds: int) -> None:
    """Measure at each number of proposals: by default 10,000, 100,000 and 1,000,000."""
    with scratch_site():
        from benchmarks.load.measuring import measure

        measure(list(sizes) or [10_000, 100_000, 1_000_000], raters, seconds)


main()
