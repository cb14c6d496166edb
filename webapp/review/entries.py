"""An asset's entries: its lines as they now stand, their order, and their summary."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from uuid import UUID, uuid4

from django.db.models import Count, Max, Min, OuterRef, QuerySet, Subquery

from webapp.assets.models import Asset
from webapp.detections.models import Page
from webapp.engine import results, search_keys
from webapp.jobs import queue
from webapp.review.models import SHOWN, Entry, State, Summary, Wording

NEAR_MISSES = 20  # for each page of a picture: the rejected candidates that the verifier scored best
ORDER = ("page", "start", "position", "serial")
_BOXES_ON_A_CARD = 150  # more could not be told apart on a thumbnail
_LINES_ON_A_CARD = 12  # more than a library card has room for
_SUMMED_UP = ("version", "added_at", "shown", "pending", "first_serial", "last_serial", "card")


def place(wording: Wording) -> results.Line:
    line = results.Line(wording.polygon, wording.verifier_score, wording.text, wording.confidence)
    return replace(line, start=wording.start, end=wording.end, role=wording.role, path=tuple(wording.path))


def position_among(others: Iterable[Entry], entry: Entry) -> float:
    """Just after the nearest line that is above it, or level with it and to its left."""
    (left, top), (_, bottom) = entry.polygon[0], entry.polygon[3]

    def precedes(other: Entry) -> bool:
        middle = (other.polygon[0][1] + other.polygon[3][1]) / 2
        return bool(middle < top or (middle < bottom and other.polygon[0][0] < left))

    def distance(other: Entry) -> float:
        (x, y), right = other.polygon[0], other.polygon[1][0]
        return float(abs(entry.start - other.start) * 1e4 + 4 * abs(top - y) + max(x - left, left - right, 0))

    nearest = min(filter(precedes, others), key=distance, default=None)
    return nearest.position + 0.5 if nearest else -1.0


def prepared(entry: Entry) -> Entry:
    """With the fields that follow from the others."""
    confidence = entry.confidence or 0
    entry.rank = -confidence - entry.verifier_score if entry.state == State.MISSED else confidence
    is_findable = entry.is_shown and entry.text
    entry.plain, entry.folded = (
        f" {form(entry.text)} " if is_findable else "" for form in (search_keys.exact_key, search_keys.fuzzy_key)
    )
    return entry


def in_order(asset: Asset) -> QuerySet[Entry]:
    return asset.entries.order_by(*ORDER)


def text_of(asset: Asset) -> QuerySet[Entry]:
    """The lines that the API and exports give."""
    return in_order(asset).filter(state__in=SHOWN).exclude(text="")


def summarise(*assets: Asset) -> None:
    """Call it after any change to the entries of these assets, which are of one team."""
    counts, serials = defaultdict[UUID, Counter[str]](Counter), defaultdict[UUID, list[int]](list)
    groups = Entry.objects.filter(asset__in=assets).values_list("asset", "state").order_by()
    for asset_id, state, count, *ends in groups.annotate(Count("pk"), Min("pk"), Max("pk")):
        counts[asset_id][state] = count
        serials[asset_id] += ends
    read = Page.objects.filter(run__asset=OuterRef("pk"), error="").order_by("number")
    keys = Asset.objects.filter(pk__in=[asset.pk for asset in assets]).values(page=Subquery(read.values("pk")[:1]))
    first_pages = {page.run.asset_id: page for page in Page.objects.filter(pk__in=keys).select_related("run")}
    summaries = [
        Summary(
            asset=asset,
            team_id=asset.team_id,
            added_at=asset.created_at,
            version=uuid4(),
            shown=sum(counts[asset.pk][state] for state in SHOWN),
            pending=counts[asset.pk][State.PENDING],
            first_serial=min(serials[asset.pk], default=None),
            last_serial=max(serials[asset.pk], default=None),
            card=_card(asset, first_pages.get(asset.pk)),
        )
        for asset in assets
    ]
    Summary.objects.bulk_create(summaries, update_conflicts=True, unique_fields=["asset"], update_fields=_SUMMED_UP)
    queue.announce(assets[0].team_id)


def _card(asset: Asset, first: Page | None) -> dict[str, str]:
    hidden = [state for state in State if state not in SHOWN]  # put this way round, the index of the order is used
    opening = in_order(asset).filter(page=first.number if first else 1).exclude(state__in=hidden)
    lines = list(opening.values_list("text", "polygon")[: _LINES_ON_A_CARD if asset.is_video else _BOXES_ON_A_CARD])
    return {
        "size": f"{first.width} {first.height}" if first else "",
        "excerpt": " ".join(text for text, _ in lines[:_LINES_ON_A_CARD])[:300],
        "boxes": "".join("M" + " ".join(f"{x:.0f},{y:.0f}" for x, y in polygon) + "Z" for _, polygon in lines),
    }
