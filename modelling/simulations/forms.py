from dataclasses import asdict
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef

from modelling.evaluation.simulation import MOST_ROUNDS, Plan
from modelling.evaluation.splits import FEWEST_CONCEPTS
from modelling.models import Setup
from modelling.runs.forms import MODELS
from norms.errors import UserError
from norms.models import Entry, Origin, Project

MOST_SEEDS_ON_A_PAGE = 10


class SimulationForm(forms.Form):
    models = forms.MultipleChoiceField(
        choices={name: name for name in MODELS},
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one model."},
    )
    seed_concepts = forms.IntegerField(label="Concepts known at the start", min_value=2)
    rounds = forms.IntegerField(min_value=1, max_value=MOST_ROUNDS)
    words_per_round = forms.IntegerField(label="New words a round", min_value=1)
    questions_per_word = forms.IntegerField(label="Features to ask per word", min_value=1, max_value=500)
    write_ins = forms.IntegerField(label="Write-ins a word", min_value=0, max_value=100)
    error_percent = forms.IntegerField(label="Wrong answers, in percent", min_value=0, max_value=50)
    seeds = forms.IntegerField(label="Repeats to average", min_value=1, max_value=MOST_SEEDS_ON_A_PAGE)

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        is_listed = Exists(Entry.objects.filter(concept=OuterRef("pk"), origin=Origin.LISTED))
        self.concepts = project.concepts.filter(is_listed).count()
        if self.has_enough_concepts:
            usual = asdict(Plan(seeds=1).for_concepts(self.concepts))
            self.initial = {**usual, "error_percent": 0, "models": [Setup.of(project).model]}

    @property
    def has_enough_concepts(self) -> bool:
        return self.concepts > FEWEST_CONCEPTS

    def plan(self) -> Plan:
        if not self.has_enough_concepts:
            raise UserError("A simulation needs more concepts with listed features: import norms first.")
        values = {name: value for name, value in self.cleaned_data.items() if name != "models"}
        return Plan(rater_error=values.pop("error_percent") / 100, **values).for_concepts(self.concepts)
