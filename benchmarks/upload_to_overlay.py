"""Time from choosing a 720p image in the browser to its finished overlay, with a warm worker.

    python -m benchmarks.upload_to_overlay PICTURE...

Each picture is cropped and scaled to 1280×720 first.
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageOps
from playwright.sync_api import Page, sync_playwright

from tests.support.installation import ROOT, Installation


def seconds_to_overlay(page: Page, picture: Path) -> float:
    done = "name => document.querySelector(`.card[data-state=done] [title='${name}']`)"
    started = time.perf_counter()
    page.set_input_files("#pick-files", picture)
    page.wait_for_function(done, arg=picture.name)
    return time.perf_counter() - started


def measure(folder: Path, sources: list[Path]) -> list[float]:
    pictures = [folder / f"{index}.jpg" for index in range(len(sources))]
    for source, picture in zip(sources, pictures, strict=True):
        ImageOps.fit(Image.open(source).convert("RGB"), (1280, 720)).save(picture, quality=90)
    site = Installation(folder).start("--workers=1")
    try:
        cookies = [
            {"name": name, "value": value, "url": site.address}
            for name, value in site.first_user().http.cookies.items()
        ]
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.context.add_cookies(cookies)  # type: ignore[arg-type]
            page.goto(site.address)
            seconds_to_overlay(page, ROOT / "static/images/sample.jpg")  # warms the worker
            return [seconds_to_overlay(page, picture) for picture in pictures]
    finally:
        site.press_ctrl_c()


if __name__ == "__main__":
    paths = [Path(name) for name in sys.argv[1:]]
    if not paths:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        times = measure(Path(scratch), paths)
    for path, seconds in zip(paths, times, strict=True):
        print(f"{seconds:5.2f} s  {path.name}")
    print(f"{len(times)} pictures: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")
