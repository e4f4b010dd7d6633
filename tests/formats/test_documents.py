import sys
import zipfile
from datetime import date
from io import BytesIO

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from minutebook.bot.formats.documents.passages import Unreadable
from minutebook.bot.formats.documents.reading import as_text, parse_document
from minutebook.bot.options import Options
from minutebook.bot.workers import documents
from tests.kit.documents import as_docx, as_pdf, pdf_of, saved

CUES = [
    ("01:01", "01:03", "Kim Roe", "So we take the"),
    ("01:02", "01:03", "Lee", "Mm-hmm."),
    ("01:03", "01:05", "Kim Roe", "small\nbattery."),
    ("01:05", "01:06", "Lee", "No."),
    ("01:06", "01:08", "Kim Roe", "Fine: R&D decides."),
]
TRANSCRIPTS = {
    "zoom.vtt": "WEBVTT\n\n" + "".join(f"1\n00:{a}.000 --> 00:{b}.000\n{who}: {text}\n\n" for a, b, who, text in CUES),
    "teams.vtt": "WEBVTT\n\n"
    + "".join(f"a/1-0\n{a}.000 --> {b}.000\n<v {who}>{text.replace('&', '&amp;')}</v>\n\n" for a, b, who, text in CUES),
    "call.srt": "".join(f"1\n00:{a},000 --> 00:{b},000\n{who}: <i>{text}</i>\n\n" for a, b, who, text in CUES),
}


def read(name, data):
    return parse_document(name, data, 50_000)


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_a_speakers_cues_are_joined(name):
    assert as_text(read(name, TRANSCRIPTS[name].replace("\n", "\r\n").encode("utf-8-sig"))).split("\n") == [
        "[00:01:01] Kim Roe: So we take the small battery.",
        "[00:01:02] Lee: Mm-hmm. No.",
        "[00:01:06] Kim Roe: Fine: R&D decides.",
    ]


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_spaces_at_the_ends_of_lines_put_no_cue_number_into_the_talk(name):
    assert read(name, TRANSCRIPTS[name].replace("\n", " \n").encode()) == read(name, TRANSCRIPTS[name].encode())


def test_a_line_of_blanks_inside_a_cue_does_not_end_it():
    text = "WEBVTT\n\n00:01.000 --> 00:02.000\n \nWe ship\n\n00:02.000 --> 00:03.000\n \non Monday.\n"
    assert as_text(read("talk.vtt", text.encode())) == "[00:00:01] We ship on Monday."


@pytest.mark.parametrize("heading", ["## **Decisions** {#decisions}", "## Decisions {: #a-1 }", "##Decisions"])
def test_a_heading_is_read_as_tools_and_people_write_it(heading):
    rest = "\n- Tell {#ops}\n\n#general is told."
    assert as_text(read("notes.md", (heading + rest).encode())) == "## Decisions\n- Tell {#ops}\n#general is told."


def test_word_is_read_in_order_with_its_changes_accepted():
    document = docx.Document()
    document.add_heading("Hosting")
    edited = document.add_paragraph("We host in ", "List Bullet")
    edited._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>Oslo</w:delText></w:r></w:del>"))
    edited._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>Bern</w:t></w:r></w:ins>"))
    edited.add_run(" or Rome").font.strike = True
    row = document.add_table(1, 2).rows[0]
    row.cells[0].text, row.cells[1].text = "Owner", "Kim"
    document.add_paragraph("That is all.")
    assert as_text(read("a.docx", saved(document))) == "# Hosting\n- We host in Bern\nOwner | Kim\nThat is all."


def test_running_notes_date_each_meeting():
    notes = read("notes.md", b"# Sync\n\n## Mar 12, 2027\n\n### Hosts\n\nBern.\n\n## 2027-03-05\n\nOslo.")
    assert [(each.text, each.day, each.where) for each in notes.passages if not each.depth] == [
        ("Bern.", date(2027, 3, 12), "line 7"),
        ("Oslo.", date(2027, 3, 5), "line 11"),
    ]


def test_a_pdf_that_opens_without_a_password_is_read_and_its_scanned_pages_are_counted():
    document = read("a.pdf", pdf_of([None, ["We host in Bern."]], password=""))
    assert [(each.text, each.where) for each in document.passages] == [("We host in Bern.", "page 2")]
    assert "1 page is a picture" in document.warning


def zipped(name, data):
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.pdf", lambda: pdf_of([None, None]), "OCR"),
        ("a.pdf", lambda: pdf_of([["Secret."]], password="sesame"), "password"),
        ("a.pdf", lambda: as_pdf(["Cut off."])[:300], "damaged"),
        ("a.pdf", lambda: pdf_of([["word " * 6000]] * 2), "MINUTEBOOK_DOCUMENT_CHARACTERS"),
        ("a.docx", lambda: as_docx(["Cut off."])[:3000], "damaged"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.docx", lambda: zipped("word/document.xml", b" " * 3_000_000), "MINUTEBOOK_DOCUMENT_CHARACTERS"),
        ("a.doc", lambda: b"\xd0\xcf\x11\xe0\xa1\xb1", "Save it as DOCX"),
        ("a.zip", lambda: zipped("a.md", b"Hello."), "Unpack it"),
        ("a.xlsx", lambda: zipped("[Content_Types].xml", b""), "another kind"),
        ("a.txt", lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0", "another kind"),
        ("a.vtt", lambda: b"Only words.", "damaged"),
        ("a.md", lambda: b" \n", "no text"),
    ],
)
def test_a_file_that_cannot_be_read_gets_a_cause_and_a_remedy(name, make, cause):
    with pytest.raises(Unreadable, match=cause):
        read(name, make())


def test_a_text_of_too_many_lines_or_cells_is_refused_and_blank_lines_do_not_count():
    with pytest.raises(Unreadable, match="50,000 lines of text"):
        parse_document("a.md", b"# a\n" * 50_001, 1_000_000)
    with pytest.raises(Unreadable, match="100,000 cells"):
        parse_document("a.md", b"|a|b|c|\n|-|-|-|\n" + b"|1|2|3|\n" * 34_000, 1_000_000)
    assert len(parse_document("a.md", b"# a" + b" \n" * 50_001, 1_000_000).passages) == 1


def test_a_missing_extra_is_named(monkeypatch):
    data = as_pdf(["Hello."])
    monkeypatch.setitem(sys.modules, "pypdf", None)
    with pytest.raises(Unreadable, match="`documents` extra"):
        read("a.pdf", data)


async def test_a_document_comes_back_whole_from_its_process_unless_it_is_too_large():
    data = as_docx(["# 2027-03-05", "- We host in Bern."])
    assert await documents.read_document("a.docx", data) == read("a.docx", data)
    with pytest.raises(Unreadable, match="MINUTEBOOK_DOCUMENT_BYTES"):
        await documents.read_document("a.docx", data, Options(document_bytes=100))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux holds a process to a cap on memory.")
async def test_a_file_that_needs_more_memory_than_the_cap_is_refused(monkeypatch):
    monkeypatch.setattr(documents, "_MEMORY_BYTES", 200 * 2**20)
    with zipfile.ZipFile(BytesIO(as_docx(["Hello."]))) as sound, zipfile.ZipFile(file := BytesIO(), "w") as swollen:
        for name in sound.namelist():
            swollen.writestr(name, sound.read(name).replace(b"<w:body>", b"<w:body>" + b"<w:p/>" * 2_000_000))
    with pytest.raises(Unreadable, match="time or memory"):
        await documents.read_document("a.docx", file.getvalue())
