from django.urls import path

from annotation.views import word_matches, words
from norms.views import importing

urlpatterns = [
    path("new/file/", importing.start_from_file, name="start-from-file"),
    path("new/mcrae/", importing.start_from_mcrae, name="start-from-mcrae"),
    path("new/sample/", importing.start_from_sample, name="start-from-sample"),
    path("p/<slug:slug>/import/", importing.imports, name="import"),
    path("p/<slug:slug>/import/judgements/", importing.upload_judgements, name="upload-judgements"),
    path("p/<slug:slug>/import/<int:pk>/", importing.upload, name="upload"),
    path("p/<slug:slug>/import/<int:pk>/confirm/", importing.confirm_upload, name="confirm-upload"),
    path("p/<slug:slug>/import/<int:pk>/discard/", importing.discard_upload, name="discard-upload"),
    path("p/<slug:slug>/words/", words.words, name="words"),
    path("p/<slug:slug>/words/add/", words.add_words, name="add-words"),
    path("p/<slug:slug>/words/matches/", word_matches.word_matches, name="word-matches"),
    path("p/<slug:slug>/words/<int:pk>/", words.word, name="word"),
    path("p/<slug:slug>/words/<int:pk>/withdraw/", words.set_withdrawn, {"withdrawn": True}, name="withdraw-word"),
    path("p/<slug:slug>/words/<int:pk>/restore/", words.set_withdrawn, {"withdrawn": False}, name="restore-word"),
]
