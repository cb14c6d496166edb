"""What is typed is saved or plainly discarded: never dropped, and never changed by a live update."""

import io
import re

import pytest
from playwright.sync_api import expect

from tests.end_to_end.test_review import NOTICE, TEXTS, checks, drag, states
from tests.support import clips, training_data
from tests.support.installation import PASSWORD, wait_for


class Desk:
    """A team with the notice read, a browser for its admin, and a reviewer who works through the API."""

    def __init__(self, page, team):
        self.page, self.team, self.site = page, team, team.site
        self.library, self.api = team.library, team.site.api("colleague", "reviewer", team.name)
        self.asset = self.upload(NOTICE, "notice.png")
        self.field, self.rows = page.locator("#line-form [name=text]"), page.locator(".lines.found .text")

    def upload(self, content, name):
        asset = self.api.post("/assets", files={"file": (name, content)}).json()["id"]
        self.site.wait_until_idle()
        return asset

    def open_the_file(self, page=None):
        (page or self.page).goto(f"{self.library}assets/{self.asset}/")

    def type_into(self, row, text):
        before = self.rows.nth(row).text_content()
        self.rows.nth(row).click()
        expect(self.field).to_have_value(before)
        self.field.fill(text)

    def colleague_corrects(self, row, text):
        line = self.api.get(f"/assets/{self.asset}").json()["lines"][row]["id"]
        self.api.post(f"/lines/{line}/review", json={"verdict": "correct", "text": text}).raise_for_status()

    def second_browser(self):
        self.team.add_user("Second", "reviewer")
        other = self.page.context.browser.new_context().new_page()
        other.goto(self.library)
        other.get_by_label("Username").fill("second")
        other.get_by_label("Password").fill(PASSWORD)
        other.get_by_role("button", name="Log in").dblclick()
        expect(other.locator(".card")).to_be_visible()
        return other

    def written(self):
        corrections = "SELECT text FROM review_revision WHERE team_id = TEAM AND verb = 'corrected' ORDER BY created_at"
        return [text for (text,) in self.team.rows(corrections)]


@pytest.fixture
def desk(page, team):
    return Desk(page, team)


def test_every_way_out_of_the_editor_saves_or_says_that_it_discards(page, desk):
    def button(name):
        return page.get_by_role("button", name=name, exact=True)

    desk.open_the_file()
    desk.type_into(0, "Closed")
    button("Close").click()
    expect(page.locator("#saved")).to_contain_text("Discarded: “Closed”")

    desk.type_into(0, "")
    desk.rows.nth(1).click()
    expect(page.locator("#unsaved")).to_contain_text("The line has no text")
    button("Edit").click()
    expect(desk.field).to_be_focused()
    page.keyboard.type("Before merging")
    page.get_by_text("More", exact=True).click()
    button("Merge with the next").click()
    expect(desk.rows.first).to_have_text(f"Before merging {TEXTS[1]}")

    desk.type_into(2, "Before drawing")
    button("Draw a box").click()
    x, y, _, height = page.locator(".sheet").bounding_box().values()
    drag(page, (x + 40, y + height - 60), (x + 300, y + height - 20))
    expect(desk.field).to_have_value("")
    desk.field.fill("Before checking")
    page.get_by_label("All checked").click()
    wait_for(lambda: checks(desk.team), "the check")
    assert sorted(desk.written()) == ["Before checking", "Before drawing", "Before merging"]
    button("Undo").click()
    expect(page.get_by_label("All checked")).not_to_be_checked()


def test_typing_goes_on_through_saves_offers_and_conflicts(page, desk):
    desk.open_the_file()
    desk.type_into(0, "Meter readin")
    page.keyboard.type("\ng 12", delay=60)
    expect(desk.rows.first).to_have_text("Meter readin")
    expect(desk.field).to_have_value("Meter reading 12")

    desk.colleague_corrects(0, "Theirs")
    expect(page.locator("#overwritten")).to_contain_text("changed your correction “Meter readin” to “Theirs”")
    page.keyboard.press("Enter")
    expect(page.locator("#conflict .both div")).to_have_text(["colleague corrected itTheirs", "YouMeter reading 12"])
    page.keyboard.type(" of 40")
    page.keyboard.press("Alt+m")
    expect(desk.rows.first).to_have_text("Meter reading 12")
    expect(desk.field).to_have_value("Meter reading 12 of 40")
    page.locator("#overwritten").get_by_role("button", name="Dismiss").click()
    expect(page.locator("#overwritten")).to_be_hidden()

    desk.type_into(2, "Tickets at the depot")
    page.keyboard.press("Enter")
    expect(page.locator("#recurring kbd")).to_be_visible()
    page.keyboard.press("F")  # as with Caps Lock
    expect(page.locator("#preview ins")).to_have_text(["Meet at the depot"])
    page.keyboard.press("Space")
    page.keyboard.press("Escape")
    expect(desk.field).to_have_value("Tickets at the depot")
    desk.field.click()
    expect(page.locator("#recurring kbd")).to_be_hidden()
    page.keyboard.press("End")
    page.keyboard.type("f")
    expect(desk.field).to_have_value("Tickets at the depotf")
    assert desk.written() == [
        "Meter readin",
        "Theirs",
        "Meter reading 12",
        "Meter reading 12 of 40",
        "Tickets at the depot",
    ]


def test_after_an_outage_saves_go_on_by_themselves_and_what_was_discarded_stays_so(page, installation, desk):
    desk.open_the_file()
    desk.type_into(0, "Discarded")
    page.route("**/lines/", lambda route: route.abort())
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Discard").click()
    expect(desk.field).to_have_value(TEXTS[0])
    page.unroute("**/lines/")

    desk.type_into(1, "Kept")
    desk.site.kill_everything()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Retry").click()
    page.evaluate("document.querySelector('.sheet img').src += '?again'")
    desk.rows.nth(2).click()
    desk.site.start("--workers=0")
    expect(desk.rows.nth(1)).to_have_text("Kept")
    expect(desk.field).to_have_value(TEXTS[2])
    expect(page.locator(".sheet img")).to_have_js_property("naturalWidth", 560)
    assert desk.written() == ["Kept"]


def test_the_queue_keeps_a_correction_and_a_grid_goes_on_past_bad_tiles(page, desk):
    other = desk.upload(clips.encode(clips.subtitled(clips.DIALOGUE[:1], 1.6)), "film.mp4")
    empty = {"kind": "draw", "asset": desk.asset, "page": 1, "polygon": [[40, 250], [300, 250], [300, 290], [40, 290]]}
    page.goto(f"{desk.library}review/?asset={desk.asset}")
    for text, name in (("By Accept", "Accept"), ("By Next", "Next")):
        expect(page.locator("#item-text")).to_be_visible()
        page.keyboard.press("C")
        page.get_by_label("The right text").fill(text)
        page.locator("#item").get_by_role("button", name=name).dblclick()
        expect(page.locator("#saved")).to_contain_text(f"Saved: “{text}”")
    assert sorted(states(desk.team).values()) == ["corrected", "corrected", "pending", "pending", "pending"]

    desk.api.post("/review/actions", json=empty).raise_for_status()
    page.goto(f"{desk.library}review/")
    expect(page.locator("#item")).to_be_visible()
    page.keyboard.press("g")
    expect(page.locator(".tile")).to_have_count(4)
    desk.api.delete(f"/assets/{other}").raise_for_status()
    page.keyboard.type("sa")
    expect(page.locator("#saved")).to_contain_text("Saved: accepted 3 lines, but for 1 that")
    expect(page.locator("#unsaved")).to_contain_text("1 with no text")
    expect(page.locator(".tile")).to_have_count(1)


def test_two_reviewers_share_a_queue_and_a_change_of_role_reaches_an_open_page(page, desk):
    other, shown = desk.second_browser(), []
    for each in (page, other):
        each.goto(f"{desk.library}review/")
        expect(each.locator("#item")).to_be_visible()
    for _ in range(2):
        for each in (page, other):
            expect(each.locator("#item")).to_be_visible()
            shown.append(text := each.locator("#item-text").text_content())
            each.keyboard.press("a")
            expect(each.locator("#saved")).to_contain_text(f"Saved: accepted “{text}”")
    assert sorted(shown) == sorted(TEXTS)

    desk.open_the_file(other)
    expect(other.get_by_role("button", name="Draw a box")).to_be_visible()
    desk.team.add_user("Second", "viewer")
    expect(other.get_by_role("button", name="Draw a box")).to_have_count(0)
    expect(other.locator(".lines.found li")).to_have_count(4)


def test_typing_on_after_enter_in_a_samples_label(page, desk):
    dataset = desk.api.post("/datasets", json={"name": "Meters", "kind": "lines"}).json()["id"]
    archive = io.BytesIO(training_data.zipped(training_data.labelled(training_data.displays(2, seed=0))))
    desk.api.post(f"/datasets/{dataset}/add-archive", files={"file": archive}).raise_for_status()
    page.goto(f"{desk.library}datasets/{dataset}/")
    label = page.locator(".samples input").first
    label.fill("Meter readin")
    page.keyboard.press("Enter")
    page.keyboard.type("g 12", delay=150)
    expect(label).to_have_value("Meter reading 12")
    page.keyboard.press("Tab")
    assert wait_for(
        lambda: desk.site.rows("SELECT 1 FROM datasets_sample WHERE label = 'Meter reading 12'"), "the label"
    )

    held = []
    page.route("**/samples*.js", lambda route: held.append(route))
    page.reload(wait_until="commit")
    page.get_by_label("Label", exact=True).first.fill("Typed before the script came")
    page.keyboard.press("Enter")
    wait_for(lambda: page.wait_for_timeout(10) or held, "the request for the script")[0].continue_()
    early = "SELECT 1 FROM datasets_sample WHERE label = 'Typed before the script came'"
    wait_for(lambda: desk.site.rows(early), "the early label")


def test_the_bar_covers_nothing_and_on_a_phone_the_editor_is_on_screen(page, desk):
    desk.asset = desk.upload(clips.encode(clips.subtitled(clips.DIALOGUE)), "film.mp4")
    page.set_viewport_size({"width": 1280, "height": 800})
    desk.open_the_file()
    page.locator(".tracks li").first.click()
    page.get_by_role("button", name="Accept").click()
    expect(page.locator("#saved")).to_contain_text("Saved: accepted")
    bar = page.locator("#saving").bounding_box()
    assert bar["y"] + bar["height"] <= page.locator(".workbench").bounding_box()["y"]
    expect(page.locator("#timeline")).to_be_in_viewport(ratio=1)
    page.get_by_label("Clear this message").click()
    expect(page.locator("#saved")).not_to_contain_text("Saved")

    page.set_viewport_size({"width": 390, "height": 740})
    page.reload()
    page.locator(".tracks li").nth(1).click()
    expect(desk.field).to_be_in_viewport(ratio=1)

    page.get_by_role("button", name="Close").click()
    page.get_by_role("button", name="Delete").dblclick()
    expect(page.get_by_text("Deleted film.mp4")).to_be_visible()
    expect(page).to_have_url(re.compile(f"{desk.library}$"))
