"""Small files, saved as people save them."""

import io
import zipfile

import openpyxl

from norms.formats import ReadOptions
from norms.formats.reading import parse_norms

CLEAN = "concept,feature,frequency\ndog,barks,25\ndog,has_fur,18\ncat,has_fur,21\ncafé,sells_tea,7\n"
PAIRS = {("dog", "barks"): 25, ("dog", "has_fur"): 18, ("cat", "has_fur"): 21, ("café", "sells_tea"): 7}
ROWS = [["concept", "feature", "frequency"], *([*pair, count] for pair, count in PAIRS.items())]


def read(content, **options):
    return parse_norms(content.encode() if isinstance(content, str) else content, ReadOptions(**options))


def frequencies(table):
    return {pair[:2]: pair.frequency for pair in table.pairs}


def majority(votes):
    return None if votes.yes == votes.no else votes.yes > votes.no


def notes(table):
    return "\n".join(table.warnings)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def open_document(rows):
    def cell(value):
        kind = 'o:value-type="string"' if isinstance(value, str) else f'o:value-type="float" o:value="{value}"'
        return f"<table:table-cell {kind.replace('o:', 'office:')}><text:p>{value}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="norms">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})
