"""Time search, the review queue and the library for a team with a million lines.

    python -m benchmarks.large_team [LINES]

To measure PostgreSQL, name an empty database in TEXTSIFT_DATABASE_URL.

The lines are made up: 100 to a file, of words drawn from the shipped word list by Zipf's law. Requests go through
Django's test client, so the times hold all but the network.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import django
import numpy as np

LINES_IN_A_FILE = 100  # about a page of print, or a few minutes of video
REQUESTS = 200  # to each address; enough for a 95th percentile
DAYS = 365  # over which the files were added, so that a filter by date leaves some out
_random = np.random.default_rng(0)


def sentences(count: int) -> Iterator[str]:
    from webapp.engine.zoo import presets
    from webapp.engine.zoo.model_files import WORDS

    with presets.builtin().reader.open() as (_, parts):
        words = np.array(
            sorted(parts[WORDS].tobytes().decode().split(), key=lambda word: (len(word) < 3, len(word), word))
        )
    probabilities = 1 / np.arange(1, len(words) + 1)
    drawn = _random.choice(len(words), (count, 8), p=probabilities / probabilities.sum())
    return (" ".join(words[row[:length]]) for row, length in zip(drawn, _random.integers(2, 9, count), strict=True))


def fill(membership: Any, count: int) -> list[str]:
    """Gives a sample of the texts."""
    from django.db import transaction
    from django.utils import timezone

    from webapp.assets.models import Asset
    from webapp.detections.models import Run
    from webapp.engine.results import ROLES
    from webapp.engine.zoo import presets
    from webapp.jobs.models import Job
    from webapp.registry import versions
    from webapp.review import entries
    from webapp.review.models import Entry

    team, texts, sample = membership.team, sentences(count), []
    verifier, reader = versions.register(presets.builtin().verifier), versions.register(presets.builtin().reader)
    box, files = [[0, 0], [200, 0], [200, 30], [0, 30]], count // LINES_IN_A_FILE
    with transaction.atomic():
        for number in range(files):
            added, is_video = timezone.now() - timedelta(DAYS * (1 - number / files)), number % 2 == 0
            fields = {"sha256": f"{number:064}", "size": 1, "page_count": 1, "paged": False, "is_video": is_video}
            asset = Asset.objects.create(team=team, name=f"file-{number}", **fields)
            asset.created_at = added
            asset.save()
            job = Job.objects.create(team=team, state="done", sent_at=added)
            Run.objects.create(asset=asset, job=job, verifier=verifier, reader=reader, is_current=True)
            roles = _random.choice(ROLES, LINES_IN_A_FILE, p=[0.9, 0.05, 0.02, 0.02, 0.009, 0.001])
            made = [
                Entry(
                    team=team,
                    asset=asset,
                    polygon=box,
                    text=next(texts),
                    state="pending",
                    reader=reader,
                    position=at,
                    role=str(role) if is_video else "",
                    confidence=round(_random.beta(8, 1), 3),
                )
                for at, role in enumerate(roles)
            ]
            Entry.objects.bulk_create(map(entries.prepared, made))
            entries.summarise(asset)
            sample.append(made[0].text)
    return sample


def searches(sample: list[str]) -> Iterator[dict[str, object]]:
    """Words common and rare, fragments, phrases, misspellings and words that are nowhere; half with a filter."""
    filters = [{}, {}, {}, {}, {"kind": "image"}, {"role": "scene"}, {"role": "subtitle"}, {"until": "recently"}]
    for number, text in enumerate(_random.choice(sample, REQUESTS)):
        words = text.split()
        kinds = (
            words[0],
            max(words, key=len)[1:5],
            " ".join(words[:2]),
            text,
            words[0].replace("o", "0"),
            f"{words[0]}qx",
            "ok",
        )
        chosen = filters[number % len(filters)]
        yield {
            "q": kinds[number % len(kinds)],
            **{
                name: time.strftime("%Y-%m-%d", time.gmtime(time.time() - 2e7)) if name == "until" else value
                for name, value in chosen.items()
            },
        }


def main(count: int) -> None:
    from django.core.management import call_command
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from webapp.accounts.enrolment import enrol
    from webapp.operations import cleaning

    call_command("migrate", verbosity=0)
    membership = enrol("reviewer", "Archive", "admin", None)
    sample, client = fill(membership, count), Client(headers={"Host": "localhost"})
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as it would have done by itself while the lines came in
    cleaning.refresh_statistics()  # as a server does every hour
    client.force_login(membership.user, "django.contrib.auth.backends.ModelBackend")
    assets = [str(pk) for pk in membership.team.assets.values_list("pk", flat=True)[:REQUESTS]]
    narrowings: list[dict[str, Any]] = [{}, {"role": "scene"}, {"lowest": 90, "highest": 95}, {"state": "corrected"}]
    requests: dict[str, list[dict[str, Any]]] = {
        "search/": list(searches(sample)),
        "review/upcoming": [
            {"asset": asset} if at % 5 == 4 else {**narrowings[at % 5], "after": f"{_random.random()}_0"}
            for at, asset in enumerate(assets)
        ],
        "review/": [{}] * 20,
        "": [{"page": page} for page in _random.integers(1, count // LINES_IN_A_FILE // 36 + 2, REQUESTS)],
        "dashboard/": [{}] * 20,
        "models/": [{}] * 20,
    }
    for address, queries in requests.items():
        seconds, counts, method = [], set(), "POST" if address == "review/upcoming" else "GET"
        for query in [queries[0], *queries]:
            with CaptureQueriesContext(connection) as captured:
                started = time.perf_counter()
                status = client.generic(
                    method, f"/teams/{membership.team_id}/{address}", query_params=query
                ).status_code
                seconds.append(time.perf_counter() - started)
            if status != 200:
                sys.exit(f"{address} answered {status} to {query}.")
            counts.add(len(captured))
        median, high, worst = 1000 * np.percentile(seconds[1:], (50, 95, 100))
        times = f"median {median:4.0f} ms, 95th percentile {high:4.0f} ms, slowest {worst:4.0f} ms"
        print(f"/{address:16} {times}, at most {max(counts)} queries")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"TEXTSIFT_DATA_DIR": folder, "TEXTSIFT_LOG_LEVEL": "warning"}
        os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.config.settings"
        django.setup()
        main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
