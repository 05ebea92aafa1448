"""True/false judgements that were made elsewhere, and tables that map their features to a project's."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from norms.formats import headers, limits, vocabulary
from norms.formats.cells import is_missing, mostly_numbers, mostly_words, tidy, too_long, value_key
from norms.formats.files import read_plain_table, read_table
from norms.formats.finding import fill_down, find_grid, is_long, names_pairs
from norms.formats.long import questions
from norms.formats.long.columns import Columns, ask_for_columns, label_columns, person_column
from norms.formats.long.rows import read_pairs
from norms.formats.matrix.cells import Meaning, read_cells
from norms.formats.matrix.shape import find_matrix
from norms.formats.options import NO_OPTIONS, ReadOptions
from norms.formats.reading import parse_norms, without_repeats
from norms.formats.report import Message, NoTableError, ReadError, Report, advice, counted, question, quoted
from norms.formats.sheet import Grid, Sheet, filled, row_text
from norms.formats.table import NormTable, Pair
from norms.formats.votes import Rule, Vote, decided_pairs, is_known_value, meanings_of
from norms.labels import MAX_LABEL_LENGTH, label_key


def parse_judgements(
    data: bytes,
    options: ReadOptions = NO_OPTIONS,
    feature_map: Mapping[str, str] | None = None,
    rule: Rule | None = None,
) -> NormTable:
    """Read a matrix or a long table of true and false. `options.frequency` names the columns of judgements.

    Where several people judged a pair, in a row or a column each, `rule` gives its verdict.
    """
    options.refuse("judgements", "min_frequency", "split")
    read = partial(_read_sheet, options=options, feature_map=feature_map or {}, rule=rule)
    table, report = read_table(data, options, read, "judgements")
    table.warnings, table.outline = report.warnings, report.outline
    return table


def parse_norms_or_judgements(data: bytes, options: ReadOptions) -> NormTable:
    """Read norms or, where the options give values for true and false, one judgement of each pair."""
    return parse_judgements(data, options) if options.true or options.false else parse_norms(data, options)


def _read_sheet(
    sheet: Sheet, report: Report, options: ReadOptions, feature_map: Mapping[str, str], rule: Rule | None
) -> NormTable:
    grid = find_grid(sheet, options, report)
    alike = [] if names_pairs(grid, options) else _columns_on_one_scale(grid, options)
    if long := _from_rows_of_people(grid, alike, options, report):
        table = _read_long(*long, options, feature_map, rule, report)
    elif is_long(grid, options) or _concepts_recur(grid):
        table = _read_long(grid, *_find_columns(grid, options, report), options, feature_map, rule, report)
    else:
        table = _read_matrix(grid, alike, options, report)
        _rename_features(table, feature_map, report)
    report.raise_for_bad_rows()
    if not table.pairs:
        raise NoTableError("The table holds no judgement: no cell is 1 or 0, or true or false.")
    table.pairs = without_repeats(table.pairs, report)
    return table


def _columns_on_one_scale(grid: Grid, options: ReadOptions) -> list[int]:
    """Return the columns that the user named as judgements, or else those that share the same few values."""
    if headers.is_list(options.frequency):
        return headers.chosen_boxes(grid, str(options.frequency), "frequency")
    choices = [choice for choice in (options.concept, options.feature, options.participant) if choice]
    taken = {headers.chosen(grid, choice, "concept") for choice in choices if not headers.is_none(choice)}
    values = {
        index: {value_key(value) for value in grid.values(index) if not is_missing(value)}
        for index, name in enumerate(grid.names)
        if name.strip() and index not in taken and not _is_no_feature(name)
    }
    few = [found for found in values.values() if len(found) <= questions.FEW_VALUES]
    columns_with = Counter(value for found in few for value in found)
    known = {value for value in columns_with if is_known_value(str(value), options)}
    commonest = max(known or columns_with, key=lambda value: (columns_with[value], str(value)), default=None)
    if commonest is None or (not known and columns_with[commonest] < 2):
        return []
    scale = known.union(*(found for found in few if commonest in found))
    return [index for index, found in values.items() if len(found & scale) * 2 >= len(found) > 0]


def _is_no_feature(name: str) -> bool:
    """Tell whether a header is a role or a circumstance. "Trial number" is one, and "tells the time" is not."""
    words = set(headers.plain(name).split())
    is_circumstance = headers.is_circumstance(name) and (len(words) < 2 or words <= vocabulary.CIRCUMSTANCES)
    return is_circumstance or any(headers.fit(name, role) > headers.LIKELY for role in ("concept", "participant"))


def _read_matrix(grid: Grid, alike: list[int], options: ReadOptions, report: Report) -> NormTable:
    # Words such as "agree" would pass for descriptions of the rows, unless they are known to be the cells.
    worded = [index for index in alike if mostly_words(grid.column(index))]
    is_worded = worded and not any(mostly_numbers(grid.column(index)) for index in alike)
    matrix = find_matrix(grid, options, report, alike if is_worded and len(alike) * 2 >= len(grid.names) else ())
    meanings = meanings_of((row[index] for row in grid.rows for index in matrix.values), options, report)

    def meaning_of(cell: str) -> Meaning:
        return None if meanings.get(cell) is None else (None, meanings[cell])

    table = read_cells(matrix, report, meaning_of)
    _note_unjudged(len(matrix.values) * len(grid.rows) - len(table.pairs), report)
    return table


def _from_rows_of_people(
    grid: Grid, alike: list[int], options: ReadOptions, report: Report
) -> tuple[Grid, Columns, list[int]] | None:
    """Make a long table of one in which a row is one person's judgements of a concept, with a column a feature."""
    if len(alike) < 2:
        return None
    role, choice = "concept", options.concept
    if options.feature is not None or (choice is None and not headers.best_fits(grid.names, role, alike)):
        role, choice = "feature", options.feature
    label = headers.column(grid, role, choice, suits=lambda index: index not in alike)
    if label is None:
        return None
    person = person_column(grid, options, [label, *alike])
    fill_down(grid, label, report)
    labels = filled(grid.column(label))
    if not (options.participant or options.count_rows) and len(set(labels)) >= len(labels) * 0.8:
        return None  # a matrix, though it may have a homonym
    report.outline.layout, report.outline.judgement_columns = "votes", alike
    report.outline.roles = {role: label} | ({} if person is None else {"participant": person})
    if person is not None:
        fill_down(grid, person, report)
        if len(grid.rows) > grid.distinct(person, label) * 1.25:
            raise _ask_for_columns(grid)
    questions.ask_about_leftovers(grid, Columns(label, alike, participant=person), options, alike)
    if person is None and not options.count_rows:
        raise _who_voted(f"{role.capitalize()}s come again and again")
    report.note_any("Read as columns of judgements", (quoted(grid.name(index)) for index in alike))
    long = _one_vote_a_row(grid, person, label, alike, report)
    concept, feature = (1, 2) if role == "concept" else (2, 1)
    long.names[concept], long.names[feature] = "concept", "feature"
    return long, Columns(concept, [feature], participant=None if person is None else 0), [3]


def _one_vote_a_row(grid: Grid, person: int | None, label: int, judged: list[int], report: Report) -> Grid:
    """Build a table of who judged, the row's label, the column's name and the judgement."""
    limits.check_count(len(grid.rows) * len(judged), limits.MAX_ROWS, "votes")
    long = Grid(["participant", "", "", "judgement"], [], [])
    for line, row in zip(grid.lines, grid.rows, strict=True):
        who = "" if person is None else row[person]
        if not row[label].strip() and headers.plain(who) in {"", *vocabulary.TOTALS}:
            report.note("Skipped rows that hold no pair", row_text(line, row))
            continue
        votes = [[who, row[label], grid.names[index], row[index]] for index in judged if row[index].strip()]
        long.rows += votes
        long.lines += [line] * len(votes)
    return long


def _find_columns(grid: Grid, options: ReadOptions, report: Report) -> tuple[Columns, list[int]]:
    """Return a long table's columns, and its column of judgements or one for each rater."""
    if options.feature is None and not headers.best_fits(grid.names, "feature"):
        raise _ask_for_columns(grid)
    columns = label_columns(grid, replace(options, frequency=None), report)
    if columns.origin is not None:
        raise ReadError(advice("The table is an export of norms, so import it as norms", "import"))
    if len(columns.features) > 1 or questions.holds_votes(grid, columns.features[0]):
        raise _ask_for_columns(grid)
    if options.frequency is not None and not headers.is_none(options.frequency):
        indexes = headers.chosen_boxes(grid, options.frequency, "frequency")
        if set(indexes) & {columns.concept, *columns.features, columns.participant}:
            raise ReadError("One column was named for two roles; give each role a column of its own.")
    else:
        indexes = _judgement_columns(grid, columns, options)
    if not indexes:
        raise ReadError(advice("Cannot tell which column holds the judgements; say which", "--frequency COL"))
    if not (options.participant or options.count_rows):
        columns.participant = _rater_column(grid, columns, indexes)
    columns.verdict = None
    report.outline.roles = columns.roles | {"frequency": indexes[0]}
    report.outline.judgement_columns = indexes
    if not grid.is_own_export:
        questions.ask_about_leftovers(grid, columns, replace(options, frequency=None), indexes)
    return columns, indexes


def _concepts_recur(grid: Grid) -> bool:
    found = headers.best_fits(grid.names, "concept")
    return len(found) == 1 and grid.distinct(*found) * 2 <= len(grid.rows) and mostly_words(grid.column(*found))


def _ask_for_columns(grid: Grid) -> NoTableError:
    way_out = advice(" If each feature has a column of judgements, name those", "--frequency FIRST-LAST")
    return NoTableError(Message(ask_for_columns(grid).summary, way_out))


def _judgement_columns(grid: Grid, columns: Columns, options: ReadOptions) -> list[int]:
    if columns.verdict is not None:
        return [columns.verdict]
    unused = columns.unused(grid)
    if named := [index for index in unused if headers.plain(grid.names[index]) in vocabulary.VERDICT_NAMES]:
        return named if len(named) == 1 else []
    few = [
        index
        for index in unused
        if len(grid.values(index)) <= questions.FEW_VALUES
        and any(grid.values(index))
        and not (headers.counts_rows(grid, index) or headers.fit(grid.names[index], "frequency"))
    ]
    voting = [index for index in few if _has_known_values(grid, index, options)]
    stems = {headers.box_stem(grid.names[index]) if grid.header_line else "" for index in voting}
    if len(stems) == 1 and None not in stems:  # `rater 1`, `rater 2` and so on, or no header at all
        return voting
    if quantified := [index for index in voting if grid.values(index) & (vocabulary.QUANTIFIERS - {"none"})]:
        return quantified
    found = [index for index in voting or few if len(grid.values(index)) > 1 and not _is_no_feature(grid.names[index])]
    return found if len(found) == 1 else []


def _has_known_values(grid: Grid, index: int, options: ReadOptions) -> bool:
    known = [is_known_value(cell, options) for cell in grid.column(index) if not is_missing(cell)]
    return sum(known) * 2 > len(known)


def _rater_column(grid: Grid, columns: Columns, judged: list[int]) -> int | None:
    """Return the column that names the voters. With one row a pair, such a column only says who gave the verdict."""
    rater = person_column(grid, NO_OPTIONS, [columns.concept, *columns.features, *judged])
    if rater is None or not (grid.is_own_export or questions.tells_repeats_apart(grid, columns, rater)):
        return None
    is_sure = headers.fit(grid.names[rater], "participant") > headers.LIKELY
    return rater if is_sure or grid.distinct(rater) < len(grid.rows) else None


def _read_long(
    grid: Grid,
    columns: Columns,
    judged: list[int],
    options: ReadOptions,
    feature_map: Mapping[str, str],
    rule: Rule | None,
    report: Report,
) -> NormTable:
    rater = columns.participant
    if rater is not None:
        fill_down(grid, rater, report)
    table = read_pairs(grid, replace(columns, participant=None), report)
    _rename_features(table, feature_map, report)
    meanings = meanings_of((row[index] for row in grid.rows for index in judged), options, report)
    votes = list(_votes(_with_rulings(table.pairs, grid), grid, judged, rater, meanings, report))
    if rater is None and len(judged) == 1 and not options.count_rows:
        pairs = [vote.pair._replace(verdict=vote.answer) for vote in votes if vote.answer is not None]
        _note_unjudged(len(table.pairs) - len(pairs), report)
        _ask_about_voters(pairs)
        table.pairs = pairs
        return table
    if rule is None:
        cause = "Several people judged each pair, and only a project has a rule that can decide it"
        raise ReadError(advice(f"{cause}; import the file into one", "import-judgements"))
    report.outline.layout = "votes"
    report.raise_for_bad_rows()
    _note_unjudged(len({pair[:2] for pair in table.pairs} - {vote.pair[:2] for vote in votes}), report)
    table.pairs, table.extra_columns = decided_pairs(votes, rule, report), ()
    if votes and not table.pairs:
        raise ReadError("No pair is decided: each one's votes are tied, or fewer than the project's rule needs.")
    return table


def _with_rulings(pairs: list[Pair], grid: Grid) -> list[Pair]:
    """Give each pair the researcher's ruling that Normsmith's export of votes records, if there is one."""
    for index in headers.named(grid.names, "ruling") if grid.is_own_export else ():
        rulings = ({"true": True, "false": False}.get(cell.strip().lower()) for cell in grid.column(index))
        return [pair._replace(verdict=ruling) for pair, ruling in zip(pairs, rulings, strict=True)]
    return pairs


def _votes(
    pairs: list[Pair],
    grid: Grid,
    judged: list[int],
    rater: int | None,
    meanings: dict[str, bool | None],
    report: Report,
) -> Iterator[Vote]:
    for pair, row in zip(pairs, grid.rows, strict=True):
        who = str(pair.line) if rater is None else label_key(row[rater].strip())
        for index in judged:
            if row[index] in meanings:
                if not who:
                    report.bad_row(pair.line, "the vote has no participant")
                yield Vote(pair, f"{who} {index}", meanings[row[index]])


def _note_unjudged(count: int, report: Report) -> None:
    if count:
        cause = "an empty cell, a number below zero or a value that abstains"
        report.note(f"Left out {counted(count, 'pair')} with no judgement: {cause}")


def _who_voted(cause: str) -> ReadError:
    by_column = "say which column names the raters", "--participant"
    return ReadError(question(f"{cause}, as votes do", by_column, ("that each row is one person's", "--count-rows")))


def _ask_about_voters(pairs: list[Pair]) -> None:
    """Ask who voted, if most pairs come again and some disagree. A slip makes only one contradiction."""
    verdicts = {(pair.concept, pair.feature, pair.verdict) for pair in pairs}
    distinct = len({verdict[:2] for verdict in verdicts})
    if len(verdicts) > distinct > 0 and len(pairs) >= max(3, distinct * 1.5):
        raise _who_voted("Pairs come again with opposite verdicts")


def _rename_features(table: NormTable, feature_map: Mapping[str, str], report: Report) -> None:
    if not feature_map or not table.pairs:
        return
    ours = {label_key(theirs): label for theirs, label in feature_map.items()}
    renamed = {label: ours.get(label_key(label)) for label in dict.fromkeys(pair.feature for pair in table.pairs)}
    if not any(renamed.values()):
        raise ReadError("The feature table names none of this file's features; put them in its first column.")
    report.note_any(
        "Not in the feature table, so kept under their own names", (quoted(k) for k, v in renamed.items() if not v)
    )
    spelt: dict[str, str] = {}
    labels = {label: spelt.setdefault(label_key(new or label), new or label) for label, new in renamed.items()}
    table.pairs = [pair._replace(feature=labels[pair.feature]) for pair in table.pairs]


def parse_feature_map(data: bytes) -> dict[str, str]:
    """Map the features in a table's first column to the project's in its second. Blank or n/a maps to nothing."""
    return read_plain_table(data, _read_map, "features")[0]


def _read_map(sheet: Sheet, report: Report) -> dict[str, str]:
    found: dict[str, str] = {}
    for line, row in zip(sheet.lines, sheet.rows, strict=True):
        if len(filled(row[:2])) < 2 or row[1].strip().lower() in ("n/a", "na", "-"):
            continue
        theirs, ours = tidy(row[0]), tidy(row[1])
        if len(ours) > MAX_LABEL_LENGTH:
            report.bad_row(line, too_long("feature", ours))
        if found.setdefault(theirs, ours) != ours:
            report.bad_row(line, f"the feature table maps {quoted(theirs)} to {quoted(found[theirs])} as well")
    report.raise_for_bad_rows()
    if not found:
        raise NoTableError("The feature table needs two columns: the judgements' features, then the project's.")
    return found
