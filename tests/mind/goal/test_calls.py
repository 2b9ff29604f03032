import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.mind.goal.calls import certain_prose, from_text
from sayso.mind.goal.terms import Call, Malformed

TOOLS = ["get_time", "files"]
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)
arguments = st.dictionaries(st.text(), values, max_size=4)
prose = st.text("abc .\n", max_size=20)
scraps = [
    "```",
    "json",
    "\n",
    "{",
    "}",
    "[",
    '"tool"',
    '"name"',
    '"files"',
    '"arguments"',
    ":",
    ",",
    "<tool_call>",
    "1",
]


@pytest.mark.parametrize(
    "text",
    [
        '```json\r\n{"tool": "get_time", "arguments": {"place": "Oslo"}}\r\n```',
        'Checking {that}.\n```JSON\n{"arguments": {"place": "Oslo"}, "tool": "get_time"}',
        '<tool_call>\n{"name": "get_time", "arguments": "{\\"place\\": \\"Oslo\\"}"}\n</tool_call>',
        '{"name": "get_time", "parameters": {"place": "Oslo"}}',
        '{"tool": "get_time", "place": "Oslo"}',
    ],
)
def test_the_forms_that_models_write(text):
    assert from_text(text, TOOLS) == Call("get_time", {"place": "Oslo"})


@pytest.mark.parametrize(
    "text",
    [
        "{'tool': 'get_time'}",
        "{tool: get_time}",
        '{"tool": "get_time",}',
        '{"tool": "get_tme"}',
        '{"tool": ["files"]}',
        '{"tool": "files", "arguments": [1]}',
        'get_time(place="Oslo")',
        "<function=get_time>",
        '{"tool": "files", "arguments": ' + '{"a":' * 5000,
        '{"tool": "files", "arguments": ' + '{"a":' * 50 + "1" + "}" * 51,
    ],
    ids=lambda text: text[:30],
)
def test_near_misses_are_malformed(text):
    assert isinstance(from_text(text, TOOLS), Malformed)


@pytest.mark.parametrize(
    "text",
    ["I used the tool get_time.", '```json\n{"name": "Ada"}\n```', "Files (all three) are there.", "Tool: a hammer."],
)
def test_answers_are_left_alone(text):
    assert from_text(text, TOOLS) is None


@given(prose, arguments, prose)
def test_any_call_is_read_back_and_none_of_it_is_spoken(before, arguments, after):
    text = f"{before}```json\n{json.dumps({'tool': 'files', 'arguments': arguments})}\n```{after}"
    assert from_text(text, TOOLS) == Call("files", arguments)
    assert certain_prose(text) == before


@given(arguments, st.data())
def test_a_call_cut_short_is_never_an_answer(arguments, data):
    text = f"```json\n{json.dumps({'tool': 'files', 'arguments': arguments})}"
    assert isinstance(from_text(text[: data.draw(st.integers(7, len(text) - 1))], TOOLS), Malformed)


@given(st.lists(st.sampled_from(scraps) | st.text(max_size=3), max_size=30).map("".join))
def test_noise_never_raises_or_calls_an_unknown_tool(text):
    found = from_text(text, TOOLS)
    assert not isinstance(found, Call) or found.tool in TOOLS
