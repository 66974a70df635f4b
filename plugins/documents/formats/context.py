"""What a reader has besides the bytes: the OCR engine, and somewhere to say what it could not read."""

from collections import defaultdict
from dataclasses import dataclass, field

from plugins.base.errors import ConserjeError
from plugins.documents.ocr import Ocr
from plugins.files.places import listed, ranges

UNREAD = "Little or no text on {}."
UNSEEN = "Text that cannot be seen was left out: {}."
NOT_READ = "A chart or an embedded object is not read: {}."
IN_SENTENCE = "A picture within a sentence is not read, and may be a formula or a sign: {}."
LABELLED = "It carries the sensitivity label {}, which Conserje does not enforce. Check its readers."

Place = int | str
"""A page's number, or a description."""


@dataclass
class Context:
    name: str
    ocr: Ocr | None = None
    scans: int = 0
    """How many pictures have gone to OCR."""
    ocr_failure: ConserjeError | None = None
    _problems: dict[str, dict[Place, None]] = field(default_factory=lambda: defaultdict(dict))

    def warn(self, problem: str, place: Place) -> None:
        """The problem is a sentence with `{}`, where all its places go."""
        self._problems[problem][place] = None

    @property
    def warnings(self) -> list[str]:
        return [problem.replace("{}", _named(list(places)), 1) for problem, places in self._problems.items()]


def near(text: str) -> str:
    """A place in a file that has no pages."""
    words = " ".join(text.split())
    return f"near “{words[:40]}{'…' * (len(words) > 40)}”" if words else "at the start"


def _named(places: list[Place]) -> str:
    pages = [place for place in places if isinstance(place, int)]
    numbered = [f"page{'s' * (len(pages) > 1)} {ranges(pages)}"] * bool(pages)
    return listed([*numbered, *(place for place in places if isinstance(place, str))])
