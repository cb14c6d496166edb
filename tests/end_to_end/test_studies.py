import json

from playwright.sync_api import expect

from tests.support import training_data
from tests.support.installation import downloaded, sign_up


def test_a_study_fills_in_names_a_drawn_letter_and_gives_a_model(page, installation, dejavu, tmp_path):
    (tmp_path / "share/fonts").mkdir(parents=True)
    for font in dejavu:
        (tmp_path / "share/fonts" / font.name).symlink_to(font)
    installation.env |= dict.fromkeys(("XDG_DATA_DIRS", "XDG_DATA_HOME"), str(tmp_path / "share"))
    sign_up(page, installation.start("--workers=1"))
    page.goto(f"{page.url}studies/")
    page.get_by_role("form", name="Rotated letters").get_by_role("button", name="Start").click()
    expect(page.get_by_role("cell", name="208 of 208").first).to_be_visible()
    expect(page.locator("[data-state=done]")).to_be_visible()

    box = page.locator("canvas").bounding_box()
    for stroke in ([(190, 50), (190, 190)], [(190, 120), (40, 120)]):  # a T on its side
        page.mouse.move(box["x"] + stroke[0][0], box["y"] + stroke[0][1])
        page.mouse.down()
        page.mouse.move(box["x"] + stroke[1][0], box["y"] + stroke[1][1], steps=5)
        page.mouse.up()
    expect(page.locator("output .letter").first).to_have_text("T")

    with page.expect_download() as download:
        page.get_by_role("link", name="JSON").click()
    assert json.loads(downloaded(download))["rows"][0]["feature"] == "ten"
    study = page.url
    page.get_by_title("Save as a model").nth(5).click()
    page.get_by_role("link", name="See how it did").click()
    expect(page.get_by_text("Ring harmonics · 26 characters · 1 of each · at eight angles")).to_be_visible()

    page.goto(study)
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("The team has run no study yet")).to_be_visible()
    assert installation.rows("SELECT count(*) FROM datasets_sample WHERE is_present") == [(6 * 62,)]


def test_the_command_writes_a_report_and_its_results(installation, textsift, write):
    result = textsift(
        "study",
        "verifier",
        "--dataset",
        write("set.zip", training_data.zipped(training_data.regions(16))),
        "--out",
        "out",
    )
    assert (result.returncode, result.stdout) == (0, "out/report.html\n")
    first = json.loads((installation.folder / "out/results.json").read_text())["rows"][0]
    assert [first[name] for name in ("feature", "classifier", "split", "ratio")] == [
        "directions",
        "svm",
        "source",
        None,
    ]
    assert "Unequal classes" in (installation.folder / "out/report.html").read_text()
