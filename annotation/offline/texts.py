"""What an exported study says to participants, apart from the design's own texts. All is in the active language."""

from django.utils.translation import gettext as _

from annotation.languages.scripts import script_texts
from annotation.models import Design, Recruiter, Stimulus, Study
from annotation.studies.recruiters import ID_PLACEHOLDER, return_address, way_back


def interface_texts(study: Study, design: Design) -> dict[str, str]:
    """Whoever shows one fills its placeholders."""
    shared = script_texts()
    return {
        "consent": _("Before you start"),
        "agree": _("I have read this, and I agree to take part"),
        "decline": _("I do not consent"),
        "yourId": _("Your ID on %(site)s") % {"site": Recruiter(study.recruiter).label},
        "optional": _("You may leave this out."),
        "writeNumber": _("Please write a number, in digits."),
        "continue": _("Continue"),
        "start": _("Start"),
        "whatToDo": _("What to do"),
        "instructions": _("Instructions"),
        "example": _("For %(word)s, someone might write:"),
        "practice": _("A little practice"),
        "checkAnswers": _("Check my answers"),
        "practiceResult": _("How you did"),
        "right": _("Right"),
        "wrong": _("Not quite"),
        "tryIt": _("Try it for %(word)s"),
        "listingResult": _("That is the idea"),
        "noWrongAnswers": _("There are no wrong answers. Write as many as come to mind, one on each line."),
        "youWrote": _("For %(word)s, you wrote:"),
        "othersWrite": _("Someone else might write:"),
        "oneALine": _("Write one feature on each line. Enter takes you to the next."),
        "line": shared["line"],
        "leaveWord": _("Leave this word, and drop what you have written for it?"),
        "missing": _("Is a feature missing?"),
        "keys": _("Keys:"),
        "attention": _("One question"),
        "picture": shared["picture"],
        "pictureMissing": _("The next picture has not loaded yet. We keep trying."),
        "wait": _("One moment…"),
        "withdraw": _("Stop and withdraw my data"),
        "withdrawQuestion": _("Stop now? None of your answers will be used."),
        "notSaved": _("Your answers could not be sent"),
        "sendFile": _(
            "Please try again. If that does not help, download your answers and send the file to the researcher."
        ),
        "tryAgain": _("Try again"),
        "download": _("Download my answers"),
        "fileSaved": _("You have finished. Please send the file with your answers to the researcher."),
        "code": _("Your completion code"),
        "title": _("Word study"),
        **(_picture_texts() if design.stimulus == Stimulus.PICTURE else _word_texts()),
    }


def _word_texts() -> dict[str, str]:
    return {
        "place": script_texts()["place"],
        "next": _("Next word"),
        "unknown": _("I don’t know this word"),
        "nothingWritten": _("You have written nothing for this word. Press “Next word” again to leave it empty."),
    }


def _picture_texts() -> dict[str, str]:
    return {
        "place": script_texts()["picturePlace"],
        "next": _("Next picture"),
        "unknown": _("I don’t know what this is"),
        "nothingWritten": _("You have written nothing for this picture. Press “Next picture” again to leave it empty."),
    }


def endings(study: Study, design: Design) -> dict[str, dict[str, str]]:
    """By outcome. An address may hold `ID_PLACEHOLDER`."""
    finished = _ending(
        study, _("Thank you"), _("You have finished, and all your answers are saved."), return_address(study)
    )
    is_credited = study.recruiter == Recruiter.SONA and finished["address"]
    finished |= {"label": _("Get my credit")} if is_credited else {"code": study.completion_code}
    screened = _(
        "This study needs people with a different background, so it ends here for you. Your replies were not kept."
    )
    declined = _("Thank you for considering this study. Nothing that you entered on the last page was kept.")
    debriefing = {"debriefing": design.debriefing}
    return {
        "finished": finished | debriefing,
        "screened": _ending(study, _("Thank you"), screened, study.screened_out_url),
        "declined": _ending(study, _("You are not taking part"), declined, study.declined_url),
        "withdrawn": _ending(study, _("You are not taking part"), _("None of your answers will be used."), "")
        | debriefing,
    }


def _ending(study: Study, title: str, text: str, address: str) -> dict[str, str]:
    return {"title": title, "text": text, "address": address, "label": way_back(study, address, ID_PLACEHOLDER).label}
