"""A strict stand-in for Document Intelligence's read model. It has never met the real service, and reads nothing:
every picture holds `lines`.
"""

import base64
import io
import uuid
from contextlib import asynccontextmanager

from aiohttp import web
from PIL import Image

KEY = "stand-in-key"
VERSION = "2024-11-30"
MODEL = "/documentintelligence/documentModels/prebuilt-read"


def refusal(status, code):
    return web.json_response({"error": {"code": code, "message": code}}, status=status, headers={"Retry-After": "0"})


class DocumentIntelligence:
    def __init__(self, lines):
        self.url, self.lines = "", lines
        self.results = {}
        self.pictures = 0
        self.failing = False

    def application(self):
        app = web.Application(middlewares=[self._guard], client_max_size=16 * 2**20)
        app.router.add_post(f"{MODEL}:analyze", self._analyze)
        app.router.add_get(f"{MODEL}/analyzeResults/{{id}}", self._result)
        app.router.add_delete(f"{MODEL}/analyzeResults/{{id}}", self._delete)
        return app

    @web.middleware
    async def _guard(self, request, handler):
        if request.headers.get("Ocp-Apim-Subscription-Key") != KEY:
            return refusal(401, "401")
        if dict(request.query) != {"api-version": VERSION}:
            return refusal(400, "InvalidArgument")
        return await handler(request)

    async def _analyze(self, request):
        if set(body := await request.json()) != {"base64Source"}:
            return refusal(400, "InvalidArgument")
        size = Image.open(io.BytesIO(base64.b64decode(body["base64Source"]))).size
        if min(size) < 50 or max(size) > 10_000:
            return refusal(400, "InvalidContentDimensions")
        self.pictures += 1
        self.results[id := str(uuid.uuid4())] = size
        location = f"{self.url}{MODEL}/analyzeResults/{id}?api-version={VERSION}"
        return web.Response(status=202, headers={"Operation-Location": location})

    async def _result(self, request):
        if self.failing:
            return web.json_response({"status": "failed", "error": {"code": "InternalServerError", "message": "No."}})
        page = self._page(*self.results[request.match_info["id"]])
        result = {"apiVersion": VERSION, "modelId": "prebuilt-read", "content": "\n".join(self.lines), "pages": [page]}
        return web.json_response({"status": "succeeded", "analyzeResult": result})

    async def _delete(self, request):
        del self.results[request.match_info["id"]]
        return web.Response(status=204)

    def _page(self, width, height):
        lines, words, offset = [], [], 0
        for number, line in enumerate(self.lines):
            lines.append({"content": line, "spans": [{"offset": offset, "length": len(line)}]})
            left, top = 100, 100 + 120 * number
            for word in line.split():
                right, span = left + 20 * len(word), {"offset": offset, "length": len(word)}
                polygon = [left, top, right, top, right, top + 36, left, top + 36]
                words.append({"content": word, "polygon": polygon, "confidence": 0.99, "span": span})
                left, offset = right + 12, offset + len(word) + 1
        size = {"width": width, "height": height, "unit": "pixel"}
        return {"pageNumber": 1, "angle": 0.1, **size, "words": words, "lines": lines, "spans": []}


@asynccontextmanager
async def document_intelligence(*lines):
    service = DocumentIntelligence(lines)
    runner = web.AppRunner(service.application())
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        service.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        yield service
    finally:
        await runner.cleanup()
