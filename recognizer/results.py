"""What any reader returns for one line of text."""

from dataclasses import dataclass

RUNNERS_UP = 3  # kept for a character; further ones are hardly ever right
LEAST_RUNNER_UP = 0.002  # the probability below which one is not kept


@dataclass(frozen=True)
class Character:
    """One character. `left` and `right` are shares of the line's length."""

    text: str
    confidence: float
    left: float
    right: float
    runners_up: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class Word:
    """Characters between two spaces. `listed` says that the word list vouches for the word."""

    characters: tuple[Character, ...]
    listed: bool = False

    @property
    def text(self) -> str:
        return "".join(character.text for character in self.characters)

    @property
    def confidence(self) -> float:
        return sum(character.confidence for character in self.characters) / len(self.characters)


@dataclass(frozen=True)
class Reading:
    words: tuple[Word, ...] = ()
    may_be_upside_down: bool = False

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def characters(self) -> list[Character]:
        return [character for word in self.words for character in word.characters]

    @property
    def confidence(self) -> float:
        characters = self.characters
        return sum(character.confidence for character in characters) / max(len(characters), 1)
