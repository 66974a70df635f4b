"""A passage's vectors: one for the document's title, one for its heading, and one for each sentence."""

import numpy as np
from numpy.typing import NDArray

from plugins.documents.passages import Passage

TITLE, HEADING, SENTENCES = 0, 1, slice(2, None)

Vectors = NDArray[np.float32]


def texts_of(title: str, passage: Passage) -> list[str]:
    return [title, passage.heading or title, *passage.sentences]


def pack(vectors: Vectors) -> list[bytes]:
    """A byte per dimension: a quarter of the room, and cosines that differ in the third decimal."""
    peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
    return [row.tobytes() for row in np.rint(127 * vectors / peaks).astype(np.int8)]


def unpack(data: bytes, passage: Passage) -> Vectors:
    return unit(np.frombuffer(data, dtype=np.int8).reshape(len(passage.spans) + 2, -1).astype(np.float32))


def centre(vectors: Vectors) -> Vectors:
    """The one vector by which an index knows the passage."""
    return unit(vectors[HEADING:].sum(axis=0))


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-18)[..., None]
    return scaled
