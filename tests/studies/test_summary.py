from annotation.studies.payment import delete_ids
from tests.exports.exported import exported, released, rows_of
from tests.studies.links import from_prolific, make_link
from workflows.participants import set_excluded, withdraw_data

QUESTIONS = "Age | number | at least 18\nLanguage"


def test_a_release_sums_its_participants_up_and_names_no_rare_reply(project, cast):
    study = make_link(project, people_a_word=10, words_each=1, design={"background_questions": QUESTIONS})
    replies = [
        (20, "English"),
        (22, "english "),
        (27, "English"),
        (31, "Cornish"),
        (90, "Manx"),
        (70, "Welsh"),
        (17, "x"),
    ]
    for number, (age, language) in enumerate(replies):
        visitor = from_prolific(study, f"secret{number}").consent(background_0=age, background_1=language)
        if number < 3:
            visitor.work()
    from_prolific(study, "shy").send("", decline="")
    raters = {each.participant_id: each.rater for each in study.participations.all()}
    set_excluded(rater=raters["secret4"], excluded=True, reason="Too fast", by=cast.admin)
    withdraw_data(rater=raters["secret5"], by=None)
    delete_ids(study=study, by=cast.admin)

    release = released(project, "1.0")
    methods = release.summary["methods"]
    assert "We recruited 5 participants through Prolific, of whom 3 finished" in methods
    assert "Another 1 was screened out" in methods and "Consent was declined 1 time" in methods
    assert "To “Age”, the mean reply was 25.0 (SD = 5.0, range 20 to 31, n = 4)." in methods
    assert "To “Language”, 3 replied “English” and 1 something else." in methods
    assert "participants.csv" in release.summary["files"]
    people = exported(project, "participants")
    assert b"secret" not in people
    assert sorted(row["background: Language"] for row in rows_of(people) if row["excluded"] == "true") == ["Manx"]
