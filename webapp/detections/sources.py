"""The run and the pages that an asset's text comes from. What a stopped reading had read stays until it is replaced."""

from django.db.models import QuerySet

from webapp.assets.models import Asset
from webapp.detections.models import Page, Run


def run_of(asset: Asset, *, besides: Run | None = None) -> Run | None:
    """The current one or, until there is one, the one that has come furthest."""
    found = asset.runs.select_related("job", "locator", "verifier", "reader").defer("place")
    runs = [run for run in found if run != besides]
    current = next((run for run in runs if run.is_current), None)
    if current or len(runs) < 2:
        return current or next(iter(runs), None)
    return max(runs, key=_reach)


def _reach(run: Run) -> tuple[int, float, float]:
    seconds = sum(timing.read[1] - timing.read[0] for timing in run.timings)
    return run.pages.filter(stage=Page.Stage.ENTERED).count(), seconds, run.created_at.timestamp()


def entered_pages(asset: Asset) -> QuerySet[Page]:
    return Page.objects.filter(run__asset=asset, stage=Page.Stage.ENTERED)


def pages_of(asset: Asset, number: int | None = None) -> dict[int, Page]:
    """By number, the last reading of each page that gave a result or, if none did, the last that failed."""
    pages = entered_pages(asset).order_by("run__is_current", "run__created_at")
    found = sorted(pages if number is None else pages.filter(number=number), key=lambda page: not page.error)
    return dict(sorted({page.number: page for page in found}.items()))


def has_text(run: Run) -> bool:
    """Whether anything has been read of an asset, of which this is the `run_of`."""
    return entered_pages(run.asset).filter(error="").exists() or run.pages.filter(stage=Page.Stage.PIECES).exists()
