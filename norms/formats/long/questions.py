"""What a long table leaves in doubt. Each check asks the user, where reading on would be a guess."""

import shlex
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

from norms.formats import headers, vocabulary
from norms.formats.cells import example_of_a_list, is_missing, mostly_numbers
from norms.formats.headers import SURE, fit, is_circumstance, plain, reference
from norms.formats.long.columns import Columns
from norms.formats.options import ReadOptions
from norms.formats.report import Message, NoTableError, ReadError, listing, question, quoted
from norms.formats.sheet import Grid
from norms.formats.table import Pair

FEW_VALUES = 12  # a column with no more than these sorts the rows into kinds
_VOTES = {"yes", "no", "unsure", "undo", "true", "false", "1", "0", "1.0", "0.0"} | vocabulary.QUANTIFIERS
_VOTE_NAMES = {"answer", "vote", "response", "judgement", "judgment"}
_SAMPLE = 200


def holds_votes(grid: Grid, index: int) -> bool:
    values = grid.values(index) - {"", "na"}
    return bool(values) and values <= _VOTES


def refuse_votes(grid: Grid, columns: Columns) -> None:
    """Refuse a table that has a column of votes, even beside frequencies."""
    for index in [*columns.unused(grid), *([] if columns.type is None else [columns.type])]:
        name, values = plain(grid.names[index]), grid.values(index)
        is_verdict = name in vocabulary.VERDICT_NAMES or index == columns.type
        says_no = is_verdict and len(values) > 1 and not values.isdisjoint({"no", "false"})
        if (name in _VOTE_NAMES or says_no) and holds_votes(grid, index):
            raise _votes_error(grid, index)


def refuse_votes_as_answers(grid: Grid, columns: Columns) -> None:
    """Refuse answers that are all yes or no."""
    first = columns.features[0]
    if all(holds_votes(grid, index) for index in columns.features):
        cause = f"The table holds yes and no answers in {quoted(grid.name(first))}, not listed features"
        has_features = any(fit(grid.names[index], "feature") for index in columns.unused(grid))
        way_out = _as_judgements(grid, first) if has_features else ("name the column of answers", "--feature")
        raise NoTableError(question(cause, way_out))


def refuse_rows_of_votes(grid: Grid) -> None:
    """Refuse, as a matrix of norms, a table in which each concept has several rows of yes and no."""
    for concept in headers.best_fits(grid.names, "concept")[:1]:
        if grid.distinct(concept) * 2 > len(grid.rows):
            return
        if sum(holds_votes(grid, index) for index in range(len(grid.names))) > 1:
            cause = "Each concept has several rows of yes and no, as when people judge features"
            raise NoTableError(question(cause, ("import the file as judgements", "import-judgements")))


def ask_about_judged_features(grid: Grid, columns: Columns) -> None:
    """Ask whether a few answers, given again and again beside a column of features, judge those features."""
    answers, values = columns.features[0], grid.values(columns.features[0])
    shown = [index for index in columns.unused(grid) if fit(grid.names[index], "feature") == SURE]
    if shown and len(values) <= min(FEW_VALUES, len(grid.rows) / 2) and not _rewords(grid, shown[0], answers):
        cause = f"The column {_with_values(grid, answers)} may judge the features in {quoted(grid.name(shown[0]))}"
        as_answers = "say that it holds the answers", f"--feature {reference(grid, answers)}"
        raise ReadError(question(cause, _as_judgements(grid, answers), as_answers))


def _votes_error(grid: Grid, index: int) -> NoTableError:
    cause = f"The table holds yes and no answers in {quoted(grid.name(index))}, not listed features"
    return NoTableError(question(cause, _as_judgements(grid, index), _ignoring(grid, [index])))


def _as_judgements(grid: Grid, index: int) -> tuple[str, str]:
    return "import it as judgements", f"import-judgements --frequency {reference(grid, index)}"


def _ignoring(grid: Grid, indexes: list[int]) -> tuple[str, str]:
    flags = " ".join(f"--ignore {reference(grid, index)}" for index in indexes[:FEW_VALUES])
    return "ignore that column" if len(indexes) == 1 else "ignore those columns", flags


def _with_values(grid: Grid, index: int) -> str:
    values = list(dict.fromkeys(cell.strip() for cell in grid.column(index)))
    return f"{quoted(grid.name(index))} ({', '.join(map(quoted, values[:4]))}{', …' * (len(values) > 4)})"


def varies_within(grid: Grid, group: int, index: int) -> bool:
    """Tell whether a column may say more than `group` does. One that only describes the concept does not."""
    groups = grid.distinct(group)
    return groups == len(grid.rows) or grid.distinct(group, index) > groups


def tells_repeats_apart(grid: Grid, columns: Columns, index: int) -> bool:
    """Tell whether pairs come again with another value here, more often than slips of the hand would explain."""
    pair = columns.concept, columns.features[0]
    return grid.distinct(*pair, index) > grid.distinct(*pair) * 1.02


def ask_about_leftovers(grid: Grid, columns: Columns, options: ReadOptions, judged: Collection[int] = ()) -> None:
    """Ask about each column that varies and has no role, since it may change what a row means.

    This is for tables without frequencies. `judged` are the columns of judgements, if the table has any.
    """
    grid = replace(grid)
    grid.keep_rows([at for at, row in enumerate(grid.rows) if any(row[i].strip() for i in columns.features)])
    varying = [index for index in _leftovers(grid, columns) if index not in judged]
    person, asked = columns.participant, []
    if person is None and (person := _likely_participant(grid, columns, varying)) is not None:
        varying.remove(person)
        if not (options.participant or options.count_rows or options.frequency):
            asked.append(participant_question(grid, person))
    numbers_are_settled = columns.are_typed or bool(judged) or headers.is_none(options.frequency)
    doubtful = [
        index
        for index in varying
        if not _only_describes(grid, columns, person, index)
        and not (numbers_are_settled and mostly_numbers(grid.values(index)) and not holds_votes(grid, index))
    ]
    if doubtful:
        may_be_judged = not (judged or columns.are_typed)
        asked.append(_leftover_question(grid, doubtful, may_be_judged, may_count=may_be_judged and person is None))
    if asked:
        raise ReadError(asked[0] if len(asked) == 1 else Message(asked[0], " ", asked[1]))


def _leftovers(grid: Grid, columns: Columns) -> list[int]:
    """Return the columns that vary, have no role and do more than number the rows."""
    unused = columns.unused(grid)
    if columns.type is not None and fit(grid.names[columns.type], "type") < headers.SURE_QUALIFIED:
        # A bare "type" may be the trial's, such as target or foil. A feature's type stays with its feature.
        feature = columns.features[0]
        unused += [columns.type] * (grid.distinct(feature, columns.type) > grid.distinct(feature) * 1.1)
    return [index for index in unused if len(grid.values(index)) > 1 and not headers.counts_rows(grid, index)]


def _only_describes(grid: Grid, columns: Columns, person: int | None, index: int) -> bool:
    """Tell whether a column is about the concept, the person, the feature's wording or the circumstances."""
    name, values, feature = grid.names[index], grid.values(index), columns.features[0]
    if is_circumstance(name) or all(map(is_missing, values)):
        return True
    if _rewords(grid, feature, index) or (len(values) > FEW_VALUES and not mostly_numbers(values)):
        return True
    if plain(name) in vocabulary.VERDICT_NAMES or fit(name, "frequency"):
        return False
    is_coding = plain(name) in vocabulary.CODINGS or fit(name, "feature") >= headers.SURE_QUALIFIED
    if is_coding and not holds_votes(grid, index):
        return True
    if any(not varies_within(grid, group, index) for group in (columns.concept, person) if group is not None):
        return True
    # Foils are often features that no concept has, so a mark of true or false may follow the feature too.
    features_recur = grid.distinct(columns.concept, feature) > grid.distinct(feature) + FEW_VALUES
    return len(values) > 3 and features_recur and not varies_within(grid, feature, index)


def _rewords(grid: Grid, feature: int, index: int) -> bool:
    """Tell whether most cells share a word with their row's feature, as a raw answer or a sentence does."""
    rows = grid.rows[:: max(1, len(grid.rows) // _SAMPLE)]
    shared = [set(plain(row[feature]).split()) & set(plain(row[index]).split()) for row in rows]
    return sum(any(map(str.isalpha, words)) for words in shared) * 2 > len(rows)


def _leftover_question(grid: Grid, doubtful: list[int], may_be_judged: bool, *, may_count: bool) -> Message:
    first = doubtful[0]
    if len(doubtful) == 1 and may_be_judged and holds_votes(grid, first):
        return Message(_votes_error(grid, first).summary)
    shown = "; ".join(_with_values(grid, index) for index in doubtful[:FEW_VALUES])
    cause = f"The column {shown} varies" if len(doubtful) == 1 else f"The columns {shown} vary"
    cause += " and may change what a row means"
    kinds = [index for index in doubtful if len(grid.values(index)) <= FEW_VALUES]
    numbers = [index for index in doubtful if mostly_numbers(grid.values(index)) and not holds_votes(grid, index)]
    ways_out = []
    if numbers and may_count:
        cause += f", or {quoted(grid.name(numbers[0]))} may hold the frequencies"
        ways_out.append(("say so", f"--frequency {reference(grid, numbers[0])}"))
    if kinds and may_be_judged:
        ways_out.append(_as_judgements(grid, kinds[0]))
    if kinds:
        ways_out.append(("read only the rows with one value", f"--where {reference(grid, kinds[0])}=VALUE"))
    return question(cause, *ways_out, _ignoring(grid, doubtful))


def named_like_participants(grid: Grid, indexes: Iterable[int]) -> list[int]:
    """Return the columns with names such as `anon_worker_id`, which only hint at the role."""
    names = {index: plain(grid.names[index]).split() for index in indexes}
    people = vocabulary.ROLES["participant"].sure | {"user", "person", "annotator", "prolific", "turker"}
    marks = vocabulary.ROLE_QUALIFIERS["participant"] | people | {"name", "hash"}
    return [
        index
        for index, words in names.items()
        if not people.isdisjoint(words) and words[-1] in marks and headers.holds_ids(grid, index)
    ]


def _likely_participant(grid: Grid, columns: Columns, varying: list[int]) -> int | None:
    """Return the column that is named like one of participants, or else that parts the rows as people would."""
    if named := named_like_participants(grid, varying):
        return max(named, key=grid.distinct)
    pair = columns.concept, columns.features[0]

    def may_name_people(index: int) -> bool:
        name, values = grid.names[index], grid.values(index)
        is_id = plain(name).endswith("id")
        is_known = plain(name) in vocabulary.VERDICT_NAMES | vocabulary.CODINGS or fit(name, "feature")
        if is_known or (is_circumstance(name) and not is_id) or holds_votes(grid, index):
            return False
        recurs = len(values) < len(grid.rows) * 0.7 or not (is_id or mostly_numbers(values))
        are_phrases = sum(" " in value for value in values) * 2 > len(values)
        # One person seldom gives a pair twice.
        is_once_each = grid.distinct(*pair, index) > len(grid.rows) * 0.8
        return recurs and is_once_each and not are_phrases and tells_repeats_apart(grid, columns, index)

    suspects = filter(may_name_people, varying)
    return max(suspects, key=lambda index: (grid.distinct(*pair, index), -grid.distinct(index)), default=None)


def participant_question(grid: Grid, index: int) -> Message:
    return question(
        f"The column {quoted(grid.name(index))} may name the participants",
        ("say so", f"--participant {reference(grid, index)}"),
        ("that no column does and each row is one person's", "--count-rows"),
    )


def ask_about_repeated_pairs(rows: list[Pair]) -> None:
    """Ask whether the repeats of a pair are the people who gave it, in a table that names no one."""
    pairs = Counter((pair.concept, pair.feature) for pair in rows)
    if len(rows) - len(pairs) < max(2, len(rows) * 0.05):
        return
    (concept, feature), times = pairs.most_common(1)[0]
    example = f"{quoted(concept)} {quoted(feature)} {times:,} times"
    cause = f"Pairs come again and again ({example}), and no column names the participants"
    by_rows = "say that each row is one person's answer", "--count-rows"
    raise ReadError(question(cause, by_rows, ("that there are no frequencies", "--frequency none")))


def ask_about_samples(grid: Grid, columns: Columns) -> None:
    """Ask which group's frequencies to read, where keeping the first row of each pair would mix two groups."""
    pair = columns.concept, columns.features[0]
    pairs = grid.distinct(*pair)
    repeats = len(grid.rows) - pairs
    if repeats <= pairs * 0.02 or columns.frequency is None:
        return
    if (grid.distinct(*pair, columns.frequency) - pairs) * 2 < repeats:
        return
    for index in columns.unused(grid):
        sizes = Counter(cell.strip() for cell in grid.column(index))
        is_grouping = len(sizes) <= FEW_VALUES and min(sizes.values()) > 1
        if is_grouping and grid.distinct(*pair, index) - pairs >= repeats * 0.9:
            cause = f"The column {quoted(grid.name(index))} parts the table into samples, {listing(sizes)}, "
            cause += "which give the same pairs different frequencies"
            condition = "=".join([*shlex.split(reference(grid, index)), quoted(next(iter(sizes)))[1:-1]])
            one = "read the rows of one", f"--where {shlex.quote(condition)}"
            first = "ignore the column to keep the first row of each pair", _ignoring(grid, [index])[1]
            raise ReadError(question(cause, one, first))


def list_in_a_cell(grid: Grid, columns: Columns) -> str | None:
    """Return an example, if a cell is a whole list. Where people have a row or a box for each answer, it is not."""
    if len(columns.features) > 1 or grid.is_own_export:
        return None
    person = columns.participant
    if person is not None and len(grid.rows) > grid.distinct(person, columns.concept) * 1.25:
        return None
    return example_of_a_list(grid.column(columns.features[0]))


def ask_about_splitting(grid: Grid, columns: Columns, options: ReadOptions) -> None:
    if not options.split and (example := list_in_a_cell(grid, columns)):
        cause = f"Cells such as {quoted(example)} seem to hold several answers"
        raise ReadError(question(cause, ("split them", "--split auto"), ("keep each cell whole", "--split none")))
