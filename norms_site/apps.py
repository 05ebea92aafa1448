from importlib import import_module

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "norms_site"

    def ready(self) -> None:
        # Loaded here and not in the package, so that commands without a database never load Celery.
        import_module("norms_site.celery")
