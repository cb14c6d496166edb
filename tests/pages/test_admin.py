import io

import pytest
from django.contrib import admin
from django.urls import reverse
from PIL import Image

from webapp.detections.models import Line

EDITABLE = {"user", "team", "membership", "accessattempt", "accesslog", "accessfailurelog"}


@pytest.fixture
def operator(people):
    people.outsider.user.is_staff = people.outsider.user.is_superuser = True
    people.outsider.user.save()
    return people.outsider.client


def test_the_operator_sees_every_table_and_can_change_only_accounts(people, operator, act, notice):
    act("check", *notice.lines, asset=notice.asset.pk, page=1)
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        assert operator.get(reverse(f"{name}_changelist")).status_code == 200
        assert people.admin.client.get(reverse(f"{name}_changelist")).url.startswith("/admin/login/")
        if row := model.objects.first():
            assert operator.get(reverse(f"{name}_change", args=[row.pk])).status_code == 200
        if row and model._meta.model_name not in EDITABLE:
            addresses = [
                reverse(f"{name}_add"),
                *(reverse(f"{name}_{verb}", args=[row.pk]) for verb in ("change", "delete")),
            ]
            assert [operator.post(address, {"post": "yes"}).status_code for address in addresses] == [403] * 3


def test_detections_are_shown_as_crops_to_the_operator_alone(people, operator, notice):
    address = reverse("admin:line-crop", args=[Line.objects.filter(rejected=False).first().pk])
    assert f'src="{address}"' in operator.get(reverse("admin:detections_line_changelist")).text
    assert Image.open(io.BytesIO(operator.get(address).content)).height == 72
    assert people.admin.client.get(address).status_code == 302
    people.admin.user.is_staff = True
    people.admin.user.save()
    assert people.admin.client.get(address).status_code == 403
