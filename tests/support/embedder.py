import zlib

import numpy as np

from plugins.text.words import words


class WordEmbedder:
    """Texts are near when they share words. It proves mechanics, never quality."""

    def __init__(self, name="words", size=384):
        self.name, self.size = name, size

    async def embed(self, texts):
        vectors = np.full((len(texts), self.size), 1e-4, dtype=np.float32)
        for row, text in enumerate(texts):
            for word in set(words(text)):
                vectors[row, zlib.crc32(word[:5].encode()) % self.size] += 1 if len(word) > 3 else 0.2
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class BilingualEmbedder(WordEmbedder):
    """It also knows a few Spanish words, and a few forms of English ones."""

    MEANINGS = {"canine": "dog dogs perro perros", "office": "oficina", "bring": "traer llevar", "allowed": "admiten"}

    async def embed(self, texts):
        meaning = {word: sense for sense, forms in self.MEANINGS.items() for word in forms.split()} | {"puedo": "can"}
        return await super().embed([" ".join(meaning.get(word, word) for word in words(text)) for text in texts])
