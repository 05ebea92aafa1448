"""How the contract suite gives each task work, answers it, and reads what counts."""

from collections import Counter
from uuid import uuid4

from tests.listers import ask
from tests.rating import propose, set_design


class Verifying:
    exported_answer = "yes"

    def add_work(self, project, words, people):
        set_design(project, answers_needed=people, answers_at_most=people, check_every=0)
        propose(project, words, ["has_fur"])

    def answer(self, screen):
        return {"question": screen["questions"][0]["id"], "answer": "yes", "token": uuid4()}

    def counted(self, project):
        return +Counter(dict(project.proposals.values_list("concept__label", "yes")))


class Listing:
    exported_answer = ["has fur"]

    def add_work(self, project, words, people):
        ask(project, words, people)

    def answer(self, screen):
        return {"assignment": screen["assignment"], "text": "has fur"}

    def counted(self, project):
        return +Counter(dict(project.listing_words.values_list("concept__label", "listers")))


DRIVERS = {"verify": Verifying(), "list": Listing()}
