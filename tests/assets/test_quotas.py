import io

from tests.support import pictures, training_data
from webapp.assets import quotas, store
from webapp.datasets.models import Sample
from webapp.engine.zoo import presets
from webapp.jobs.models import Job


def upload(people, text, by="member"):
    content, member = pictures.encode(pictures.sign(text)) + bytes(400_000), getattr(people, by)
    return member.client.post(f"/teams/{member.team_id}/upload/", {"file": io.BytesIO(content)})


def test_an_upload_past_the_quota_is_refused_until_room_is_made(people, settings):
    settings.TEAM_QUOTA_MB = 1
    first, _, third = (upload(people, text) for text in ("One", "Two", "Three"))
    assert (third.status_code, "stores 0.8 MB of 1 MB" in third.json()["error"]) == (413, True)
    assert len(list(store.listing("teams"))) == 4
    assert [upload(people, "One").status_code, upload(people, "Three", "outsider").status_code] == [200, 201]
    assert "0.8 MB</b>stored, of a quota of 1 MB" in people.viewer.client.get(f"{people.url}dashboard/").text
    people.member.client.post(f"{first.json()['url']}delete/")
    assert upload(people, "Three").status_code == 201
    quotas.set_for(people.team, 2)
    assert upload(people, "Four").status_code == 201


def test_samples_and_models_count_too(people, dataset, fill, dejavu, settings):
    fill(made := dataset(), training_data.labelled(training_data.displays(4, 0)))
    settings.TEAM_QUOTA_MB = (quotas.used(people.team) + 100) / 10**6
    fill(made, way="fonts", alphabet="ab", family="DejaVu Sans")
    assert ("quota" in Job.objects.latest("created_at").error, Sample.objects.count()) == (True, 4)
    assert "quota" in people.reviewer.client.post(f"{people.url}datasets/{made.pk}/seal/", follow=True).text
    model = {"file": io.BytesIO(presets.shipped("verifier").content)}
    assert "quota" in people.admin.client.post(f"{people.url}models/upload/", model).json()["error"]


def test_a_new_team_is_no_way_around_the_sites_quota(people, settings):
    settings.TEAM_QUOTA_MB = 1
    assert "the operator makes the teams" in people.member.client.post("/teams/new/", {"name": "More room"}).text
    assert people.member.user.memberships.count() == 1
