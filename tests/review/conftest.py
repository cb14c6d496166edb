from types import SimpleNamespace

import pytest

from tests import clips, pictures
from webapp.review import entries
from webapp.review.models import SHOWN

TEXTS = ["Harbour board meeting", "Gate 27 opens on Monday", "Tickets at the station"]


def listed(asset):
    return list(entries.in_order(asset).filter(state__in=SHOWN))


def described(run):
    return SimpleNamespace(asset=run.asset, run=run, lines=listed(run.asset), now=lambda: listed(run.asset))


@pytest.fixture
def notice(add):
    """A picture with three lines, and room below them."""
    found = described(add(pictures.encode(pictures.sign("\n".join(TEXTS), canvas=(560, 300)))))
    assert [line.text for line in found.lines] == TEXTS
    return found


@pytest.fixture(scope="session")
def film_content():
    return clips.encode(clips.subtitled(clips.DIALOGUE))


@pytest.fixture
def film(add, film_content):
    return described(add(film_content, "film.mp4"))
