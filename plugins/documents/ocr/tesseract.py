"""Tesseract, as a program on this machine."""

import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from plugins.base.errors import Misconfigured, Unavailable
from plugins.documents.ocr import Recognised, Word

PAGE_SECONDS = 300
UPRIGHT_CONFIDENCE = 0.7
LANGUAGES = "spa+eng"

_DIAERESIS = re.compile("g(?:ii|úi|ú)(?=[eéií])")
"""Its Spanish model has no ü, and writes what looks most like it."""


@dataclass(frozen=True)
class Tesseract:
    program: Callable[[], Path]
    """Called for each picture, so that nothing is installed until there is one."""

    def read(self, png: bytes, columns: bool = False) -> Recognised:
        # Its own search for columns takes a table apart, and drops a figure that stands alone.
        done = self._run(png, "-l", LANGUAGES, "--psm", "3" if columns else "6", "-c", "tessedit_create_tsv=1")
        if done.returncode or "Failed loading language" in done.stderr:
            cause = " ".join(done.stderr.split())[:200]
            raise Unavailable(f"Tesseract failed ({cause}). It needs its Spanish and English data.")
        words = _words(done.stdout)
        if not words or _is_upright(words):
            return Recognised(words)
        clockwise = re.search(r"Rotate: (\d+)", self._run(png, "--psm", "0", "-c", "min_characters_to_try=10").stdout)
        return Recognised(words, -int(clockwise[1]) % 360 if clockwise else 0)

    def _run(self, png: bytes, *options: str) -> subprocess.CompletedProcess[str]:
        program = self.program()
        # Its threads spin while they wait, and starve whatever else is running.
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        try:
            command = [str(program), "stdin", "stdout", *options]
            done = subprocess.run(command, input=png, capture_output=True, timeout=PAGE_SECONDS, env=environment)
        except subprocess.TimeoutExpired as error:
            raise Unavailable(f"Tesseract took more than {PAGE_SECONDS} s over one page. Try again.") from error
        except OSError as error:
            raise Misconfigured(f"{program} does not run ({error.strerror}). Check CONSERJE_TESSERACT.") from error
        printed = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
        return subprocess.CompletedProcess(command, done.returncode, *printed)


def _words(table: str) -> list[Word]:
    words, line = [], 0
    for level, *_, left, top, width, height, confidence, text in (row.split("\t") for row in table.splitlines()):
        line += level == "4"
        if level == "5" and text.strip():
            x, y = int(left), int(top)
            words.append(
                Word(
                    _DIAERESIS.sub("gü", text.strip()),
                    x,
                    y,
                    x + int(width),
                    y + int(height),
                    float(confidence) / 100,
                    line,
                )
            )
    return words


def _is_upright(words: list[Word]) -> bool:
    wide = sum(word.right - word.left for word in words) > sum(word.bottom - word.top for word in words)
    return wide and fmean(word.confidence for word in words) >= UPRIGHT_CONFIDENCE
