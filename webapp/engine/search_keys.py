"""The two forms in which text is searched. Both are words with one space between them."""

import re
import unicodedata

from recognizer.confusables import SIMILAR_SHAPE

# A character of a script that has no spaces is a word, and so is a symbol.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\U00020000-\U0002ffff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+|[^\w\s]")
# Unicode does not take these letters apart into a plain one and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"})
_DROPPED = re.compile(r"[\u0300-\u036f'’]")  # accents and apostrophes


def exact_key(text: str) -> str:
    """Without case or punctuation."""
    words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    return " ".join(word for word in words if unicodedata.category(word[0])[0] not in "PC")


def fuzzy_key(text: str) -> str:
    """Also without accents, and with one character for all those that readers mistake for each other."""
    unaccented = exact_key(_DROPPED.sub("", unicodedata.normalize("NFKD", text))).translate(_PLAIN_LETTERS)
    return unaccented.translate(SIMILAR_SHAPE)
