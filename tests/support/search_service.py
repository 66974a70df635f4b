"""A strict stand-in for Azure AI Search on loopback. It refuses what it does not know, and has never met the real one.

async with search_service() as service:
    Settings(search_endpoint=service.url, search_key=KEY)
"""

import math
import re
from collections import Counter
from contextlib import asynccontextmanager

import numpy as np
from aiohttp import web

KEY = "stand-in-key"
MAX_BATCH = 1000
RERANKED = 50

_QUERY = {"search", "searchFields", "filter", "vectorQueries", "vectorFilterMode", "select", "top", "count"}
_SEMANTIC = {"semanticQuery", "semanticConfiguration", "semanticErrorHandling"}


class Refusal(Exception):
    def __init__(self, message, status=400):
        self.message, self.status = message, status


def require(condition, message, status=400):
    if not condition:
        raise Refusal(message, status)


class SearchService:
    def __init__(self):
        self.url = ""
        self.indexes, self.documents = {}, {}
        self.queries = []
        self.failures = []
        """Status codes for the next documents written, one each."""
        self.ranker_busy = False
        self.lag = 0
        """How many queries pass before a write shows."""
        self._shows_at = {}

    def application(self):
        app = web.Application(middlewares=[self._guard], client_max_size=16 * 2**20)
        index = "/indexes('{name}')"
        app.router.add_post("/indexes", self._create)
        app.router.add_get(index, self._get)
        app.router.add_put(index, self._update)
        app.router.add_post(f"{index}/docs/search.index", self._write)
        app.router.add_post(f"{index}/docs/search.post.search", self._search)
        return app

    @web.middleware
    async def _guard(self, request, handler):
        try:
            require(request.headers.get("api-key") == KEY, "Forbidden", 403)
            require("api-version" in request.query, "No api-version")
            return await handler(request)
        except Refusal as refusal:
            return web.json_response({"error": {"code": "", "message": refusal.message}}, status=refusal.status)

    def _index(self, request):
        require(request.match_info["name"] in self.indexes, "No such index", 404)
        return self.indexes[request.match_info["name"]]

    async def _create(self, request):
        index = await request.json()
        require(index["name"] not in self.indexes, "The index exists", 409)
        self.documents[index["name"]] = {}
        return web.json_response(self._define(index), status=201)

    async def _get(self, request):
        return web.json_response(self._index(request))

    async def _update(self, request):
        old, new = self._index(request), await request.json()
        require(request.headers.get("If-Match") in (None, old["@odata.etag"]), "The index has changed", 412)
        require(all(field in new["fields"] for field in old["fields"]), "Existing fields cannot be changed")
        return web.json_response(self._define(new))

    def _define(self, index):
        require([field["type"] for field in index["fields"] if field.get("key")] == ["Edm.String"], "One string key")
        profiles = {profile["name"] for profile in index["vectorSearch"]["profiles"]}
        for field in index["fields"]:
            require(re.fullmatch(r"[A-Za-z]\w{0,127}", field["name"]), "Invalid field name")
            require(not (field["type"].startswith("Collection") and field.get("sortable")), "Collections do not sort")
            if field["type"] == "Collection(Edm.Single)":
                require(field["searchable"] and field["vectorSearchProfile"] in profiles, "Invalid vector field")
                require(2 <= field["dimensions"] <= 4096, "Invalid dimensions")
        self.indexes[index["name"]] = index | {"@odata.etag": f'"{len(index["fields"])}"'}
        return self.indexes[index["name"]]

    async def _write(self, request):
        index, actions = self._index(request), (await request.json())["value"]
        require(0 < len(actions) <= MAX_BATCH, "Invalid batch size")
        for action in actions:
            _check(index, action)
        results = [self._apply(self.documents[index["name"]], action) for action in actions]
        return web.json_response({"value": results}, status=200 if all(each["status"] for each in results) else 207)

    def _apply(self, documents, action):
        key = action["id"]
        if self.failures and (status := self.failures.pop(0)) >= 400:
            return {"key": key, "status": False, "statusCode": status, "errorMessage": "Injected failure"}
        if action.pop("@search.action") == "delete":
            documents.pop(key, None)
        else:
            documents[key], self._shows_at[key] = action, len(self.queries) + self.lag
        return {"key": key, "status": True, "statusCode": 200, "errorMessage": None}

    async def _search(self, request):
        index, query = self._index(request), await request.json()
        require(set(query) <= _QUERY | _SEMANTIC, f"Unknown parameters in {sorted(query)}")
        self.queries.append(query)
        shown = [row for key, row in self.documents[index["name"]].items() if self._shows_at[key] < len(self.queries)]
        rows = _filtered(index, shown, query.get("filter"))
        scores = Counter()
        for ranking in (_by_words(index, rows, query), *(_by_vector(index, rows, query, v) for v in _vectors(query))):
            scores.update({row["id"]: 1 / (60 + rank) for rank, row in enumerate(ranking)})
        selected = query.get("select", "id").split(",")
        require(all(_field(index, name)["retrievable"] for name in selected), "A field is not retrievable")
        by_id, best = {row["id"]: row for row in rows}, scores.most_common(query.get("top", 50))
        value = [{name: by_id[key][name] for name in selected} | {"@search.score": score} for key, score in best]
        if "semanticQuery" in query and self.ranker_busy:
            require(query.get("semanticErrorHandling") == "partial", "The ranker is overloaded")
            return web.json_response(
                {"value": value, "@search.semanticPartialResponseReason": "capacityOverloaded"}, status=206
            )
        if "semanticQuery" in query:
            _rerank(index, query, value, by_id)
        return web.json_response({"value": value} | ({"@odata.count": len(rows)} if query.get("count") else {}))


def _field(index, name):
    found = [field for field in index["fields"] if field["name"] == name]
    require(found, f"Unknown field {name}")
    return found[0]


def _check(index, action):
    require(action.get("@search.action") in ("upload", "delete"), "Unknown action")
    require(re.fullmatch(r"[A-Za-z0-9=-][\w=-]{0,1023}", action["id"], re.ASCII), "Invalid key")
    for name in action.keys() - {"@search.action"}:
        field, value = _field(index, name), action[name]
        require(isinstance(value, list if field["type"].startswith("Collection") else str), f"Wrong type in {name}")
        require(len(value) == field.get("dimensions", len(value)), f"Wrong length in {name}")


def _filtered(index, rows, expression):
    if expression is None:
        return rows
    among = re.fullmatch(r"(\w+)/any\((\w+): search\.in\(\2, '(?P<values>[^']*)', ','\)\)", expression)
    found = among or re.fullmatch(r"(\w+) eq '(?P<values>[^',]*)'", expression)
    require(found and _field(index, found[1])["filterable"], "Invalid filter")
    wanted = set(found["values"].split(","))
    return [row for row in rows if wanted & set(row[found[1]] if among else [row[found[1]]])]


def _by_words(index, rows, query):
    if not query.get("search"):
        return []
    require(not re.search(r'[+|"()*\\-]', query["search"]), "Query syntax is not expected")
    name = query["searchFields"]
    require(_field(index, name)["searchable"], "The field is not searchable")
    matches = {row["id"]: set(query["search"].split()) & set(row[name].split()) for row in rows}
    counts = Counter(word for found in matches.values() for word in found)
    scores = {key: sum(math.log(1 + len(rows) / counts[word]) for word in found) for key, found in matches.items()}
    return sorted((row for row in rows if scores[row["id"]]), key=lambda row: -scores[row["id"]])


def _vectors(query):
    return query.get("vectorQueries", [])


def _by_vector(index, rows, query, wanted):
    name = wanted["fields"]
    require(wanted["kind"] == "vector" and len(wanted["vector"]) == _field(index, name)["dimensions"], "Invalid vector")
    require(query.get("vectorFilterMode") == "preFilter", "Only preFilter is expected")
    holding = [row for row in rows if name in row]
    return sorted(holding, key=lambda row: -np.dot(row[name], wanted["vector"]))[: wanted["k"]]


def _rerank(index, query, value, by_id):
    known = {configuration["name"] for configuration in index["semantic"]["configurations"]}
    require(query.get("semanticConfiguration") in known, "Unknown semantic configuration")
    asked = set(query["semanticQuery"].lower().split())
    for result in value[:RERANKED]:
        result["@search.rerankerScore"] = 4 * len(asked & set(by_id[result["id"]]["text"].lower().split())) / len(asked)


@asynccontextmanager
async def search_service():
    service = SearchService()
    runner = web.AppRunner(service.application())
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        service.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        yield service
    finally:
        await runner.cleanup()
