from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.support import pictures
from webapp.assets.models import Asset
from webapp.review import entries
from webapp.review.models import Entry
from webapp.search import finding

HELD = [
    "Plate KT19XYZ",
    "Café Müller",
    "B0RIS GODUNOV",
    "Boris is late",
    "我要去杂货店买东西",
    "It's OK.",
    "look",
    "12 €",
    "Łódź",
]


@pytest.fixture
def hold(notice):
    def add_lines(*texts):
        shared = {
            "team": notice.asset.team,
            "asset": notice.asset,
            "polygon": notice.lines[0].polygon,
            "state": "pending",
        }
        Entry.objects.bulk_create(entries.prepared(Entry(text=text, **shared)) for text in texts)

    return add_lines


def hits(people, text, **filters):
    found = finding.find(people.team, finding.Query(text, **filters), 20)
    return [hit.entry.text if hit.is_exact else f"~{hit.entry.text}" for hit in found]


def test_fragments_phrases_accents_look_alikes_and_chinese_are_found(people, hold):
    hold(*HELD)
    expected = {
        "kt19": ["Plate KT19XYZ"],
        "opens  on monday": ["Gate 27 opens on Monday"],
        "on opens": [],
        "CAFÉ": ["Café Müller"],
        "cafe muller": ["~Café Müller"],
        "boris": ["Boris is late", "~B0RIS GODUNOV"],
        "b0ris": ["B0RIS GODUNOV", "~Boris is late"],
        "杂货": ["我要去杂货店买东西"],
        "店": ["我要去杂货店买东西"],
        "ok": ["It's OK."],
        "its ok": ["~It's OK."],
        "100": [],
        "€": ["12 €"],
        "lodz": ["~Łódź"],
    }
    assert {text: hits(people, text) for text in expected} == expected


@pytest.mark.parametrize(
    "text", ['"', 'gate" OR "a', "tags: gate", "gate*^(", "%", "\x00", "'; --", "NEAR(gate opens)", "\ud7ff"]
)
def test_a_query_is_only_ever_text(people, notice, text):
    reply = people.viewer.client.get(f"{people.url}search/", {"q": text})
    assert (reply.status_code, reply.context["rows"]) == (200, [])


def test_a_correction_is_found_at_once_and_rejected_or_deleted_text_is_not(people, act, notice):
    first, second, _ = notice.lines
    undone = act("revise", (first, {"verdict": "correct", "text": "Zeppelin"}), (second, {"verdict": "reject"}))
    assert [hits(people, text) for text in ("zeppelin", "harbour", "monday")] == [["Zeppelin"], [], []]
    act("undo", undoes=undone.action)
    assert [hits(people, text) for text in ("zeppelin", "monday")] == [[], [second.text]]
    notice.asset.delete()
    assert hits(people, "monday") == []
    if connection.vendor == "sqlite":  # where the index is a table of its own
        assert connection.cursor().execute("""SELECT count(*) FROM search_index('plain: "monday"')""").fetchone() == (
            0,
        )


def test_only_the_teams_own_text_is_found(people, notice):
    assert finding.find(people.outsider.team, finding.Query("harbour"), 9) == []


def test_hits_are_filtered_by_kind_role_and_date(people, act, notice, film):
    act("revise", (film.lines[2], {"role": "caption"}))
    today = timezone.localdate()
    Asset.objects.filter(pk=notice.asset.pk).update(created_at=timezone.now() - timedelta(3))
    entries.summarise(Asset.objects.get(pk=notice.asset.pk))
    tickets, bridge, walk = notice.lines[2].text, film.lines[1].text, film.lines[2].text
    assert hits(people, "the", kind="image") == hits(people, "the", until=today - timedelta(3)) == [tickets]
    assert hits(people, "the", kind="video") == hits(people, "the", since=today) == [walk, bridge]
    assert hits(people, "the", role="caption") == [walk]


def test_paging_goes_through_the_exact_hits_and_then_the_near_ones(people, hold):
    hold(*(f"{word} {number}" for number in range(20) for word in ("Zoo", "Z00")))
    first = people.viewer.client.get(f"{people.url}search/", {"q": "zoo"})
    second = people.viewer.client.get(f"{people.url}search/", {"q": "zoo", "after": first.context["after"]})
    found = [row["hit"] for page in (first, second) for row in page.context["rows"]]
    assert ([hit.is_exact for hit in found], len({hit.entry for hit in found})) == ([True] * 20 + [False] * 20, 40)
    assert ("<mark>Z00</mark>" in second.text, "near match" in second.text, second.context["after"]) == (
        True,
        True,
        None,
    )


@pytest.mark.parametrize("address", ["", "search/?q=gate", "review/upcoming", "review/", "dashboard/"])
def test_the_number_of_queries_does_not_grow_with_what_is_listed(people, add, notice, address):
    def count():
        with CaptureQueriesContext(connection) as captured:
            method = "POST" if address == "review/upcoming" else "GET"
            assert people.admin.client.generic(method, people.url + address).status_code == 200
        return len(captured)

    few = [count(), count()][1]
    for number in range(3):
        add(pictures.encode(pictures.sign(f"Gate {number}0 is shut")))
    assert count() == few
