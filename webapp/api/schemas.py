"""What many routes share: pages of items, errors, and checked names."""

import base64
import json
from typing import Annotated, Any, Generic, TypeVar
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from ninja import Schema
from ninja.errors import HttpError
from pydantic import AfterValidator, Field

from webapp.engine.export.xml_formats import printable

Item = TypeVar("Item")
Reply = dict[str, Any]
NEWEST_FIRST = ("-created_at", "-id")

Limit = Annotated[int, Field(ge=1, le=200, description="The most items to give.")]
Name = Annotated[str, Field(max_length=100, pattern=r"\S"), AfterValidator(lambda name: printable(name).strip())]
Notes = Annotated[str, Field(max_length=2000), AfterValidator(printable)]


class Error(Schema):
    error: str = Field(description="The cause, in a sentence.")


class Deleted(Schema):
    deleted: UUID


class Paged(Schema, Generic[Item]):
    items: list[Item]
    after: str | None = Field(description="Send it back for the next page. Null on the last.")


class Paging(Schema):
    limit: Limit = 50
    after: Annotated[str, Field(max_length=400, description="From the page before.")] = ""

    def page(self, rows: QuerySet[Any], order: tuple[str, ...] = NEWEST_FIRST) -> Reply:
        """The cursor is the last row's place in `order`, so rows that come and go shift no others."""
        names = [name.lstrip("-") for name in order]
        if self.after:
            rows = rows.filter(_beyond(order, self._place(rows, names)))
        found = list(rows.order_by(*order)[: self.limit + 1])
        if len(found) <= self.limit:
            return {"items": found, "after": None}
        place = json.dumps([str(getattr(found[-2], name)) for name in names])
        return {"items": found[:-1], "after": base64.urlsafe_b64encode(place.encode()).decode().rstrip("=")}

    def _place(self, rows: QuerySet[Any], names: list[str]) -> list[Any]:
        try:
            texts = json.loads(base64.urlsafe_b64decode(self.after + "=="))
            fields = map(rows.model._meta.get_field, names)
            place = [field.to_python(str(text)) for field, text in zip(fields, texts, strict=True)]
            if any(value is None or (isinstance(value, int) and abs(value) > 2**62) for value in place):
                raise ValueError
        except (TypeError, ValueError, RecursionError, ValidationError) as error:
            raise HttpError(422, "after: It is not one that this list gave.") from error
        return place


def _beyond(order: tuple[str, ...], place: list[Any]) -> Q:
    name, way = order[0].lstrip("-"), "lt" if order[0].startswith("-") else "gt"
    past = Q(**{f"{name}__{way}": place[0]})
    return Q(**{f"{name}__{way}e": place[0]}) & (past | _beyond(order[1:], place[1:])) if order[1:] else past
