from django.urls import include, path

from norms.browsing import views

routes = [
    path("concepts/<int:pk>/", views.concept, name="concept"),
    path("features/<int:pk>/", views.feature, name="feature"),
    path("sets/", views.norm_sets, name="norm-sets"),
    path("history/", views.history, name="history"),
]
urlpatterns = [path("p/<slug:slug>/", include(routes))]
