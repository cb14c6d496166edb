import io
from types import SimpleNamespace

import numpy as np
import onnx
import pytest

from tests.support import pictures, training_data
from webapp.datasets import sealing
from webapp.engine.zoo import presets
from webapp.engine.zoo.model_files import NETWORK, ModelFile
from webapp.jobs.models import Job
from webapp.registry import activation, training
from webapp.registry.models import ModelVersion
from webapp.review import entries

VERIFIER = presets.shipped("verifier").content


def upload(people, content, name="model.zip"):
    (file := io.BytesIO(content)).name = name
    return people.admin.client.post(f"{people.url}models/upload/", {"file": file})


def changed(name, parts=(), **changes):
    with presets.shipped(name).open() as (manifest, found):
        kept = {key: found[key] for key in found if key != "manifest.json"}
        return ModelFile.pack(name, manifest | changes, kept | dict(parts)).content


def with_outside_weights():
    with presets.shipped("line-reader").open() as (_, parts):
        network = onnx.load_from_string(bytes(parts[NETWORK]))
    network.graph.initializer[0].external_data.add(key="location", value="weights.bin")
    return changed("line-reader", {NETWORK: network.SerializeToString()})


@pytest.fixture
def promote(people, work):
    def check_and_activate(version):
        people.reviewer.client.post(f"{people.url}models/{version.pk}/trial/")
        work()
        return people.admin.client.post(f"{people.url}models/{version.pk}/activate/", follow=True)

    return check_and_activate


@pytest.fixture
def custom(people, add, act, dataset, fill, work):
    """A reader trained on corrected displays, and more of them that were corrected afterwards."""

    def correct(pairs):
        for image, text in pairs:
            if len(lines := add(pictures.encode(image)).asset.entries.filter(state="pending")) == 1:
                act("revise", (lines[0], {"verdict": "correct", "text": text}))

    correct(training_data.displays(8, seed=3))
    fill(made := dataset(), way="review")
    fill(made, training_data.labelled(training_data.displays(40, seed=1)))
    people.reviewer.client.post(
        f"{people.url}sealed/{sealing.seal(made, people.reviewer.user).pk}/train/",
        {"notes": "<i>Meters</i>", "seed": 5},
    )
    work()
    earlier = people.team.entries.filter(is_owned=True).count()
    correct(training_data.displays(8, seed=4))
    return SimpleNamespace(version=people.team.model_versions.get(), dataset=made, earlier=earlier)


@pytest.mark.django_db(transaction=True)  # a long job renews its lease from another thread
@pytest.mark.slow
def test_a_trained_version_is_measured_tried_promoted_and_rolled_back(people, custom, promote, add, work):
    version, admin = custom.version, people.admin.client
    url = f"{people.url}models/{version.pk}/"
    assert (version.number, version.author, version.settings.seed, version.preset) == (
        1,
        people.reviewer.user,
        5,
        "builtin",
    )
    page = admin.get(url, {"cell": 0}).text
    assert all(word in page for word in ("F2", "κ", "ROC", "Confusion matrix", "data:image/png", "&lt;i&gt;Meters"))
    image, text = training_data.display(training_data.UNSEEN), training_data.UNSEEN
    assert text in admin.post(f"{url}try/", {"file": io.BytesIO(pictures.encode(image))}).json()["html"]

    assert "Compare Line reader v1 with the present reader first" in admin.post(f"{url}activate/", follow=True).text
    assert "Read the library again" in promote(version).text
    result = version.trials.get().result
    assert 0 < result["left_out"] <= custom.earlier
    assert result["left_out"] + result["tried"] == people.team.entries.filter(is_owned=True).count()
    assert len(result["fixed"]) == result["right_after"] - result["right_before"] > 0

    run = add(pictures.encode(image))
    assert (run.reader, [line.text for line in entries.in_order(run.asset).filter(state="pending")]) == (
        version,
        [text],
    )
    corrections = set(people.team.entries.filter(is_owned=True).values_list("id", "text"))
    admin.post(f"{people.url}models/read-all/")
    work()
    assert all(asset.runs.get(is_current=True).reader == version for asset in people.team.assets.all())
    assert run.asset.runs.count() == 1
    assert set(people.team.entries.filter(is_owned=True).values_list("id", "text")) == corrections

    assert "so it is kept" in admin.post(f"{people.url}datasets/{custom.dataset.pk}/delete/", follow=True).text
    admin.post(f"{people.url}models/roll-back/")
    assert add().reader.team is None


def test_a_cancelled_training_stops_and_leaves_no_version(people, dataset, fill, work, monkeypatch):
    fill(made := dataset("regions"), training_data.regions(20))
    people.reviewer.client.post(f"{people.url}sealed/{sealing.seal(made, people.reviewer.user).pk}/train/")
    job, monitor_for, stages = Job.objects.get(state="queued"), training.monitor_for, []
    assert job.queue == "training"
    assert people.member.client.post(f"{people.url}jobs/{job.pk}/cancel/").status_code == 403

    def cancelling(claim, save):
        def press_cancel(monitor):
            stages.append(monitor.stage)
            people.reviewer.client.post(f"{people.url}jobs/{job.pk}/cancel/")

        return monitor_for(claim, press_cancel)

    monkeypatch.setattr(training, "monitor_for", cancelling)
    work()
    assert stages == ["extracting features"]
    assert (Job.objects.get(pk=job.pk).state, people.team.model_versions.count()) == ("cancelled", 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: VERIFIER[:-500], "not a model that Textsift can use"),
        (lambda: training_data.zipped({"weights.pkl": b"cos\nsystem"}), "not a model that Textsift can use"),
        (lambda: changed("verifier", format=99), "newer Textsift"),
        (lambda: changed("verifier", feature="dct"), "not a model that Textsift can use"),
        (lambda: changed("verifier", {"bias": np.array(np.nan)}), "its scores are not numbers"),
        (lambda: presets.shipped("replay").content, "holds a rehearsal model"),
        (with_outside_weights, "refers to other files"),
    ],
)
def test_a_cut_off_or_foreign_file_is_refused_and_the_active_model_stays(people, promote, content, cause):
    upload(people, VERIFIER)
    promote(version := people.team.model_versions.get())
    assert cause in upload(people, content()).json()["error"]
    assert activation.models_for(people.team).verifier == version == people.team.model_versions.get()


def test_a_version_is_its_teams_alone_and_the_same_file_is_one_version(people):
    assert upload(people, VERIFIER).json() == upload(people, VERIFIER, "again.zip").json()
    upload(people, changed("verifier", offset=0.5))
    chosen = {"version": [version.pk for version in ModelVersion.objects.filter(team=people.team)]}
    assert (
        "not measured on the same held-out samples"
        in people.viewer.client.get(f"{people.url}models/compare/", chosen).text
    )
    assert (
        "Verifier v1"
        not in people.outsider.client.get(f"/teams/{people.outsider.team_id}/models/compare/", chosen).text
    )


def test_each_rollback_undoes_one_change_and_is_itself_logged(people, promote, add):
    def press(name, **fields):
        people.admin.client.post(f"{people.url}models/{name}/", fields)
        return str(activation.current(people.team))

    upload(people, VERIFIER)
    promote(people.team.model_versions.get())
    assert press("choose", preset="classic") == "classic, with Verifier v1"
    assert add().preset == "classic"
    assert press("choose", preset="pretrained") == "classic, with Verifier v1"  # the hub is out of reach
    assert press("roll-back", seen=2) == press("roll-back", seen=2) == "auto, with Verifier v1"
    assert press("roll-back") == press("roll-back") == "auto"
    assert people.team.activations.filter(number__gt=0).count() == 4
