"""Filters that draw a line: its box, its times, its selectable text and its doubtful characters."""

import math

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from webapp.detections import persistence
from webapp.detections.models import Line
from webapp.engine import timecodes
from webapp.engine.reporting import rendering
from webapp.engine.results import Glyph
from webapp.review import results
from webapp.review.models import Entry

register = template.Library()
register.filter("fine_percent", rendering.percent)

DOUBTFUL = 0.7  # a character less confident than this is marked


@register.filter
def points(line: Line) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in line.polygon)


@register.filter
def percent(share: float | None) -> str:
    return f"{share or 0:.0%}"


@register.filter
def clock(seconds: float) -> str:
    return timecodes.clock(seconds, exact=False)


@register.filter
def exact_clock(seconds: float) -> str:
    return timecodes.clock(seconds)


@register.filter
def roughly(seconds: int) -> str:
    if seconds < 55:
        return f"{max(5 * round(seconds / 5), 5)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


@register.filter
def text_in_place(line: Line) -> SafeString:
    """SVG text stretched over the line's box."""
    top_left, _, bottom_right, bottom_left = line.polygon
    height = math.dist(top_left, bottom_left)
    angle = math.degrees(math.atan2(bottom_right[1] - bottom_left[1], bottom_right[0] - bottom_left[0]))
    return format_html(
        '<text transform="{}" y="{}" font-size="{}" textLength="{}" lengthAdjust="spacingAndGlyphs">{}</text>',
        f"translate({bottom_left[0]:g} {bottom_left[1]:g}) rotate({angle:.2f})",
        f"{-0.2 * height:.1f}",
        f"{0.9 * height:.1f}",
        f"{math.dist(bottom_left, bottom_right):.1f}",
        line.text,
    )


@register.filter
def with_doubts(line: Line | Entry) -> SafeString:
    glyphs = results.glyphs(line) if isinstance(line, Entry) else persistence.glyphs(line)
    return format_html_join("", "{}", ((_marked(glyph),) for glyph in glyphs))


def _marked(glyph: Glyph) -> str:
    if glyph.confidence >= DOUBTFUL:
        return glyph.text
    others = "".join(f", or {text} {probability:.0%}" for text, probability in glyph.runners_up.items())
    return format_html('<mark title="{}">{}</mark>', f"{glyph.text} {glyph.confidence:.0%}{others}", glyph.text)
