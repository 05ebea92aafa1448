import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "norms_site.settings")
app = Celery("normsmith")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Web threads look the app up, and without this would find Celery's unconfigured one.
app.set_default()
