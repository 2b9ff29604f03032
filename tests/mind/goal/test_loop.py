import asyncio
import platform
import time
from types import SimpleNamespace

import pytest

from sayso.config.goal import GoalSettings
from sayso.config.model import ModelChoice
from sayso.engines.chat.prices import price_of
from sayso.engines.chat.protocol import Traits, Usage
from sayso.guard import Caller, Result, Tool, stopping
from sayso.mind.goal import Call, Face, Goal, Worker
from tests.support.goals import Person, call, scripted_worker
from tests.support.guarded import files_in, fill, guard_for
from tests.support.model_server import Reply

TIME = Goal("What time is it in Tokyo?", ["get_time"])
TIDY = Goal("Tidy up", ["organize_files", "files"])
FENCED = 'Let me see.\n```json\n{"tool": "get_time", "arguments": {"place": "Tokyo"}}\n```'
NOBODY = Face("goal")


@pytest.fixture
def guard(tmp_path):
    return guard_for(fill(tmp_path, ["a.pdf", "b.jpg"]))


async def pursue(guard, goal, *script, face=NOBODY, **options):
    async with scripted_worker(guard, *script, **options) as (worker, server):
        return await worker.pursue(goal, face), server.requests


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
async def test_a_call_then_the_answer(guard, provider):
    model = {"provider": provider, "prices": {"input": 1000, "output": 2000}}
    script = call("get_time", place="Tokyo"), "Noon."
    ending, requests = await pursue(guard, TIME, *script, model=model, budget_usd=20)
    assert (ending.status, ending.text, ending.tools, ending.untrusted) == ("done", "Noon.", ["get_time"], False)
    assert platform.system().replace("Darwin", "macOS") in str(requests[0].body)
    assert "Tokyo" in str(requests[1].messages[-1])
    run = guard.audit.run(ending.run)
    assert (run["status"], run["steps"], run["usd"]) == ("done", 1, pytest.approx(0.06))


async def test_a_model_without_native_tools_uses_the_text_protocol(guard):
    ending, requests = await pursue(guard, TIME, Reply("does not support tools", status=400), FENCED, "Noon.")
    assert (ending.text, ending.tools) == ("Noon.", ["get_time"])
    assert ["tools" in request.body for request in requests] == [True, False, False]
    assert "- get_time:" in requests[1].messages[0]["content"]
    assert [message["role"] for message in requests[2].messages] == ["system", "user", "assistant", "user"]


async def test_a_server_that_refuses_its_own_calls_is_told_them_as_text(guard):
    refusal = Reply("Function call is missing a thought_signature. This is required for tools.", status=400)
    ending, requests = await pursue(guard, TIME, call("get_time"), refusal, "Noon.")
    assert (ending.text, len(ending.outcomes)) == ("Noon.", 1)
    assert requests[2].messages[2] == {
        "role": "assistant",
        "content": '```json\n{"tool": "get_time", "arguments": {}}\n```',
    }


@pytest.mark.parametrize(
    "bad", [FENCED[:-9], Reply(calls=[("get_time", '{"place": ')]), call("run_shell", command="ls"), ""]
)
async def test_a_malformed_call_is_corrected_and_never_the_answer(guard, bad):
    ending, requests = await pursue(guard, TIME, bad, call("get_time"), "Noon.")
    assert (ending.text, ending.tools) == ("Noon.", ["get_time"])
    assert "not a valid tool call" in requests[1].messages[-1]["content"]
    ending, _ = await pursue(guard, TIME, bad, max_steps=2)
    assert (ending.status, ending.tools) == ("failed", [])
    ending, _ = await pursue(guard, TIME, bad, "Done.")
    assert ending.status == "failed"


async def test_max_steps_bounds_the_calls(guard):
    ending, _ = await pursue(guard, TIME, Reply(calls=[("get_time", {})] * 2), max_steps=3)
    assert (ending.exit_status, len(ending.outcomes)) == (1, 3)
    assert "goal.max_steps" in ending.text


@pytest.mark.parametrize("usage", [(1000, 2000), None])
async def test_the_budget_is_never_passed(guard, usage):
    greedy = Reply(calls=[("get_time", {})], usage=usage)
    ending, requests = await pursue(guard, TIME, greedy, model={"prices": {"input": 10, "output": 100}})
    assert (ending.status, len(requests)) == ("denied", 4)
    assert 0.8 < guard.audit.run(ending.run)["usd"] <= 1


async def test_a_paid_model_with_no_price_may_chat_but_not_work(guard):
    async with scripted_worker(guard, "Hello.", call("get_time")) as (priced, server):
        worker = Worker(priced.chat, None, guard, GoalSettings())
        assert "price" in (await worker.pursue(TIME, NOBODY)).text and not server.requests
        voice = Face("voice", speak=print)
        assert (await worker.pursue(TIME, voice)).text == "Hello."
        ending = await worker.pursue(TIME, voice)
    assert (ending.status, ending.tools) == ("denied", [])


@pytest.mark.parametrize(
    ("url", "name", "paid", "costs"),
    [
        ("https://api.deepseek.com", "deepseek-flash", True, True),
        (None, "claude-haiku-4-5", True, True),
        ("https://api.deepseek.com", "next-years-model", True, None),
        ("https://example.org/v1", "gpt-4o", True, None),
        ("http://localhost:4000", "gpt-4o", False, True),
        ("http://localhost:11434/v1", "deepseek-r1", False, False),
    ],
)
def test_published_prices(url, name, paid, costs):
    price = price_of(ModelChoice(base_url=url), SimpleNamespace(name=name, traits=Traits(paid=paid)))
    assert (price and price(Usage(1000, 1000)) > 0) is costs


async def test_the_kill_file_ends_a_request_and_bars_the_next(guard):
    def kill(_):
        stopping.stop()
        return Reply("Never", delay_s=60)

    ending, requests = await pursue(guard, TIME, kill)
    assert (ending.status, len(requests)) == ("stopped", 1)
    ending, requests = await pursue(guard, TIME, "Noon.")
    assert (ending.exit_status, requests) == (3, [])


async def test_the_model_cannot_turn_a_preview_into_an_execution(tmp_path):
    guard = guard_for(fill(tmp_path, ["a.pdf"]), approvals=[{"tool": "organize_files"}])
    script = call("organize_files", path=tmp_path, execute=True), call("organize_files", path=tmp_path), "All moved!"
    ending, requests = await pursue(guard, TIDY, *script, face=Face("goal", Person(True), preview=True))
    assert (ending.status, list(files_in(tmp_path))) == ("waiting", ["a.pdf"])
    assert "Nothing has changed" in requests[2].messages[-1]["content"]


async def test_an_approved_plan_runs_and_can_be_undone(guard, tmp_path):
    before, seen = files_in(tmp_path), []
    face = Face("voice", Person(True), progress=seen.append)
    ending, _ = await pursue(guard, TIDY, call("organize_files", path=tmp_path), "Done.", face=face)
    assert ending.status == "done" and files_in(tmp_path) != before
    assert (seen[0], seen[-1]) == (Call("organize_files", {"path": str(tmp_path)}), ending.outcomes[0])
    guard.undo()
    assert files_in(tmp_path) == before


async def test_a_person_who_declines_is_not_asked_again(guard, tmp_path):
    person = Person(False)
    ending, _ = await pursue(guard, TIDY, call("organize_files", path=tmp_path), face=Face("voice", person))
    assert (ending.status, len(person.asked), guard.waiting()) == ("denied", 1, [])


async def test_a_goal_whose_steps_were_denied_fails_whatever_the_model_says(guard, tmp_path):
    ending, _ = await pursue(guard, TIDY, call("files", action="read", path=tmp_path / ".env"), "All done!")
    assert ending.exit_status == 3


async def test_plain_chat_streams_through_and_leaves_no_record(guard):
    spoken, never = [], asyncio.Event()
    face = Face("voice", speak=spoken.append, confirmed=never.wait)
    ending, _ = await pursue(guard, TIME, "Sets look like {1, 2}.", face=face)
    assert spoken == ["Sets", " look", " like", " ", "{1, 2}."]
    assert (ending.spoken, ending.run, guard.audit.runs(5)) == (True, None, [])


async def test_nothing_happens_until_the_turn_is_confirmed(guard):
    spoken, confirmed, reached = [], asyncio.Event(), asyncio.Event()

    async def wait():
        reached.set()
        await confirmed.wait()

    task = asyncio.create_task(
        pursue(guard, TIME, FENCED, "Noon.", face=Face("voice", speak=spoken.append, confirmed=wait))
    )
    await reached.wait()
    assert guard.audit.runs(5) == []
    confirmed.set()
    ending, _ = await task
    assert ("".join(spoken), ending.text, ending.spoken) == ("Let me see.\n", "Noon.", False)


async def test_cancelling_ends_the_tool(guard):
    def endless(_, context):
        for _ in range(1000):
            context.progress(0, None, "Working")
            time.sleep(0.01)
        return Result("Finished.")

    guard.add(Tool("endless", "Takes long.", {"type": "object"}, endless))
    face = Face("voice", progress=lambda update: isinstance(update, Call) or task.cancel())
    task = asyncio.create_task(pursue(guard, Goal("Go", ["endless"]), call("endless"), face=face))
    with pytest.raises(asyncio.CancelledError):
        await task
    assert guard.audit.runs(1)[0]["status"] == guard.audit.events()[-1]["decision"] == "stopped"


async def test_cancelling_during_the_question_drops_the_plan(guard, tmp_path):
    async def interrupted(*_):
        raise asyncio.CancelledError

    with pytest.raises(asyncio.CancelledError):
        await pursue(guard, TIDY, call("organize_files", path=tmp_path), face=Face("voice", interrupted))
    assert guard.waiting() == []


async def test_a_model_failure_keeps_what_the_tools_did(guard):
    goal = Goal("The time?", [], tool="get_time", arguments={})
    ending, _ = await pursue(guard, goal, Reply("It is", end="drop"))
    assert (ending.status, ending.error.kind, ending.tools) == ("failed", "model_cut_off", ["get_time"])


@pytest.mark.parametrize(
    ("elsewhere", "here", "status"), [(True, None, "done"), (True, True, "done"), (False, None, "denied")]
)
async def test_a_plan_settled_elsewhere_in_mid_goal_no_longer_waits(guard, tmp_path, elsewhere, here, status):
    async def approve(waiting, tainted):
        guard.settle(waiting, elsewhere, Caller("cli"))
        return here

    ending, _ = await pursue(guard, TIDY, call("organize_files", path=tmp_path), "Tidy.", face=Face("goal", approve))
    assert ending.status == guard.audit.run(ending.run)["status"] == status


async def test_a_goal_whose_plan_was_replaced_has_not_failed(guard, tmp_path):
    async def previewed_again(*_):
        guard.call("organize_files", {"path": str(tmp_path)}, Caller("cli"))

    script = call("organize_files", path=tmp_path), "Tidy."
    ending, _ = await pursue(guard, TIDY, *script, face=Face("goal", previewed_again))
    assert (ending.status, ending.exit_status) == (guard.audit.run(ending.run)["status"], 0) == ("previewed", 0)
