from django.urls import include, path

from annotation.tasks.listing import views

routes = [
    path("", views.words, name="listing"),
    path("design/", views.listing_design, name="listing-design"),
    path("people/", views.listers, name="listers"),
    path("flagged/", views.flagged_lists, name="flagged-lists"),
    path("words/<int:pk>/", views.word, name="listing-word"),
    path("words/<int:pk>/listers/", views.set_listers, name="set-listers"),
]
urlpatterns = [path("p/<slug:slug>/listing/", include(routes))]
