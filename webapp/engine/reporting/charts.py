"""Line charts as SVG, for pages and reports. They take the colour of the text around them."""

import math
from collections.abc import Mapping, Sequence
from html import escape

Points = Sequence[Sequence[float]]

_WIDTH = 420  # of the drawing, in its own units; the page scales it
_HEIGHT = 250  # without the legend
_LEFT = 56  # of the plot, which leaves room for the labels of the upright axis
_RIGHT = 404  # of the plot
_TOP = 10  # of the plot
_BOTTOM = 206  # of the plot, which leaves room for the labels of the level axis
_COLOURS = ("#4870e8", "#e07b00", "#1f9e6e", "#c64f9b", "#8a8f9c", "#a08a00")
_DASHES = ("none", "6 3", "2 3")
_LEGEND_ROW = 18  # the height of each series' entry
_MOST_DOTS = 16  # a longer series is drawn as a line alone


def lines(
    series: Mapping[str, Points], across: str, up: str, *, percent: bool = False, marks: Sequence[str] = ()
) -> str:
    """`marks` name the places 0, 1, 2… across. With `percent`, the values are shares. Empty if there is no point."""
    points = [point for each in series.values() for point in each]
    if not points:
        return ""
    xs = {float(at): name for at, name in enumerate(marks)} or {x: f"{x:g}" for x in _ticks(max(x for x, _ in points))}
    ys = {tick: f"{100 * tick:g}%" if percent else f"{tick:g}" for tick in _ticks(max(y for _, y in points))}

    def place(x: float, y: float) -> tuple[float, float]:
        return round(_LEFT + (_RIGHT - _LEFT) * x / (max(xs) or 1), 1), round(
            _BOTTOM - (_BOTTOM - _TOP) * y / max(ys), 1
        )

    parts = [_text((_LEFT + _RIGHT) / 2, _BOTTOM + 36, across), f'<g transform="rotate(-90)">{_text(-108, 12, up)}</g>']
    parts += [_text(place(x, 0)[0], _BOTTOM + 17, name) for x, name in xs.items()]
    for y, name in ys.items():
        level = place(0, y)[1]
        parts.append(f'<path d="M{_LEFT} {level}H{_RIGHT}" stroke="currentColor" opacity=".15"/>')
        parts.append(_text(_LEFT - 6, level + 4, name, "end"))
    has_legend = len(series) > 1
    for number, (name, each) in enumerate(series.items()):
        colour, placed = _COLOURS[number % len(_COLOURS)], [place(*point) for point in each]
        pen = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{_DASHES[number % len(_DASHES)]}"'
        parts.append(f'<polyline points="{" ".join(f"{x},{y}" for x, y in placed)}" {pen}/>')
        parts += [f'<circle cx="{x}" cy="{y}" r="2.5" fill="{colour}"/>' for x, y in placed if len(each) <= _MOST_DOTS]
        if has_legend:
            row = _HEIGHT + 8 + _LEGEND_ROW * number
            parts += [f'<path d="M{_LEFT} {row}h24" {pen}/>', _text(_LEFT + 32, row + 4, name, "start")]
    size = f"0 0 {_WIDTH} {_HEIGHT + _LEGEND_ROW * len(series) * has_legend}"
    about = f'role="img" aria-label="{escape(up)} by {escape(across.lower())}"'
    return f'<svg class="chart" viewBox="{size}" {about} font-size="12" fill="currentColor">{"".join(parts)}</svg>'


def _ticks(greatest: float) -> list[float]:
    """Round values from zero, the last of them at or above `greatest`."""
    greatest = greatest or 1
    unit = 10 ** math.floor(math.log10(greatest / 5))
    step = next(unit * times for times in (1, 2, 5, 10) if greatest / (unit * times) <= 6)
    return [round(step * count, 10) for count in range(math.ceil(round(greatest / step, 6)) + 1)]


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'
