"""What the pages and the API may ask to be done to lines, as it arrives in JSON."""

from contextlib import suppress
from typing import Annotated, Literal
from uuid import UUID, uuid4

from pydantic import BaseModel, Field

from webapp.accounts.models import Membership
from webapp.assets.models import Asset
from webapp.review import pictures
from webapp.review.changes import Change, Quad, Seen, Time
from webapp.review.models import Entry
from webapp.review.revising import Action, Refused, Repeated


class _Request(BaseModel):
    action: UUID = Field(default_factory=uuid4, description="Give one to make sending it again harmless.")


class Revise(_Request):
    kind: Literal["revise"]
    lines: Annotated[list[Change], Field(min_length=1, max_length=500)]


class Split(_Request):
    kind: Literal["split"]
    lines: tuple[Seen]
    time: Time


class Merge(_Request):
    kind: Literal["merge"]
    lines: tuple[Seen, Seen]


class Undo(_Request):
    kind: Literal["undo"]
    undoes: UUID


class _OnAPage(_Request):
    asset: UUID
    page: Annotated[int, Field(ge=1, le=10**6)]


class Draw(_OnAPage):
    kind: Literal["draw"]
    polygon: Quad
    time: Time = 0


class Check(_OnAPage):
    kind: Literal["check", "uncheck"]
    lines: list[Seen] = []


Request = Annotated[Revise | Split | Merge | Undo | Draw | Check, Field(discriminator="kind")]


def carry_out(wanted: Request, by: Membership) -> list[Entry]:
    """The lines that it touched. Raises Refused, Conflict or UnreadableFile."""
    action = Action(by, wanted.action)
    with suppress(Repeated):
        _perform(action, wanted)
    return action.touched or action.earlier_result()


def _perform(action: Action, wanted: Request) -> None:
    match wanted:
        case Revise():
            action.revise(wanted.lines)
        case Split():
            action.split(wanted.lines[0], wanted.time)
        case Merge():
            action.merge(wanted.lines)
        case Undo():
            action.undo(wanted.undoes)
        case Draw():
            asset, polygon = _asset(action.by, wanted), [list(corner) for corner in wanted.polygon]
            action.draw(
                asset, wanted.page, polygon, wanted.time, pictures.read_box(asset, wanted.page, polygon, wanted.time)
            )
        case Check(kind="check"):
            action.check(_asset(action.by, wanted), wanted.page, wanted.lines)
        case Check():
            action.uncheck(_asset(action.by, wanted), wanted.page)


def _asset(membership: Membership, wanted: _OnAPage) -> Asset:
    asset = membership.team.assets.filter(pk=wanted.asset, page_count__gte=wanted.page).first()
    if asset is None:
        raise Refused("That file or page is gone.")
    return asset
