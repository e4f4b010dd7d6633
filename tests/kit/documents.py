"""DOCX and PDF files, made on the spot."""

import textwrap
from io import BytesIO

import docx
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, NumberObject, StreamObject


def saved(document):
    document.save(file := BytesIO())
    return file.getvalue()


def as_docx(lines):
    """From lines of simple Markdown."""
    document = docx.Document()
    for line in lines:
        if line.startswith("#"):
            document.add_heading(line.lstrip("# "), line.count("#", 0, 3))
        else:
            document.add_paragraph(line.removeprefix("- "), "List Bullet" if line.startswith("- ") else None)
    return saved(document)


def _named(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value
            for key, value in entries.items()
        }
    )


def _stream(data, **entries):
    stream = StreamObject()
    stream.set_data(data)
    stream.update(_named(**entries))
    return stream


def pdf_of(pages, password=None):
    """Each page is its lines, or None for a picture."""
    writer, one = PdfWriter(), NumberObject(1)
    font = _named(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    for lines in pages:
        page = writer.add_blank_page(612, 792)
        if lines is None:
            picture = _stream(
                b"\0",
                Subtype="/Image",
                Width=one,
                Height=one,
                ColorSpace="/DeviceGray",
                BitsPerComponent=NumberObject(8),
            )
            resources, content = _named(XObject=_named(Scan=writer._add_object(picture))), "/Scan Do"
        else:
            shown = "".join(f"<{line.encode('cp1252', 'replace').hex()}> Tj 0 -14 Td " for line in lines)
            resources, content = _named(Font=_named(F=font)), f"BT /F 10 Tf 50 750 Td {shown}ET"
        page.update(_named(Resources=resources, Contents=writer._add_object(_stream(content.encode()))))
    if password is not None:
        writer.encrypt(password, "the owner's", algorithm="AES-128")
    writer.write(file := BytesIO())
    return file.getvalue()


def as_pdf(lines, width=70, height=40):
    """From lines of simple Markdown, with a footer on each page."""
    plain = ["• " + line[2:] if line.startswith("- ") else line.lstrip("# ") for line in lines]
    printed = [
        part for line in plain for part in textwrap.wrap(line, width, break_on_hyphens=False, break_long_words=False)
    ]
    starts = range(0, len(printed), height)
    return pdf_of([[*printed[at : at + height], f"Page {number}"] for number, at in enumerate(starts, 1)])
