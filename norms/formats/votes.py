"""What each value in a table of judgements means, and the verdict that several people's votes come to."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from norms.formats import vocabulary
from norms.formats.cells import is_missing, value_key
from norms.formats.options import ReadOptions
from norms.formats.report import Flag, Message, ReadError, Report, advice, listing, quoted
from norms.formats.table import Pair, VoteCounts

# A pair's verdict, or None if its votes do not settle it. The project supplies this.
Rule = Callable[[VoteCounts], bool | None]

# A feature is true of a concept if it is true of all or most of its kind.
_KNOWN: dict[str | float, bool | None] = {
    **dict.fromkeys([1.0, *vocabulary.YES, "verified", "all", "most"], True),
    **dict.fromkeys([0.0, *vocabulary.NO, "rejected", "some", "few"], False),
    **dict.fromkeys(vocabulary.UNDECIDED, None),
}
_VALUES_SHOWN = 40


class Vote(NamedTuple):
    pair: Pair
    voter: str
    answer: bool | None  # None is "unsure"


def is_known_value(cell: str, options: ReadOptions) -> bool:
    return value_key(cell) in _KNOWN or value_key(cell) in map(value_key, (*options.true, *options.false))


def meanings_of(cells: Iterable[str], options: ReadOptions, report: Report) -> dict[str, bool | None]:
    """Return true, false or, for one that abstains, None for each cell that is a judgement.

    The user's values replace the known ones. Without them, a value that is not known is a question.
    """
    keys = {cell: value_key(cell) for cell in dict.fromkeys(cells)}
    given = _given_values(options)
    has_quantifiers = not vocabulary.QUANTIFIERS.isdisjoint(set(keys.values()) - {"none"})
    # Beside "all" and "most", "none" is an answer. Elsewhere it is how Python writes an empty cell.
    known = given or (_KNOWN | {"none": False} if has_quantifiers else _KNOWN)
    # Beside true and false, a number below zero marks a gap. Beside true alone, it may be how false is written.
    has_false = not given and any(known.get(key) is False for key in keys.values())
    judged = {
        cell: key
        for cell, key in keys.items()
        if key in known or not (is_missing(cell) or (has_false and isinstance(key, float) and key < 0))
    }
    spelt = {key: cell.strip() for cell, key in reversed(judged.items())}
    values = {spelt[key]: known.get(key) for key in judged.values()}
    report.outline.values = dict(islice(values.items(), _VALUES_SHOWN))
    others = [text for text in values if value_key(text) not in known]
    if others:
        _ask_about_values(values, others, options)
    report.note_any("Values that mean neither true nor false, and abstain", map(quoted, others))
    if has_quantifiers and not given:
        report.note("'All' and 'most' were read as yes, and 'some', 'few' and 'none' as no")
    return {cell: known.get(key) for cell, key in judged.items()}


def _ask_about_values(values: dict[str, bool | None], others: list[str], options: ReadOptions) -> None:
    """Ask what the values mean, unless the user has said so in words that the table holds."""
    if not (options.true or options.false):
        cause = f"{listing(others)} {'is' if len(others) == 1 else 'are'} neither true nor false"
        if known := values.keys() - set(others):
            cause += f", beside {listing(text for text in values if text in known)}"
        way_out = "; say which values mean true", Flag("--true"), " and which false", Flag("--false")
        raise ReadError(Message(cause, *way_out, ", and any other abstains."))
    for meaning, flag, named in ((True, "--true", options.true), (False, "--false", options.false)):
        if named and meaning not in values.values():
            cause = f"No judgement is {listing(named, 'or')}"
            raise ReadError(Message(cause, Flag(flag), f"; choose among {listing(values)}."))


def _given_values(options: ReadOptions) -> dict[str | float, bool | None]:
    true, false = ({value_key(value): value for value in values} for values in (options.true, options.false))
    for key in true.keys() & false.keys():
        raise ReadError(advice(f"{quoted(true[key])} cannot mean both true and false; choose one", "--true or --false"))
    return {**dict.fromkeys(true, True), **dict.fromkeys(false, False)}


def decided_pairs(votes: Iterable[Vote], rule: Rule, report: Report) -> list[Pair]:
    """Decide each pair by `rule`. A pair that comes with a verdict has a researcher's ruling, which stands."""
    first: dict[tuple[str, str], Pair] = {}
    answers: dict[tuple[str, str], dict[str, bool | None]] = defaultdict(dict)
    for pair, voter, answer in votes:
        key = pair.concept, pair.feature
        first.setdefault(key, pair)
        if voter in answers[key]:
            heading = "One person judged a pair again, and the later answer counts"
            report.note(heading, f"{pair.text} on line {pair.line}")
        answers[key][voter] = answer
    decided = []
    for key, pair in first.items():
        given = list(answers[key].values())
        counts = VoteCounts(given.count(True), given.count(False), given.count(None))
        verdict = rule(counts) if pair.verdict is None else pair.verdict
        if verdict is None:
            tally = f"{counts.yes} yes, {counts.no} no, {counts.unsure} unsure"
            heading = "Left out pairs whose votes are tied, or fewer than the project's rule needs"
            report.note(heading, f"{pair.text} ({tally})")
        else:
            decided.append(pair._replace(verdict=verdict, votes=counts, extra=()))
    return decided
