from django.urls import include, path

from modelling.simulations import views

routes = [
    path("<int:pk>/", views.simulation, name="simulation"),
    path("<int:pk>/cancel/", views.cancel_simulation, name="cancel-simulation"),
]
urlpatterns = [path("p/<slug:slug>/model/simulations/", include(routes))]
