from django.urls import include, path

from workflows import views

routes = [
    path("sets/<int:pk>/choose/", views.choose_set, name="choose-set"),
    path("sets/<int:pk>/describe/", views.describe_file, name="describe-file"),
    path("sources/<int:pk>/terms/", views.describe_source, name="describe-source"),
    path("model/suggestions/<int:pk>/terms/", views.describe_source, {"suggests": True}, name="describe-suggester"),
    path("coding/sample/source/", views.choose_source, name="choose-source"),
    path("coding/duplicates/settle/", views.settle_duplicates, name="settle-duplicates"),
    path("features/<int:pk>/merge/", views.merge_feature, name="merge-feature"),
    path("features/<int:pk>/unmerge/", views.undo_merge, name="undo-merge"),
    path("model/suggestions/<int:pk>/remove/", views.remove_source, name="remove-suggestion-source"),
    path("model/suggestions/<int:pk>/delete-phrases/", views.delete_phrases, name="delete-phrases"),
    path("raters/<int:pk>/exclude/", views.exclude_rater, name="exclude-rater"),
    path("listing/lists/<int:pk>/leave-out/", views.leave_out_list, name="leave-out-list"),
    path("raters/<int:pk>/erase/", views.erase_rater, name="erase-rater"),
    path("study/links/<int:pk>/returned/", views.returned_submissions, name="returned-submissions"),
    path("withdraw/", views.withdraw, name="withdraw"),
    path("demo/", views.fill_demo, name="fill-demo"),
]
urlpatterns = [
    path("new/demo/", views.start_demo, name="start-demo"),
    path("p/<slug:slug>/", include(routes)),
    path("s/<slug:token>/withdraw/", views.withdraw, name="study-withdraw"),
]
