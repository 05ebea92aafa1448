from django.urls import include, path

from annotation.blocks import judging_views, map_views, views

of_one = [
    path("", views.block, name="block"),
    path("cost/", views.cost, name="block-cost"),
    path("words/", views.change_words, name="change-block-words"),
    path("spellings/", views.confirm_spellings, name="confirm-block-spellings"),
    path("start/", views.start, name="start-block"),
    path("update/", views.update_progress, name="block-update"),
    path("try-again/", views.try_again, name="update-block"),
    path("go-on/", views.go_on, name="go-on-with-block"),
    path("pause/", views.pause, name="pause-block"),
    path("close/", views.close, name="close-block"),
    path("delete/", views.delete, name="delete-block"),
    path("map/", map_views.heat_map, name="block-map"),
    path("map/cells/", map_views.map_cells, name="block-cells"),
    path("map/ask/", map_views.ask_about_cell, name="ask-about-cell"),
    path("language-model/", judging_views.language_model, name="block-language-model"),
    path("language-model/stop/", judging_views.stop_language_model, name="stop-block-language-model"),
]
urlpatterns = [
    path("p/<slug:slug>/blocks/", views.blocks, name="blocks"),
    path("p/<slug:slug>/blocks/<int:pk>/", include(of_one)),
]
