"""The order of the tests, which matters for speed alone. `--shuffle SEED` checks that it matters for nothing else."""

import random

import pytest

# Started first, so that no process is left with one of them at the end while the others have nothing to do.
SLOWEST_FILES = [
    "predictors/test_mcrae.py",
    "spaces/test_contract.py",  # needs no GloVe, so it fills the time in which the first file downloads that
    "server/test_faults.py",
    "server/test_serve.py",
    "stored/test_earlier_releases.py",
    "server/test_stopping.py",
    "server/test_first_start.py",
    "server/test_upkeep.py",
    "consistency/test_state_machine.py",
    "verifying/test_leasing.py",
    "studies/test_leuven_replay.py",
    "stored/test_upgrades.py",
    "api/test_schemathesis.py",
]


def pytest_addoption(parser):
    parser.addoption("--shuffle", type=int, metavar="SEED", help="run the files, and each one's tests, in random order")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    files = {}
    for item in items:
        files.setdefault(item.path, []).append(item)
    if (seed := config.getoption("shuffle")) is not None:
        dice = random.Random(seed)
        ordered = [dice.sample(tests, len(tests)) for tests in dice.sample(list(files.values()), len(files))]
    else:
        ordered = sorted((sorted(tests, key=lambda test: not _uses_site(test)) for tests in files.values()), key=_turn)
    items[:] = [test for tests in ordered for test in tests]


def _uses_site(test):
    return "site" in test.fixturenames


def _turn(tests):
    """The slowest files; then those that use the site, in a row so that one server does for them; then the rest."""
    name = "/".join(tests[0].path.parts[-2:])
    if name in SLOWEST_FILES:
        return 0, SLOWEST_FILES.index(name)
    if _uses_site(tests[0]):
        return 1, not _uses_site(tests[-1])
    return 2, 0
