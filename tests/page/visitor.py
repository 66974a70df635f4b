"""A person at the page, who finds things by their role and name, as a screen reader does."""

import re
from pathlib import Path

from playwright.async_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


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
        await (
            self.page.get_by_role("navigation")
            .get_by_role("link", name=re.compile(rf"^{re.escape(name)}( \d+)?$"))
            .click()
        )

    async def download(self, button):
        async with self.page.expect_download() as waiting:
            await button.click()
        file = await waiting.value
        return file.suggested_filename, Path(await file.path()).read_bytes()

    async def get(self, path):
        return await (await self.page.request.get(path, fail_on_status_code=True)).json()
