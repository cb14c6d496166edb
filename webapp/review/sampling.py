"""Copy reviewed lines out of their files, as samples."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import groupby

import numpy as np
from django.db.models import QuerySet
from PIL import Image

from webapp.accounts.models import Team
from webapp.assets import files, store
from webapp.engine import timecodes
from webapp.engine.datasets import cropping
from webapp.engine.datasets.sample import CHARACTERS, NOT_TEXT, REGIONS, TEXT, DatasetError, Sample
from webapp.engine.errors import UnreadableFile
from webapp.engine.geometry import quads
from webapp.engine.media.documents import open_document
from webapp.engine.media.pyramid import Picture
from webapp.engine.ocr import line_builder
from webapp.engine.runners import stills
from webapp.review import entries, pictures
from webapp.review.models import CONFIRMED, Check, Entry, State

Tick = Callable[[float], None]
Placed = list[tuple[Entry, np.ndarray]]


def judged(team: Team, kind: str) -> QuerySet[Entry]:
    """The lines that give samples of this kind. A ticker or a roll is never all in one frame."""
    states = (*CONFIRMED, State.REJECTED) if kind == REGIONS else CONFIRMED
    return team.entries.filter(state__in=states, path=[]).select_related("asset")


def reviewed(team: Team, kind: str, tick: Tick) -> Iterator[Sample]:
    """A page that is all checked also gives the clutter that the locator finds on it. Raises DatasetError."""
    checked, is_empty = set(Check.objects.filter(asset__team=team).values_list("asset", "page")), True
    for picture, placed in _in_pictures(list(judged(team, kind)), tick):
        found = [(entry, corners, _label(entry, kind)) for entry, corners in placed]
        if kind == CHARACTERS:
            found = [
                (entry, *cut) for entry, corners, text in found for cut in cropping.characters(picture, corners, text)
            ]
        if kind == REGIONS and ((first := placed[0][0]).asset_id, first.page) in checked and not first.asset.is_video:
            texts = [corners for entry, corners in placed if entry.is_shown]
            found += [(first, *region) for region in cropping.regions(picture, texts, ())]
        for entry, corners, label in found:
            is_empty = False
            yield Sample.from_picture(picture, corners, label, entry.asset.sha256, _origin(entry))
    if is_empty:
        raise DatasetError("No reviewed line gave a sample. Accept or correct some lines first.")


def of_entries(chosen: Sequence[Entry], kind: str, tick: Tick) -> Iterator[tuple[Entry, Sample]]:
    for picture, placed in _in_pictures(chosen, tick):
        for entry, corners in placed:
            yield entry, Sample.from_picture(picture, corners, _label(entry, kind), entry.asset.sha256, "")


def _label(entry: Entry, kind: str) -> str:
    return entry.text if kind != REGIONS else TEXT if entry.is_shown else NOT_TEXT


def _origin(entry: Entry) -> str:
    (left, top), asset = entry.polygon[0], entry.asset
    page = f", page {entry.page}" if asset.paged else ""
    when = f", {timecodes.clock(entry.start)}" if asset.is_video else page
    return f"{asset.name}{when}, at {left:.0f}, {top:.0f}"


def _in_pictures(chosen: Sequence[Entry], tick: Tick) -> Iterator[tuple[Picture, Placed]]:
    """Each page or frame, with its lines and their ink's corners. One that can no longer be decoded is passed over."""

    def picture_of(entry: Entry) -> tuple[str, int, float, float]:
        return entry.asset.sha256, entry.page, entry.start, entry.end

    done = 0
    for _, group in groupby(sorted(chosen, key=lambda entry: (picture_of(entry), entry.serial)), picture_of):
        tick(done / len(chosen))
        found = list(group)
        done, asset, places = done + len(found), found[0].asset, [entries.place(entry) for entry in found]
        with suppress(UnreadableFile), ExitStack() as stack:
            if asset.is_video:
                still = pictures.still_of(asset, 1, pictures.place_in_a_still(asset, places[0])[1])
                pixels = stills.place(still, places[0].polygon)[0]
                picture, scale = Picture(Image.fromarray(pixels)), pixels.shape[1] / asset.width
            else:
                document = stack.enter_context(open_document(store.file(files.original(asset))))
                picture, scale = Picture(document.page(found[0].page)), 1.0
            inks = [(entry, scale * line_builder.ink_of(place)) for entry, place in zip(found, places, strict=True)]
            inks = [(entry, ink) for entry, ink in inks if min(quads.height(ink), quads.length(ink)) >= 2]
            if inks:
                yield (
                    picture,
                    [(entry, cropping.fit_to_ink(picture, ink) if entry.is_shown else ink) for entry, ink in inks],
                )
