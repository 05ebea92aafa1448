from annotation.models.assessments import Assessment
from annotation.models.proposals import Proposal, Reason, Ruling
from annotation.models.protocol import Protocol
from annotation.models.raters import Rater, Study
from annotation.models.releases import PredictionFile, Release
from annotation.models.rounds import Round
from annotation.models.votes import Lease, Question, Vote, WriteIn

__all__ = [
    "Assessment",
    "Lease",
    "PredictionFile",
    "Proposal",
    "Protocol",
    "Question",
    "Rater",
    "Reason",
    "Release",
    "Round",
    "Ruling",
    "Study",
    "Vote",
    "WriteIn",
]
