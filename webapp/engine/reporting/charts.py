"""Line charts as SVG, for pages and reports. They take the colour of the text around them."""

import math
from collections.abc import Mapping, Sequence

from markupsafe import Markup

from webapp.engine.reporting.rendering import render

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
) -> Markup:
    """`marks` name the places 0, 1, 2… across. With `percent`, the values are shares. Empty if there is no point."""
    points = [point for each in series.values() for point in each]
    if not points:
        return Markup()
    xs = {float(at): name for at, name in enumerate(marks)} or {x: f"{x:g}" for x in _ticks(max(x for x, _ in points))}
    ys = {tick: f"{100 * tick:g}%" if percent else f"{tick:g}" for tick in _ticks(max(y for _, y in points))}

    def place(x: float, y: float) -> tuple[float, float]:
        share_across, share_up = x / (max(xs) or 1), y / max(ys)
        return round(_LEFT + (_RIGHT - _LEFT) * share_across, 1), round(_BOTTOM - (_BOTTOM - _TOP) * share_up, 1)

    curves = [
        {
            "name": name,
            "points": [place(*point) for point in each],
            "colour": _COLOURS[number % len(_COLOURS)],
            "dashes": _DASHES[number % len(_DASHES)],
            "has_dots": len(each) <= _MOST_DOTS,
            "legend_y": _HEIGHT + 8 + _LEGEND_ROW * number,
        }
        for number, (name, each) in enumerate(series.items())
    ]
    has_legend = len(series) > 1
    return render(
        "chart.svg",
        width=_WIDTH,
        height=_HEIGHT + _LEGEND_ROW * len(series) if has_legend else _HEIGHT,
        left=_LEFT,
        right=_RIGHT,
        bottom=_BOTTOM,
        across=across,
        up=up,
        x_ticks=[(place(x, 0)[0], name) for x, name in xs.items()],
        y_ticks=[(place(0, y)[1], name) for y, name in ys.items()],
        curves=curves,
        has_legend=has_legend,
    )


def _ticks(greatest: float) -> list[float]:
    """Round values from zero, the last of them at or above `greatest`."""
    greatest = greatest or 1
    unit = 10 ** math.floor(math.log10(greatest / 5))
    step = next(unit * times for times in (1, 2, 5, 10) if greatest / (unit * times) <= 6)
    return [round(step * count, 10) for count in range(math.ceil(round(greatest / step, 6)) + 1)]
