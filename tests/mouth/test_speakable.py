import re
import time

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sayso.core.language import language
from sayso.mouth.clauses import Clauses
from sayso.mouth.speakable import speakable

seeded = settings(derandomize=True, max_examples=150, deadline=None)

WORDS = {
    "en": ["it's", "Friday", "well-known", "and/or", "km/h", "café"],
    "ru": ["Привет", "ещё", "кто-то", "и/или", "км/ч"],
    "zh": ["你好", "今天很冷", "請打開", "是/否/不确定"],
}
NUMBERS = ["7", "-5", "3.14", "22,1", "1,000,000", "1 000 000", "10:30", "3/4", "12/03/2024", "50%", "5-7", "$4.99"]
STYLES = ["{}", "**{}**", "*{}*", "__{}__", "~~{}~~", "<b>{}</b>", "[{}](https://hush.example/hush_(hush))"]
STYLES += ['[{}](hush.md "hush, hush")', '<a href="hush">{}</a>', "\n## {}\n", "\n> - {}\n", "\n- [x] {}\n", "| {} |"]
# Whatever must not be heard says "hush", in one of the three languages, or is no letter.
SILENT = [
    *("```py\nhush = 1, 2. hush\n```", "~~~\nтише\n~~~", "`hush(x, y)`", "``hush ` hush``", "<!-- hush -->", "<BR/>"),
    *("https://hush.example/a?b=1,2#hush", "HTTP://HUSH.EXAMPLE", "https://hush.example/wiki/тише", "www.hush.example"),
    *("<https://hush.example>", "hush.com/hush", "/hush/嘘/hush.txt", "~/тише", "C:\\hush\\嘘.pdf", "hush/hush.py:12"),
    *("🎉", "👩🏽‍💻", "🇷🇺", "❤️", "▶️", "™", "🏴\U000e0067\U000e007f", "[^1]", "\n---\n", "\n|---|:-:|\n"),
]
MARKS = [*"`*_~[]()<>!#|\\/.:-&;=\"' \n\ta1я字", "```", "http://", "www.", "](", "<a ", "<!--", "a.", "a/", "&#", ".py"]


@st.composite
def replies(draw):
    """A reply with all manner of markup, and the words and numbers in it."""
    code = draw(st.sampled_from(sorted(WORDS)))
    said, text = draw(st.lists(st.sampled_from(WORDS[code] + NUMBERS), min_size=1, max_size=8)), ""
    for each in said:
        text += f"{draw(st.sampled_from(STYLES)).format(each)} {draw(st.sampled_from(['', *SILENT]))} "
    return code, text, said


def in_clauses(code, pieces):
    clauses, phrases = Clauses(language(code).data["words"]["abbreviations"]), []
    for piece in [*pieces, ""]:
        clauses.text, clauses.ended = clauses.text + piece, not piece
        while cut := clauses.take():
            phrases.append(cut.phrase.text)
    return " ".join(phrases)


@seeded
@given(replies())
def test_the_words_and_whole_numbers_are_read_and_nothing_else(reply):
    code, text, said = reply
    for spoken in (speakable(text), in_clauses(code, [text]), in_clauses(code, text)):
        assert [word.rstrip(",") for word in spoken.split()] == " ".join(said).split()


@seeded
@given(st.text(st.characters()) | st.lists(st.sampled_from(MARKS), max_size=40).map("".join))
@example("&#xD800; &#0; \ud800 a")
def test_any_text_gives_one_clean_line(text):
    spoken = speakable(text)
    assert not re.search("[`*|\x00-\x1f\ud800-\udfff]", spoken)
    assert spoken == spoken.strip() and (not spoken or any(map(str.isalnum, spoken)))


@settings(seeded, max_examples=60)
@given(st.sampled_from(["", *MARKS]), st.lists(st.sampled_from(MARKS), min_size=1, max_size=3).map("".join))
@example("", "[")
@example("", "a.")
@example("a", "_")
@example("", " ")
def test_no_run_of_marks_takes_quadratic_time(start, run):
    """Linear takes some hundredths of a second at this length, and quadratic many seconds."""
    text, began = start + run * (40_000 // len(run)) + "a", time.thread_time()
    speakable(text)
    assert time.thread_time() - began < 1


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("2**10 is 1_024, and 2*3 is 6", "2^10 is 1024, and 2 × 3 is 6"),
        ("Use `3.14` or `-5`, not `x = 1`.", "Use 3.14 or -5, not."),
        ("| 3 | 400 |", "3, 400"),
        ("Было 5→600", "Было 5, 600"),
        (">5 ms if x<y and z>3", ">5 ms if x<y and z>3"),
        ("It`s fine, Tom &amp; Ann \\*", "It's fine, Tom & Ann"),
        ("It is $x_1$ or \\(\\pi r\\), for $5 or $6", "It is x 1 or ( pi r), for $5 or $6"),
        ("See the docs (https://a.example/b).", "See the docs."),
        ("请打开src/main.py然后运行", "请打开 然后运行"),
        ("文件在/home/ann/文档/报告.pdf里，见https://a.example/b了解详情", "文件在 里，见 了解详情"),
        ("\ufeffпри\u00adвет", "привет"),
    ],
)
def test_hard_cases(text, spoken):
    assert speakable(text) == spoken
