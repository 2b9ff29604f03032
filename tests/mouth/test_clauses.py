import itertools
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.core.language import language
from sayso.engines.voices.protocol import Phrase
from sayso.mouth.clauses import LONGEST_CLAUSE, Clauses


def cuts(pieces, hurry=False):
    clauses = Clauses(language("en").data["words"]["abbreviations"])
    for piece in [*pieces, None]:
        clauses.text += piece or ""
        clauses.ended = piece is None
        while cut := clauses.take(hurry):
            yield cut


def spoken(text, hurry=False):
    """Letter by letter, which is the hardest way for it to arrive."""
    return [cut.phrase.text for cut in cuts(text, hurry) if cut.phrase.text]


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("Well, it is late. Go home!", ["Well,", "it is late.", "Go home!"]),
        ("It is 22,1 °C at 10:30, about 3.14", ["It is 22,1 °C at 10:30,", "about 3.14"]),
        ("Ask Dr. Li or J. K. Rowling, e.g. today.", ["Ask Dr. Li or J. K. Rowling,", "e.g. today."]),
        ("So do I. The answer is 42", ["So do I.", "The answer is 42"]),
        ("你好，今天很冷。要带伞吗？要；", ["你好，", "今天很冷。", "要带伞吗？", "要；"]),
        ("Steps:\n1. Boil it\n- **Stir** well\n## Done 🎉", ["Steps:", "1. Boil it", "Stir well", "Done"]),
        ("Run this:\n```py\nprint('a, b. c')\n```\nThen rest.", ["Run this:", "Then rest."]),
        ("See [the docs, here](https://a.example/x,y) or https://b.example/z.", ["See the docs, here or."]),
        ("Use `pytest`, not `rm -rf a, b`.", ["Use pytest,", "not."]),
        ("I changed src/sayso/ear.py and /etc/hosts and/or 3/4 of it", ["I changed and and/or 3/4 of it"]),
        ("It is -5 and 2 * 3 < 7", ["It is -5 and 2 × 3 < 7"]),
        ("Cut off:\n```\nsecret, code", ["Cut off:"]),
    ],
)
def test_phrases(text, phrases):
    assert spoken(text) == phrases


def test_in_a_hurry_whole_words_go_ahead_with_their_clause_as_context():
    first = cuts(["Most", " people", " agree."], hurry=True)
    assert [cut.phrase for cut in first] == [
        Phrase("Most", "", "people"),
        Phrase("people", "Most", "agree"),
        Phrase("agree.", "Most people", ""),
    ]


def test_a_hurry_never_parts_a_number_from_its_unit():
    assert spoken("It is 22,1 °C now", hurry=True) == ["It is", "22,1 °C", "now"]


@pytest.mark.parametrize("text", ["word " * 2000, "字" * 5000, "1 " * 3000], ids=["words", "chinese", "digits"])
def test_text_with_no_punctuation_is_still_cut(text):
    assert max(len(cut.phrase.text) for cut in cuts([text])) <= LONGEST_CLAUSE + 10


PROSE = st.lists(st.sampled_from(["word", "Dr.", "3.14", "22,1", "so,", "end.", "why?", "10:30", "你好，", "J."]))


@given(PROSE, st.randoms(use_true_random=False))
def test_how_the_text_arrives_does_not_change_its_clauses(words, random):
    text = " ".join(words)
    edges = sorted({0, len(text), *(random.randint(0, len(text)) for _ in words)})
    pieces = [text[start:end] for start, end in itertools.pairwise(edges)]
    assert [cut.phrase.text for cut in cuts(pieces) if cut.phrase.text] == spoken(text)


@given(st.lists(st.text(max_size=20), max_size=20), st.booleans())
def test_any_text_at_all_is_cut_up_whole(pieces, hurry):
    assert sum(cut.end - cut.start for cut in cuts(pieces, hurry)) == len("".join(pieces))


MARKDOWN = st.lists(st.sampled_from([*"ab1 .,\n`[]()*_#字。", "```", "Dr", " word ", "https://x.y"]), max_size=60)


@given(MARKDOWN, st.booleans())
def test_the_cuts_cover_the_text_once_and_in_order(pieces, hurry):
    position = 0
    for cut in cuts(pieces, hurry):
        assert position == cut.start < cut.end
        assert not re.search("[`*]", cut.phrase.text)
        position = cut.end
    assert position == len("".join(pieces))
