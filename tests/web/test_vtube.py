import asyncio

import pytest

from sayso.core.tasks import beside
from sayso.web import vtube
from sayso.web.board import Board
from tests.support.page import served
from tests.support.vtube_studio import VTubeStudio
from tests.support.waiting import until


@pytest.fixture
def board(monkeypatch):
    monkeypatch.setattr(vtube, "RETRY_S", 0.02)
    board = Board()
    board.post(mouth=0, face={"state": "idle", "mood": "calm", "muted": True})
    return board


async def test_the_model_speaks_a_reply_in_its_mood_and_is_left_as_it_was():
    async with VTubeStudio(["Smile", "Thinking"]).running() as studio:
        async with served("Hello, my good friend!", vtube_studio=studio.url, expressions={"happy": "smile"}) as sayso:
            await until(lambda: studio.injected)
            sayso.talk.conversation.type("Tell me about yourself")
            await until(lambda: studio.worn == ["Smile"] and len({each["MouthOpen"] for each in studio.injected}) > 3)
            assert studio.injected[-1]["MouthSmile"] == 1
        await until(lambda: not studio.worn)


async def test_a_still_mouth_is_sent_again_before_it_would_be_lost(board):
    async with VTubeStudio(["muted"]).running() as studio, beside(vtube.drive(studio.url, {}, board, print)):
        await until(lambda: len(studio.injected) == 2)
        assert studio.worn == ["muted"]


async def test_it_outlives_a_restart_and_asks_again_only_once_revoked(board):
    studio, notices = VTubeStudio(), []
    async with studio.running():
        driving = asyncio.create_task(vtube.drive(studio.url, {}, board, notices.append))
        await until(lambda: studio.injected)
    board.post(mouth=0.5)
    await until(lambda: notices)
    await asyncio.sleep(0.1)
    assert len(notices) == 1 and "not answering" in notices[0]
    async with studio.running(studio.port):
        await until(lambda: studio.injected[-1]["MouthOpen"] == 0.5)
        assert studio.popups == 1
        studio.tokens.clear()
        studio.allows = False
        await until(driving.done)
    assert not driving.exception() and studio.popups == 2 and "did not allow" in notices[-1]
