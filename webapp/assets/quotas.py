"""How much a team stores, and may store. Previews and copies for the browser are not counted."""

from django.conf import settings
from django.db.models import Sum
from django.db.models.functions import Length

from webapp.accounts import audit
from webapp.accounts.models import Team


class OverQuota(Exception):
    """The message gives the figures, in a sentence for the user."""


def allowed(team: Team) -> int | None:
    """Bytes, or None if there is no limit."""
    megabytes = settings.TEAM_QUOTA_MB if team.quota_mb is None else team.quota_mb
    return None if megabytes is None else int(megabytes * 10**6)


def set_for(team: Team, megabytes: int | None) -> None:
    """With None, the site's quota holds."""
    team.quota_mb = megabytes
    team.save(update_fields=["quota_mb"])
    audit.record(team, "set the quota to", "the site's" if megabytes is None else in_words(megabytes * 10**6))


def used(team: Team) -> int:
    """Bytes of originals, model versions, samples and sealed sets."""
    sums = (
        team.assets.aggregate(bytes=Sum("size")),
        team.model_versions.aggregate(bytes=Sum("size")),
        team.datasets.aggregate(bytes=Sum("versions__size")),
        team.datasets.aggregate(bytes=Sum(Length("samples__png"))),
    )
    return sum(int(each["bytes"] or 0) for each in sums)


def check(team: Team, more: int) -> None:
    """Raises OverQuota unless so many more bytes fit."""
    if (most := allowed(team)) is not None and (now := used(team)) + more > most:
        raise OverQuota(
            f"This would pass the team's quota: it stores {in_words(now)} of {in_words(most)}. "
            "Delete something, or ask the site's operator for more."
        )


def in_words(size: int) -> str:
    """In the decimal units that quotas are set in."""
    unit, name = next((each for each in ((10**12, "TB"), (10**9, "GB")) if size >= each[0]), (10**6, "MB"))
    return f"{round(size / unit, 1):g} {name}"
