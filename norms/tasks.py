from celery import shared_task
from django.apps import apps

from norms.jobs import perform


@shared_task
def perform_job(model_label: str, job_id: int) -> None:
    if job := apps.get_model(model_label).objects.filter(pk=job_id).first():
        perform(job)
