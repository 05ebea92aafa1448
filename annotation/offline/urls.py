from django.urls import include, path

from annotation.offline import views

in_project = [
    path("offline/", views.exports, name="offline-exports"),
    path("offline/<int:number>/", views.export, name="offline-export"),
    path("offline/<int:number>/free/", views.free_export, name="free-offline-export"),
    path("links/<int:pk>/export/", views.new_export, name="new-offline-export"),
]
urlpatterns = [path("p/<slug:slug>/study/", include(in_project))]
