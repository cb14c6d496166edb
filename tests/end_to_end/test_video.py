"""Video through the real command, server, workers and browser."""

import json

import pysubs2
import pytest
from playwright.sync_api import expect

from tests.support import pictures
from tests.support.clips import BRIDGE, DAWN, DIALOGUE, WALK, encode, subtitled
from tests.support.installation import Team, downloaded, wait_for

LOOPS = 40


@pytest.fixture(scope="module")
def long_film():
    """Streams can be joined end to end, which is quicker than encoding a long one."""
    return encode(subtitled(DIALOGUE), "mpegts") * LOOPS


def cues(text):
    return [(event.start / 1000, event.end / 1000, event.plaintext) for event in pysubs2.SSAFile.from_string(text)]


def test_the_command_reads_videos_among_pictures_and_writes_subtitles(textsift, write):
    write("box/a.png"), write("box/b.mkv", encode(subtitled(DIALOGUE), "matroska")), write("box/c.png")
    write("box/d.mp4", b"not a video")
    result = textsift("read", "box", "--format=jsonl")
    picture, video, _, refused = map(json.loads, result.stdout.splitlines())
    assert [(line["start"], line["end"], line["text"]) for line in video["lines"]] == DIALOGUE
    assert ("start" in picture["lines"][0], "error" in refused, result.returncode) == (False, True, 1)

    assert cues(textsift("read", "box/b.mkv", "--format=srt").stdout) == DIALOGUE
    part = textsift("read", "box/b.mkv", "--format=vtt", "--from=1.4", "--to=0:03", "--region", "0", "70", "100", "100")
    assert cues(part.stdout) == [(1.6, 2.4, BRIDGE), (2.4, 3, WALK)]
    assert textsift("read", "box/b.mkv", "--role=logo").stdout == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a.png", "--format=srt"], "not a video"),
        (["a.png", "a.png", "--format=vtt"], "one at a time"),
        (["a.png", "--from=soon"], "Give a time"),
        (["a.png", "--from=9", "--to=3"], "after the start"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(textsift, write, arguments, cause):
    write("a.png")
    result = textsift("read", *arguments)
    assert (result.returncode != 0, result.stdout, cause in result.stderr) == (True, "", True)


@pytest.mark.both_stacks
def test_ranges_of_a_video_are_served_to_its_team_alone(installation):
    owner, content = installation.start("--workers=0").first_user(), encode(subtitled([], 2))
    address = owner.upload(content, "film.mp4").json()["url"] + "play"
    reply = owner.http.get(address, headers={"Range": "bytes=100-199"})
    assert (reply.status_code, reply.content, reply.headers["Content-Type"]) == (206, content[100:200], "video/mp4")
    assert "Textsift-File" not in reply.headers
    assert owner.http.get(address, headers={"Range": "bytes=-10"}).content == content[-10:]
    assert owner.http.get(address, headers={"Range": f"bytes={len(content)}-"}).status_code == 416
    owner.post("/logout/")
    assert owner.http.get(address, headers={"Range": "bytes=0-9"}).url.path == "/login/"


def test_a_long_job_lets_images_through_and_resumes_after_a_crash(installation, long_film):
    installation.shorten_the_lease()
    site = installation.start_with_one_reader()
    owner = site.first_user()
    address = owner.upload(long_film, "film.ts").json()["url"]
    saved = "SELECT json_extract(place, '$.reached') FROM detections_run WHERE place IS NOT NULL"
    wait_for(lambda: site.rows(saved), "a saved place")
    owner.upload(pictures.encode(pictures.sign()))
    wait_for(lambda: site.rows("SELECT 1 FROM jobs_job WHERE state = 'done' AND NOT is_long"), "the image")
    assert site.rows("SELECT count(*) FROM jobs_job WHERE state != 'done'") == [(2,)]  # the reading and the proxy

    site.kill_everything()
    ((reached,),) = site.rows(saved)
    site.start("--workers=2", "--trainers=0")
    assert wait_for(lambda: [now for (now,) in site.rows(saved) if now != reached], "a later place")[0] > reached
    wait_for(lambda: not site.rows("SELECT 1 FROM jobs_job WHERE state != 'done'"), "all jobs to end")
    expected = [(round(a + 3.6 * n, 3), round(b + 3.6 * n, 3), text) for n in range(LOOPS) for a, b, text in DIALOGUE]
    assert cues(owner.http.get(f"{address}export/srt").text) == expected


def open_in_the_player(page, content):
    page.set_input_files("#pick-files", {"name": "film", "mimeType": "application/octet-stream", "buffer": content})
    page.locator(".card a").click()


def time_shown(page):
    return page.evaluate("document.querySelector('video').currentTime")


@pytest.mark.parametrize("kind", ["mp4", "mpegts"], ids=["as it is", "by proxy"])
def test_the_player_keeps_boxes_transcript_and_timeline_in_step(team, page, kind):
    open_in_the_player(page, encode(subtitled(DIALOGUE), kind))
    expect(page.locator(".status")).to_have_count(0)
    expect(page.locator(".tracks .text")).to_have_text([DAWN, BRIDGE, WALK])
    page.wait_for_function("() => document.querySelector('video')?.readyState >= 2")
    boxes, marked = page.locator("#boxes polygon"), page.locator(".tracks .chosen .text")
    expect(boxes).to_have_count(0)

    page.get_by_text(WALK).click()
    expect(marked).to_have_text([WALK])
    assert time_shown(page) == pytest.approx(2.4, abs=0.01)
    screen, box = page.locator("video").bounding_box(), boxes.bounding_box()
    assert box["x"] + box["width"] / 2 == pytest.approx(screen["x"] + screen["width"] / 2, abs=10)
    page.locator("#timeline").press("Shift+ArrowLeft")
    expect(marked).to_have_text([BRIDGE])

    width = page.locator("#timeline").bounding_box()["width"]
    page.locator("#timeline").click(position={"x": 70 + (width - 82) * 0.8 / 3.6, "y": 30})
    expect(marked).to_have_text([DAWN])
    page.get_by_label("Play", exact=True).click()
    page.wait_for_function("() => document.querySelector('video').ended")
    expect(boxes).to_have_count(0)

    with page.expect_download() as download:
        page.get_by_role("link", name="Subtitles (.srt)").click()
    assert cues(downloaded(download).decode()) == DIALOGUE


def test_tracks_stream_in_with_the_time_left_and_a_dragged_region_is_read_instead(installation, page, long_film):
    owner = installation.start("--workers=2", "--trainers=0").first_user()  # one makes the copy for the browser
    library = Team(installation, owner, page).library
    page.goto(installation.address + owner.post(f"{library}upload/", files={"file": long_film * 4}).json()["url"])
    expect(page.locator(".tracks li[data-role=subtitle]").nth(3)).to_be_attached()
    expect(page.locator(".status .time-left")).to_contain_text("left")

    page.get_by_role("button", name="Read again").click()
    screen = page.locator(".screen").bounding_box()
    page.mouse.move(screen["x"] + 1, screen["y"] + screen["height"] / 2)
    page.mouse.down()
    page.mouse.move(screen["x"] + screen["width"], screen["y"] + screen["height"])
    page.mouse.up()
    page.get_by_label("To", exact=True).fill("2.4")
    page.get_by_role("button", name="Read", exact=True).click()
    expect(page.get_by_text("Only a part is read: 0:00 to 0:")).to_be_visible()
    expect(page.locator(".tracks li[data-revision]").nth(3)).to_be_attached()  # what had streamed in stays
    expect(page.locator(".tracks .text").nth(1)).to_have_text(BRIDGE)
    page.get_by_role("link", name="Jobs").click()
    expect(page.get_by_text("0:02.4, and the picture from 0% to 100% across and 50% to 100% down")).to_be_visible()
