from django.urls import include, path

from annotation.tasks.verifying import design_views, ruling_views

routes = [
    path("disputes/", ruling_views.disputes, name="disputes"),
    path("pairs/<int:concept>/<int:feature>/", ruling_views.pair, name="pair"),
    path("proposals/<int:pk>/rule/", ruling_views.rule, name="rule"),
    path("study/", design_views.design, name="design"),
    path("study/preset/", design_views.use_preset, name="use-preset"),
    path("study/checks/", design_views.check_questions, name="checks"),
    path("study/checks/draw/", design_views.draw_checks, name="draw-checks"),
    path("quality/", ruling_views.quality, name="quality"),
]
urlpatterns = [path("p/<slug:slug>/", include(routes))]
