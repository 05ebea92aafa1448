from norms.models.entries import Concept, Entry, Feature, FeatureOrigin, Origin
from norms.models.imports import Upload, VariableRow, WordMatch
from norms.models.jobs import Job, JobState, Worker
from norms.models.projects import ApiToken, Event, Goal, Invitation, Membership, Project, Role
from norms.models.sets import NormSet, Observation, SetConcept
from norms.models.sources import Source

__all__ = [
    "ApiToken",
    "Concept",
    "Entry",
    "Event",
    "Feature",
    "FeatureOrigin",
    "Goal",
    "Invitation",
    "Job",
    "JobState",
    "Membership",
    "NormSet",
    "Observation",
    "Origin",
    "Project",
    "Role",
    "SetConcept",
    "Source",
    "Upload",
    "VariableRow",
    "WordMatch",
    "Worker",
]
