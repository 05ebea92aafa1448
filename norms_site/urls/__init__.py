from django.urls import include, path

# Routes are tried in order, and nearly all of a crowd's requests are answers.
PARTS = ["verifying", "accounts", "norms", "importing", "training", "spaces", "explorer", "exporting", "api"]

urlpatterns = [path("", include(f"norms_site.urls.{part}")) for part in PARTS]
