"""Say in plain words what is wrong with a request that did not pass its checks."""

from collections.abc import Iterable, Mapping
from typing import Any

_KINDS = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "string": "text",
    "uuid": "an id, as a reply gave it",
    "date": "a date, such as 2024-12-31",
    "list": "a list",
    "tuple": "a list",
    "dict": "an object",
    "model": "an object",
}
_RULES = {
    "missing": "is missing",
    "greater_than": "must be more than {gt:,.0f}",
    "greater_than_equal": "must be at least {ge:,.0f}",
    "less_than": "must be less than {lt:,.0f}",
    "less_than_equal": "must be at most {le:,.0f}",
    "string_too_short": "must not be empty",
    "string_too_long": "may have at most {max_length} characters",
    "too_short": "must list at least {min_length}",
    "too_long": "may list at most {max_length}",
    "literal_error": "must be {expected}",
    "enum": "must be {expected}",
    "union_tag_invalid": "must have one of these kinds: {expected_tags}",
    "union_tag_not_found": "must have a kind",
    "json_invalid": "is not valid JSON",
}


def in_words(faults: Iterable[Mapping[str, Any]]) -> str:
    """`faults` are as pydantic lists them."""
    return " ".join(dict.fromkeys(map(_sentence, faults)))


def _sentence(fault: Mapping[str, Any]) -> str:
    kind = fault["type"]
    if kind == "value_error":  # one of ours
        return f"{fault['msg'].removeprefix('Value error, ').rstrip('.')}."
    name = next((part for part in reversed(fault["loc"]) if isinstance(part, str)), "wanted")
    subject = "The request" if name in ("wanted", "body") else f"“{name}”"
    if kind in _RULES:
        return f"{subject} {_RULES[kind].format(**fault.get('ctx', {}))}."
    wanted = _KINDS.get(kind.partition("_")[0]) if kind != "string_pattern_mismatch" else None
    return f"{subject} must be {wanted}." if wanted else f"{subject} is not in a form that can be used."
