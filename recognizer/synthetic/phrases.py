"""Made-up lines of text: words, numbers, codes and addresses, with their punctuation."""

import string
from collections.abc import Callable, Mapping
from itertools import accumulate
from random import Random

ACCENTED = {"a": "àáâãäå", "c": "ç", "e": "èéê", "i": "í", "n": "ñ", "o": "óôöø", "u": "úü", "s": "ß"}
PUNCTUATION = ".,:;!?'\"-()/&@%$£€#+=*"
ALPHABET = string.ascii_letters + string.digits + PUNCTUATION + "".join(ACCENTED.values()) + "ÄÉÖÜ"

_PATTERNS = """
    9 9 99 99 99 999 999 9999 9999 99999 9999999 9.99 99.99 9,999 99:99 99/99/9999 999-9999 99-99 99% $9.99 $99
    £99 £9.99 €99 99€ #99 +99 (999) 9th 9am 9pm 9x9 A9 A99 AA99AAA AA AAA AAAA A A. A&A ~.com ~.com ~.co.uk 9.99
    www.~.com www.~.org ~@~.net ~-~ ~/~ ~'s ~'s
    ~'t I'm I I I a a ...~ & & - - + = * / €
"""
_ENDINGS = (*"......,,,,,,::;!!??*", "...")
_BRACKETS = (("(", ")"), ("(", ")"), ('"', '"'), ("'", "'"))


def fill(pattern: str, word: Callable[[], str], random: Random) -> str:
    """Put a digit for each 9 of a pattern, a capital for each A, and a word for each ~."""
    choices = {"9": "0001" + string.digits, "A": string.ascii_uppercase}
    return "".join(random.choice(choices[m]) if m in choices else word() if m == "~" else m for m in pattern)


class Phrases:
    def __init__(self, frequencies: Mapping[str, float]) -> None:
        self._words = list(frequencies)
        self._totals = list(accumulate(frequencies.values()))

    def line(self, random: Random) -> str:
        case = random.choices([str.lower, str.capitalize, str.upper], [4, 3, 4])[0]
        words = [self._token(random) for _ in range(random.choice([1, 1, 2, 2, 3, 3, 4, 6]))]
        line = " ".join(word if word.isupper() else case(word) for word in words)
        return line[0].upper() + line[1:] if random.random() < 0.5 else line

    def _token(self, random: Random) -> str:
        if random.random() < 0.22:
            token = fill(random.choice(_PATTERNS.split()), lambda: self._word(random), random)
        else:
            token = self._word(random)
        draw = random.random()
        if draw < 0.14:
            return token + random.choice(_ENDINGS)
        if draw < 0.17:
            opening, closing = random.choice(_BRACKETS)
            return opening + token + closing
        return token

    def _word(self, random: Random) -> str:
        draw = random.random()
        if draw < 0.08:  # gives the rare letters their share, and names their odd pairs
            return "".join(random.choices(string.ascii_lowercase, k=random.randint(2, 7)))
        word = random.choices(self._words, cum_weights=self._totals)[0]
        if draw < 0.16:
            at = random.randrange(len(word))
            word = word[:at] + random.choice(ACCENTED.get(word[at], word[at])) + word[at + 1 :]
        return word
