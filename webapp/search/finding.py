"""Search a team's text: exact hits first and then near ones, each the newest first."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache

from django.db import connection
from django.db.models import F, Func, Max, Min, TextField, Value
from django.db.models.lookups import Contains
from django.utils import timezone

from webapp.accounts.models import Team
from webapp.engine import search_keys
from webapp.engine.results import ROLES
from webapp.review.models import Entry

LONGEST_QUERY = 200  # characters; a query is matched within one line
_LAST_SERIAL = 2**62  # above any line's, and within a 64-bit integer


@dataclass(frozen=True)
class Query:
    """`kind` is image or video. The dates are those on which files were added, both included."""

    text: str
    kind: str = ""
    role: str = ""
    since: date | None = None
    until: date | None = None


@dataclass(frozen=True)
class Hit:
    entry: Entry
    is_exact: bool

    @property
    def cursor(self) -> int:
        """For `find`, to go on after this hit."""
        return self.entry.serial if self.is_exact else -self.entry.serial


def find(team: Team, query: Query, count: int, after: int | None = None) -> list[Hit]:
    plain, folded = _fragment(search_keys.exact_key(query.text)), _fragment(search_keys.fuzzy_key(query.text))
    if not plain.strip() or (query.kind == "image" and query.role):
        return []
    scope = _Scope(team, query)
    is_past_the_exact = after is not None and after < 0
    exact = [] if is_past_the_exact else scope.serials("plain", plain, after, count)
    near = []
    if len(exact) < count and any(map(str.isalpha, search_keys.exact_key(query.text))):  # 100 is not like "look"
        near = scope.serials(
            "folded", folded, -after if after and after < 0 else None, count - len(exact), without=plain
        )
    entries = Entry.objects.select_related("asset").in_bulk(exact + near)
    return [Hit(entries[serial], serial in exact) for serial in exact + near if serial in entries]


def _fragment(form: str) -> str:
    """The index holds runs of three characters, so anything shorter is sought as a whole word."""
    return form if len(form) >= 3 else f" {form} "


@cache
def _has_index_in_ascii() -> bool:
    """It is made only where the database's locale hides other letters from pg_trgm."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass('search_index_in_ascii')")
        return cursor.fetchone()[0] is not None


def _in_ascii(form: F | Value) -> Func:
    return Func(form, function="spelt_in_ascii", output_field=TextField())


class _Scope:
    """The lines that a query's filters leave."""

    def __init__(self, team: Team, query: Query) -> None:
        self._team, self._first, self._last = team, 0, _LAST_SERIAL
        self._roles = [query.role] if query.role else {"image": [""], "video": list(ROLES)}.get(query.kind, [])
        self._added: list[datetime] = []
        if query.since or query.until:
            days = (query.since or date(2000, 1, 1), min(query.until or date.max, date(9000, 1, 1)) + timedelta(days=1))
            self._added = start, end = [timezone.make_aware(datetime.combine(day, time())) for day in days]
            # Serials mostly follow dates, so these bounds spare the index most of its work.
            bounds = team.summaries.filter(added_at__gte=start, added_at__lt=end).aggregate(
                first=Min("first_serial"), last=Max("last_serial")
            )
            self._first, self._last = bounds["first"] or 0, bounds["last"] or 0

    def serials(self, column: str, fragment: str, before: int | None, count: int, without: str = "") -> list[int]:
        """Of the newest lines whose `column` holds the fragment, and whose plain form does not hold `without`."""
        search = self._by_fts5 if connection.vendor == "sqlite" else self._by_pg_trgm
        return search(column, fragment, (self._first, min(self._last, (before or _LAST_SERIAL) - 1)), count, without)

    def _by_pg_trgm(self, column: str, fragment: str, bounds: tuple[int, int], count: int, without: str) -> list[int]:
        lines = self._team.entries.filter(serial__range=bounds, **{f"{column}__contains": fragment})
        if not fragment.isascii() and _has_index_in_ascii():
            lines = lines.filter(Contains(_in_ascii(F(column)), _in_ascii(Value(fragment))))
        if self._roles:
            lines = lines.filter(role__in=self._roles)
        if self._added:
            lines = lines.filter(asset__created_at__gte=self._added[0], asset__created_at__lt=self._added[1])
        if without:
            lines = lines.exclude(plain__contains=without)
        return list(lines.order_by("-serial").values_list("serial", flat=True)[:count])

    def _by_fts5(self, column: str, fragment: str, bounds: tuple[int, int], count: int, without: str) -> list[int]:
        """A form has no quotation mark in it, so a fragment cannot leave its phrase."""
        match = f'{column}: "{fragment}" AND tags: "@{self._team.pk.hex[:4]}"'
        if self._roles:
            any_role = " OR ".join(f'"#{role[:2] or "--"}"' for role in self._roles)
            match += f" AND tags: ({any_role})"
        statement = (
            "SELECT hit.rowid FROM search_index AS hit CROSS JOIN review_entry AS entry ON entry.serial = hit.rowid "
            "WHERE search_index MATCH %s AND hit.rowid BETWEEN %s AND %s AND entry.team_id = %s"
        )
        values: list[str | int | None] = [match, *bounds, self._team.pk.hex]
        if self._added:
            statement += (
                " AND (SELECT created_at >= %s AND created_at < %s FROM assets_asset WHERE id = entry.asset_id)"
            )
            values += map(connection.ops.adapt_datetimefield_value, self._added)
        if without:
            statement += " AND NOT instr(entry.plain, %s)"
            values.append(without)
        with connection.cursor() as cursor:
            cursor.execute(f"{statement} ORDER BY hit.rowid DESC LIMIT %s", [*values, count])
            return [serial for (serial,) in cursor.fetchall()]
