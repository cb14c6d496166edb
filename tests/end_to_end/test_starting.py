"""Where Textsift cannot run, it says why at the start."""

import os
import shutil
import subprocess

import pytest

from tests.support.installation import ROOT


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({"uname": "case $1 in -s) echo Darwin;; *) echo x86_64;; esac", "sw_vers": "echo 15.1"}, "Apple silicon"),
        ({"uname": "case $1 in -s) echo Darwin;; *) echo arm64;; esac", "sw_vers": "echo 13.6"}, "macOS 15"),
        ({"uname": "echo Linux", "getconf": "echo glibc 2.17"}, "glibc 2.28"),
        ({"uname": "echo Linux", "getconf": "exit 1"}, "glibc 2.28"),
    ],
    ids=["an Intel Mac", "an old macOS", "an old Linux", "Alpine"],
)
def test_a_system_that_has_no_wheels_is_named_before_anything_is_installed(tmp_path, answers, cause):
    shutil.copy(ROOT / "run", tmp_path)
    for name, script in answers.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    env = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run([tmp_path / "run", "--version"], env=env, capture_output=True, text=True)
    assert (result.returncode, cause in result.stderr, list(tmp_path.glob(".*"))) == (1, True, [])
