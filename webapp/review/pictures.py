"""Pictures of a line, and reading a box. Both raise UnreadableFile."""

from webapp.accounts import locks
from webapp.assets import files, store
from webapp.assets.models import Asset
from webapp.detections import sources
from webapp.detections.models import Page
from webapp.engine import results
from webapp.engine.errors import UnreadableFile
from webapp.engine.geometry import matching, quads
from webapp.engine.runners import sandbox, stills
from webapp.registry.activation import Models


def of_line(asset: Asset, page: int, line: results.Line, *, surroundings: bool = False) -> bytes:
    """A JPEG."""
    polygon, time = place_in_a_still(asset, line)
    still = still_of(asset, page, time)
    locks.let_go()
    return sandbox.call(stills.surroundings if surroundings else stills.crop, still, polygon)


def place_in_a_still(asset: Asset, line: results.Line) -> tuple[results.Polygon, float]:
    """In a video, the middle of the line's time."""
    time = (line.start + min(line.end, asset.duration or line.end)) / 2
    return quads.to_polygon(matching.corners_at(line, time)), time


def read_box(asset: Asset, page: int, polygon: results.Polygon, time: float) -> results.Line | None:
    """With the models that read the rest."""
    run, still = sources.run_of(asset), still_of(asset, page, time)
    if run is None or (asset.is_video and not run.is_current):
        raise UnreadableFile("The video is still being read.")
    models = Models(run.preset, run.locator, run.verifier, run.reader)
    return sandbox.call(stills.read, still, polygon, *models.files)


def still_of(asset: Asset, page: int, time: float) -> stills.Still:
    if asset.is_video:  # a proxy has an index to seek by, which its original may lack
        proxy = files.proxy(asset)
        return stills.Still(store.file(proxy if store.exists(proxy) else files.original(asset)), asset.width, time)
    width = Page.objects.filter(run__asset=asset, number=page, error="").values_list("width", flat=True).first()
    if width is None:
        raise UnreadableFile("That page has not been read.")
    return stills.Still(store.file(files.preview(asset, page)), width)
