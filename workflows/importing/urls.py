from django.urls import include, path

from workflows.importing import views

routes = [
    path("", views.imports, name="import"),
    path("judgements/", views.upload_judgements, name="upload-judgements"),
    path("<int:pk>/", views.upload, name="upload"),
    path("<int:pk>/confirm/", views.confirm_upload, name="confirm-upload"),
    path("<int:pk>/discard/", views.discard_upload, name="discard-upload"),
    path("files/<int:pk>/take-back/", views.take_back, name="take-back-import"),
]
urlpatterns = [
    path("new/file/", views.start_from_file, name="start-from-file"),
    path("new/words/", views.start_from_words, name="start-from-words"),
    path("new/mcrae/", views.start_from_mcrae, name="start-from-mcrae"),
    path("p/<slug:slug>/study/offline/results/", views.upload_results, name="upload-results"),
    path("p/<slug:slug>/import/", include(routes)),
]
