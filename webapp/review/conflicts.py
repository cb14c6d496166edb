"""Whether a change that a person asks for clashes with what has happened to the line since they saw it."""

from collections.abc import Sequence

from webapp.review.changes import Change, Seen
from webapp.review.models import CONFIRMED, Entry, Revision, State


def clashes(seen: Seen, entry: Entry, history: Sequence[Revision]) -> bool:
    """It does not if the line is again as they saw it, or is already as they want it."""
    if seen.revision in (None, entry.revision):
        return False
    then = next((step for step in history if step.number == seen.revision), None)
    if then and _is_as_it_was(entry, then):
        return False
    return not (isinstance(seen, Change) and _is_done(seen, entry, then))


def _is_as_it_was(entry: Entry, then: Revision) -> bool:
    """Reading a file again moves a box or a time by a little, and that is no one's decision."""
    names = ["text", "state", "role", *(["polygon", "start", "end"] if entry.is_owned else [])]
    return all(getattr(entry, name) == getattr(then, name) for name in names)


def _is_done(change: Change, entry: Entry, then: Revision | None) -> bool:
    if any(getattr(entry, name) != value for name, value in change.fields.items()):
        return False
    match change.verdict:
        case "reject":
            return entry.state == State.REJECTED
        case "correct":
            return entry.state in CONFIRMED
        case "accept":
            return entry.state in CONFIRMED and then is not None and then.text == entry.text
    return True


def overwritten(entry: Entry, history: Sequence[Revision]) -> list[Revision]:
    """The corrections that are lost if the entry, as it has just been changed, follows this history. One an author."""
    last = history[-1] if history else None
    if last is None or last.state != State.CORRECTED or (entry.text == last.text and entry.is_shown):
        return []
    typed = (step for step in history if step.verb == "corrected" and step.text == last.text)
    return list({step.author_id: step for step in typed}.values())
