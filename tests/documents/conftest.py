import pytest

from app.local.sample.staff import employee
from app.wiring import documents
from plugins.documents import formats
from plugins.documents.index import azure
from plugins.documents.passages import cut
from tests.support.search_service import KEY, search_service

EMPLOYEE = employee().caller
HR = employee("hr@example.com").caller
LISBON = "Ciudad: Lisboa | Límite de hotel por noche: 140 € | Dieta diaria de comidas: 50 €"


@pytest.fixture
async def service(resources, monkeypatch):
    monkeypatch.setattr(azure, "PAUSE_SECONDS", 0)
    async with search_service() as service:
        resources.settings = resources.settings.model_copy(update={"search_endpoint": service.url, "search_key": KEY})
        yield service


@pytest.fixture
async def library(resources):
    await documents.leave_out_sample(resources)
    return await documents.library(resources)


@pytest.fixture
async def sample(resources):
    return await documents.build(resources)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    return tmp_path / "docs"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def passages(name, data, ocr=None):
    return cut(formats.read(name, data if isinstance(data, bytes) else data.encode(), ocr))


def lines(name, data, ocr=None):
    return [line for passage in passages(name, data, ocr) for line in passage.text.split("\n")]


async def sources(library, text, caller=EMPLOYEE):
    return [match.source for match in await library.search(caller, text)]


def price_list(rows):
    return (
        "# Prices\n\n| Item | Price |\n|---|---|\n" + "".join(f"| item{n} | {n} € |\n" for n in range(rows))
    ).encode()
