"""Lines as the cues of a subtitle file."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from webapp.engine.results import Line
from webapp.engine.timecodes import stamp

_TOGETHER = 0.25  # seconds; lines that start, or end, this close to each other do so at once
_SRT_MARKUP = re.compile(r"<(?=[^>]*>)|\{(?=[^}]*\})|\\(?=[Nnh])|--(?=>)")
_JOINER = "\u2060"  # invisible; SRT has no escapes


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    text: str


def cues(lines: Iterable[Line]) -> list[Cue]:
    """Subtitles that show together make one cue, and never overlap. Other lines are joined only if timed alike."""
    found: list[Cue] = []
    chosen = sorted(lines, key=lambda line: (line.role, line.start))
    for role, group in groupby(chosen, key=lambda line: line.role):
        aligned = _aligned(list(group))
        if role == "subtitle":
            found += _sliced(aligned)
        else:
            aligned.sort(key=lambda line: (line.start, line.end))
            found += [Cue(*span, _text(same)) for span, same in groupby(aligned, lambda line: (line.start, line.end))]
    return sorted(found, key=lambda cue: (cue.start, cue.end))


def srt(lines: Iterable[Line]) -> str:
    texts = ((cue, _SRT_MARKUP.sub(lambda sign: sign[0] + _JOINER, cue.text)) for cue in cues(lines))
    return "".join(
        f"{number}\n{stamp(cue.start, ',')} --> {stamp(cue.end, ',')}\n{text}\n\n"
        for number, (cue, text) in enumerate(texts, 1)
    )


def vtt(lines: Iterable[Line]) -> str:
    return "WEBVTT\n\n" + "".join(
        f"{stamp(cue.start)} --> {stamp(cue.end)}\n{html.escape(cue.text, quote=False)}\n\n" for cue in cues(lines)
    )


def _aligned(lines: Sequence[Line]) -> list[Line]:
    """A short line is harder to time, so it takes the times of a longer one that shows with it."""
    aligned, showing = list(lines), list[int]()
    for index, line in enumerate(lines):
        showing = [other for other in showing if lines[other].end > line.start]
        for other in showing:
            longer, shorter = sorted((other, index), key=lambda at: -len(lines[at].text))
            one, two = aligned[longer], aligned[shorter]
            if min(one.end, two.end) - max(one.start, two.start) > min(one.end - one.start, two.end - two.start) / 2:
                start = one.start if abs(one.start - two.start) <= _TOGETHER else two.start
                end = one.end if abs(one.end - two.end) <= _TOGETHER else two.end
                aligned[shorter] = replace(two, start=start, end=end)
            elif one.start != two.start:  # they cross-fade
                aligned[other] = replace(aligned[other], end=min(aligned[other].end, aligned[index].start))
        showing.append(index)
    return aligned


def _sliced(lines: Sequence[Line]) -> list[Cue]:
    waiting, showing, found = sorted(lines, key=lambda line: -line.start), list[Line](), []
    for start, end in pairwise(sorted({time for line in lines for time in (line.start, line.end)})):
        while waiting and waiting[-1].start <= start:
            showing.append(waiting.pop())
        if showing := [line for line in showing if line.end > start]:
            found.append(Cue(start, end, _text(showing)))
    return found


def _text(lines: Iterable[Line]) -> str:
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.polygon[0][1] + line.polygon[3][1]):
        middle = (line.polygon[0][1] + line.polygon[3][1]) / 2
        if rows and middle < rows[-1][0].polygon[3][1]:
            rows[-1].append(line)
        else:
            rows.append([line])
    return "\n".join(" ".join(line.text for line in sorted(row, key=lambda line: line.polygon[0][0])) for row in rows)
