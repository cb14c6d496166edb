from django import forms
from django.conf import settings
from django.contrib.auth.forms import UserCreationForm
from django.http import QueryDict

from webapp.accounts.models import Role, User
from webapp.engine import timecodes
from webapp.engine.selection import Selection
from webapp.engine.zoo.names import PRESETS

PASSWORD_RULES = "At least 8 characters. Not a common password, not only digits, and not like your name."
_EMAIL_HELP = "Optional. It is used only to send you a link if you forget your password."


class AccountForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta(UserCreationForm.Meta):  # type: ignore[name-defined,misc]
        model, fields = User, ("username", "email")
        help_texts = {"username": "Letters, digits and @ . + - _"}  # noqa: RUF012

    def __init__(self, data: QueryDict | None) -> None:
        super().__init__(data)
        self.fields["password1"].help_text = PASSWORD_RULES
        self.fields["password2"].help_text = ""
        self.fields["email"].help_text = _EMAIL_HELP
        if not settings.SENDS_MAIL:
            del self.fields["email"]


class EmailForm(forms.Form):
    email = forms.EmailField(label="Email address", max_length=254, required=False, help_text=_EMAIL_HELP)
    password = forms.CharField(label="Your password", strip=False, widget=forms.PasswordInput)


class ForgottenForm(forms.Form):
    email = forms.EmailField(label="Email address", max_length=254, widget=forms.EmailInput({"autofocus": True}))


class TokenForm(forms.Form):
    name = forms.CharField(max_length=80)
    is_read_only = forms.BooleanField(required=False)


class FirstAccountForm(AccountForm):
    team = forms.CharField(label="Team name", max_length=80, initial="My team")


class TeamForm(forms.Form):
    name = forms.CharField(label="Team name", max_length=80, widget=forms.TextInput({"autofocus": True}))


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)


class TimeField(forms.Field):
    def to_python(self, value: str | None) -> float | None:
        try:
            return timecodes.parse(value) if value and value.strip() else None
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error


class ReadingForm(forms.Form):
    """How to read an asset again. The selection is for videos, and a field that is left empty sets none."""

    models = forms.ChoiceField(choices=[(name, name) for name in PRESETS], required=False)
    start, end = TimeField(required=False), TimeField(required=False)
    left, top, right, bottom = (forms.FloatField(required=False) for _ in range(4))

    def __init__(self, data: QueryDict, duration: float | None) -> None:
        super().__init__(data)
        self._duration = duration

    def clean(self) -> None:
        given = {name: value for name, value in self.cleaned_data.items() if value is not None}
        if self._duration and given.get("start", 0) >= self._duration:
            raise forms.ValidationError(f"It ends at {timecodes.clock(self._duration)}, before that start.")
        sides = [given.get(name, whole) for name, whole in (("left", 0), ("top", 0), ("right", 100), ("bottom", 100))]
        try:
            self.selection = Selection.in_percent(given.get("start", 0.0), given.get("end"), sides)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error
