"""What the line reader learns to read: running text in many languages, and the codes that lie among it."""

import string
from collections.abc import Callable, Mapping
from itertools import accumulate
from random import Random

from recognizer.synthetic.phrases import fill

_ACCENTED = {
    "a": "àáâãäåāăąæ",
    "c": "çćč",
    "d": "ďđð",
    "e": "èéêëēėęě",
    "g": "ğģ",
    "i": "ìíîïīįı",
    "k": "ķ",
    "l": "ĺļľł",
    "n": "ñńņň",
    "o": "òóôõöøőœ",
    "r": "ŕř",
    "s": "śşšșß",
    "t": "ťțþ",
    "u": "ùúûüūůűų",
    "y": "ýÿ",
    "z": "źżž",
}
_SMALL = "".join(_ACCENTED.values())
_CAPITALS = "".join(letter.upper() for letter in _SMALL if letter not in "ıßð") + "İ"  # Ð looks the same as Đ
_SIGNS = string.punctuation + "€£¥¢°“”‘’„«»–—•§©®™±×½¿¡"
ALPHABET = string.ascii_letters + string.digits + _SMALL + _CAPITALS + _SIGNS

_PATTERNS = """
    9 9 9 9 99 99 99 99 999 999 999 9999 9999 199 2009 2099 1999 99999 999999 99999999 999999999999 9.99 9.99 99.99
    99.99 0.00 9.00 999.99 9,99 9,999 99,999.99 9.9 9:99 99:99 99:99:99 99/99/9999 99/99/99 9/9/99 99.99.9999
    9999-99-99 999-9999 999-999-9999 99-99999999 99-99 9–99 99% 9.9% $9.99 $99 $9,999 £99 £9.99 €99 99€ 9,99€ €
    ¥999 99¢ 99° 99°C 9½ ±9 §9 9×9 #99 +99 -9.99 (999) (9) [9] 9. 9) 9th 1st 2nd 9am 9pm 9x9 9x 9kg 999g 99mm
    999ml 99GB 9A 99A A9 A99 A-99 AA99AAA AA999999 999999-A A9A9 9AA 99AA9A AA AA AAA AAA AAA AAAA A A A. A.A. A&A
    A/A No. No.9 Mr. Dr. Tel: ~.com ~.com ~.co.uk ~.de www.~.com www.~.org http://~.net/~ ~@~.com @~ #~ ~_~ ~-~ ~-~
    ~-~ ~/~ ~/~ ~:~ ~,~ ~.~ ~(~) ~9 ~99 ~® ~™ © ©2009 l'~ d'~ l’~ ...~ & & & - - - – — | | > » • • + = * / : :
"""
_ENDINGS = (*".........,,,,,,,,::::;!!!???*", "...", "...", "?!", "'s", "’s")
_BRACKETS = ("()", "()", "()", '""', '""', "''", "“”", "“”", "‘’", "„“", "«»", "[]", "<>", "{}", "¿?", "¡!", "**")
_FLATTENING = 0.72  # power of a word's frequency; at 1, a third of all text is the same fifty words


class Corpus:
    def __init__(self, languages: Mapping[str, Mapping[str, float]], shares: Mapping[str, float]) -> None:
        """`languages` holds the frequency of each word, in small letters."""
        self._words = {code: list(words) for code, words in languages.items()}
        self._totals = {
            code: list(accumulate(frequency**_FLATTENING for frequency in words.values()))
            for code, words in languages.items()
        }
        self._shares = dict(shares)
        self._patterns = _PATTERNS.split()

    def line(self, random: Random) -> str:
        language = random.choices(list(self._shares), list(self._shares.values()))[0]
        case = random.choices([str.lower, str.capitalize, str.upper], [4.5, 2.5, 3.5])[0]
        figures = random.choices([0.04, 0.25, 0.7], [6, 3, 1])[0]
        count = random.choices([1, 2, 3, 4, 6, 11], [30, 30, 22, 11, 6, 1])[0]

        def word() -> str:
            chosen = case if random.random() < 0.9 else random.choice([str.lower, str.capitalize, str.upper])
            return chosen(self._word(language, random))

        tokens = [self._code(word, random) if random.random() < figures else word() for _ in range(count)]
        line = " ".join(self._punctuated(token, random) for token in tokens)
        return line[0].upper() + line[1:] if random.random() < 0.4 else line

    def _code(self, word: Callable[[], str], random: Random) -> str:
        draw = random.random()
        if draw < 0.06:  # gives the rare signs their share
            return "".join(random.choices(_SIGNS + string.ascii_letters + string.digits, k=random.randint(1, 6)))
        if draw < 0.09:
            return word().capitalize() + word().capitalize()
        return fill(random.choice(self._patterns), word, random)

    def _word(self, language: str, random: Random) -> str:
        draw = random.random()
        if draw < 0.04:  # names and brands follow no dictionary
            return "".join(random.choices(string.ascii_lowercase, k=random.randint(2, 7)))
        word = random.choices(self._words[language], cum_weights=self._totals[language])[0]
        if draw < 0.06:
            return "".join(random.choice(_ACCENTED.get(c, c)) if random.random() < 0.4 else c for c in word)
        if language == "de" and draw < 0.5:  # word lists spell ß as ss
            return word.replace("ss", "ß")
        return word.replace("'", "’") if draw > 0.7 else word

    @staticmethod
    def _punctuated(token: str, random: Random) -> str:
        draw = random.random()
        if draw < 0.15:
            token += random.choice(_ENDINGS)
        if 0.14 < draw < 0.175:
            opening, closing = list(random.choice(_BRACKETS))
            return random.choice([opening + token + closing, opening + token, token + closing])
        return token
