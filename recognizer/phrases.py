"""Made-up lines of text: words, numbers, codes and addresses, with their punctuation."""

import string
from collections.abc import Mapping
from itertools import accumulate
from random import Random

ACCENTED = {"a": "àáâãäå", "c": "ç", "e": "èéê", "i": "í", "n": "ñ", "o": "óôöø", "u": "úü", "s": "ß"}
PUNCTUATION = ".,:;!?'\"-()/&@%$£€#+=*"
ALPHABET = string.ascii_letters + string.digits + PUNCTUATION + "".join(ACCENTED.values()) + "ÄÉÖÜ"

# 9 stands for a digit, A for a capital and ~ for a word.
_PATTERNS = """
    9 9 99 99 99 999 999 9999 9999 99999 9999999 9.99 99.99 9,999 99:99 99/99/9999 999-9999 99-99 99% $9.99 $99
    £99 £9.99 €99 99€ #99 +99 (999) 9th 9am 9pm 9x9 A9 A99 AA99AAA AA AAA AAAA A A. A&A ~.com ~.com ~.co.uk 9.99
    www.~.com www.~.org ~@~.net ~-~ ~/~ ~'s ~'s
    ~'t I'm I I I a a ...~ & & - - + = * / €
"""
_ENDINGS = (*"......,,,,,,::;!!??*", "...")
_BRACKETS = (("(", ")"), ("(", ")"), ('"', '"'), ("'", "'"))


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
            token = "".join(self._fill(mark, random) for mark in random.choice(_PATTERNS.split()))
        else:
            token = self._word(random)
        chance = random.random()
        if chance < 0.14:
            return token + random.choice(_ENDINGS)
        if chance < 0.17:
            opening, closing = random.choice(_BRACKETS)
            return opening + token + closing
        return token

    def _fill(self, mark: str, random: Random) -> str:
        if mark == "9":
            return random.choice("0001" + string.digits)
        if mark == "A":
            return random.choice(string.ascii_uppercase)
        return self._word(random) if mark == "~" else mark

    def _word(self, random: Random) -> str:
        chance = random.random()
        if chance < 0.08:  # gives the rare letters their share, and names their odd pairs
            return "".join(random.choices(string.ascii_lowercase, k=random.randint(2, 7)))
        word = random.choices(self._words, cum_weights=self._totals)[0]
        if chance < 0.16:
            at = random.randrange(len(word))
            word = word[:at] + random.choice(ACCENTED.get(word[at], word[at])) + word[at + 1 :]
        return word
