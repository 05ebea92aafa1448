"""A block through the site's own tables: `python -m benchmarks.blocks.on_the_site --help`."""

import click

from benchmarks.scratch import scratch_site


@click.command()
@click.option("--rater", "raters", type=int, multiple=True, default=[3], help="Which of Leuven's raters to replay.")
@click.option("--large", is_flag=True, help="Instead, time an update of 500 words by 2,000 features.")
@click.option("--trained", is_flag=True, help="Train the ensemble first, so that its scores are a signal.")
def main(raters: tuple[int, ...], large: bool, trained: bool) -> None:
    with scratch_site():
        from benchmarks.blocks import projects

        if large:
            projects.time_an_update(projects.large_block(500, 2000, trained=trained))
        for number in () if large else raters:
            projects.replay_leuven(number, trained=trained)


main()
