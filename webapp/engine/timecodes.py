"""Times in a video, as people write them."""

import re

_TIME = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,4}):(?=[0-5]?\d(?!\d)))?(\d{1,6}(?:[.,]\d+)?)", re.ASCII)


def stamp(seconds: float, point: str = ".") -> str:
    """As subtitle files have it: 00:01:02.500."""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}{point}{milliseconds % 1000:03}"


def clock(seconds: float, *, exact: bool = True) -> str:
    """As a player shows it: 1:02.5, or 1:02."""
    whole, _, fraction = stamp(seconds).partition(".")
    short = re.sub(r"^00:0?|^0", "", whole)
    return f"{short}.{fraction}".rstrip("0").rstrip(".") if exact else short


def parse(text: str) -> float:
    """From seconds, minutes:seconds or hours:minutes:seconds. Raises ValueError."""
    if not (found := _TIME.fullmatch(text.strip())):
        raise ValueError("Give a time such as 90, 1:30 or 1:02:03.5.")
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in found.groups())
    return 3600 * hours + 60 * minutes + seconds
