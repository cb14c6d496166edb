"""Adding and deleting assets, with the runs and jobs that go with them."""

from contextlib import nullcontext
from dataclasses import asdict
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, TextField, When
from django.db.models.functions import Cast

from webapp.accounts import audit, batches, locks
from webapp.accounts.models import Membership, Team, User
from webapp.assets import intake
from webapp.assets.models import Asset
from webapp.assets.tasks import request_proxy
from webapp.detections import persistence, read_document, sources
from webapp.detections.models import Page, Run
from webapp.engine.selection import Selection
from webapp.jobs import queue
from webapp.jobs.claims import Claim
from webapp.jobs.models import ACTIVE, Job
from webapp.registry import activation
from webapp.registry.activation import Models
from webapp.registry.models import Trial

READ_ALL_TASK = "textsift.read_all"
_QUEUED_AT_ONCE = 30  # readings in one transaction; each takes several queries
_LONGEST_NAME = 1000  # characters; the end of a longer one is kept


def too_large_message() -> str:
    return f"The file is over the limit of {settings.MAX_UPLOAD_BYTES // 10**6:,} MB."


def upload(content: intake.Content, name: str, by: Membership | Team) -> tuple[Asset, bool]:
    """The asset with this content, and whether it is new and so being read. Raises UnreadableFile or OverQuota.

    With a team in place of a member, it is the operator's doing.
    """
    team, user = (by, None) if isinstance(by, Team) else (by.team, by.user)
    models = activation.models_for(team)

    def take_in(asset: Asset) -> None:
        audit.record(by, "uploaded", asset)
        _start_run(asset, models, user, Selection())
        if asset.is_video and not asset.browser_type:
            request_proxy(asset, user)

    return intake.add(content, (name.replace("\0", "") or "untitled")[-_LONGEST_NAME:], team, user, take_in)


def read_again(asset: Asset, by: Membership, preset: str, selection: Selection) -> Run:
    """Raises PresetUnavailable."""
    models = activation.models_for(by.team, preset)
    with locks.turn(asset.team_id):
        audit.record(by, f"had the {models.preset} models read", asset)
        return _start_run(asset, models, by.user, selection if asset.is_video else Selection())


def read_otherwise(team: Team, models: Models) -> QuerySet[Asset]:
    """The assets that these models have not read all of, and are not about to."""
    # Through an expression, which no index serves. SQLite would otherwise walk all of a model's runs for each asset.
    is_by_them = Q(locator=models.locator, verifier=models.verifier, reader=models.reader)
    runs = Run.objects.filter(asset=OuterRef("pk")).alias(is_by_them=Case(When(is_by_them, then=True), default=False))
    standing = runs.filter(Q(is_current=True) | Q(job__state__in=ACTIVE))
    same, coming = standing.filter(is_by_them=True, is_mixed=False), standing.filter(is_current=False, is_by_them=False)
    return team.assets.filter(~Exists(same) | Exists(coming))


@transaction.atomic
def read_all(by: Membership) -> Job:
    """Read again, with the team's models, whatever other models read. Reviews are kept."""
    audit.record(by, "had the library read again with", activation.current(by.team))
    return queue.enqueue(READ_ALL_TASK, "Queueing the library to be read again", by.team, by.user)


def read_all_turn(claim: Claim) -> None:
    job = claim.job
    models = activation.models_for(job.team)
    waiting = read_otherwise(job.team, models).exclude(runs__created_at__gt=job.created_at)
    for batch, _ in batches.of(list(waiting.order_by("-created_at").values_list("pk", flat=True)), _QUEUED_AT_ONCE):
        with claim.step(0):
            for asset in Asset.objects.filter(pk__in=batch).select_related("team").order_by("-created_at"):
                _start_run(asset, models, job.created_by, _wanted_part(asset))
        if claim.turn_is_over:
            return
    with claim.last_step():
        pass


def _wanted_part(asset: Asset) -> Selection:
    """The whole, unless one part of a video is all that was ever read."""
    read = sources.run_of(asset) if asset.is_video else None
    return read.selection if read and len(read.all_selections) == 1 else Selection()


def delete(asset: Asset, by: Membership) -> None:
    """Its many rows go first, in batches. If that is cut short, the asset is still listed, and can be deleted again."""
    step, jobs = partial(locks.turn, asset.team_id), Job.objects.filter(Q(run__asset=asset) | Q(proxy__asset=asset))
    with step():
        for job in jobs.filter(state__in=ACTIVE):
            queue.cancel(job)  # which waits for a step that is being saved
    batches.delete(asset.entries.all(), step)
    batches.delete(asset.revisions.all(), step)
    persistence.delete_pages(Page.objects.filter(run__asset=asset), step)
    audit.drop_quotes(asset.pk, step)
    with step():
        if not Asset.objects.filter(pk=asset.pk).exists():
            return
        audit.drop_quotes(asset.pk, nullcontext)  # of a review that came in between
        trials = Trial.objects.filter(job__team=asset.team_id).alias(as_text=Cast("result", TextField()))
        for trial in trials.filter(as_text__contains=str(asset.pk)):
            trial.drop_lines_of(asset.pk)
        audit.record(by, "deleted", asset)
        jobs.delete()
        intake.remove(asset)
        queue.announce(asset.team_id)


def _start_run(asset: Asset, models: Models, by: User | None, selection: Selection) -> Run:
    """It takes the place of a reading that is under way, unless that is of another part. Then it waits for that."""
    earlier, after = Job.objects.filter(run__asset=asset), None
    for run in asset.runs.filter(job__state__in=ACTIVE).select_related("job").defer("place").order_by("created_at"):
        if not run.selection.is_partial or selection.covers(run.selection):
            queue.cancel(run.job)
        else:
            after = run.job
    earlier.filter(is_replaced=False).update(is_replaced=True, revision=F("revision") + 1)
    job = queue.enqueue(read_document.TASK, asset.name, asset.team, by, is_long=asset.is_video, after=after)
    return Run.objects.create(
        asset=asset, job=job, limit_fields=asdict(selection) if asset.is_video else {}, **vars(models)
    )
