"""With the real embedding model. No sentence here is one of the router's examples, short commands aside."""

import os
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.app.router import router
from sayso.config import Settings
from sayso.core.language import codes, language
from sayso.mind.parsing.folders import usual_folder
from sayso.mind.router import Chat, Instant, Unsure, UseTool
from sayso.mind.router.parameters import READERS
from sayso.mind.router.request import Request
from tests.support.guarded import fill

MONDAY_NOON = datetime(2030, 1, 7, 12)


@pytest.fixture(scope="module")
def route():
    routing = router(Settings(language="en"))
    return lambda text, **more: routing.route(text, now=MONDAY_NOON, **more)


@pytest.mark.parametrize(
    ("text", "params"),
    {
        "Timer for 1 hour and 5 minutes, please.": {"action": "set", "kind": "timer", "seconds": 3900},
        "SET AN EGG TIMER FOR SEVEN MINUTES": {"action": "set", "kind": "timer", "seconds": 420, "label": "egg"},
        "Add 5 minutes to the 10 minute timer": {"action": "extend", "kind": "timer", "seconds": 300, "length": 600},
        "take two minutes off my timer": {"action": "shorten", "kind": "timer", "seconds": 120},
        "Remind me in 10 minutes to cancel the order": {"action": "set", "seconds": 600, "label": "cancel the order"},
        "wake me at seven thirty tomorrow": {"action": "set", "kind": "alarm", "at": "07:30", "days_ahead": 1},
        "set an alarm for 12:30 tonight": {"action": "set", "kind": "alarm", "at": "00:30", "days_ahead": 1},
        "set an alarm for 7 am on Monday": {"action": "set", "kind": "alarm", "at": "07:00", "days_ahead": 7},
        "alarm at 8 on Mondays and Fridays": {"action": "set", "kind": "alarm", "at": "08:00", "repeat": [1, 5]},
        "cancel the alarm for 7": {"action": "cancel", "kind": "alarm", "at": "07:00", "either_half": True},
        "Egg timer for seven minutes": {"action": "set", "kind": "timer", "seconds": 420, "label": "egg"},
        "A timer for 3 days": {"action": "set", "kind": "timer", "seconds": 3 * 86400},
        "set a timer for a week, 2 days and 3 hours": {"action": "set", "kind": "timer", "seconds": 9 * 86400 + 10800},
        "Поставь таймер на трое суток": {"action": "set", "kind": "timer", "seconds": 3 * 86400},
        "定一个三天的计时器": {"action": "set", "kind": "timer", "seconds": 3 * 86400},
        "set an alarm for 7 in 3 days": {"action": "set", "kind": "alarm", "at": "07:00", "days_ahead": 3},
        "set a timer for 5": {"action": "set", "kind": "timer"},
        "Set a time or for to minutes.": {"action": "set", "kind": "timer", "seconds": 120},
        "timer for five, no, six minutes": {"action": "set", "kind": "timer", "seconds": 360},
        "Cancel all timers and alarms": {"action": "cancel", "all": True},
        "A timer for 5 minutes and call it tea": {"action": "set", "kind": "timer", "seconds": 300, "label": "tea"},
        "Remind me at 6 pm that Ana is coming": {"action": "set", "at": "18:00", "label": "ana is coming"},
        "Напомни в 9 вечера полить цветы": {"action": "set", "at": "21:00", "label": "полить цветы"},
        "Add another 2 minutes": {"action": "extend", "seconds": 120},
        "Change the timer to 5 minutes": {"action": "restart", "kind": "timer", "seconds": 300},
        "Make my alarm 30 minutes earlier": {"action": "shorten", "kind": "alarm", "seconds": 1800},
        "Remind me to take 2 pills at 9 pm": {"action": "set", "at": "21:00", "label": "take 2 pills"},
        "alarm at 8 from Saturday to Monday": {"action": "set", "kind": "alarm", "at": "08:00", "repeat": [1, 6, 7]},
        "alarm at 8 on weekdays except Monday": {
            "action": "set", "kind": "alarm", "at": "08:00", "repeat": [2, 3, 4, 5],
        },
        "周一到周三早上七点叫醒我": {"action": "set", "kind": "alarm", "at": "07:00", "repeat": [1, 2, 3]},
        "定一个一个半小时的计时器": {"action": "set", "kind": "timer", "seconds": 5400},
        "Remind me tomorrow at 5 to ring Bo": {"action": "set", "at": "17:00", "days_ahead": 1, "label": "ring bo"},
        "wake me tomorrow at 4": {"action": "set", "kind": "alarm", "at": "04:00", "days_ahead": 1},
        "wake me tomorrow night at 1": {"action": "set", "kind": "alarm", "at": "01:00", "days_ahead": 2},
        "明晚一点叫醒我": {"action": "set", "kind": "alarm", "at": "01:00", "days_ahead": 2},
        "remind me at 8 to water every plant": {"action": "set", "at": "20:00", "label": "water every plant"},
        "每个周五七点叫醒我": {"action": "set", "kind": "alarm", "at": "07:00", "repeat": [5]},
        "put 5 more minutes on the timer": {"action": "extend", "kind": "timer", "seconds": 300},
        "make the timer 2 minutes longer": {"action": "extend", "kind": "timer", "seconds": 120},
        "make the timer 2 minutes shorter": {"action": "shorten", "kind": "timer", "seconds": 120},
        "make the timer 10 minutes": {"action": "restart", "kind": "timer", "seconds": 600},
        "what alarms do I have this weekend": {"action": "list", "kind": "alarm"},
        "set a reminder to call Ana at 5": {"action": "set", "at": "17:00", "label": "call ana"},
        "set a second timer": {"action": "set", "kind": "timer"},
        "set a timer for .5 hours": {"action": "set", "kind": "timer", "seconds": 1800},
        "change Friday's alarm to 9 am": {"action": "move", "kind": "alarm", "at": "09:00", "days_ahead": 4},
        "change my alarm to Friday at 9 am": {"action": "move", "kind": "alarm", "at": "09:00", "to_days_ahead": 4},
        "cancel my weekday alarm": {"action": "cancel", "kind": "alarm", "repeat": [1, 2, 3, 4, 5]},
        "cancel my evening alarm": {"action": "cancel", "kind": "alarm", "half": "pm"},
        "do I have an alarm on Friday": {"action": "list", "kind": "alarm", "days_ahead": 4},
        "cancel the tomato sauce timer": {"action": "cancel", "kind": "timer", "label": "tomato sauce"},
        "暂停煮面计时器": {"action": "pause", "kind": "timer", "label": "煮面"},
        "отмени таймер на яйца": {"action": "cancel", "kind": "timer", "label": "яйца"},
        "remind me at 8 to buy the morning paper": {"action": "set", "at": "20:00", "label": "buy the morning paper"},
        "будильник выключен?": {"action": "list", "kind": "alarm"},
        "闹钟关了吗": {"action": "list", "kind": "alarm"},
        "Разбуди меня завтра в полвосьмого": {"action": "set", "kind": "alarm", "at": "07:30", "days_ahead": 1},
    }.items(),
)  # fmt: skip
def test_timers_are_instant(route, text, params):
    decision = route(text)
    assert decision == Instant("timer", params, decision.language)


@pytest.mark.parametrize(
    ("text", "decision"),
    {
        "What time is it in São Paulo?": Instant("get_time", {"place": "são paulo"}, "en"),
        "what's the time in Springfield": UseTool("get_time", {"place": "springfield"}, "en"),
        "what time is it in Springfield": UseTool("get_time", {"place": "springfield"}, "en"),
        "который час в Твери": UseTool("get_time", {"place": "твери"}, "ru"),
        "苏州现在几点": UseTool("get_time", {"place": "苏州"}, "zh"),
        "下周三是几号": Instant("get_time", {"days_ahead": 9}, "zh"),
        "Который час в Москве?": Instant("get_time", {"place": "москве"}, "ru"),
        "Do I need an umbrella this weekend?": UseTool("weather", {"days_ahead": 5, "days": 2}, "en"),
        "北京明天冷不冷": UseTool("weather", {"place": "北京", "days_ahead": 1}, "zh"),
        "三亚明天天气怎么样": UseTool("weather", {"place": "三亚", "days_ahead": 1}, "zh"),
        "Weather for Berlin, in Celsius.": UseTool("weather", {"place": "berlin", "units": "metric"}, "en"),
        "Weather for Sarah in Bergen": UseTool("weather", {"place": "bergen"}, "en"),
        "What's the weather at Heathrow?": UseTool("weather", {"place": "heathrow"}, "en"),
        "Weather for Bergen": UseTool("weather", None, "en", guess={"place": "bergen"}),
        "I'm off to Bergen. Will it rain?": UseTool("weather", None, "en", guess={"place": "bergen"}),
        "What's the weather there?": UseTool("weather", None, "en"),
        "Will there be snow?": UseTool("weather", {}, "en"),
        "What's the weather today and tomorrow?": UseTool("weather", {"days_ahead": 0, "days": 2}, "en"),
        "Weather on Tuesday and Friday": UseTool("weather", None, "en"),
        "Set an alarm for 7 am Tokyo time": UseTool("timer", None, "en"),
        "If it's late, set an alarm for 7": UseTool("timer", None, "en"),
        "Find my budget file and open it": UseTool("file_search", None, "en"),
        "What's the weather for running?": UseTool("weather", {}, "en"),
        "weather for bergen": UseTool("weather", None, "en"),
        "Weather for the next ten days": UseTool("weather", {"days_ahead": 0, "days": 10}, "en"),
        "What time is it in Tokyo and London?": UseTool("get_time", None, "en"),
        "What day was January 1st?": Instant("get_time", {"days_ahead": -6}, "en"),
        "Set an alarm for 7 next week": UseTool("timer", None, "en"),
        "Tidy ~/Stuff/Inbox.": UseTool("organize_files", {"path": "~/Stuff/Inbox"}, "en"),
        "What's hogging my disk?": UseTool("disk_audit", {"path": "~"}, "en"),
        "find budget.xlsx": UseTool("file_search", {"query": "budget.xlsx"}, "en"),
        "Look up the tallest building in Asia.": UseTool("web_search", {"query": "the tallest building in Asia"}, "en"),
        "Remember that my wifi is called Attic.": UseTool("remember", {"text": "my wifi is called Attic"}, "en"),
        "Запомни, что я живу в Твери": UseTool("remember", {"text": "я живу в Твери"}, "ru"),
        "Forget that.": UseTool("forget", {}, "en"),
        "forget what I told you about Maria": UseTool("forget", {"about": "Maria"}, "en"),
        "Have Claude fix the login bug.": UseTool(
            "delegate_coding", {"goal": "fix the login bug", "cli": "claude"}, "en"
        ),
        "how much RAM is left": UseTool("system_info", {}, "en"),
        "convert talk.mov to mp4": UseTool("transcode_media", None, "en"),
        "set alarms for 6 and for 7": UseTool("timer", None, "en"),
        "don't set a timer for 5 minutes": Unsure(("timer",), "en"),
        "the alarm is ringing, turn it off": UseTool("timer", {"action": "cancel", "kind": "alarm"}, "en"),
        "я передумал, отмени таймер": UseTool("timer", {"action": "cancel", "kind": "timer"}, "ru"),
        "forget about the timer": UseTool("timer", {"action": "cancel", "kind": "timer"}, "en"),
        "перенеси будильник на час позже": UseTool(
            "timer", {"action": "extend", "kind": "alarm", "seconds": 3600}, "ru"
        ),
        "weather for 3 days": UseTool("weather", {"days_ahead": 0, "days": 3}, "en"),
        "no wait, undo that": Instant("undo", {}, "en"),
        "Undo that.": Instant("undo", {}, "en"),
        "Turn private mode off.": Instant("private_off", {}, "en"),
        "Turn private mode on.": Instant("private_on", {}, "en"),
        "别说了。": Instant("stop", {}, "zh"),
    }.items(),
)
def test_decisions(route, text, decision):
    assert route(text) == decision


@pytest.mark.parametrize(
    ("text", "label"),
    {
        "Cancel my reminder.": None,
        "Can you cancel the reminder to call Ana, please?": "call ana",
        "Delete the lunch reminder.": "lunch",
        "Удали напоминание про маму.": "маму",
        "取消买牛奶的提醒。": "买牛奶",
    }.items(),
)
def test_a_reminder_is_cancelled_by_what_it_is_for(route, text, label):
    assert route(text).params == {"action": "cancel", "kind": "reminder"} | ({"label": label} if label else {})


@pytest.mark.parametrize(
    ("text", "params"),
    {
        "Is it Friday?": {},
        "Is it Friday tomorrow?": {"days_ahead": 1},
        "Сегодня пятница?": {"days_ahead": 0},
        "今天是周五吗": {"days_ahead": 0},
        "What was the weather on Friday?": {"days_ahead": -3},
        "I was wondering if it will rain on Friday": {"days_ahead": 4},
        "Will it rain next weekend?": {"days_ahead": 12, "days": 2},
        "Будет ли дождь в следующие выходные?": {"days_ahead": 12, "days": 2},
        "下周末天气怎么样": {"days_ahead": 12, "days": 2},
        "查一下周末的天气": {"days_ahead": 5, "days": 2},
    }.items(),
)
def test_a_lookup_is_for_the_day_that_was_meant(route, text, params):
    assert route(text).params == params


@pytest.mark.parametrize(("text", "days_ahead"), [("wake me tomorrow at 8", 0), ("wake me on Tuesday at 8", 1)])
def test_after_midnight_tomorrows_alarm_is_for_the_coming_morning(text, days_ahead):
    request = Request.of(text, language("en"), MONDAY_NOON.replace(hour=0, minute=20))
    assert READERS["timer"](request).params["days_ahead"] == days_ahead


def test_a_russian_change_sets_no_second_alarm(route):
    assert route("Поменяй будильник на 8").params["action"] == "move"


@pytest.mark.parametrize("text", ["shorten the timer", "make my alarm earlier", "reduce my timer a bit"])
def test_a_change_with_no_length_cancels_nothing(route, text):
    assert (getattr(route(text), "params", None) or {}).get("action") != "cancel"


@pytest.mark.parametrize(
    "text",
    [
        "did you undo that", "what does undo do", "did you turn private mode off", "is private mode on",
        "did you pause the timer", "I usually wake up at 6", "the fire alarm went off at 3 am", "I have an alarm at 7",
        "did you tidy my downloads",
        "don't tidy my downloads", "ты отменил таймер?", "я выключил будильник", "你撤销了吗", "我每天七点起床",
    ],
)  # fmt: skip
def test_a_question_or_a_remark_is_no_order(route, text):
    assert isinstance(route(text), Chat | Unsure)


@pytest.mark.parametrize(
    "text",
    [
        "cancel the evening alarms", "turn off my alarms for the weekend", "cancel all reminders",
        "stop the timer in 5 minutes", "change my alarm from 5 to 6", "wake me up at 7 this weekend",
        "set an alarm for 8 tomorrow and Thursday", "set an alarm for 7 this Thursday and Friday",
        "wake me at 7 every day until Friday", "set an alarm for 7 for 3 days", "set an alarm for quarter of eight",
        "remind me every 20 minutes to stretch", "remind me 10 minutes before my meeting",
        "remind me at 3 to buy tickets for Friday", "remind me to run for 30 minutes", "what's the date in a month",
        "what's the date two weeks from tomorrow", "tidy my downloads and desktop",
        "tidy my downloads but skip the subfolders", "выключи таймер через пять минут", "отмени будильник на выходные",
        "напомни за десять минут до встречи", "提前十分钟提醒我开会", "五分钟后取消计时器", "下下周一是几号",
        "change the 7 am alarm", "change my alarm to 8 on weekends", "取消晚上的闹钟", "turn my alarm back on",
        "move the reminder to call Bob to 6", "remind me at 5 to book Friday's table", "when will it rain next",
        "what's the weather on the 12th", "how many days are left in this month", "organize the PDFs in my downloads",
        "what's the time difference with Tokyo", "clean up my downloads tomorrow", "delete the reminder email",
    ],
)  # fmt: skip
def test_a_request_is_not_carried_out_in_part(route, text):
    assert getattr(route(text), "params", None) is None


def test_a_usual_name_may_be_that_of_a_folder_inside_another(route, tmp_path, monkeypatch):
    monkeypatch.setattr("sayso.mind.parsing.folders.usual_folder", lambda name: str(tmp_path / name))
    fill(tmp_path, ["desktop/music/a.mp3"])
    assert route("tidy the music folder on my desktop").params == {"path": str(tmp_path / "desktop/music")}
    assert route("organise the downloads on my desktop").params == {"path": str(tmp_path / "desktop")}


def test_a_question_about_an_agent_is_no_goal_for_it(route):
    assert not isinstance(route("Who is Claude and what can it do?"), UseTool)


def test_a_usual_folder_is_found_in_any_language(route):
    for text in ("Could you tidy my downloads?", "帮我整理下载文件夹", "разбери папку загрузки"):
        assert route(text).params == {"path": usual_folder("downloads")}


def test_downloads_are_tidied_only_when_nothing_else_is_named(route):
    assert route("organise my files").params == {"path": usual_folder("downloads")}
    assert not getattr(route("clean up my photos"), "params", None)


@pytest.mark.parametrize(
    "text",
    [
        "Time for status.", "time for lunch", "Status time", "время в пути", "午饭时间", "is it hot in the car",
        "Golf weather?", "weather for chemotherapy", "What's the weather at the hospital?", "Weather for Christmas",
        "What time is it in your world?", "Какая погода для рыбалки?",
        "Weather for Sarah", "What time is it for Sarah?", "Какая погода для Маши?",
        "小明那边天气怎么样", "妈妈那里现在几点",
        "明天冷不冷", "今天热不热", "明天下不下雨", "明天晴不晴", "明天会不会下雪", "明天刮不刮风",
    ],
)  # fmt: skip
def test_everyday_words_are_not_taken_for_a_place(route, text):
    assert "place" not in (getattr(route(text), "params", None) or {})


@pytest.mark.parametrize(
    ("text", "action"),
    {
        "Delete the file b.jpg in my downloads.": "trash",
        "Could you open b.jpg from the Downloads folder, please?": "open",
        "Move b.jpg from downloads to my documents": "move",
        "Удали файл b.jpg из загрузок": "trash",
        "скопируй b.jpg из загрузок в документы": "copy",
        "删除下载文件夹里的b.jpg": "trash",
        "把下载里的b.jpg删掉": "trash",
        "把下载里的b.jpg移动到文档": "move",
    }.items(),
)
def test_a_plain_request_about_a_file_needs_no_model(route, text, action):
    destination = {"destination": usual_folder("documents") + os.sep} if action in ("move", "copy") else {}
    assert route(text).params == {
        "action": action,
        "path": str(Path(usual_folder("downloads"), "b.jpg")),
        **destination,
    }


def test_a_file_with_no_folder_is_found_only_if_there_is_one(route, tmp_path, monkeypatch):
    monkeypatch.setattr("sayso.mind.parsing.folders.usual_folder", lambda name: str(tmp_path / name))
    fill(tmp_path, ["desktop/Report.pdf", "desktop/a.txt", "downloads/a.txt"])
    assert route("delete report.pdf").params == {"action": "trash", "path": str(tmp_path / "desktop/Report.pdf")}
    assert route("delete a.txt") == UseTool("files", None, "en")
    assert not getattr(route("don't delete report.pdf"), "params", None)


@pytest.mark.parametrize(
    "text",
    [
        "What is a tornado?", "Remind me of the author of Dune", "Напомни мне столицу Перу",
        "What is RAM and how much do I need?", "How much memory do I need for gaming?", "What day is Christmas?",
        "don't undo that", "undo my last email",
        "switch on the hall light", "what's your date of birth",
        "The rain had stopped by the time they reached the inn.", "我们昨天聊得很开心", "Расскажи что-нибудь про котов",
        "explain how timers work in JavaScript", "how do I find a file in Linux", "", "...",
        "what time is it " * 1000,
    ],
    ids=lambda text: text[:20],
)  # fmt: skip
def test_chat(route, text):
    assert isinstance(route(text), Chat)


def test_a_language_with_no_file_gets_plain_conversation(route):
    assert route("Wie spät ist es?", heard_in="de") == Chat("de")


@given(st.sampled_from(codes()), st.data())
def test_no_jumble_of_words_breaks_a_reader(code, data):
    spoken = language(code)
    phrases = [text for name in READERS for text in spoken.data["phrases"][name]]
    words = sorted({word for text in phrases for word in spoken.words(text)} | {"0", "24", "9" * 400, "1.2.3", "٣"})
    text = " ".join(data.draw(st.lists(st.sampled_from(words) | st.text(max_size=3), max_size=10)))
    for read in READERS.values():
        reading = read(Request.of(text, spoken, MONDAY_NOON))
        assert reading is None or None not in reading.params.values()


@pytest.mark.parametrize("code", codes())
def test_no_pattern_hangs_on_a_word_that_a_recogniser_repeats(code):
    spoken = language(code)
    for name, source in spoken.data["patterns"].items():
        for word in {"1", *spoken.words(source)}:
            for joint in ("", " "):
                assert isinstance(spoken.has(name, joint.join([word] * 60) + "!"), bool)


def test_the_command_routes_every_line_whatever_the_language(sayso):
    lines = sayso("route", "--json", stdin="\ufeffwhat time is it\r\n\n明天会下雨吗\nundo that\nstop\n").lines
    assert [(line["text"], line["tool"], line["instant"]) for line in lines] == [
        ("what time is it", "get_time", True),
        ("", None, False),
        ("明天会下雨吗", "weather", False),
        ("undo that", "undo", True),
        ("stop", None, True),
    ]


def test_users_can_add_phrases(route):
    assert isinstance(route("Engage the cloaking device!"), Chat)
    taught = router(Settings(language="en", router={"phrases": {"private_on": ["engage the cloaking device"]}}))
    assert taught.route("Engage the cloaking device!") == Instant("private_on", {}, "en")


def test_phrases_for_no_tool_are_refused(sayso, home):
    (home / "config.toml").write_text('[router.phrases]\nwether = ["is it grim out"]')
    assert "router.phrases.wether" in sayso("route", status=2).stderr
