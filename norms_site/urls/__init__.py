from django.urls import include, path

PARTS = ["accounts", "norms", "importing", "training", "spaces", "explorer", "verifying", "exporting", "api"]

urlpatterns = [path("", include(f"norms_site.urls.{part}")) for part in PARTS]
