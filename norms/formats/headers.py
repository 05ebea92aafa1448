"""Which column plays which role. Every reader finds its columns by name through this module."""

import re
import shlex
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

from norms.formats import vocabulary
from norms.formats.cells import is_missing, number
from norms.formats.report import Flag, Message, NoTableError, ReadError, advice, listing, quoted
from norms.formats.sheet import Grid

SURE, SURE_QUALIFIED, LIKELY, LIKELY_QUALIFIED, UNKNOWN = 4, 3, 2, 1, 0

_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SPAN = re.compile(r"(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?")
_WORD = re.compile(r"[^\W\d_]+|\d+|[%#]")


@lru_cache(maxsize=8192)
def plain(name: str) -> str:
    """Reduce a name to lower-case words: `Prod_Freq` to `prod freq`, and `Fréquence ` to `frequence`."""
    letters = unicodedata.normalize("NFKD", _CAMEL_HUMP.sub(" ", name[:100])).casefold()
    unaccented = unicodedata.normalize("NFC", "".join(each for each in letters if not unicodedata.combining(each)))
    return " ".join(_WORD.findall(unaccented))


def fit(name: str, role: str) -> int:
    """Rate how well a column's name says that it plays `role`."""
    names, text = vocabulary.ROLES[role], plain(name)
    if text in names.sure:
        return SURE
    words = text.split()
    if role == "frequency" and vocabulary.OTHER_FREQUENCIES.intersection(words):
        return UNKNOWN
    if role == "frequency" and names.sure.intersection(words):
        return SURE_QUALIFIED
    if text in names.likely:
        return LIKELY
    stems = _stems(name, role)
    return SURE_QUALIFIED if stems & names.sure else LIKELY_QUALIFIED if stems & names.likely else UNKNOWN


def _stems(name: str, role: str) -> set[str]:
    """Return what may be left of a name without its qualifiers."""
    words = plain(_BRACKETED.sub(" ", name[:100])).split()
    spare = vocabulary.QUALIFIERS | vocabulary.ROLE_QUALIFIERS.get(role, frozenset())
    if role == "concept" and words[-1:] == ["uid"]:
        words.pop()
    kept = [word for word in words if word not in spare and not (role in ("feature", "answer") and word.isdigit())]
    return {" ".join(words), " ".join(kept)} if kept else set(words)


def corner_role(name: str) -> tuple[int, str]:
    """Return how well a matrix's corner names its rows, and as what. `feature / exemplar` names the rows first."""
    first = name.replace("\\", "/").split("/")[0]
    role = max(("concept", "feature"), key=lambda role: fit(first, role))
    return fit(first, role), role


def corner_fit(name: str) -> int:
    return corner_role(name)[0]


def best_fits(names: Sequence[str], role: str, taken: Sequence[int | None] = ()) -> list[int]:
    """Return the columns whose names suit `role` best. More than one is for the user to settle."""
    fits = {index: fit(name, role) for index, name in enumerate(names) if index not in taken}
    top = max(fits.values(), default=UNKNOWN)
    return [index for index, value in fits.items() if value == top != UNKNOWN]


def column(
    grid: Grid, role: str, choice: str | int | None = None, *, suits: Callable[[int], bool] | None = None
) -> int | None:
    """Return the column that plays `role`: the user's choice, or else the best named of those that suit."""
    if role == "concept" and grid.word is not None:
        return grid.word
    if choice is not None:
        return None if is_none(choice) else chosen(grid, choice, role)
    named_so = [index for index, name in enumerate(grid.names) if fit(name, role)]
    unsuited = [index for index in named_so if suits and not suits(index)]
    return only(grid, best_fits(grid.names, role, unsuited), role)


def word_columns(names: Sequence[str], choice: str | int | None = None) -> list[int]:
    """Return the columns whose names say that they hold a list's words."""
    if choice is not None and not is_number(choice):
        return named(names, choice)
    return best_fits(names, "concept") or [at for at, name in enumerate(names) if plain(name) in vocabulary.WORD_NAMES]


def is_circumstance(name: str) -> bool:
    """Tell whether a name, such as `Reaction Time` or `trial_index`, is of a column that only keeps the books."""
    words = [word for word in plain(name).split() if not word.isdecimal() and word != "n"]
    if not words or words[0] in vocabulary.FEATURE_OPENERS:
        return False
    return words[-1] in vocabulary.CIRCUMSTANCES or plain(name) in vocabulary.ROW_NUMBERS | vocabulary.WORD_MEASURES


def counts_rows(grid: Grid, index: int) -> bool:
    """Tell whether a column numbers the rows. Such numbers rise, though a filtered table has gaps in them."""
    numbers = [value for cell in grid.column(index) if (value := number(cell)) is not None]
    rising = all(a < b for a, b in pairwise(numbers))
    return rising and len(numbers) > 1 and (index == 0 or numbers[-1] - numbers[0] == len(numbers) - 1 > 2)


def holds_ids(grid: Grid, index: int) -> bool:
    """Tell whether a column of participants still names any. Labs blank the IDs before they share a file."""
    return any(not is_missing(value) and plain(value) not in {"", *vocabulary.BLANKED} for value in grid.values(index))


def reference(grid: Grid, index: int) -> str:
    """Return what to type in a shell to mean this column."""
    name = grid.names[index].strip()
    is_plain = re.fullmatch(r"[^\W\d][\w .-]{0,40}", name) and not is_none(name)
    return shlex.quote(name) if is_plain and named(grid.names, name) == [index] else str(index + 1)


def only(grid: Grid, candidates: list[int], role: str) -> int | None:
    if len(candidates) > 1:
        names = listing(map(grid.name, candidates), "or")
        raise ReadError(
            advice(f"The {role} column could be {names}; say which, by its name or its number", f"--{role}")
        )
    return candidates[0] if candidates else None


def is_number(choice: str | int | None) -> bool:
    return re.fullmatch(r"\d{1,9}", str(choice).strip()) is not None


def is_list(choice: str | int | None) -> bool:
    return "," in str(choice) or (_SPAN.fullmatch(str(choice).strip()) is not None and not is_number(choice))


def is_none(choice: str | int | None) -> bool:
    return isinstance(choice, str) and choice.strip().lower() == "none"


def named(names: Sequence[str], choice: str | int) -> list[int]:
    wanted = str(choice).strip()
    exact = [index for index, name in enumerate(names) if name.strip() == wanted]
    return exact or [index for index, name in enumerate(names) if plain(name) == plain(wanted) != ""]


def chosen(grid: Grid, choice: str | int, role: str) -> int:
    """Return the column that the user named or numbered."""
    if is_number(choice):
        if not 0 < int(choice) <= len(grid.names):
            raise _no_column(str(choice), role, f"the columns run from 1 to {len(grid.names)}")
        return int(choice) - 1
    index = only(grid, named(grid.names, choice), role)
    if index is None:
        raise _no_column(quoted(str(choice)), role, columns_are(grid))
    return index


def _no_column(choice: str, role: str, those_there: str) -> NoTableError:
    return NoTableError(Message(f"There is no column {choice}", Flag(f"--{role}"), f"; {those_there}."))


def box_stem(name: str) -> str | None:
    """Return what the names of numbered boxes share: `Q1_2` and `feature 2` have the stems "q 1" and "feature"."""
    *stem, last = plain(name).split() or [""]
    return " ".join(stem) if stem and last.isdecimal() else None


def chosen_boxes(grid: Grid, choice: str | int, role: str) -> list[int]:
    """Return the column that the user named or numbered, or the several that the choice stands for."""
    is_one_column = is_number(choice) or named(grid.names, choice)
    return ([] if is_one_column else boxes(grid.names, choice)) or [chosen(grid, choice, role)]


def boxes(names: Sequence[str], choice: str | int) -> list[int]:
    """Return the columns that a choice means, if it is the stem of their names or lists them as in "3,5-8"."""
    found = [index for index, name in enumerate(names) if box_stem(name) == plain(str(choice))]
    if found or not is_list(choice):
        return found
    for part in str(choice).split(","):
        if span := _SPAN.fullmatch(part.strip()):
            first, last = int(span["first"]), int(span["last"] or span["first"])
            if not 0 < first <= last <= len(names):
                return []
            found += range(first - 1, last)
        elif len(matches := named(names, part)) == 1:
            found += matches
        else:
            return []
    return list(dict.fromkeys(found))


def columns_are(grid: Grid) -> str:
    row = grid.names if grid.header_line else grid.rows[0]
    first = [name.strip() for name in row[: grid.word] if name.strip()]
    return f"the table begins with {listing(first or [''])}"
