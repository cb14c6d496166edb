"""What a person sees, in Chromium, against the real launcher."""

import base64

import pytest
from playwright.sync_api import expect

from tests.support import pictures
from tests.support.installation import downloaded, sign_up

PLACES = (
    "Harbour Station Market Bridge Castle Garden Museum Theatre Forest Meadow "
    "Tower Chapel School Factory Bakery Quarry Square Avenue Orchard Canal"
)
TRANSFER = """files => {
    const transfer = new DataTransfer();
    for (const [name, content] of files) {
        transfer.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
    }
    return transfer;
}"""


def transfer(page, files):
    return page.evaluate_handle(
        TRANSFER, [[name, base64.b64encode(content).decode()] for name, content in files.items()]
    )


def drop(page, files):
    page.dispatch_event("main", "drop", {"dataTransfer": transfer(page, files)})


def photograph(text, seed):
    image = pictures.texture(seed)
    image.paste(pictures.sign(text, 36, ink="white", ground="darkgreen"), (40, 10 * seed))
    return pictures.encode(image, "JPEG", quality=85)


def test_twenty_dropped_images_show_their_boxes_and_text_with_no_reload(page, team):
    page.evaluate("window.neverReloaded = true")
    drop(page, {f"photo-{seed}.jpg": photograph(place, seed) for seed, place in enumerate(PLACES.split())})

    for seed, place in enumerate(PLACES.split()):
        card = page.locator(".card", has_text=f"photo-{seed}.jpg")
        expect(card.locator(".excerpt")).to_contain_text(place)
        expect(card.locator(".overlay path")).to_be_visible()
        expect(card.locator("img")).to_have_js_property("naturalWidth", 474)
    expect(page.locator(".card[data-state=done]")).to_have_count(20)
    expect(page.locator("#upload-summary")).to_have_text("20 added")
    assert page.evaluate("window.neverReloaded")


def test_pasting_folders_duplicates_and_bad_files(page, team, tmp_path):
    notice = pictures.encode(pictures.sign())
    paste = "clipboardData => document.dispatchEvent(new ClipboardEvent('paste', {clipboardData}))"
    page.evaluate(paste, transfer(page, {"image.png": notice}))
    expect(page.locator(".card")).to_contain_text(pictures.NOTICE)

    contents = {"again.png": notice, "<b>empty.jpg": b"", ".DS_Store": b"x", "deep/new.jpg": photograph("Canal", 1)}
    (tmp_path / "box/deep").mkdir(parents=True)
    for name, content in contents.items():
        (tmp_path / "box" / name).write_bytes(content)
    page.set_input_files("#pick-folder", tmp_path / "box")
    expect(page.locator("#upload-summary")).to_have_text("2 added · 1 already here · 1 refused")
    expect(page.locator("#uploads")).to_contain_text("box/<b>empty.jpg The file is empty.")
    expect(page.locator("#uploads")).to_contain_text("box/again.png Already in the library as image.png")

    page.get_by_role("button", name="Dismiss").click()
    browser = page.context.new_cdp_session(page)
    folder = {"items": [], "files": [str(tmp_path / "box")], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": kind, "x": 400, "y": 400, "data": folder})
    expect(page.locator("#upload-summary")).to_have_text("2 already here · 1 refused")


def test_the_image_page(page, team):
    page.get_by_role("button", name="Try a sample image").click()
    page.locator(".card[data-state=done] a").click()
    row = page.locator(".lines.found li", has_text="Every Friday at 21:30")
    box = page.locator(".sheet g.found", has_text="Every Friday at 21:30")
    expect(page.locator(".facts")).to_contain_text("svm-directions")

    row.hover()
    expect(box).to_contain_class("pointed")
    box.locator("text").dblclick(position={"x": 20, "y": 15})
    expect(row).to_contain_class("chosen")
    assert page.evaluate("getSelection().toString()").strip() == "Every"

    fitted = box.bounding_box()["width"]
    page.get_by_label("Zoom in").click()
    assert box.bounding_box()["width"] == pytest.approx(1.4 * fitted, rel=0.03)

    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("HARBOUR FILM ARCHIVE\nSummer Night Screenings\n")
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Text .txt").click()
    assert downloaded(download).decode() == copied + "\n"

    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Deleted sample.jpg.")).to_be_visible()

    drop(page, {"gravel.jpg": photograph("Canal", 3)})
    page.locator(".card[data-state=done] a").click()
    rejected = page.locator(".sheet g.rejected").first
    expect(rejected).to_be_attached()
    expect(rejected).to_be_hidden()
    page.get_by_label("Rejected candidates").check()
    expect(rejected).to_be_visible()
    expect(rejected).to_contain_text("%")


def test_jobs_are_cancelled_and_retried_and_pages_catch_up_after_a_restart(page, installation):
    sign_up(page, installation.start("--workers=0"))
    drop(page, {"notice.png": pictures.encode(pictures.sign())})
    expect(page.locator("#upload-summary")).to_have_text("1 added")
    page.get_by_role("link", name="Jobs").click()
    expect(page.get_by_text("No worker is running.")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Retry").click()
    page.get_by_role("link", name="notice.png").click()
    expect(page.get_by_text("The text will appear here")).to_be_visible()
    page.wait_for_load_state("networkidle")
    page.evaluate("window.neverReloaded = true")

    installation.kill_everything()
    expect(page.get_by_text("connection to Textsift is lost")).to_be_visible()
    installation.start_with_one_reader()
    expect(page.locator(".lines.found")).to_contain_text(pictures.NOTICE)
    expect(page.locator(".sheet .found polygon").last).to_be_visible()
    expect(page.get_by_text("connection to Textsift is lost")).to_be_hidden()
    assert page.evaluate("window.neverReloaded")


def test_a_token_from_its_page_works_in_the_api_reference_which_asks_no_other_site(team, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.reload()
    page.get_by_label("Your account").click()
    page.get_by_role("link", name="API tokens").click()
    page.get_by_label("Name").fill("Nightly export")
    page.get_by_role("button", name="Make token").click()
    token = page.get_by_label("New token").input_value()
    page.get_by_role("link", name="API reference").click()
    page.get_by_role("button", name="Authorize").click()
    page.locator(".modal-ux input").fill(token)
    page.locator(".modal-ux button.authorize").click()
    page.get_by_role("button", name="Close").last.click()
    page.get_by_text("/api/v1/me").first.click()
    for name in ("Try it out", "Execute"):
        page.get_by_role("button", name=name).click()
    expect(page.locator(".live-responses-table")).to_contain_text('"user": "archivist"')
    assert all(url.startswith((team.site.address, "data:", "blob:")) for url in asked)
