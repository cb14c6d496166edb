"""An asset's lines as they now stand, after a reading in this process."""

from types import SimpleNamespace

from webapp.review import entries
from webapp.review.models import SHOWN

TEXTS = ["Harbour board meeting", "Gate 27 opens on Monday", "Tickets at the station"]


def listed(asset):
    return list(entries.in_order(asset).filter(state__in=SHOWN))


def described(run):
    return SimpleNamespace(asset=run.asset, run=run, lines=listed(run.asset), now=lambda: listed(run.asset))
