"""Run a chosen job in this process."""

from webapp.config.tasks import take_turn
from webapp.jobs import claims
from webapp.jobs.models import Job


def claim(job_id, worker="test"):
    return claims.claim(Job.objects.get(pk=job_id), worker)


def give_a_turn(job_id, work=take_turn, worker="test"):
    if held := claim(job_id, worker):
        claims.perform(held, work)
