import sys
from dataclasses import asdict

import click

from norms_site.console import json_option, print_json
from norms_site.diagnosis import diagnose

MARKS = {True: ("ok", "green"), False: ("PROBLEM", "red"), None: ("-", None)}


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Say what is wrong with the database, broker, worker, vectors or disk, and how to mend it."""
    findings = list(diagnose())
    healthy = all(finding.ok for finding in findings)
    if as_json:
        print_json({"ok": healthy, "findings": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            mark, colour = MARKS[finding.ok]
            click.echo(f"{click.style(f'{mark:<8}', fg=colour)} {finding.part:<9} {finding.text}")
    sys.exit(0 if healthy else 1)
