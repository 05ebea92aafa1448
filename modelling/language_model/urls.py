from django.urls import path

from modelling.language_model import views

urlpatterns = [path("language-model/", views.language_model, name="language-model")]
