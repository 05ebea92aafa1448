"""Who may use each route. A route that is not here fails `test_routes.py`."""

from django.urls import URLResolver, get_resolver

# Outside projects. "creator" is the site's admin, or a researcher in any project.
RULES = {
    "anyone": "health sign-in set-password join study-entry",
    "study": """
        study-withdraw study-done study-attention study-picture
        study-verify study-verify-next study-verify-answer study-verify-unknown study-verify-practice
        study-verify-write-in study-verify-features
        study-list study-list-next study-list-answer study-list-unknown study-list-practice
    """,
    "signed-in": "home landing sign-out account api-tokens withdraw-api-token api-reference api-document",
    "creator": "start-from-file start-from-words start-from-mcrae start-demo vector-download",
    "site admin": "language-model",
    "participant": "project consent verify-practice withdraw verify verify-next verify-answer "
    "verify-unknown verify-write-in verify-features list list-next list-answer list-unknown list-practice picture",
    "researcher": """
        concepts concept concept-measures features feature feature-measures history norm-sets fill-demo
        import upload-judgements upload confirm-upload discard-upload
        words add-words word-matches word withdraw-word restore-word word-spelling take-back-match
        rounds round-progress round-workload propose-again ask-feature run plan simulate simulation cancel-simulation
        stop-going-on suggestions suggestion-estimate suggestion-source suggestions-from-project ask-all-suggestions
        add-feature delete-phrases poorly-served
        space space-card export-space compare-spaces space-comparison cancel-space-comparison space-comparison-plot
        explore explore-neighbours explore-feature explore-feature-options explore-compose explore-compare
        explore-analogy explore-map explore-map-links explore-suggest explore-progress
        checks draw-checks quality rater exclude-rater disputes pair rule write-ins decide-write-in
        flagged-lists leave-out-list
        listers listing-word propose-coding coding-progress cancel-coding code-word decide-codes coding-options
        coded-features coded-feature second-coder code-blind sample coding-queue coded-answers audit judge-audit
        block block-cost confirm-block-spellings block-update update-block block-map block-cells ask-about-cell
        duplicates settle-duplicates
        pictures cancel-picture-upload word-picture remove-picture save-phrases
        edit-feature retire-feature merge-feature undo-merge
        word-pairs unmatched-words fitness fitness-figure thin-words alike-words add-ratings remove-ratings
        export export-stimuli export-similarity export-records export-preview
        download prediction-file prepare-predictions download-predictions
        releases make-release compare-releases download-differences release cancel-release download-release
        release-figure
    """,
    "researcher reads, admin changes": """
        publish-sample free-text variables choose-route language-model-coder
        people project-settings listing listing-design coding design studies model-settings
        language strings string-file headings blocks block-language-model
    """,
    "admin": """
        choose-goal choose-source choose-set describe-file describe-source describe-suggester
        change-member password-link withdraw-invitation delete-project take-back-import
        ask-language-model stop-language-model new-feature-share remove-suggestion-source list-poorly-served
        start-round cancel-round use-run add-space build-space choose-space retry-space remove-space
        set-listers use-preset study set-study-state erase-rater
        study-budget returned-submissions private-file delete-ids
        offline-exports upload-results offline-export free-offline-export new-offline-export
        change-block-words start-block go-on-with-block pause-block close-block delete-block stop-block-language-model
        more-lists more-questions draw-calibration end-calibration
    """,
}
RULE_OF = {name: rule for rule, names in RULES.items() for name in names.split()}


def routes(patterns=None, parameters=()):
    """Each route's name and parameters. The REST API takes tokens only, and tests/api/test_access.py walks it."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        names = (*parameters, *pattern.pattern.converters)
        if not isinstance(pattern, URLResolver):
            yield pattern.name, names
        elif pattern.namespace != "api":
            yield from routes(pattern.url_patterns, names)
