"""Run a chosen job in this process."""

from webapp.jobs import claims
from webapp.jobs.models import Job
from webapp.review.tasks import take_turn


def claim(job_id, worker="test"):
    return claims.claim(Job.objects.get(pk=job_id), worker)


def give_a_turn(job_id, work=take_turn, worker="test"):
    if held := claim(job_id, worker):
        claims.perform(held, work)
