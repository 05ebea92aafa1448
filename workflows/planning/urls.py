from django.urls import include, path

from workflows.planning import views

routes = [
    path("plan/", views.plan, name="plan"),
    path("plan/choose/", views.choose, name="choose-route"),
    path("model/simulations/", views.simulate, name="simulate"),
]
urlpatterns = [path("p/<slug:slug>/", include(routes))]
