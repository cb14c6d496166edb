import contextlib
import csv
import io
import json
import os
import pty
import subprocess
import sys

import pypdf
import pytest
from PIL import ExifTags, Image

from tests.support import clips, pictures
from tests.support.installation import PASSWORD, ROOT, wait_for
from tests.support.pictures import NOTICE, encode, sign


def rows(result):
    return [json.loads(row) for row in result.stdout.splitlines()]


def test_read_prints_only_the_text_and_loads_no_django(textsift, write, installation):
    installation.env["PYTHONPROFILEIMPORTTIME"] = "1"
    result = textsift("read", write("a.png"))
    assert (result.returncode, result.stdout) == (0, f"{NOTICE}\n")
    assert "numpy" in result.stderr
    assert "django" not in result.stderr
    assert [path.name for path in installation.data.iterdir()] == ["pretrained"]


def test_jsonl_has_one_object_a_file_in_the_order_given(textsift, write):
    names = [write("z.pdf", pictures.paged(["First page", "Second page"], "PDF")), write("empty.jpg", b""), "gone.png"]
    result = textsift("read", *names, write("a.png"), "--models", "classic", "--format", "jsonl")
    pdf, empty, gone, picture = rows(result)
    assert result.returncode == 1
    assert [(line["page"], line["text"]) for line in pdf["lines"]] == [(1, "First page"), (2, "Second page")]
    assert empty == {"file": "empty.jpg", "error": "The file is empty."}
    assert "No such file" in gone["error"]
    assert "empty.jpg: The file is empty." in result.stderr
    assert (picture["width"], picture["height"], picture["warnings"]) == (*sign().size, [])
    assert picture["models"]["preset"] == "classic"
    assert set(picture["lines"][0]) == {"text", "confidence", "polygon", "verifier_score", "words", "characters"}


def test_a_file_read_in_part_has_warnings_and_succeeds(textsift, write):
    name = write("a.tif", pictures.with_a_broken_second_page(["First page", "Second page", "Third page"]))
    result = textsift("read", name, "--format", "jsonl")
    assert result.returncode == 0
    assert [line["page"] for line in rows(result)[0]["lines"]] == [1, 3]
    assert "Page 2" in rows(result)[0]["warnings"][0]


def test_a_folder_gives_its_pictures_whatever_their_names(textsift, write, tmp_path):
    for name in ("box/b/日本 1.png", "box/a-no-suffix", "box/.hidden.png"):
        write(name)
    write("box/notes.txt", b"not a picture")
    (tmp_path / "box/loop").symlink_to(tmp_path / "box")
    result = textsift("read", "box", "--format", "csv")
    assert result.returncode == 0
    found = [(row["file"], row["text"]) for row in csv.DictReader(io.StringIO(result.stdout))]
    assert found == [("box/a-no-suffix", NOTICE), ("box/b/日本 1.png", NOTICE)]
    assert "box/notes.txt: Skipped" in result.stderr

    write("box/broken.jpg", b"not a picture")
    assert textsift("read", "box").returncode == 1


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow only UTF-8 names")
def test_names_that_are_not_text_do_no_harm(textsift, write):
    names = [write(os.fsdecode(b"caf\xe9.png")), write("\x1b[2J[bold].png")]
    assert [row["file"] for row in rows(textsift("read", *names, "--format", "jsonl"))] == names
    assert "==> \\x1b[2J[bold].png <==" in textsift("read", *names).stdout


def test_a_terminal_gets_a_progress_bar_and_the_results_stay_clean(installation, write):
    screen, terminal = pty.openpty()
    command = [*installation.command, "read", write("a.png")]
    options = {"cwd": installation.folder, "env": installation.env | {"TERM": "xterm"}}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, text=True, **options) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
        assert process.stdout.read() == f"{NOTICE}\n"
    os.close(screen)
    assert b"1/1" in shown


def test_a_wrong_model_file_is_named(textsift, write):
    result = textsift("read", write("a.png"), "--reader", "a.png")
    assert result.returncode == 1
    assert "a.png is not a model that Textsift can use" in result.stderr


def test_a_crash_costs_only_its_own_file(textsift, write):
    crashing = """
import os
from webapp.config.threads import ONE_CORE
os.environ.update(ONE_CORE)
from webapp.config.cli import main
from webapp.engine.runners import page_pool
from webapp.engine.zoo import presets
read, presets.cores = page_pool._PageReader.read, lambda: 2
page_pool._PageReader.read = lambda self, page: os.abort() if page[0] == "b.png" else read(self, page)
main()
"""
    names = [write(f"{letter}.png") for letter in "abcd"]
    result = textsift("read", *names, "--format=jsonl", command=(sys.executable, "-c", crashing))
    assert [len(row.get("lines", ())) for row in rows(result)] == [1, 0, 1, 1]
    assert "crashed" in rows(result)[1]["error"]


@pytest.mark.parametrize("models", ["builtin", "pretrained"])
def test_two_hundred_megapixels_on_their_side_are_read_in_bounded_memory(
    textsift, installation, pp_ocr_folder, tmp_path, models
):
    image, exif = Image.new("RGB", (16320, 12240), "white"), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    pictures.write(image, NOTICE, (15000, 900), 40, 90).save(tmp_path / "large.jpg", exif=exif)
    del image
    polygon = [[11100, 14975], [11580, 14975], [11580, 15025], [11100, 15025]]
    row = {"image": "large.jpg", "words": [{"text": NOTICE, "polygon": polygon}]}
    (tmp_path / "labels.jsonl").write_text(json.dumps(row))
    installation.env["TEXTSIFT_PRETRAINED_DIR"] = str(pp_ocr_folder)
    # A process that this one starts itself would inherit this one's peak.
    by_a_shell = ("sh", "-c", '"$@"; exit $?', "sh", *installation.command)
    (report,) = rows(textsift("benchmark", ".", "--models", models, command=by_a_shell))
    assert (report["words"], report["f1"]) == (5, 1)
    assert 800 < report["peak_megabytes"] < 1500


def test_add_user_creates_the_user_and_the_team_and_changes_roles(textsift, installation):
    def add_user(name, role, password=PASSWORD):
        return textsift("add-user", name, "--team", "Archive", "--role", role, typed=f"{password}\n" * 2)

    assert "too short" in add_user("first", "admin", "short").stderr
    assert installation.rows("SELECT * FROM accounts_team") == []
    assert [add_user(*given).returncode for given in (("first", "admin"), ("second", "viewer"))] == [0, 0]
    assert add_user("second", "reviewer", password="").returncode == 0
    assert "needs an admin" in add_user("first", "viewer").stderr
    assert installation.rows("SELECT role FROM accounts_membership ORDER BY role") == [("admin",), ("reviewer",)]
    assert installation.rows("SELECT name FROM accounts_team") == [("Archive",)]
    assert "/setup/" not in installation.start("--workers=0").link


def test_manage_py_works_as_django_users_expect(textsift, installation):
    manage = (sys.executable, str(ROOT / "manage.py"))
    for arguments in (["migrate"], ["check", "--fail-level=WARNING"], ["makemigrations", "--check", "--dry-run"]):
        result = textsift(*arguments, command=manage)
        assert result.returncode == 0, result.stdout + result.stderr
    assert "[X] 0001_initial" in textsift("manage", "showmigrations", "jobs").stdout

    worker = subprocess.Popen([*installation.command, "worker", "--workers=1"], env=installation.env)
    try:
        installation.command = manage
        owner = installation.start(subcommand=("runserver", "127.0.0.1:0")).first_user()
        url = owner.upload(encode(sign())).json()["url"]
        wait_for(lambda: NOTICE in owner.http.get(url).text, "the text")
        with owner.socket(url) as socket:
            assert NOTICE in socket.recv()
    finally:
        worker.terminate()
    assert worker.wait() == 0


def test_out_dir_gets_a_file_for_each_input_in_the_same_tree(textsift, write, tmp_path):
    for name in ("scans/a.png", "scans/a.jpg", "scans/1939/b.png"):
        write(name)
    write("scans/film.mp4", clips.encode(clips.subtitled(clips.DIALOGUE[:1], 1.6)))
    for _ in range(2):  # the second time, its own results lie in the folder that is read
        result = textsift("read", "scans", "--format=pdf", "--out-dir=scans/out")
        saved = ["scans/out/1939/b.pdf", "scans/out/a.pdf", "scans/out/a (2).pdf"]
        assert (result.returncode, result.stdout.splitlines()) == (0, saved)
    assert pypdf.PdfReader(tmp_path / saved[0]).pages[0].extract_text().split() == pictures.NOTICE.split()
    assert textsift("read", "scans/film.mp4", "--format=srt", "--out-dir=.").stdout == "film.srt\n"
    assert clips.DAWN in (tmp_path / "film.srt").read_text()


def test_out_dir_never_replaces_an_original(textsift, write, tmp_path):
    write("a.png")
    write("a.pdf", original := pictures.paged(["Harbour"], "PDF"))
    for name in ("a.pdf", "a.png"):
        result = textsift("read", name, "--format=pdf", "--out-dir=.")
        assert (result.returncode, "would replace a.pdf" in result.stderr) == (1, True)
    assert (tmp_path / "a.pdf").read_bytes() == original
    assert "needs --out-dir" in textsift("read", "a.png", "--format=pdf").stderr
