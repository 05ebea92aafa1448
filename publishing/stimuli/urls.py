from django.urls import include, path

from publishing.stimuli import measure_views, pair_views, variable_views

routes = [
    path("concepts/", measure_views.concepts, name="concepts"),
    path("concepts/<int:pk>/measures/", measure_views.concept_measures, name="concept-measures"),
    path("features/", measure_views.features, name="features"),
    path("features/<int:pk>/measures/", measure_views.feature_measures, name="feature-measures"),
    path("variables/", variable_views.variables, name="variables"),
    path("variables/<int:pk>/unmatched/", variable_views.unmatched, name="unmatched-words"),
    path("word-pairs/", pair_views.word_pairs, name="word-pairs"),
]
urlpatterns = [path("p/<slug:slug>/", include(routes))]
