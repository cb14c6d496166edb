"""Where the mistake that a person has just corrected stands again."""

import re
from difflib import SequenceMatcher

from webapp.review.models import Entry, Revision, State
from webapp.search import finding

MOST = 100  # lines that are offered; a person must look at each
_SEARCHED = 1000  # hits, of which only some have the very same spelling and no verdict yet
_WORDS = re.compile(r"\w+|\W")


def find(entry: Entry) -> list[tuple[Entry, str]]:
    """Unreviewed lines, each with what the same fix would make of it."""
    before = Revision.objects.filter(key=entry.id).exclude(text=entry.text).last()
    if before is None or not before.text:
        return []
    wrong, right = _fix(before.text, entry.text)
    pattern = re.compile(rf"(?<!\w){re.escape(wrong)}(?!\w)")
    fixes = []
    for hit in finding.find(entry.team, finding.Query(wrong[: finding.LONGEST_QUERY]), _SEARCHED):
        other = hit.entry
        fixed = entry.text if other.text == before.text else pattern.sub(lambda found: right, other.text)
        if (
            other.state == State.PENDING
            and fixed != other.text
            and (wrong != before.text or fixed == entry.text or " " not in wrong)
        ):
            fixes.append((other, fixed))
    return fixes[:MOST]


def _fix(before: str, after: str) -> tuple[str, str]:
    """The one run of words that was replaced or, if the change was anything else, the whole line."""
    old, new = _WORDS.findall(before), _WORDS.findall(after)
    edits = [edit for edit in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if edit[0] != "equal"]
    if len(edits) == 1 and edits[0][0] == "replace":
        _, first, last, new_first, new_last = edits[0]
        if sum(map(str.isalpha, wrong := "".join(old[first:last]))) >= 2:  # a number or a letter may be right elsewhere
            return wrong, "".join(new[new_first:new_last])
    return before, after
