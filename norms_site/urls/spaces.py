from django.urls import include, path

from modelling.views import space_comparisons, spaces

_routes = [
    path("", spaces.spaces, name="space"),
    path("add/", spaces.add_space, name="add-space"),
    path("build/", spaces.build_space, name="build-space"),
    path("<int:pk>/", spaces.space_card, name="space-card"),
    path("<int:pk>/choose/", spaces.choose_space, name="choose-space"),
    path("<int:pk>/retry/", spaces.retry_space, name="retry-space"),
    path("<int:pk>/remove/", spaces.remove_space, name="remove-space"),
    path("<int:pk>/export/", spaces.export_space, name="export-space"),
    path("compare/", space_comparisons.compare_spaces, name="compare-spaces"),
    path("compare/<int:pk>/", space_comparisons.comparison, name="space-comparison"),
    path("compare/<int:pk>/cancel/", space_comparisons.cancel_comparison, name="cancel-space-comparison"),
    path("compare/<int:pk>/plot.<slug:format>", space_comparisons.comparison_plot, name="space-comparison-plot"),
]

urlpatterns = [path("p/<slug:slug>/spaces/", include(_routes))]
