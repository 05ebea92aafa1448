"""The people and the small norms that tests share. The norms are model-written."""

from django.contrib.auth.models import User

from norms.labels import label_key, split_label, wording_of
from norms.models import NormSet, Observation, Origin, Role, SetConcept
from norms.projects.actions import create_project
from norms.sets.entries import derive_entries

NORMS = {
    "dog": "an_animal has_fur has_a_tail beh_-_barks a_pet",
    "cat": "an_animal has_fur has_a_tail has_whiskers a_pet",
    "fox": "an_animal has_fur has_a_tail is_wild is_red",
    "bear": "an_animal has_fur is_wild is_large",
    "robin": "an_animal a_bird has_feathers beh_-_flies is_red",
    "eagle": "an_animal a_bird has_feathers beh_-_flies is_large is_wild",
    "apple": "a_fruit is_sweet is_red grows_on_trees",
    "pear": "a_fruit is_sweet is_green grows_on_trees",
    "peach": "a_fruit is_sweet is_juicy grows_on_trees",
    "canoe": "a_boat floats made_of_wood used_with_paddles",
    "ship": "a_boat floats is_large made_of_metal",
    "bat_(baseball)": "made_of_wood used_for_hitting is_long",
}


def make_user(name, project=None, role=None):
    user = User.objects.create_user(name)
    if project:
        project.memberships.create(user=user, role=role)
    return user


def make_concept(project, label, **details):
    word, sense = split_label(label)
    return project.concepts.create(label=label, key=label_key(label), word=word, sense=sense, **details)


def make_feature(project, label):
    details = {
        "label": label,
        "wording": wording_of(label),
        "type": "taxonomic" if label[:2] in ("a_", "an") else "other",
    }
    return project.features.get_or_create(key=label_key(label), defaults=details)[0]


def make_project(name="Lab norms", norms=NORMS):
    project = create_project(name=name, by=None)
    norm_set = NormSet.objects.create(project=project, name="norms.csv", sha256="0" * 64)
    features = {label: make_feature(project, label) for label in dict.fromkeys(" ".join(norms.values()).split())}
    rows = []
    for label, listed in norms.items():
        concept = make_concept(project, label, source=norm_set)
        rows += [
            Observation(concept=concept, feature=features[feature], origin=Origin.LISTED, frequency=20 - place)
            for place, feature in enumerate(listed.split())
        ]
    observe(rows, norm_set)
    return project


def observe(rows, norm_set=None):
    """Store these observations, in a set or as the project's own verdicts, and derive the entries."""
    for row in rows:
        row.norm_set = norm_set
    Observation.objects.bulk_create(rows)
    listed = dict.fromkeys(row.concept for row in rows if row.origin == Origin.LISTED)
    SetConcept.objects.bulk_create(SetConcept(norm_set=norm_set, concept=concept) for concept in listed)
    derive_entries({row.concept.pk for row in rows})


def give_verdict(concept, feature, is_true=True):
    Observation.objects.filter(concept=concept, feature=feature, norm_set=None).delete()
    observe([Observation(concept=concept, feature=feature, origin=Origin.VERIFIED, is_true=is_true)])


class Cast:
    def __init__(self, project):
        self.admin = make_user("lead", project, Role.ADMIN)
        self.researcher = make_user("researcher", project, Role.RESEARCHER)
        self.participant = make_user("participant", project, Role.PARTICIPANT)
        self.stranger = make_user("stranger")
