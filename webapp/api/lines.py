"""Lines: reading, reviewing and searching them."""

from datetime import date, datetime
from typing import Annotated, Literal
from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Body, Query, Router, Schema
from pydantic import Field, RootModel, StrictInt

from webapp.accounts.models import Role
from webapp.api.access import asker, needs, team_of
from webapp.api.schemas import Error, Limit, Paged, Paging, Reply
from webapp.review import actions, queueing
from webapp.review.changes import Change, Text
from webapp.review.models import Entry, Revision
from webapp.review.revising import Action
from webapp.search import finding

router = Router(tags=["Lines and review"], exclude_unset=True)

LineRole = Literal["subtitle", "caption", "ticker", "credits", "logo", "scene"]
Standing = Literal["pending", "accepted", "corrected", "rejected", "missed"]
_OF_ALL = ("id", "text", "confidence", "polygon", "page", "state", "revision")
_OF_VIDEO = ("start", "end", "role", "path")


class Line(Schema):
    """Only a line in a video has `start`, `end`, `role` and `path`."""

    id: UUID
    asset: UUID
    text: str
    confidence: float | None = Field(description="The reader's.")
    polygon: list[list[int | float]] = Field(description="Four corners, clockwise from the text's top left.")
    page: int
    state: Literal[Standing, "removed"]
    revision: int
    start: float = 0
    end: float = 0
    role: LineRole = "caption"
    path: list[list[float]] = Field([], description="For a line that moves: a time, and the shift across and down.")


class Conflict(Error):
    line: Line = Field(description="As it now is.")


class Step(Schema):
    revision: int
    verb: str
    author: str | None = Field(description="Null for the models.")
    created_at: datetime
    text: str
    state: Literal[Standing, "removed"]


class Verdict(Schema):
    verdict: Literal["accept", "reject", "correct"]
    text: Text | None = Field(None, description="With `correct` alone.")
    revision: StrictInt | None = Field(None, description="If the line has changed since this one, nothing is saved.")


class Wanted(RootModel[actions.Request]):
    pass


class Done(Schema):
    action: UUID = Field(description="For `undo`.")
    lines: list[Line]


class Queue(Paging):
    state: Standing = "pending"
    asset: UUID | None = None
    role: LineRole | None = None
    model: UUID | None = Field(None, description="The model version that read the line.")
    lowest: Annotated[float, Field(ge=0, le=1, description="The least confidence.")] | None = None
    highest: Annotated[float, Field(ge=0, le=1, description="The greatest confidence.")] | None = None


class Search(Schema):
    q: Annotated[str, Field(max_length=finding.LONGEST_QUERY)]
    kind: Literal["", "image", "video"] = ""
    role: Literal["", "subtitle", "caption", "ticker", "credits", "logo", "scene"] = ""
    since: date | None = None
    until: date | None = None
    limit: Limit = 50
    after: Annotated[int, Field(gt=-(2**53), lt=2**53)] | None = None


class Hit(Line):
    name: str = Field(description="The asset's.")
    exact: bool


class Hits(Schema):
    items: list[Hit]
    after: int | None


def line_reply(entry: Entry) -> Reply:
    names = _OF_ALL + _OF_VIDEO if entry.role else _OF_ALL
    return {"asset": entry.asset_id, **{name: getattr(entry, name) for name in names}}


def page_of_lines(page: Reply) -> Reply:
    return {**page, "items": [line_reply(entry) for entry in page["items"]]}


def _entry(request: HttpRequest, line_id: UUID) -> Entry:
    return get_object_or_404(team_of(request).entries, id=line_id)


@router.get("/lines/{uuid:line_id}", response=Line)
def get_line(request: HttpRequest, line_id: UUID) -> Reply:
    return line_reply(_entry(request, line_id))


@router.get("/lines/{uuid:line_id}/history", response=Paged[Step])
def list_history(request: HttpRequest, line_id: UUID, paging: Query[Paging]) -> Reply:
    """The oldest step first. A line that no one has touched has none."""
    page = paging.page(Revision.objects.filter(key=_entry(request, line_id).id).select_related("author"), ("number",))
    steps = [
        {**vars(step), "revision": step.number, "author": step.author and step.author.username}
        for step in page["items"]
    ]
    return {**page, "items": steps}


@router.post("/lines/{uuid:line_id}/review", response={200: Line, 409: Conflict}, **needs(Role.REVIEWER))
def review_line(request: HttpRequest, line_id: UUID, verdict: Verdict) -> Reply:
    action = Action(asker(request))
    text = verdict.text if verdict.verdict == "correct" else verdict.text or None
    action.revise([Change(id=line_id, verdict=verdict.verdict, text=text, revision=verdict.revision)])
    return line_reply(action.touched[0])


@router.get("/review/queue", response=Paged[Line], **needs(Role.REVIEWER))
def list_review_queue(request: HttpRequest, wanted: Query[Queue]) -> Reply:
    """The likeliest to be wrong first."""
    filters = queueing.Filters(**wanted.model_dump(exclude={"limit", "after"}, exclude_none=True))
    return page_of_lines(wanted.page(queueing.in_order(team_of(request), filters), ("rank", "serial")))


@router.post("/review/actions", response={200: Done, 409: Conflict}, **needs(Role.REVIEWER))
def edit_lines(request: HttpRequest, wanted: Body[Wanted]) -> Reply:
    """All that the editor does, each in one transaction: revise up to 500 lines, draw, split, merge, undo, check."""
    touched = actions.carry_out(wanted.root, asker(request))
    return {"action": wanted.root.action, "lines": [line_reply(entry) for entry in touched]}


@router.get("/search", response=Hits, tags=["Search"])
def search(request: HttpRequest, wanted: Query[Search]) -> Reply:
    """Exact hits and then near ones, each the newest first. The dates are those on which files were added."""
    query = finding.Query(wanted.q, wanted.kind, wanted.role, wanted.since, wanted.until)
    hits = finding.find(team_of(request), query, wanted.limit + 1, wanted.after)
    items = [{"name": hit.entry.asset.name, **line_reply(hit.entry), "exact": hit.is_exact} for hit in hits]
    return {"items": items[: wanted.limit], "after": hits[-2].cursor if len(hits) > wanted.limit else None}
