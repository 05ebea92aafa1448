from django.urls import path

from annotation.views import exporting

urlpatterns = [
    path("p/<slug:slug>/export/", exporting.export, name="export"),
    path("p/<slug:slug>/export/<slug:format>/", exporting.download, name="download"),
]
