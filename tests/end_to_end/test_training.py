"""From a correction to a better model and back, in Chromium with real workers."""

import json

from playwright.sync_api import expect

from tests.support import pictures, training_data
from tests.support.installation import downloaded, sign_up, wait_for


def upload(page, texts):
    pairs = [(training_data.display(text), text) for text in texts]
    files = [
        {"name": f"{text}.png", "mimeType": "image/png", "buffer": pictures.encode(image)} for image, text in pairs
    ]
    count = page.locator(".card").count() + len(files)
    page.set_input_files("#pick-files", files)
    expect(page.locator(".card[data-state=done]")).to_have_count(count)


def correct_everything(page, site, library):
    """Each file is named for its text."""
    page.goto(f"{library}review/")
    waiting = "SELECT name FROM review_entry JOIN assets_asset a ON a.id = asset_id WHERE state = 'pending'"
    for (name,) in site.rows(f"{waiting} ORDER BY rank, serial"):
        expect(page.locator("#item-where")).to_contain_text(name)
        page.keyboard.press("c")
        page.keyboard.press("Control+a")
        page.keyboard.type(name.removesuffix(".png"))
        page.keyboard.press("Enter")
    wait_for(lambda: not site.rows(waiting), "the corrections to be saved")


def test_the_whole_way_round(page, installation, tmp_path):
    def press(name, role="button"):
        page.get_by_role(role, name=name).first.click()

    def readers():
        current = "SELECT reader_id FROM detections_run WHERE is_current"
        return installation.rows(f"SELECT number FROM registry_modelversion WHERE id IN ({current})")

    sign_up(page, installation.start("--workers=1"))
    library = page.url
    upload(page, ["85342535823", "28353458235", "23583452835"])
    correct_everything(page, installation, library)

    press("Models", "link")
    press("Datasets", "link")
    page.get_by_label("Name").fill("Meters")
    press("Create")
    press("Add reviewed lines")
    expect(page.locator(".samples img").first).to_be_visible()
    (tmp_path / "more").mkdir()
    for name, content in training_data.labelled(
        [*training_data.displays(40, seed=1), (pictures.sign(), "Slip")]
    ).items():
        (tmp_path / "more" / name).write_bytes(content)
    page.get_by_label("Import folder").set_input_files(tmp_path / "more")
    expect(page.get_by_text("41 new samples")).to_be_visible()
    page.get_by_role("link", name="S 1").click()
    page.get_by_label("Label", exact=True).fill("Slipped")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="p 2")).to_be_visible()
    press("Remove this sample")
    expect(page.locator(".samples > li")).to_have_count(0)
    dataset = page.url

    for seed in ("0", "1"):
        page.goto(dataset)
        press("Seal and train")
        page.get_by_label("Seed").fill(seed)
        press("Start training")
        expect(page.get_by_role("img", name="Loss by step")).to_be_visible()
        press("See how it did", "link")
    page.locator(".matrix a").first.click()
    expect(page.locator("#confusion .samples img").first).to_be_visible()
    image, text = training_data.display(training_data.UNSEEN), training_data.UNSEEN
    page.get_by_label("Choose an image").set_input_files(
        {"name": "a.png", "mimeType": "image/png", "buffer": pictures.encode(image)}
    )
    expect(page.locator("output section").last).to_contain_text(text)
    version = page.url.partition("?")[0]
    press("Compare…", "link")
    press("Compare")
    expect(page.get_by_role("columnheader")).to_have_text(["", "Line reader v1", "Line reader v2"])

    page.goto(library)
    upload(page, [training_data.UNSEEN, "53458235832", "35832458253", "58235834585"])
    correct_everything(page, installation, library)
    page.goto(version)
    press("Check on reviewed lines")
    expect(page.get_by_role("heading", name="Fixed")).to_be_visible()
    expect(page.get_by_text("left out, because one of the two was trained on")).to_be_visible()
    press("Activate")
    press("Read the library again")
    wait_for(lambda: readers() == [(2,)], "every file to be read again")

    press("Models", "link")
    press("Roll back")
    expect(page.get_by_role("heading", name="The team reads with auto", exact=True)).to_be_visible()
    press("Read the library again")
    wait_for(lambda: readers() == [(None,)], "the shipped reader to be back")

    page.goto(version)
    with page.expect_download() as download:
        press("Download", "link")
    press("Models", "link")
    page.get_by_label("Upload a model file").set_input_files(
        {"name": "cut.zip", "mimeType": "application/zip", "buffer": downloaded(download)[:-99]}
    )
    expect(page.get_by_text("cut.zip is not a model that Textsift can use")).to_be_visible()


def test_a_model_from_the_command_line_reads_there_and_uploads(installation, textsift, write):
    for name, content in training_data.labelled(training_data.displays(40, seed=1)).items():
        write(f"set/{name}", content)
    trained = textsift("train", "reader", "--dataset", "set", "--out", "meters.zip")
    image, text = training_data.display(training_data.UNSEEN), training_data.UNSEEN
    result = json.loads(
        textsift("read", write("a.png", pictures.encode(image)), "--reader", "meters.zip", "--format", "jsonl").stdout
    )
    assert [line["text"] for line in result["lines"]] == [text]
    assert result["models"]["reader"] == json.loads(trained.stdout)["model"]

    refused = textsift(
        "train", "verifier", "--dataset", write("empty.zip", training_data.zipped({})), "--out", "none.zip"
    )
    assert (refused.returncode, refused.stderr.strip()) == (1, "Error: No pictures were found.")

    owner, content = installation.start("--workers=0").first_user(), (installation.folder / "meters.zip").read_bytes()
    url = owner.post(f"{owner.library}models/upload/", files={"file": ("meters.zip", content)}).json()["url"]
    assert "As the file states them" in owner.http.get(url).text
    assert owner.http.get(f"{url}file").content == content
