"""A strict stand-in for Graph's sites and drives on loopback, written from their documentation.

A delta gives no paths, repeats items, reports a removal without a name and says nothing of a folder's descendants.
Content comes by redirect from another port, which refuses a token. The application needs a grant on the site.
"""

import base64
import hashlib
import itertools
import re
import socket
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from urllib.parse import quote

from aiohttp import web

HOST = "contoso.sharepoint.com"
APPLICATION_TOKEN = "graph|application|.default"
FIELDS = {"id", "name", "size", "webUrl", "file", "folder", "root", "deleted", "parentReference", "cTag", "eTag"}


class Failure(Exception):
    pass


def require(condition, status, code, **headers):
    if not condition:
        raise Failure(status, code, headers)


@dataclass
class Node:
    id: str
    name: str
    parent: "Node | None"
    content: bytes | None = None
    denied: set = field(default_factory=set)
    """Addresses that may not open it, nor anything in it."""

    @property
    def line(self):
        return [*self.parent.line, self] if self.parent else []

    @property
    def path(self):
        return "/".join(node.name for node in self.line)


class Drive:
    def __init__(self, id, site, url):
        self.id, self.site, self.url = id, site, url
        self.root = Node(f"01ROOT{id[2:]}", "root", None)
        self.nodes, self.log, self.oldest = {self.root.id: self.root}, [], 0
        self._paths, self._ids = {"": self.root}, (f"01ITEM{number:06}" for number in itertools.count())

    def __getitem__(self, path):
        return self._paths[path]

    def __contains__(self, path):
        return path in self._paths

    def files(self, under=""):
        inside = ((path, node) for path, node in self._paths.items() if path.startswith(under))
        return {path.removeprefix(under): node.content for path, node in inside if node.content is not None}

    def put(self, path, content=None):
        """A file, or with no content a folder."""
        if path not in self:
            folder, _, name = path.rpartition("/")
            node = Node(next(self._ids), name, self[folder] if folder in self else self.put(folder))
            self.nodes[node.id] = self._paths[path] = node
        self[path].content = content.encode() if isinstance(content, str) else content
        self.log.append(self[path].id)
        return self[path]

    def move(self, path, to):
        folder, _, name = to.rpartition("/")
        node = self[path]
        node.parent, node.name = self[folder] if folder in self else self.put(folder), name
        self.log.append(node.id)
        self._paths = {each.path: each for each in self.nodes.values()}

    def delete(self, path):
        node = self[path]
        self.nodes = {id: each for id, each in self.nodes.items() if all(up is not node for up in each.line)}
        self._paths = {each.path: each for each in self.nodes.values()}
        self.log.append(node.id)

    def expire(self):
        self.log.append(self.root.id)
        self.oldest = len(self.log)

    def json(self, id):
        if (node := self.nodes.get(id)) is None:
            return {"id": id, "deleted": {"state": "deleted"}, "parentReference": {"driveId": self.id}}
        item = {"id": id, "name": node.name, "webUrl": f"{self.url}/{quote(node.path)}".rstrip("/")}
        item["parentReference"] = {"driveId": self.id} | ({"id": node.parent.id} if node.parent else {})
        item["eTag"] = f'"{id},{hashlib.md5(node.path.encode() + (node.content or b"")).hexdigest()}"'
        if node.content is None:
            return item | {"folder": {}, "size": 0} | ({} if node.parent else {"root": {}})
        digest = base64.b64encode(hashlib.sha1(node.content).digest()).decode()
        return item | {"size": len(node.content), "file": {"hashes": {"quickXorHash": digest}}}


class SharePoint:
    def __init__(self, issuer):
        self.issuer = issuer
        self.url = self.files_url = ""
        self.drives, self.sites, self.granted, self.links = {}, {}, set(), {}
        self.page, self.calls, self.faults = 3, Counter(), {}
        """`faults` maps a call's name and number to a status, a status with headers, or something to await."""
        self._listings = []

    def library(self, site="/sites/RRHH", name="Documentos compartidos", host=HOST):
        site_id = self.sites.setdefault((host, site.lower()), f"{host},{len(self.sites)}0000,web")
        self.granted.add(site_id)
        drive = Drive(f"b!{len(self.drives)}", site_id, f"https://{host}{quote(site)}/{quote(name)}")
        return self.drives.setdefault(drive.id, drive)

    def fail(self, call, fault, after=0, times=1):
        self.faults |= {(call, self.calls[call] + after + n + 1): fault for n in range(times)}

    async def handle(self, request):
        try:
            return await self._route(request)
        except Failure as failure:
            status, code, headers = failure.args
            return web.json_response({"error": {"code": code, "message": code}}, status=status, headers=headers)

    async def _route(self, request):
        require(request.method == "GET", 405, "methodNotAllowed")
        if request.path.startswith("/download/"):
            require(f"http://{request.host}" == self.files_url, 404, "itemNotFound")
            require("Authorization" not in request.headers, 401, "unauthenticated")
            await self._count("download")
            _, _, drive, id = request.path.split("/")
            return web.Response(body=self.drives[drive].nodes[id].content)
        if request.path.startswith("/v1.0/me"):  # what sign-in reads
            bearer = request.headers["Authorization"].removeprefix("Bearer ")
            status, reply = self.issuer.answer(request.path, dict(request.query), bearer)
            return web.json_response(reply, status=status)
        token = re.fullmatch(r"Bearer graph\|(.+)\|(.*)", request.headers.get("Authorization", ""))
        require(token, 401, "InvalidAuthenticationToken")
        person = None if token[0] == f"Bearer {APPLICATION_TOKEN}" else token[1]
        require(person is None or "Sites.Selected" in token[2].split(","), 403, "accessDenied")
        require(request.headers["User-Agent"].startswith("NONISV|"), 429, "activityLimitReached")
        for name, pattern in (
            ("drives", r"/sites/([^/:]+)/drives"),
            ("site", r"/sites/([^/:]+)(?::(/.+))?"),
            ("shared", r"/shares/u!([\w-]+)/driveItem"),
            ("delta", r"/drives/([^/]+)/root/delta"),
            ("by_path", r"/drives/([^/]+)/root(?::/(.+))?"),
            ("content", r"/drives/([^/]+)/items/([^/]+)/content"),
            ("item", r"/drives/([^/]+)/items/([^/]+)"),
        ):
            if match := re.fullmatch(f"/v1.0{pattern}", request.path):
                await self._count(name)
                reply = getattr(self, f"_{name}")(request, person, *match.groups())
                return web.json_response(reply)
        raise Failure(400, "invalidRequest", {})

    async def _count(self, call):
        self.calls[call] += 1
        fault = self.faults.pop((call, self.calls[call]), None)
        if callable(fault):
            await fault()
        elif fault:
            status, headers = fault if isinstance(fault, tuple) else (fault, {})
            raise Failure(status, "fault", headers)

    def _site(self, request, person, host, path):
        require(id := self.sites.get((host, (path or "").lower())), 404, "itemNotFound")
        require(id in self.granted, 403, "accessDenied")
        return {"id": id, "webUrl": f"https://{host}{path or ''}"}

    def _drives(self, request, person, site):
        require(site in self.granted, 403, "accessDenied")
        own = [{"id": d.id, "name": "Documents", "webUrl": d.url} for d in self.drives.values() if d.site == site]
        start = int(request.query.get("$skiptoken", 0))
        more = {"@odata.nextLink": f"{self.url}/sites/{site}/drives?$skiptoken={start + 1}"} if own[start + 1 :] else {}
        return {"value": own[start : start + 1], **more}

    def _drive(self, id):
        require(id in self.drives, 404, "itemNotFound")
        require(self.drives[id].site in self.granted, 403, "accessDenied")
        return self.drives[id]

    def _shared(self, request, person, encoded):
        link = base64.urlsafe_b64decode(encoded + "==").decode()
        require(link in self.links, 404, "itemNotFound")
        drive, path = self.links[link]
        return self._drive(drive.id).json(drive[path].id)

    def _by_path(self, request, person, drive, path):
        require((path or "") in (drive := self._drive(drive)), 404, "itemNotFound")
        return drive.json(drive[path or ""].id)

    def _item(self, request, person, drive, id):
        require(node := (drive := self._drive(drive)).nodes.get(id), 404, "itemNotFound")
        require(all(person not in each.denied for each in (drive.root, *node.line)), 403, "accessDenied")
        chosen = set(request.query["$select"].split(",")) if "$select" in request.query else FIELDS
        require(chosen <= FIELDS, 400, "BadRequest")
        return {name: value for name, value in drive.json(id).items() if name in chosen}

    def _content(self, request, person, drive, id):
        require("file" in self._item(request, person, drive, id), 404, "itemNotFound")
        raise web.HTTPFound(f"{self.files_url}/download/{drive}/{id}?tempauth=secret")

    def _delta(self, request, person, drive):
        """A token is a place in the log, or a listing and a place in that."""
        drive, token = self._drive(drive), request.query.get("token", "")
        require(request.query.keys() <= {"token"} and re.fullmatch(r"(\d+(-\d+)?)?", token), 400, "invalidRequest")
        here = f"{self.url}/drives/{drive.id}/root/delta"
        if "-" in token:
            number, start = map(int, token.split("-"))
        else:
            require(not token or int(token) >= drive.oldest, 410, "resyncChangesApplyDifferences", Location=here)
            # Children may come before their folders.
            self._listings.append((drive.log[int(token) :] if token else list(drive.nodes)[::-1], len(drive.log)))
            number, start = len(self._listings) - 1, 0
        ids, end = self._listings[number]
        require(end >= drive.oldest, 410, "resyncChangesApplyDifferences", Location=here)
        page, rest = ids[start : start + self.page], start + self.page < len(ids)
        link = {"@odata.nextLink": f"{here}?token={number}-{start + self.page}"}
        return {
            "value": [drive.json(id) for id in page],
            **(link if rest else {"@odata.deltaLink": f"{here}?token={end}"}),
        }


@asynccontextmanager
async def running_sharepoint(issuer):
    service = SharePoint(issuer)
    runner = web.ServerRunner(web.Server(service.handle), shutdown_timeout=0.1)
    await runner.setup()
    urls = []
    for _ in range(2):
        listener = socket.create_server(("127.0.0.1", 0))
        await web.SockSite(runner, listener).start()
        urls.append(f"http://127.0.0.1:{listener.getsockname()[1]}")
    service.url, service.files_url = f"{urls[0]}/v1.0", urls[1]
    try:
        yield service
    finally:
        await runner.cleanup()
