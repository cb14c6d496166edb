"""Creating teams, and their members and invitations."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from webapp.accounts import audit, links, passwords, teams
from webapp.accounts.models import Membership, Role
from webapp.jobs import queue
from webapp.pages.access import link_to, logged_in_user, team_view
from webapp.pages.forms import RoleForm, TeamForm

LAST_TEAM = "last_team"  # a session key
_NEW_LINK = "new_link"  # the session's key for an invitation that is shown once
_PASSWORD_LINK = "password_link"  # the same for a password link


def home(request: HttpRequest) -> HttpResponse:
    team_ids = [str(membership.team_id) for membership in logged_in_user(request).memberships.order_by("created_at")]
    if not team_ids:
        return redirect("new-team")
    last = request.session.get(LAST_TEAM)
    return redirect("library", last if last in team_ids else team_ids[0])


def create(request: HttpRequest) -> HttpResponse:
    form = TeamForm(request.POST or None)
    if teams.may_create_teams(logged_in_user(request)) and form.is_valid():
        return redirect("library", teams.create_team(form.cleaned_data["name"], logged_in_user(request)).pk)
    return render(request, "teams/new.html", {"form": form})


@team_view()
@require_safe
def members(request: HttpRequest, membership: Membership) -> HttpResponse:
    context = {
        "membership": membership,
        "password_link": request.session.pop(f"{_PASSWORD_LINK}:{membership.team_id}", None),
        "members": membership.team.memberships.select_related("user").order_by("user__username"),
        "invitations": links.open_invitations().filter(team=membership.team).order_by("-created_at"),
        "roles": Role.choices,
        "new_link": request.session.pop(f"{_NEW_LINK}:{membership.team_id}", None),
    }
    return render(request, "teams/members.html", context)


@team_view(Role.ADMIN)
@require_POST
def change_role(request: HttpRequest, membership: Membership, member_id: UUID) -> HttpResponse:
    member = get_object_or_404(membership.team.memberships, pk=member_id)
    try:
        teams.change_role(member, _chosen_role(request))
        audit.record(membership, "gave the role", f"{member.role} to {member.user}")
        queue.announce(membership.team_id)
        messages.success(request, f"{member.user} now has the role {member.role}.")
    except teams.LastAdmin as error:
        messages.error(request, str(error))
    return redirect("members", membership.team_id)


@team_view()
@require_POST
def remove_member(request: HttpRequest, membership: Membership, member_id: UUID) -> HttpResponse:
    member = get_object_or_404(membership.team.memberships, pk=member_id)
    leaving = member == membership
    if not (leaving or membership.is_admin):
        raise PermissionDenied("Only an admin can remove a teammate.")
    try:
        teams.remove(member)
    except teams.LastAdmin as error:
        messages.error(request, str(error))
        return redirect("members", membership.team_id)
    audit.record(membership, "removed", member.user)
    queue.announce(membership.team_id)  # which closes their sockets
    messages.success(request, f"{member.user} is no longer in {membership.team}.")
    return redirect("home") if leaving else redirect("members", membership.team_id)


@team_view(Role.ADMIN)
@require_POST
def invite(request: HttpRequest, membership: Membership) -> HttpResponse:
    token = links.invite(membership, _chosen_role(request))
    request.session[f"{_NEW_LINK}:{membership.team_id}"] = link_to(request, "join", token)
    return redirect("members", membership.team_id)


@team_view(Role.ADMIN)
@require_POST
def withdraw(request: HttpRequest, membership: Membership, invitation_id: UUID) -> HttpResponse:
    get_object_or_404(membership.team.invitations, pk=invitation_id).delete()
    audit.record(membership, "withdrew", "an invitation")
    messages.success(request, "The link no longer works.")
    return redirect("members", membership.team_id)


@team_view(Role.ADMIN)
@require_POST
def password_link(request: HttpRequest, membership: Membership, member_id: UUID) -> HttpResponse:
    member = get_object_or_404(membership.team.memberships, pk=member_id)
    if passwords.may_reset(membership.user, member.user):
        link = link_to(request, "reset", passwords.hand_out(member, membership))
        request.session[f"{_PASSWORD_LINK}:{membership.team_id}"] = {"name": member.user.username, "link": link}
    else:
        messages.error(request, f"{member.user} has access beyond your teams, so only the site's operator can do that.")
    return redirect("members", membership.team_id)


def _chosen_role(request: HttpRequest) -> str:
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise BadRequest("Unknown role")
    return str(form.cleaned_data["role"])
