"""How many figures OCR reads right on printed pages: python benchmarks/scans.py [--seed N] [--keep FOLDER]

Each page has prose, a ruled table and one with no lines. It is drawn at 150 to 300 dots an inch, turned by up to three
degrees, shaded, blurred, speckled and saved as a JPEG. A figure counts if it comes whole, and in its order on the page.
"""

import argparse
import asyncio
import io
import random
import re
import sys
import textwrap
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageFilter

sys.path.insert(0, str(Path(__file__).parents[1]))

from app.local.programs import tesseract_program
from app.settings import load_settings
from plugins.base import silent
from plugins.documents import formats
from plugins.documents.ocr.tesseract import Tesseract
from tests.documents import files

PAGES = 20
FIGURE = re.compile(r"\d+(?:[.,:/]\d+)*")
SENTENCES = {
    "es": (
        "La empresa abona {money} € al mes a quien tenga {small} años de antigüedad.",
        "El plazo termina el {day}, y la solicitud se entrega antes de las {time}.",
        "La retención es del {share} % hasta un máximo de {large} € por año.",
        "El permiso dura {small} días, o {middle} horas si se toma por partes.",
    ),
    "en": (
        "The company pays ${money} a month after {small} years of service.",
        "Claims are due on {day}, and must arrive before {time}.",
        "The rate is {share}% up to a limit of {large} a year.",
        "Leave lasts {small} days, or {middle} hours when it is split.",
    ),
}
HEADERS = {"es": ("Ciudad", "Noches", "Dieta", "Tope anual"), "en": ("City", "Nights", "Meals", "Yearly cap")}
CITIES = ("Lisboa", "Bogotá", "Dublin", "Sevilla", "Toronto", "Lima", "Oslo", "Málaga", "Boston", "Quito")


def figures(chance: random.Random, language: str) -> dict[str, str]:
    pick, marks = chance.randint, str.maketrans(",.", ".,") if language == "es" else {}
    return {
        "money": f"{pick(500, 99_999) / 100:.2f}".translate(marks),
        "large": f"{pick(1_000, 99_999):,}".translate(marks),
        "share": f"{pick(10, 450) / 10:.1f}".translate(marks),
        "small": str(pick(1, 15)),
        "middle": str(pick(16, 400)),
        "day": f"{pick(1, 28):02}/{pick(1, 12):02}/{pick(2024, 2029)}",
        "time": f"{pick(7, 19)}:{pick(0, 59):02}",
    }


def page(chance: random.Random, language: str) -> tuple[bytes, list[str]]:
    size, y, drawn = chance.choice((9, 10, 11, 12)), 110.0, [(72, 80, 16, "Normas" if language == "es" else "Rules")]
    for ruled in (True, False):
        prose = " ".join(each.format(**figures(chance, language)) for each in chance.sample(SENTENCES[language] * 2, 6))
        for line in textwrap.wrap(prose, 880 // size):
            drawn.append((72, y := y + 1.3 * size, size, line))
        rows = [HEADERS[language]]
        for city in chance.sample(CITIES, 5):
            values = figures(chance, language)
            rows.append((city, values["small"], values["money"] + " €", values["large"]))
        top = y + 20
        for at, row in enumerate(rows):
            drawn += [(78 + 110 * column, top + 22 * at + 15, size, cell) for column, cell in enumerate(row)]
        drawn += files.ruling(range(72, 513, 110), [top + 22 * at for at in range(len(rows) + 1)]) if ruled else []
        y = top + 22 * len(rows) + 20
    text = " ".join(each[3] for each in drawn if not isinstance(each, str))
    return files.pdf(drawn, font=chance.choice(("Helvetica", "Times-Roman"))), FIGURE.findall(text)


def scanned(data: bytes, chance: random.Random) -> bytes:
    dots = chance.choice((150, 200, 300))
    picture = pdfium.PdfDocument(data)[0].render(dots / 72, grayscale=True).to_pil()
    picture = picture.rotate(chance.uniform(-3, 3), Image.Resampling.BICUBIC, fillcolor=255)
    greys = np.asarray(picture.filter(ImageFilter.GaussianBlur(dots / 400)), float)
    noise = np.random.default_rng(chance.getrandbits(32))
    greys = (25 + 0.85 * greys) * np.linspace(1, 0.85, greys.shape[1]) + noise.normal(0, 12, greys.shape)
    greys[noise.random(greys.shape) < 0.0005] = 0
    Image.fromarray(greys.clip(0, 255).astype(np.uint8)).save(buffer := io.BytesIO(), "JPEG", quality=60)
    return buffer.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the pictures")
    options, settings = parser.parse_args(), load_settings()
    program = settings.tesseract or asyncio.run(tesseract_program(settings.cache, silent))
    chance, right, total = random.Random(options.seed), 0, 0
    for number in range(1, PAGES + 1):
        data, expected = page(chance, ("en", "es")[number % 2])
        picture = scanned(data, chance)
        if options.keep:
            (options.keep / f"page-{number}.jpg").write_bytes(picture)
        content = formats.read("page.jpg", picture, Tesseract(lambda: program))
        read = FIGURE.findall(" ".join(block.text for block in content.blocks))
        changes = SequenceMatcher(None, expected, read, autojunk=False).get_opcodes()
        wrong = [(expected[a:b], read[c:d]) for kind, a, b, c, d in changes if kind != "equal"]
        right, total = right + len(expected) - sum(len(lost) for lost, _ in wrong), total + len(expected)
        print(f"page {number}{' (warned)' * bool(content.warnings)}: {wrong or 'all right'}", flush=True)
    print(f"{right} of {total} figures right: {right / total:.1%}")


if __name__ == "__main__":
    main()
