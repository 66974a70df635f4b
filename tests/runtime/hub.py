"""A model hub on loopback that answers as the real one does: a redirect that carries the checksum, then a store."""

import hashlib
from dataclasses import dataclass, field

from aiohttp import web


@dataclass
class Hub:
    files: dict[str, bytes] = field(default_factory=dict)
    closed: set[str] = field(default_factory=set)
    """Repositories that answer 403."""
    cuts: int = 0
    """How many transfers of a large file still break half way."""
    damaged: bool = False
    ranges: bool = True
    down: bool = False
    transfers: list[tuple[str, int]] = field(default_factory=list)

    def publish(self, repository, folder):
        self.files |= {f"{repository}/{path.name}": path.read_bytes() for path in folder.iterdir()}

    def application(self):
        application = web.Application()
        application.router.add_get("/{owner}/{name}/resolve/main/{file:.+}", self._resolve)
        application.router.add_get("/store/{key:.+}", self._store)
        return application

    async def _resolve(self, request):
        repository = "{owner}/{name}".format(**request.match_info)
        key = f"{repository}/{request.match_info['file']}"
        if self.down or repository in self.closed or key not in self.files:
            return web.Response(status=503 if self.down else 403 if repository in self.closed else 404)
        data = self.files[key]
        if key.endswith(".json"):
            checksum = hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
            return web.Response(body=data, headers={"ETag": f'"{checksum}"'})
        linked = {"X-Linked-Etag": f'"{hashlib.sha256(data).hexdigest()}"', "X-Linked-Size": str(len(data))}
        return web.Response(status=302, headers={"Location": f"/store/{key}", **linked})

    async def _store(self, request):
        key = request.match_info["key"]
        start = (request.http_range.start or 0) if self.ranges else 0
        data = (self.files[key][::-1] if self.damaged else self.files[key])[start:]
        response = web.StreamResponse(status=206 if start else 200, headers={"ETag": f'"{"0" * 64}"'})
        response.content_length = len(data)
        await response.prepare(request)
        if request.method == "GET":
            self.transfers.append((key, start))
            await response.write(data[: len(data) // 2] if self.cuts else data)
            if self.cuts:
                self.cuts -= 1
                request.transport.close()
        return response
