"""A person at the page, who finds things by their role and name, as a screen reader does."""

import os
import re
from pathlib import Path

from playwright.async_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
WIDER_THAN_ITS_BOX = "boxes => boxes.some(box => box.scrollWidth > box.clientWidth)"


class Visitor:
    def __init__(self, page, email, origin):
        self.page, self.email, self.origin = page, email, origin
        self.faults, self.requested = [], []
        self.box = page.locator(".composer textarea")
        self.panel = page.get_by_role("dialog")
        self.main = page.get_by_role("main")
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._on_console)
        page.on("request", self._on_request)

    def _on_console(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def _on_request(self, request):
        self.requested.append(request.url)
        if not request.url.removeprefix("blob:").startswith(f"{self.origin}/"):
            self.faults.append(request.url)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    async def send(self, text):
        await self.box.fill(text)
        await self.page.locator("button.send").click()

    async def ask(self, text):
        """Send a question and return its exchange, once answered."""
        await self.send(text)
        exchange = self.page.get_by_role("article").filter(has=self.page.get_by_role("heading", name=text)).last
        await expect(exchange.locator(".answer")).to_be_visible()
        return exchange

    async def go(self, name):
        await expect(self.page.locator("#sidebar .brand")).to_be_attached()
        if await self.page.locator("#sidebar").is_hidden():
            await self.page.locator("#bar [popovertarget]").click()
        await self.page.locator("#sidebar").get_by_role("link", name=re.compile(rf"^{re.escape(name)}( \d+)?$")).click()

    async def look(self, name):
        """Nothing may be wider than its box. With CONSERJE_TEST_SHOTS, a screenshot is saved in that folder."""
        if folder := os.environ.get("CONSERJE_TEST_SHOTS"):
            await self.page.screenshot(path=Path(folder, f"{name}.png"))
        assert not await self.page.locator("html, .scroller, .card, .panel-body").evaluate_all(WIDER_THAN_ITS_BOX)

    async def download(self, button):
        async with self.page.expect_download() as waiting:
            await button.click()
        file = await waiting.value
        return file.suggested_filename, Path(await file.path()).read_bytes()

    async def get(self, path):
        return await (await self.page.request.get(path, fail_on_status_code=True)).json()
