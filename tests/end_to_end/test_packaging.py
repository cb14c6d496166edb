import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

from tests.support import pictures
from tests.support.installation import ROOT, wait_for


def test_the_wheel_serves_and_reads_outside_the_checkout(installation, tmp_path):
    uv = shutil.which("uv") or ROOT / ".uv/bin/uv"
    venv = tmp_path / "venv"
    for arguments in (
        ["build", "--out-dir", tmp_path, ROOT],  # builds the wheel from the source archive
        ["venv", "--python", sys.executable, venv],
        ["pip", "install", "--python", venv, "--no-deps", "--no-index", "--find-links", tmp_path, "textsift"],
    ):
        subprocess.run([uv, "--quiet", *arguments], check=True, cwd=tmp_path)
    # The libraries are borrowed from this environment. Its link to the checkout is not followed.
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    installation.env.pop("PYTHONPATH", None)
    where = [venv / "bin/python", "-c", "import webapp; print(webapp.__file__)"]
    assert Path(os.fsdecode(subprocess.check_output(where, cwd=tmp_path, env=installation.env))).is_relative_to(venv)

    installation.command = (venv / "bin/textsift",)
    owner = installation.start().first_user()
    assert owner.http.get("/static/js/live.js").is_success
    url = owner.upload(pictures.encode(pictures.sign())).json()["url"]
    wait_for(lambda: pictures.NOTICE in owner.http.get(url).text, "the text")
