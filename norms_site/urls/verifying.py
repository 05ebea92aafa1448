from django.urls import URLPattern, include, path

from annotation.views import curation, overview, review, studies, taking_part, verify


def answering(prefix: str) -> list[URLPattern]:
    """The same pages serve a project's members and a study's participants."""
    return [
        path("practice/", taking_part.practice, name=f"{prefix}practice"),
        path("withdraw/", taking_part.withdraw, name=f"{prefix}withdraw"),
        path("verify/", verify.verify, name=f"{prefix}verify"),
        path("verify/next/", verify.next_screen, name=f"{prefix}verify-next"),
        path("verify/answer/", verify.answer, name=f"{prefix}verify-answer"),
        path("verify/unknown/", verify.unknown_word, name=f"{prefix}verify-unknown"),
        path("verify/write-in/", verify.write_in, name=f"{prefix}verify-write-in"),
        path("verify/features/", verify.feature_wordings, name=f"{prefix}verify-features"),
    ]


in_project = [
    *answering(""),
    path("", overview.overview, name="project"),
    path("consent/", taking_part.consent, name="consent"),
    path("study/", studies.protocol, name="protocol"),
    path("study/preset/", studies.use_preset, name="use-preset"),
    path("study/checks/", studies.check_questions, name="checks"),
    path("study/checks/draw/", studies.draw_checks, name="draw-checks"),
    path("study/links/", studies.study_list, name="studies"),
    path("study/links/<int:pk>/", studies.study, name="study"),
    path("study/links/<int:pk>/state/", studies.set_study_state, name="set-study-state"),
    path("quality/", review.quality, name="quality"),
    path("raters/<int:pk>/", review.rater, name="rater"),
    path("raters/<int:pk>/exclude/", review.exclude_rater, name="exclude-rater"),
    path("raters/<int:pk>/erase/", review.erase_rater, name="erase-rater"),
    path("disputes/", review.disputes, name="disputes"),
    path("pairs/<int:concept>/<int:feature>/", review.pair, name="pair"),
    path("proposals/<int:pk>/rule/", review.rule, name="rule"),
    path("write-ins/", curation.write_in_queue, name="write-ins"),
    path("write-ins/<int:pk>/", curation.decide_write_in, name="decide-write-in"),
    path("features/<int:pk>/edit/", curation.edit_feature, name="edit-feature"),
    path("features/<int:pk>/retire/", curation.retire_feature, name="retire-feature"),
    path("features/<int:pk>/merge/", curation.merge_feature, name="merge-feature"),
    path("features/<int:pk>/unmerge/", curation.undo_merge, name="undo-merge"),
]
in_study = [
    *answering("study-"),
    path("", taking_part.entry, name="study-entry"),
    path("done/", taking_part.done, name="study-done"),
]
urlpatterns = [path("p/<slug:slug>/", include(in_project)), path("s/<slug:token>/", include(in_study))]
