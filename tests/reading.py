"""Helpers for the tests of how documents are read."""

import io
import tarfile
import zipfile
from xml.sax.saxutils import escape

import lexsieve

OFFICE = "http://schemas.openxmlformats.org"


def read(documents, **options):
    """Each document's id and words, as `rewrite` gives them for the full text."""
    rows = lexsieve.rewrite(documents, "FT", workers=1, **options)
    return [(row["id"], " ".join(row["contents"].split())) for row in rows]


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, target in links:
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, target
            archive.addfile(link)
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


def workbook(**sheets):
    """An xlsx file, from each sheet's rows of texts and numbers."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    def links(kind, targets):
        kind = f"{OFFICE}/officeDocument/2006/relationships/{kind}"
        each = (
            f'<Relationship Id="{name}" Type="{kind}" Target="{name}.xml"/>' for name in targets
        )
        return f"<Relationships>{''.join(each)}</Relationships>"

    listing = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    namespace = f'xmlns:r="{OFFICE}/officeDocument/2006/relationships"'
    parts = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": links("officeDocument", ["xl/workbook"]),
        "xl/workbook.xml": f"<workbook {namespace}><sheets>{listing}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": links("worksheet", sheets),
    }
    for name, rows in sheets.items():
        data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        parts[f"xl/{name}.xml"] = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
    return zipped(parts)
