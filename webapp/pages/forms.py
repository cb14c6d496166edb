from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.http import QueryDict

from webapp.accounts.models import Role, User

PASSWORD_RULES = "At least 8 characters. Not a common password, not only digits, and not like your name."


class AccountForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta(UserCreationForm.Meta):  # type: ignore[name-defined,misc]
        model = User
        help_texts = {"username": "Letters, digits and @ . + - _"}  # noqa: RUF012

    def __init__(self, data: QueryDict | None) -> None:
        super().__init__(data)
        self.fields["password1"].help_text = PASSWORD_RULES
        self.fields["password2"].help_text = ""


class FirstAccountForm(AccountForm):
    team = forms.CharField(label="Team name", max_length=80, initial="My team")


class TeamForm(forms.Form):
    name = forms.CharField(label="Team name", max_length=80, widget=forms.TextInput({"autofocus": True}))


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
