import pytest
import pytest_asyncio

from tests.support.page import chromium
from tests.support.waiting import PATIENCE_S


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    folder = tmp_path.resolve() / "Downloads"
    folder.mkdir()
    monkeypatch.setenv("SAYSO_GUARD__WRITABLE_ROOTS", f'["{folder.as_posix()}"]')
    return folder


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with chromium() as browser:
        yield browser


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser):
    """A script's error, or anything that the content security policy blocks, fails the test."""
    page, errors = await browser.new_page(), []
    page.set_default_timeout(1000 * PATIENCE_S)
    page.on("pageerror", errors.append)
    page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
    yield page
    await page.close()
    assert not errors
