"""The page in a real browser, over a real conversation."""

import asyncio
import io
import re
import subprocess
import sys
import time

import pytest
from PIL import Image
from playwright.async_api import expect

from sayso.core import events as told
from sayso.core.language import codes, language
from sayso.guard import Caller, Params, Plan, Result, Tier, Tool
from sayso.memory.turn import Turn
from tests.support.guarded import files_in, fill
from tests.support.model_server import ModelServer
from tests.support.page import served
from tests.support.waiting import PATIENCE_S, until

pytestmark = pytest.mark.asyncio(loop_scope="module")
expect.set_options(timeout=1000 * PATIENCE_S)
MARKUP = '<img src=x onerror="document.title=1"><b>bold</b> &amp; $assets'


async def press(page, name):
    await asyncio.sleep(0.45)  # A plan ignores clicks until it could have been read.
    await page.get_by_role("button", name=name, exact=True).click()


async def test_the_command_serves_typed_turns_with_no_sound_device_and_no_input(page, monkeypatch, tmp_path):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"):
        monkeypatch.setenv(name, f"unix:path={tmp_path}/none")
    with ModelServer(MARKUP) as model:
        settings = {
            "MODEL__BASE_URL": model.url,
            "WEB__PORT": "0",
            "AUDIO__MICROPHONE": "absent",
            "AUDIO__SPEAKER": "absent",
        }
        for name, value in settings.items():
            monkeypatch.setenv(f"SAYSO_{name}", value)
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        sayso = await asyncio.create_subprocess_exec(sys.executable, "-m", "sayso", "talk", "--web", "--json", **pipes)
        try:
            ready = await sayso.stdout.readuntil(b'"overlay_url"')
            await page.goto(re.search(r'"event": "web_ready", "url": "(.*?)"', ready.decode())[1])
            await expect(page.locator("#state")).to_have_text("Ready")
            await page.get_by_label("Type a message").fill(f"Tell me a story about {MARKUP}")
            await page.keyboard.press("Enter")
            await expect(page.locator(".reply .text")).to_have_text(MARKUP)
            await expect(page.locator(".typed .text")).to_contain_text(MARKUP)
        finally:
            sayso.terminate()
            _, errors = await sayso.communicate()
    assert b"Traceback" not in errors
    await expect(page.get_by_role("alert")).to_contain_text("not answering")


async def test_holding_the_space_bar_takes_a_turn_and_the_avatar_answers(page, browser):
    far = "a long way from here, beyond many hills, fields, forests, rivers, villages and towns"
    async with served(f"Sorry, the ocean is {far}, and it is deep and very cold.") as sayso:
        overlay = await browser.new_page()
        await asyncio.gather(page.goto(sayso.url), overlay.goto(sayso.overlay_url))
        await expect(page.locator("#state")).to_have_text("Ready")
        await page.keyboard.down("Space")
        await expect(page.locator(".avatar")).to_have_attribute("data-state", "listening")
        await asyncio.sleep(sayso.speak("Tell me about the ocean.") + 0.2)
        await page.keyboard.up("Space")

        await expect(page.locator(".spoken")).to_contain_text("ocean")
        await expect(page.locator("#timing .bar")).to_have_count(4)
        await overlay.locator('.avatar[data-mood="sorry"]:not([data-mouth="0"])').wait_for()
        await expect(overlay.locator("#caption")).to_contain_text("Sorry")
        assert "cold" not in await overlay.locator("#caption").text_content()

        await page.keyboard.press("Escape")
        await expect(page.locator(".unheard")).to_contain_text("very cold")
        await expect(page.locator(".avatar")).to_have_attribute("data-mouth", "0")
        picture = Image.open(io.BytesIO(await overlay.screenshot(omit_background=True)))
        assert (
            picture.getpixel((0, 0))[3] == 0 and picture.getpixel((picture.width // 2, picture.height // 3))[3] == 255
        )
        await overlay.close()


async def test_it_shows_holds_watching_and_partial_words_and_lets_go_of_the_key_when_closed(page):
    async with served() as sayso:
        sayso.talk.events.publish(told.Watching(True))
        await page.goto(sayso.url)
        await expect(page.locator("#signs")).to_have_text("Watching the screen")
        sayso.talk.events.publish(told.Spotted(["cat", "person"]))
        await expect(page.locator(".spotted")).to_have_text("On the screen: cat, person")
        await page.get_by_role("button", name="Mute").click()
        sayso.talk.desktop.holds.replace("recording", {"call:1": MARKUP})
        await expect(page.locator("#signs li")).to_have_text([f"On a call: {MARKUP}", "Muted", "Watching the screen"])
        await expect(page.locator(".muffs")).to_be_visible()
        sayso.talk.desktop.holds.replace("recording", {})
        await page.get_by_role("button", name="Mute", pressed=True).click()

        await page.locator("#talk").hover()
        await page.mouse.down()
        await until(lambda: sayso.talk.gate.is_open)
        sayso.talk.events.publish(told.Partial("so far"))
        await expect(page.locator("#partial")).to_have_text("so far")
        await page.close()
        await until(lambda: not sayso.talk.gate.is_open)


async def test_a_plan_is_rejected_approved_and_undone(page, downloads):
    before = files_in(fill(downloads, ["&lt;b&gt;.pdf", *(f"{number}.jpg" for number in range(120))]))
    async with served() as sayso:
        await page.goto(sayso.url)
        await expect(page.locator("#state")).to_have_text("Ready")
        sayso.shared.guard.call("organize_files", {"path": str(downloads)}, Caller("mcp"))
        await expect(page.locator(".plan")).to_contain_text("move 121 files")
        whole = await page.request.get(await page.locator(".plan a").evaluate("link => link.href"))
        assert (await whole.text()).count("\nmove ") == 121
        await press(page, "Reject")
        await expect(page.locator(".plan")).to_have_count(0)
        assert files_in(downloads) == before

        sayso.shared.guard.call("organize_files", {"path": str(downloads)}, Caller("mcp"))
        await page.locator(".plan").wait_for()
        await press(page, "Approve")
        await expect(page.locator(".result").last).to_contain_text("Done")
        assert "Documents/&lt;b&gt;.pdf" in files_in(downloads)

        await page.get_by_role("tab", name="Conversation").press("ArrowRight")
        await press(page, "Undo")
        await expect(page.locator("#runs .status")).to_have_text(["undone", "denied"])
        assert files_in(downloads) == before


async def test_settling_a_plan_ends_the_spoken_question(page):
    async with served() as sayso:
        sayso.shared.memory.add([Turn("user", "My locker is the tall one " + "next to the green door " * 7)])
        await page.goto(sayso.url)
        await expect(page.locator("#state")).to_have_text("Ready")
        sayso.talk.conversation.type("Forget that")
        await page.locator(".plan").wait_for()
        await press(page, "Reject")
        await expect(page.locator(".unheard")).to_contain_text("confirm")
        await until(lambda: sayso.talk.conversation.settled)
        assert sayso.shared.memory.archive.count() == 1


async def test_what_has_no_undo_takes_a_second_click_and_hides_nothing(page):
    done, diff = [], f"--- a\n+++ b\n@@ -1 +1 @@\n-old\n+{MARKUP}\u202e"
    plan = Plan("Patch it.", action={}, detail=diff)
    tool = Tool(
        "patch", "", Params, lambda *_: plan, Tier.IRREVERSIBLE, perform=lambda *_: done.append(1) or Result("Patched.")
    )
    async with served() as sayso:
        sayso.shared.guard.add(tool)
        sayso.shared.guard.call("patch", {}, Caller("voice"))
        await page.goto(sayso.url)
        await expect(page.locator(".plan .added")).to_have_text(f"+{MARKUP}\\u{{202e}}")
        await asyncio.sleep(0.45)
        await page.locator(".plan .primary").evaluate("button => { button.click(); button.click(); }")
        await asyncio.sleep(0.2)
        assert not done
        await press(page, "Confirm: there is no undo")
        await expect(page.locator(".result")).to_have_text("Patched.")
        assert done == [1]


async def test_a_long_plan_fits_a_phone_shows_its_progress_and_can_be_stopped(page):
    def perform(_, context):
        while True:
            context.progress(1, 4, "Working")
            time.sleep(0.02)

    plan = Plan("Do a great deal, " * 4, action={}, detail="a step\n" * 100_000, harmless=True)
    await page.set_viewport_size({"width": 375, "height": 667})
    async with served() as sayso:
        sayso.shared.guard.add(Tool("toil", "", Params, lambda *_: plan, Tier.UNDOABLE, perform=perform))
        sayso.shared.guard.call("toil", {}, Caller("voice"))
        await page.goto(sayso.url)
        await expect(page.locator(".plan .primary")).to_be_in_viewport(ratio=1)
        await press(page, "Approve")
        await expect(page.get_by_role("progressbar")).to_have_js_property("value", 0.25)
        await page.locator("#jobs").get_by_role("button", name="Stop").click()
        await expect(page.locator("#runs .status")).to_have_text("stopped")
        await expect(page.get_by_role("progressbar")).to_have_count(0)


async def test_a_reply_shows_its_code_and_bold_type_and_all_of_its_length(page):
    text = f"**Run** `2**3` or 2**3**4:\n```html\n{MARKUP}\n```\n{'word ' * 20_000}end"
    async with served() as sayso:
        sayso.talk.events.publish(told.Reply(text, []))
        await page.goto(sayso.url)
        await expect(page.locator(".reply .text *")).to_have_text(["Run", "2**3", MARKUP])
        assert (await page.locator(".reply .text").text_content()).endswith("word end")


async def test_what_is_forgotten_leaves_the_page_and_its_backlog(page, sayso):
    async with served() as running:
        running.shared.memory.add([Turn("user", "My locker code is quince"), Turn("user", "My cat is called Biscuit")])
        running.talk.events.publish(told.Typed("My locker code is quince"))
        await page.goto(running.url)
        await expect(page.locator(".typed")).to_contain_text("quince")
        await page.get_by_role("tab", name="Memory").click()
        await page.get_by_role("searchbox").fill("locker")
        await expect(page.locator("#memories li").first).to_contain_text("quince")
        await page.get_by_role("button", name="Forget").first.click()
        await page.locator(".plan").wait_for()
        await press(page, "Approve")
        await press(page, "Confirm: there is no undo")
        await expect(page.locator("#memories li")).to_have_text([re.compile("Biscuit")])
        await expect(page.locator(".plan")).to_have_count(0)
        assert "quince" not in await page.content()

        running.talk.events.publish(told.Typed("My cat is called Biscuit"))
        await asyncio.to_thread(sayso, "memory", "forget", "Biscuit", "--execute")
        await page.reload()
        await expect(page.locator("#lines li")).to_have_class(["forgotten"])


async def test_a_long_conversation_is_drawn_a_part_at_a_time(page):
    async with served() as sayso:
        await page.goto(sayso.url)
        for number in range(10_000):
            sayso.talk.events.publish(told.Reply(f"turn {number}", []))
            await asyncio.sleep(0)
        await expect(page.get_by_text("turn 9999", exact=True).first).to_be_in_viewport()
        shown = await page.locator("#lines li").count()
        await page.get_by_role("button", name="Show earlier").click()
        await expect(page.locator("#lines li")).to_have_count(shown + 60)
        assert shown <= 100
        texts = await page.locator("#lines .text").all_text_contents()
        assert texts == [f"turn {number}" for number in range(10_000 - len(texts), 10_000)]
        sayso.talk.events.notify("news")
        await page.locator(".notice").wait_for()
        await expect(page.locator(".notice")).not_to_be_in_viewport()


@pytest.mark.parametrize("code", codes())
async def test_each_language_fits_a_narrow_screen(page, monkeypatch, code):
    labels = language(code).data["page"]
    assert labels.keys() == language("en").data["page"].keys()
    monkeypatch.setenv("SAYSO_LANGUAGE", code)
    await page.set_viewport_size({"width": 320, "height": 600})
    async with served() as sayso:
        sayso.talk.events.publish(told.Typed("w" * 500))
        await page.goto(sayso.url)
        await expect(page.locator("#state")).to_have_text(labels["state_idle"])
        for name in ("talk", "mute", "aloud", "stop", "send"):
            await expect(page.get_by_role("button", name=labels[name], exact=True)).to_be_in_viewport(ratio=1)
        assert await page.evaluate("document.documentElement.scrollWidth") == 320
