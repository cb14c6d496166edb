"""The two forms in which text is searched. Both are words with one space between them."""

import re
import unicodedata

# A character of a script that has no spaces is a word, and so is a symbol.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\U00020000-\U0002ffff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+|[^\w\s]")
_LOOK_ALIKES = str.maketrans(
    {
        "0": "o",
        "1": "i",
        "l": "i",
        "5": "s",
        "8": "b",
        "ø": "o",
        "ł": "i",
        "đ": "d",
        "\u0131": "i",
        "æ": "ae",
        "œ": "oe",
    }
)
_DROPPED = re.compile(r"[\u0300-\u036f'’]")  # accents and apostrophes


def plain(text: str) -> str:
    """Without case or punctuation."""
    words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    return " ".join(word for word in words if unicodedata.category(word[0])[0] not in "PC")


def folded(text: str) -> str:
    """Also without accents, and with one character for all those that readers mistake for each other."""
    return plain(_DROPPED.sub("", unicodedata.normalize("NFKD", text))).translate(_LOOK_ALIKES)
