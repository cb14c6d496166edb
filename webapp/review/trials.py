"""Before a version is activated: which of the team's reviewed lines it fixes, and which it breaks."""

from collections.abc import Sequence
from itertools import islice

from django.db import transaction

from webapp.accounts.models import Membership
from webapp.engine.datasets.sample import LINES, NOT_TEXT, REGIONS, TEXT, Sample
from webapp.jobs import queue
from webapp.jobs.claims import Claim
from webapp.jobs.models import Queue
from webapp.registry import activation, versions
from webapp.registry.models import ModelVersion, Trial
from webapp.review import sampling

TASK = "textsift.trial"
MOST_LINES = 2000  # the newest; each is read twice, so this bounds the wait
_AT_ONCE = 100  # lines between two reports of progress


def start(version: ModelVersion, by: Membership) -> Trial:
    against = getattr(activation.models_for(by.team), version.stage)
    with transaction.atomic():
        job = queue.enqueue(TASK, f"Trying {version.title} on reviewed lines", by.team, by.user, queue=Queue.TRAINING)
        return Trial.objects.create(job=job, version=version, against=against)


def work(claim: Claim) -> None:
    """Both models get each line in its reviewed box. Lines from a file that either was trained on are left out."""
    from webapp.engine.training.trainer import source_mark

    trial = Trial.objects.select_related("version", "against").get(job=claim.job)
    kind, seen = REGIONS if trial.version.kind == "verifier" else LINES, set()
    for version in (trial.version, trial.against):
        with versions.load(version.source).open() as (manifest, _):
            seen |= set(map(str, manifest.get("training", {}).get("sources", ())))
    judged = sampling.judged(claim.job.team, kind)
    known = [pk for pk, source in claim.job.team.assets.values_list("pk", "sha256") if source_mark(source) in seen]
    chosen = list(judged.exclude(asset__in=known).order_by("-serial")[:MOST_LINES])
    pairs = sampling.of_entries(chosen, kind, lambda share: claim.report("comparing", share))
    changed, counts = [], {"tried": 0, "right_before": 0, "right_after": 0}
    while batch := list(islice(pairs, _AT_ONCE)):
        answers = (_answers(version, [sample for _, sample in batch]) for version in (trial.against, trial.version))
        for (entry, sample), before, after in zip(batch, *answers, strict=True):
            was_right, is_right = before == sample.label, after == sample.label
            for name, count in zip(counts, (1, was_right, is_right), strict=True):
                counts[name] += count
            if was_right != is_right:
                place = {"line": str(entry.id), "asset": str(entry.asset_id), "page": entry.page}
                changed.append({**place, "label": sample.label, "before": before, "after": after, "is_fixed": is_right})
    trial.result = {
        **counts,
        "left_out": judged.filter(asset__in=known).count(),
        "fixed": [line for line in changed if line["is_fixed"]],
        "broken": [line for line in changed if not line["is_fixed"]],
    }
    with claim.last_step():
        trial.save(update_fields=["result"])


def _answers(version: ModelVersion, samples: Sequence[Sample]) -> list[str]:
    from webapp.engine.training import readers, verifiers  # only a trainer has need of scikit-learn

    file = versions.load(version.source)
    if version.kind == "verifier":
        return [TEXT if probability >= 0.5 else NOT_TEXT for probability in verifiers.probabilities(file, samples)]
    return [outcome.given for outcome in readers.outcomes(file, samples, range(len(samples)), 1)]
