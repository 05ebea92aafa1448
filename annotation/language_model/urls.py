from django.urls import path

from annotation.language_model import views

urlpatterns = [path("p/<slug:slug>/coding/language-model/", views.coder, name="language-model-coder")]
