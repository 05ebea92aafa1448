from importlib import import_module

from django.apps import AppConfig, apps
from django.db.models.signals import pre_migrate


class SiteConfig(AppConfig):
    name = "norms_site"

    def ready(self) -> None:
        from norms_site.preparing import back_up_before_migrating

        # Loaded here and not in the package, so that commands without a database never load Celery.
        import_module("norms_site.celery")
        # The signal is sent once for each app, before any of them migrates.
        pre_migrate.connect(back_up_before_migrating, sender=apps.get_app_config("norms"))
