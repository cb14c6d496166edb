"""Reviewing and searching in Chromium."""

import io
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support import clips, pictures
from tests.support.installation import PASSWORD, downloaded, wait_for

TEXTS = ["Harbour board meeting", "Gate 27 opens on Monday", "Tickets at the station", "Meet at the station"]
NOTICE = pictures.encode(pictures.sign("\n".join(TEXTS), canvas=(560, 300)))


@pytest.fixture
def library(page, team):
    """Uploads a file, waits for its reading, and gives the library's address."""

    def upload(content, name="notice.png"):
        page.set_input_files("#pick-files", {"name": name, "mimeType": "application/octet-stream", "buffer": content})
        expect(page.locator(".card[data-state=done]", has_text=name)).to_be_visible()
        return page.url

    return upload


def states(team):
    return dict(team.rows("SELECT text, state FROM review_entry WHERE team_id = TEAM AND state != 'missed'"))


def checks(team):
    return team.rows("SELECT 1 FROM review_check WHERE asset_id IN (SELECT id FROM assets_asset WHERE team_id = TEAM)")


def test_a_review_needs_only_the_keyboard(page, team, library):
    page.goto(library(NOTICE) + "review/")
    shown, press = page.locator("#item-text"), page.keyboard.press
    expect(page.locator("#item-crop img")).to_have_js_property("naturalHeight", 72)
    waiting = "SELECT text FROM review_entry WHERE team_id = TEAM AND state = 'pending' ORDER BY rank, serial"
    order = [text for (text,) in team.rows(waiting)]

    for key, following in (("a", 1), ("x", 2), ("u", 1), ("n", 2)):
        press(key)
        expect(shown).to_have_text(order[following])
    press("c")
    press("Control+a")
    page.keyboard.type("An axe, a cue & <u>1</u>")
    press("Enter")
    expect(shown).to_have_text(order[3])
    press("x")
    expect(page.get_by_text("Nothing more to review")).to_be_visible()
    expect(page.get_by_text("1 line left")).to_be_visible()
    assert states(team) == {
        order[0]: "accepted",
        order[1]: "pending",
        "An axe, a cue & <u>1</u>": "corrected",
        order[3]: "rejected",
    }

    for _ in range(3):
        press("u")
    expect(page.get_by_text("4 lines left")).to_be_visible()
    page.reload()
    press("g")
    expect(page.locator(".tile")).to_have_count(4)
    for key in ("ArrowRight", "Space", "x"):
        press(key)
    expect(page.locator(".tile")).to_have_count(3)
    press("s")
    press("a")
    expect(page.get_by_text("Saved: accepted 3 lines")).to_be_visible()
    assert sorted(states(team).values()) == ["accepted", "accepted", "accepted", "rejected"]


def test_a_role_is_changed_by_a_key_and_a_failed_save_waits_for_the_server(page, installation, library):
    page.goto(library(clips.encode(clips.subtitled(clips.DIALOGUE[:1], 1.6)), "film.mp4") + "review/")
    expect(page.locator("#item-text")).to_have_text(clips.DAWN)
    installation.kill_everything()
    page.keyboard.press("2")
    page.keyboard.press("a")
    expect(page.locator("#unsaved")).to_contain_text("Not saved: role caption")
    installation.start("--workers=0")
    expect(page.get_by_text("Saved: accepted")).to_be_visible()
    assert installation.rows("SELECT role, state FROM review_entry WHERE is_owned") == [("caption", "accepted")]


def test_two_people_on_one_line_get_a_conflict_that_shows_both(page, team, library):
    library(NOTICE)
    page.locator(".card a").click()
    page.wait_for_url("**/assets/**")
    team.add_user("teammate", "reviewer")
    other = page.context.browser.new_context().new_page()
    other.goto(page.url)
    other.get_by_label("Username").fill("teammate")
    other.get_by_label("Password").fill(PASSWORD)
    other.get_by_role("button", name="Log in").click()
    for each, text in ((page, "Mine"), (other, "Theirs")):
        each.locator(".lines.found li").first.click()
        expect(each.locator("#line-form [name=text]")).to_have_value(TEXTS[0])
        each.locator("#line-form [name=text]").fill(text)

    other.keyboard.press("Enter")
    expect(page.locator(".lines.found li").first).to_contain_text("Theirs")
    page.keyboard.press("Enter")
    expect(page.locator("#conflict .both div")).to_have_text(["teammate corrected itTheirs", "YouMine"])
    page.get_by_role("button", name="Use mine").click()
    expect(other.locator("#line-form [name=text]")).to_have_value("Mine")
    other.get_by_text("History").click()
    expect(other.locator("#history li")).to_contain_text(
        ["archivist corrected “Mine”", "teammate corrected “Theirs”", "read"]
    )


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def test_boxes_are_moved_resized_and_drawn_and_a_fix_is_offered_where_it_recurs(page, team, library):
    address = library(NOTICE)
    page.locator(".card a").click()
    rows, field, handles = (
        page.locator(".lines.found .text"),
        page.locator("#line-form [name=text]"),
        page.locator("#handles polygon"),
    )
    rows.nth(2).click()
    expect(field).to_have_value(TEXTS[2])
    field.fill("Tickets at the depot")
    field.press("Enter")
    page.get_by_role("button", name="Fix 1 more like it").click()
    expect(page.locator("#preview ins")).to_have_text(["Meet at the depot"])
    page.get_by_role("button", name="Fix the ticked lines").click()
    expect(rows.nth(3)).to_have_text("Meet at the depot")

    rows.first.click()
    expect(field).to_have_value(TEXTS[0])
    x, y, width, height = handles.bounding_box().values()
    drag(page, (x + width - 1, y + height - 1), (x + width + 40, y + height - 1))
    expect(page.locator("#history li")).to_have_count(2)
    drag(page, (x + 50, y + height / 2), (x + 50 + 30, y + height / 2))
    expect(page.locator("#history li")).to_have_count(3)
    expect(page.locator(".lines.found li").first).to_have_attribute("data-revision", "2")
    moved = page.locator(".sheet .found polygon").first.bounding_box()
    assert (moved["x"], moved["width"]) == pytest.approx((x + 30, width + 40), abs=5)

    page.get_by_role("button", name="Not text").click()
    expect(rows).to_have_count(3)
    page.get_by_role("button", name="Draw a box").click()
    drag(page, (x - 8, y - 6), (x + width + 8, y + height + 6))
    expect(rows).to_have_text([*TEXTS[:2], "Tickets at the depot", "Meet at the depot"])
    page.get_by_label("All checked").click()
    wait_for(lambda: checks(team), "the check")

    page.goto(address)
    page.get_by_label("Select notice.png").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    assert (
        zipfile.ZipFile(io.BytesIO(downloaded(download))).read("notice.txt").decode().splitlines()[2]
        == "Tickets at the depot"
    )


def test_a_search_lands_on_the_right_frame_and_the_right_box(page, library):
    library(clips.encode(clips.subtitled(clips.DIALOGUE)), "film.mp4")
    address = library(NOTICE)
    page.goto(f"{address}search/")
    page.keyboard.type("wa1k from\n")
    expect(page.locator(".hits li")).to_contain_text([f"{clips.WALK}film.mp4, 0:02 · subtitle"])
    expect(page.locator(".hits img")).to_have_js_property("naturalHeight", 72)
    page.get_by_text("near match").click()
    expect(page.locator("#line-form [name=text]")).to_have_value(clips.WALK)
    page.wait_for_function("() => { const v = document.querySelector('video'); return v.currentTime && !v.seeking; }")
    assert 2.4 <= page.evaluate("document.querySelector('video').currentTime") < 2.44
    expect(page.locator("#clock")).to_have_text("0:02.40")

    page.locator("#timeline").press("Shift+ArrowRight")
    expect(page.locator("#clock")).to_have_text("0:02.44")
    page.get_by_text("More", exact=True).click()
    page.get_by_role("button", name="Split at this frame").click()
    expect(page.locator(".tracks .text")).to_have_text([clips.DAWN, clips.BRIDGE, clips.WALK, clips.WALK])

    page.goto(f"{address}search/?q=opens")
    page.locator(".hits a").click()
    expect(page.locator(".sheet g.chosen")).to_have_text(TEXTS[1])
