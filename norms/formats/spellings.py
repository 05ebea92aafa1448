"""One spelling for each label."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from norms.formats.cells import unguard
from norms.formats.report import Report, listing, quoted
from norms.labels import MAX_LABEL_LENGTH, label_key

# Control characters, the mark of a failed decoding, UTF-8 that was read as Windows-1252, and Excel's errors.
_DAMAGED = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffd]|Ã[\x80-\xbf]|â€|^#(?:NAME\?|REF!|VALUE!|N/A|DIV/0!)$")


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", unguard(cell.strip()))


def spellings(cells: Sequence[str], lines: Iterable[int], what: str, report: Report) -> dict[str, str]:
    """Each cell's label. Cells that differ only in case, spacing or Unicode form share their commonest spelling."""
    groups: dict[str, list[str]] = defaultdict(list)
    counts = Counter(cells)
    for cell in counts:
        groups[label_key(tidy(cell)) if cell.strip() else ""].append(cell)
    labels = dict.fromkeys(groups.pop("", ()), "")
    for group in groups.values():
        if len(group) > 1:
            group.sort(key=lambda cell: (-counts[cell], not unicodedata.is_normalized("NFKC", cell), cell.isupper()))
            heading = f"Merged {what}s that differ only in case, spacing or Unicode form"
            report.note(heading, f"{listing(group[1:])} into {quoted(tidy(group[0]))}")
        labels.update(dict.fromkeys(group, tidy(group[0])))
    _note_oddities({key: labels[group[0]] for key, group in groups.items()}, what, report)
    if any(len(label) > MAX_LABEL_LENGTH for label in labels.values()):
        for line, cell in zip(lines, cells, strict=False):
            if len(labels[cell]) > MAX_LABEL_LENGTH:
                report.bad_row(line, too_long(what, cell))
    return labels


def too_long(what: str, label: str) -> str:
    return f"the {what} {quoted(label)} is longer than {MAX_LABEL_LENGTH} letters, which is the limit"


def _note_oddities(labels: dict[str, str], what: str, report: Report) -> None:
    for key, label in labels.items():
        if _DAMAGED.search(label):
            report.note(f"Kept {what}s that look damaged or hold a line break or control character", quoted(label))
        if (bare := key.rstrip(".,;!")) != key and bare in labels:
            report.note(f"Kept apart {what}s that differ only in punctuation", listing([labels[bare], label]))
