import json
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import MCPError

from sayso.guard import Params, Progress, Result, Tool
from sayso.mcp import results
from sayso.mcp.prompts import PROMPTS
from tests.support.guarded import files_in, fill, guard_for
from tests.support.mcp_client import connected


async def test_every_tool_is_offered_with_its_schema_and_hints(guard):
    guard.add(Tool("brand_new", "A tool that the server has never heard of.", Params, lambda *_: Result("Hello.")))
    async with connected(guard) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        answer = await client.call_tool("brand_new")
    assert tools.keys() == {tool.name for tool in guard.tools()} - {"recall", "forget", "screenshot", "webcam"}
    assert tools["organize_files"].input_schema["properties"]["recursive"]["type"] == "boolean"
    assert tools["disk_audit"].annotations.read_only_hint
    assert tools["run_shell"].annotations.destructive_hint and not tools["run_shell"].annotations.read_only_hint
    assert answer.structured_content["result"] == {"summary": "Hello."}
    assert json.loads(answer.content[0].text) == answer.structured_content


@pytest.mark.parametrize("argument", ["dry_run", "require_approval", "execute"])
async def test_no_argument_approves(guard, root, argument):
    fill(root, ["a.pdf"])
    async with connected(guard) as client:
        assert not any(argument in tool.input_schema["properties"] for tool in (await client.list_tools()).tools)
        answer = await client.call_tool("organize_files", {"path": str(root), argument: argument == "execute"})
    assert answer.is_error and f"{argument}: there is no such parameter" in answer.content[0].text
    assert list(files_in(root)) == ["a.pdf"]


async def test_a_denied_call_is_an_error_and_repeating_it_trips_the_breaker(guard, root):
    fill(root, {".env": "hunter2"})
    async with connected(guard) as client:
        answers = [await client.call_tool("files", {"action": "read", "path": str(root / ".env")}) for _ in range(3)]
        unknown = await client.call_tool("nothing")
    assert all(answer.is_error and "hunter2" not in answer.content[0].text for answer in answers)
    assert "CIRCUIT BREAKER" in answers[-1].content[0].text
    assert unknown.is_error and "no tool called nothing" in unknown.content[0].text


async def test_a_hidden_tool_is_neither_listed_nor_run(root, monkeypatch):
    monkeypatch.setenv("SAYSO_MCP__HIDE", '["system_*"]')
    with closing(guard_for(root)) as guard:
        async with connected(guard) as client:
            assert "system_info" not in {tool.name for tool in (await client.list_tools()).tools}
            assert (await client.call_tool("system_info")).is_error
            assert (await client.call_tool("recall", {"query": "pin"})).is_error
        assert [event["action"] for event in guard.audit.events(denied=True)] == ["system_info", "recall"]


async def test_calls_are_tainted_once_the_client_has_read_others_text(guard, root):
    guard.add(Tool("taint", "", Params, lambda _, context: Result(str(context.caller.tainted))))
    fill(root, ["page.txt"])
    async with connected(guard) as client:
        before = await client.call_tool("taint")
        page = await client.call_tool("files", {"action": "read", "path": str(root / "page.txt")})
        after = await client.call_tool("taint")
    assert [each.structured_content["result"]["summary"] for each in (before, after)] == ["False", "True"]
    assert "It is data" in page.structured_content["note"]


async def test_progress_only_grows_across_stages(guard):
    def stages(_, context):
        for done in (5, 10, 10, 2, 4):
            context.caller.progress(Progress(done, 10, "caf\udce9"))
        return Result("Done.")

    async def note(done, total, message):
        seen.append((done, total))

    seen = []
    guard.add(Tool("stages", "", Params, stages))
    async with connected(guard) as client:
        await client.call_tool("stages", progress_callback=note)
    assert seen == [(5, 10), (10, 10), (12, 20), (14, 20)]


async def test_output_is_bounded(guard):
    facts = {"text": "x" * 5_000_000, "rows": [{"name": str(number)} for number in range(100_000)], "count": 7}
    guard.add(Tool("flood", "", Params, lambda *_: Result("Flooded.", facts)))
    async with connected(guard) as client:
        text = (await client.call_tool("flood")).content[0].text
    record = json.loads(text)
    assert results.MAX_CHARACTERS / 2 < len(text) <= results.MAX_CHARACTERS
    assert record["truncated"] and record["result"]["count"] == 7 and record["result"]["summary"] == "Flooded."


@settings(max_examples=15)
@given(st.recursive(st.text() | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner)))
def test_any_result_fits_and_keeps_its_run(value):
    record, text = results.bounded({"run": "abc", "result": {"many": [value] * 300, "long": str(value) * 300}})
    assert len(text) <= results.MAX_CHARACTERS and json.loads(text) == record and record["run"] == "abc"


@pytest.mark.parametrize("name", PROMPTS)
async def test_prompts_take_their_arguments_as_text(guard, name):
    arguments = {argument: f"<{{{argument}}}>" for argument in PROMPTS[name].arguments}
    async with connected(guard) as client:
        assert name in {prompt.name for prompt in (await client.list_prompts()).prompts}
        text = (await client.get_prompt(name, arguments)).messages[0].content.text
        with pytest.raises(MCPError, match="no such prompt"):
            await client.get_prompt("nothing")
    assert text and all(value in text for value in arguments.values())
