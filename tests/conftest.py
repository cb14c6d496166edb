import functools
import io
import shutil
import uuid
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import hypothesis
import pytest
from django.conf import settings as django_settings
from django.test import Client

from tests.support import clips, pictures, pp_ocr, training_data
from tests.support.installation import PASSWORD, stop_for_lack_of
from tests.support.readings import TEXTS, described
from tests.support.turns import give_a_turn
from webapp.accounts import teams
from webapp.accounts.models import Membership, Role, User
from webapp.datasets import curating
from webapp.detections import library
from webapp.engine.selection import Selection
from webapp.engine.zoo import presets
from webapp.jobs import tasks
from webapp.jobs.models import Queue

# Property tests try the same examples in every run.
hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(hypothesis.HealthCheck)
)
hypothesis.settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    return presets.cores()


@pytest.hookimpl(tryfirst=True)
def pytest_itemcollected(item):
    if item.path.parent.name in ("end_to_end", "stored"):
        item.add_marker("slow")


def pytest_collection_modifyitems(config, items):
    """On the cluster, only the tests that can tell the difference: those with a database, or marked `both_stacks`."""

    def can_tell(item):
        return "db" in item.fixturenames or any(map(item.get_closest_marker, ("django_db", "both_stacks")))

    if django_settings.ON_CLUSTER:
        config.hook.pytest_deselected(items=[item for item in items if not can_tell(item)])
        items[:] = filter(can_tell, items)


@pytest.fixture(scope="session")
def cluster():
    with django_settings.CLUSTER as started:
        yield started


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    if django_settings.ON_CLUSTER:
        request.getfixturevalue("cluster")


@pytest.fixture(scope="session")
def program():
    """Finds a program on PATH."""

    def find(*names, install):
        return next(filter(None, map(shutil.which, names)), None) or stop_for_lack_of(names[0], install)

    return find


@pytest.fixture(scope="session")
def dejavu():
    """Six faces of three families."""
    names = [f"DejaVu{family}{weight}.ttf" for family in ("Sans", "Serif", "SansMono") for weight in ("", "-Bold")]
    fonts = [Path("/usr/share/fonts/truetype/dejavu", name) for name in names]
    return fonts if fonts[0].exists() else stop_for_lack_of("the DejaVu fonts", "apt-get install fonts-dejavu-core")


@pytest.fixture(scope="session")
def pipeline():
    return presets.ready(presets.classic())


@pytest.fixture(scope="session")
def pp_ocr_folder(tmp_path_factory):
    return pp_ocr.lay_out(tmp_path_factory.mktemp("pp-ocr"))


@pytest.fixture(scope="session")
def named_preset(request):
    def preset(name):
        if name == "pretrained":
            return presets.pretrained(request.getfixturevalue("pp_ocr_folder"))
        return presets.IN_THE_PACKAGE[name]()

    return preset


@pytest.fixture(scope="session")
def named_pipeline(named_preset):
    return functools.cache(lambda name: presets.ready(named_preset(name)))


@pytest.fixture(params=["builtin", "pretrained"])
def neural_preset(request, named_preset):
    return named_preset(request.param)


@pytest.fixture(params=["builtin", "pretrained"])
def neural(request, named_pipeline):
    return named_pipeline(request.param)


@pytest.fixture(params=["classic", "builtin", "pretrained"])
def any_pipeline(request, named_pipeline):
    return named_pipeline(request.param)


@pytest.fixture
def people(db, settings, tmp_path):
    """A team with someone in each role, and the admin of another team. Each has a logged-in `client`."""
    settings.MEDIA_ROOT = tmp_path / "media"
    settings.CACHE_DIR = tmp_path / "cache"
    settings.BROKER_PATH = tmp_path / "broker.sqlite3"
    if settings.ON_CLUSTER:
        settings.STORAGE_URL = settings.CLUSTER.s3.new_folder()
    users = {name: User.objects.create_user(name, password=PASSWORD) for name in (*Role.values, "outsider")}
    team = teams.create_team("Archive", users["admin"])
    teams.create_team("Elsewhere", users["outsider"])
    for role in ("viewer", "member", "reviewer"):
        Membership.objects.create(team=team, user=users[role], role=role)
    memberships = {name: user.memberships.get() for name, user in users.items()}
    for membership in memberships.values():
        membership.client = Client()
        membership.client.force_login(membership.user, "django.contrib.auth.backends.ModelBackend")
    return SimpleNamespace(team=team, url=f"/teams/{team.pk}/", **memberships)


@pytest.fixture
def add(people):
    """Uploads as the member and, unless told not to, gives the job a turn in this process."""

    def upload(content=None, name="notice.png", read=True):
        asset, _ = library.upload([content or pictures.encode(pictures.sign())], name, people.member)
        if read:
            give_a_turn(asset.runs.get().job_id)
        return asset.runs.get()

    return upload


@pytest.fixture
def act(people):
    """Posts an action as the pages do. A line stands for itself, or comes paired with what is asked of it."""

    def post(kind, *lines, by="reviewer", **more):
        pairs = [each if isinstance(each, tuple) else (each, {}) for each in lines]
        seen = [{"id": line.id, "revision": line.revision, **change} for line, change in pairs]
        request = {"kind": kind, "action": uuid.uuid4(), "lines": seen, **more}
        reply = getattr(people, by).client.post(f"{people.url}lines/", request, "application/json")
        reply.action = request["action"]
        return reply

    return post


@pytest.fixture
def queue_page(people):
    """Asks for lines as the review queue's page does. `filters` are those of its address."""

    def ask(by="reviewer", filters=None, **holding):
        address = f"{people.url}review/upcoming?{urlencode(filters or {})}"
        return getattr(people, by).client.post(address, holding, "application/json").json()

    return ask


@pytest.fixture
def read_again(people):
    def read(asset, models="classic", **selection):
        run = library.read_again(asset, people.member, models, Selection(**selection))
        give_a_turn(run.job_id)
        return run

    return read


@pytest.fixture
def work():
    """Runs the waiting jobs' tasks in this process, until none is left."""

    def run():
        while any(tasks.take_next(name, "test") for name in Queue.values):
            pass

    return run


@pytest.fixture
def fill(people, work):
    """Adds to a dataset as its page does: these files in a ZIP, or whatever the fields ask for."""

    def post(dataset, files=None, **fields):
        sent = {"way": "import", "file": io.BytesIO(training_data.zipped(files))} if files else {}
        reply = people.reviewer.client.post(f"{people.url}datasets/{dataset.pk}/fill/", sent | fields)
        work()
        dataset.refresh_from_db()
        return reply

    return post


@pytest.fixture
def dataset(people):
    return lambda kind="lines", name="Displays": curating.create(people.reviewer, name, kind)


@pytest.fixture
def notice(add):
    """A picture with three lines, and room below them."""
    found = described(add(pictures.encode(pictures.sign("\n".join(TEXTS), canvas=(560, 300)))))
    assert [line.text for line in found.lines] == TEXTS
    return found


@pytest.fixture(scope="session")
def film_content():
    return clips.encode(clips.subtitled(clips.DIALOGUE))


@pytest.fixture
def film(add, film_content):
    return described(add(film_content, "film.mp4"))
