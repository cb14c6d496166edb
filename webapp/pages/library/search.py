"""The search page."""

from itertools import accumulate

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from webapp.accounts.models import Membership
from webapp.engine import search_keys
from webapp.engine.results import ROLES
from webapp.pages.access import team_view
from webapp.pages.review import serializers
from webapp.search import finding

PAGE_SIZE = 30  # hits; each loads a crop


class SearchForm(forms.Form):
    q = forms.CharField(max_length=finding.LONGEST_QUERY, required=False)
    kind = forms.ChoiceField(choices=[("", "Any"), ("image", "Images"), ("video", "Videos")], required=False)
    role = forms.ChoiceField(choices=[("", "Any"), *((role, role.title()) for role in ROLES)], required=False)
    since, until = (forms.DateField(required=False, widget=forms.DateInput({"type": "date"})) for _ in range(2))
    after = forms.IntegerField(min_value=-(2**62), max_value=2**62, required=False)


@team_view()
@require_safe
def show(request: HttpRequest, membership: Membership) -> HttpResponse:
    form, hits, text = SearchForm(request.GET), [], ""
    if form.is_valid():
        text, *filters = (form.cleaned_data[name] for name in ("q", "kind", "role", "since", "until"))
        hits = finding.find(membership.team, finding.Query(text, *filters), PAGE_SIZE + 1, form.cleaned_data["after"])
    rows = [
        {
            "hit": hit,
            "parts": _around(hit.entry.text, text),
            "where": serializers.where(hit.entry),
            "address": serializers.address(hit.entry),
            "crop": serializers.crop(hit.entry),
        }
        for hit in hits[:PAGE_SIZE]
    ]
    after = hits[-2].cursor if len(hits) > PAGE_SIZE else None
    context = {"membership": membership, "form": form, "text": text, "rows": rows, "after": after}
    return render(request, "search/page.html", context)


def _around(text: str, sought: str) -> tuple[str, str, str]:
    """The text before what was sought, that itself, and the text after it."""
    forms_ = [search_keys.fuzzy_key(character) for character in text]
    ends, sought = list(accumulate(map(len, forms_))), search_keys.fuzzy_key(sought).replace(" ", "")
    if (at := "".join(forms_).find(sought)) < 0:
        return text, "", ""
    first, last = sum(end <= at for end in ends), sum(end < at + len(sought) for end in ends) + 1
    return text[:first], text[first:last], text[last:]
