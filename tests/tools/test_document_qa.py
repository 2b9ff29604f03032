import os
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.guard import Done, Failed, Refused
from sayso.tools._passages import LENGTH, Passage, cut
from sayso.tools.document_qa import formats, shelf
from tests.support.documents import write_docx, write_pdf
from tests.support.guarded import YES, fill, guard_for

FILLER = "The parties shall act in good faith at all times. " * 20
RUSSIAN = "Арендатор вносит залог в размере сорока тысяч рублей. Залог возвращается после окончания срока аренды."
OLDER = {
    "windows-1252": "Ma sœur aime la crème brûlée.",
    "windows-1250": "Kupić masło i mąkę.",
    "iso-8859-2": "Klíč je u sousedky.",
    "windows-1251": RUSSIAN,
    "koi8-r": RUSSIAN,
    "gbk": "本产品的保修期为三年。",
    "big5": "鑰匙在鄰居家。",
}


def passages(outcome):
    assert isinstance(outcome, Done), outcome.message
    return outcome.result.facts["passages"]


def read(path):
    with path.open("rb") as file:
        return list(cut(formats.paragraphs(file, path.suffix)))


def test_cites_file_and_page_in_three_languages(call, root):
    pages = [FILLER] * 12
    pages[2] += "Tenants must give two months of notice."
    pages[6], pages[9] = RUSSIAN, "本产品的保\n修期为三年。"
    path = write_pdf(root / "lease.pdf", pages)
    for question, page, words in [
        ("What does the lease say about notices?", 3, "two months"),
        ("Какой размер залога?", 7, "сорока тысяч"),
        ("保修是多久？", 10, "保修期为三年"),
    ]:
        outcome = call("document_qa", path=path, question=question)
        best = passages(outcome)[0]
        assert (best["file"], best["page"], words in best["text"]) == (str(path), page, True)
        assert outcome.untrusted and outcome.result.text.startswith(f"[lease.pdf, page {page}]")
    assert {each["page"] for each in passages(call("document_qa", path=path, question="Read it", page=7))} == {7}
    assert "no page 99" in call("document_qa", path=path, question="Read it", page=99).message

    summary = passages(call("document_qa", path=path, question="Summarise lease.pdf"))
    assert summary[0]["page"] == 1 and summary[-1]["page"] > 9
    unmatched = call("document_qa", path=path, question="Are ferrets allowed?").result
    assert not unmatched.facts["matched"] and "No passage" in unmatched.text


def test_docx_has_headings_rows_and_words_pages(tmp_path):
    cell = "<w:tc><w:p><w:r><w:lastRenderedPageBreak/><w:t>{}</w:t></w:r></w:p></w:tc>".format
    body = (
        '<w:p><w:pPr><w:pStyle w:val="1"/></w:pPr><w:r><w:t>Fees</w:t></w:r></w:p>'
        "<w:p><w:r><w:t>De</w:t></w:r><w:r><w:t>posit</w:t><w:tab/><w:t>900</w:t></w:r>"
        "<w:del><w:r><w:delText>800</w:delText></w:r></w:del></w:p>"
        f"<w:tbl><w:tr>{cell('Parking')}{cell('40')}</w:tr></w:tbl>"
    )
    assert read(write_docx(tmp_path / "a.docx", body)) == [
        Passage("Fees\nDeposit 900", 1, "Fees"),
        Passage("Parking 40", 2, "Fees"),
    ]


def test_html_and_markdown_cite_headings(tmp_path):
    html = "<nav>Menu</nav><h2>Fees &amp; <i>dues</i></h2><script>x()</script><p>For<b>ty</b><br>euros<p hidden>No"
    fill(tmp_path, {"a.html": html, "a.md": "Intro\n\n## Fees\n```\n# comment\n```"})
    assert read(tmp_path / "a.html") == [Passage("Fees & dues\nForty euros", heading="Fees & dues")]
    assert [(each.heading, each.line) for each in read(tmp_path / "a.md")] == [("", 1), ("Fees", 3)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_as_people_save_it(tmp_path, encoding):
    for text in (*OLDER.values(), "§¤¶ ±×÷ ░▒▓ éЖ中"):
        (path := tmp_path / "a.txt").write_bytes(f"\r\n{text}\r\n".encode(encoding))
        assert read(path) == [Passage(text, line=2)]


@pytest.mark.parametrize(("encoding", "text"), [*OLDER.items(), ("iso-8859-1", OLDER["windows-1252"])])
def test_a_page_is_read_in_the_encoding_that_it_declares(tmp_path, encoding, text):
    for saved_as in (encoding.replace("iso-8859-1", "cp1252"), "utf-8"):
        (path := tmp_path / "a.html").write_bytes(f'<meta charset="{encoding}"><p>{text}'.encode(saved_as))
        assert read(path) == [Passage(text)]


def test_an_older_encoding_is_named_and_never_guessed(call, root):
    for encoding, text in OLDER.items():
        (root / f"{encoding}.txt").write_bytes(text.encode(encoding))
        (root / f"long-{encoding}.md").write_bytes((FILLER * 50 + text).encode(encoding))
    outcome = call("document_qa", path=fill(root, {"clean.txt": "The deposit is 900."}), question="deposit")
    assert outcome.result.text.count("is not UTF-8") == 2 * len(OLDER)
    alone = call("document_qa", path=root / "windows-1252.txt", question="crème")
    assert isinstance(alone, Failed) and "Save it as UTF-8" in alone.message


@given(st.text("ab 。.\n中", max_size=300), st.integers(1, 40))
def test_cutting_loses_nothing(text, times):
    pieces = [each.text for each in cut([Passage(text * times)])]
    assert all(0 < len(piece) <= 2 * LENGTH for piece in pieces)
    left = iter("".join(pieces))
    assert all(letter in left for letter in "".join(text.split()) * times)


def test_names_the_cause_of_each_unreadable_file(call, root):
    write_pdf(root / "scan.pdf", [None, None])
    write_pdf(root / "locked.pdf", ["Secret"], locked=True)
    write_pdf(root / "mixed.PDF", ["The deposit is 900.", None])
    (root / "cut.pdf").write_bytes((root / "scan.pdf").read_bytes()[:90])
    (root / "locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(500))
    (root / "noise.txt").write_bytes(bytes(range(256)) * 9)
    fill(root, {"empty.md": "", "false.docx": "words"})
    outcome = call("document_qa", path=root, question="deposit")
    assert [each["page"] for each in passages(outcome)] == [1]
    for cause in (
        *("scan.pdf has no text. It is probably a scan", "locked.pdf is locked", "locked.docx is locked"),
        *("cut.pdf is damaged", "false.docx is damaged", "noise.txt is not a", "empty.md has no text"),
        "mixed.PDF has 1 page with no text",
    ):
        assert cause in outcome.result.text
    alone = call("document_qa", path=root / "scan.pdf", question="deposit")
    assert isinstance(alone, Failed) and alone.result.facts == {"problem": "document_scanned", "name": "scan.pdf"}


def test_a_docx_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_TEXT", 1000)
    with pytest.raises(formats.Unreadable, match="too_large"):
        read(write_docx(tmp_path / "a.docx", "<w:p/>" * 1000))


def test_finds_the_document_that_the_question_names(call, root):
    fill(root, {"old/Rental_Contract.txt": "The deposit is 900.", "car.txt": "The deposit is 50."})
    assert "900" in passages(call("document_qa", question="What does my contract say about the deposit?"))[0]["text"]
    assert len(passages(call("document_qa", path=root, question="What is the deposit?"))) == 2
    assert len(passages(call("document_qa", path=root, question="What is the deposit in car.txt?"))) == 1
    assert call("document_qa", question="What is this about?").message.startswith("Which document?")


def test_never_reads_protected_files(call, root):
    fill(root, {".ssh/notes.txt": "deposit hunter2", ".env.txt": "deposit hunter2", "id_rsa.txt": "deposit hunter2"})
    fill(root, {"open.txt": "deposit 900"})
    (root / "link.txt").symlink_to(root / ".ssh/notes.txt")
    assert [each["text"] for each in passages(call("document_qa", path=root, question="deposit"))] == ["deposit 900"]
    assert isinstance(call("document_qa", path=root / "link.txt", question="deposit"), Refused)
    denying = guard_for(root, deny=["open.txt"])
    assert isinstance(
        denying.call("document_qa", {"path": str(root / "open.txt"), "question": "deposit"}, YES), Refused
    )


def test_the_index_is_private_fresh_and_bounded(call, root, home, monkeypatch):
    def ask():
        return passages(call("document_qa", path=path, question="deposit"))[0]["text"]

    path = fill(root, {"a.txt": "deposit 900"}) / "a.txt"
    assert ask() == "deposit 900"
    before = path.stat()
    path.write_text("deposit 800")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ask() == "deposit 800"
    [index] = (home / "documents").iterdir()
    assert stat.S_IMODE(index.stat().st_mode) == 0o600
    index.write_text("damaged")
    assert ask() == "deposit 800"
    monkeypatch.setattr(shelf, "run_child", None)
    monkeypatch.setattr(shelf, "MAX_BYTES", 10)
    assert ask() == "deposit 800"
    assert not any((home / "documents").iterdir())


def test_private_mode_keeps_no_index(root, home, monkeypatch):
    monkeypatch.setenv("SAYSO_MEMORY__PRIVATE", "true")
    fill(root, {"a.txt": "deposit 900"})
    assert passages(guard_for(root).call("document_qa", {"path": str(root), "question": "deposit"}, YES))
    assert not any((home / "documents").iterdir())
