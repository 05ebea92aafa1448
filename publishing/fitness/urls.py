from django.urls import include, path

from publishing.fitness import views

routes = [
    path("", views.report, name="fitness"),
    path("figure/", views.figure, name="fitness-figure"),
    path("thin/", views.word_list, {"kind": "thin"}, name="thin-words"),
    path("alike/", views.word_list, {"kind": "alike"}, name="alike-words"),
    path("more-lists/", views.more_lists, name="more-lists"),
    path("more-questions/", views.more_questions, name="more-questions"),
    path("calibration/draw/", views.draw_sample, name="draw-calibration"),
    path("calibration/end/", views.end_calibration, name="end-calibration"),
    path("ratings/", views.add_ratings, name="add-ratings"),
    path("ratings/<int:pk>/remove/", views.remove_ratings, name="remove-ratings"),
]
urlpatterns = [path("p/<slug:slug>/fitness/", include(routes))]
