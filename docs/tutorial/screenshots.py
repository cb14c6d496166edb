"""Follow the tutorial on a new installation, and save its pictures: python -m docs.tutorial.screenshots"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from tests.support.installation import PATIENCE, Installation, sign_up

_HERE = Path(__file__).parent
_WINDOW = (1200, 720)  # pixels; it is legible at the width of a page of text


def _save(page: Page, name: str) -> None:
    page.wait_for_load_state("networkidle")
    picture = Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")
    picture.save(_HERE / f"{name}.webp", quality=90)


def _press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def _upload(page: Page) -> None:
    _press(page, "Try a sample image")
    page.set_input_files("#pick-files", _HERE / "film.mp4")
    expect(page.locator(".card[data-state=done]")).to_have_count(2)
    _save(page, "upload")


def _review(page: Page) -> None:
    _press(page, "Review")
    expect(page.get_by_text("10 lines left")).to_be_visible()
    for left in range(9, 4, -1):
        expect(page.locator("#item-crop img")).to_be_visible()
        page.keyboard.press("a")
        expect(page.get_by_text(f"{left} lines left")).to_be_visible()
    page.keyboard.press("c")
    _save(page, "review")
    page.keyboard.press("Escape")


def _search_and_export(page: Page) -> None:
    _press(page, "Search")
    page.get_by_role("searchbox").fill("br1dge")
    page.keyboard.press("Enter")
    expect(page.locator("main img")).to_be_visible()
    _save(page, "search")
    page.locator("main a", has_text="bridge").first.click()
    page.wait_for_function("() => document.querySelector('video')?.readyState >= 2")
    page.get_by_text("Download", exact=True).click()
    _save(page, "export")


def _train(page: Page) -> None:
    for name in ("Models", "Datasets"):
        _press(page, name)
    page.get_by_label("Name").fill("First lines")
    _press(page, "Create")
    page.wait_for_load_state()
    _press(page, "Add reviewed lines")
    expect(page.get_by_text("5 new samples")).to_be_visible()
    page.wait_for_load_state()
    _press(page, "Draw samples")
    expect(page.get_by_text("new samples")).to_have_count(2)
    _save(page, "dataset")
    for name in ("Seal and train", "Start training", "See how it did"):
        _press(page, name)
    expect(page.locator(".matrix")).to_be_attached()
    _save(page, "train")
    for name in ("Check on reviewed lines", "Activate"):
        _press(page, name)
    expect(page.get_by_role("button", name="Read the library again")).to_be_visible()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        site = Installation(Path(folder)).start()
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": _WINDOW[0], "height": _WINDOW[1]})
            page.set_default_timeout(2000 * PATIENCE)
            expect.set_options(timeout=1000 * PATIENCE)
            sign_up(page, site)
            for step in (_upload, _review, _search_and_export, _train):
                step(page)
        finally:
            site.kill_everything()


if __name__ == "__main__":
    main()
