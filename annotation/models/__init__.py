from annotation.models.assignments import Assignment
from annotation.models.audits import Audit, AuditedCell, AuditedCode
from annotation.models.blocks import (
    Block,
    BlockFeature,
    BlockFill,
    BlockJudging,
    BlockRound,
    BlockUpdate,
    BlockWord,
    PlannedScreen,
)
from annotation.models.coding import (
    Code,
    CodeChange,
    CodeGroup,
    Coder,
    CodingExample,
    CodingJob,
    CodingSettings,
    CodingStep,
    CodingWord,
    DuplicatePair,
    DuplicateSearch,
    Expectation,
    ExpectationFit,
)
from annotation.models.designs import Design, Stimulus
from annotation.models.language_model import CoderTrial, CodingPrompt, LanguageModelCoding, QuotedAnswer
from annotation.models.listing import FeatureList, ListingWord, RawAnswer, RepeatedList
from annotation.models.offline import OfflineExport, OfflineQuestion, OfflineResult, OfflineScreen
from annotation.models.participations import AttentionCheck, Participation
from annotation.models.pictures import Picture, PictureUpload
from annotation.models.plans import ChosenRoute, DemoFilling
from annotation.models.proposals import QUALITY_REASONS, RANKED_REASONS, Proposal, Reason, Ruling
from annotation.models.raters import Rater, Recruiter, Study
from annotation.models.rounds import Round, RoundBatch
from annotation.models.samples import AnswerReview, PublishedCode, Sample, SamplePreview, SampleRecount, SampleWord
from annotation.models.votes import Assessment, Question, Recount, Vote, WriteIn
from annotation.models.words import SpellingFlag, WordCheck

__all__ = [
    "QUALITY_REASONS",
    "RANKED_REASONS",
    "AnswerReview",
    "Assessment",
    "Assignment",
    "AttentionCheck",
    "Audit",
    "AuditedCell",
    "AuditedCode",
    "Block",
    "BlockFeature",
    "BlockFill",
    "BlockJudging",
    "BlockRound",
    "BlockUpdate",
    "BlockWord",
    "ChosenRoute",
    "Code",
    "CodeChange",
    "CodeGroup",
    "Coder",
    "CoderTrial",
    "CodingExample",
    "CodingJob",
    "CodingPrompt",
    "CodingSettings",
    "CodingStep",
    "CodingWord",
    "DemoFilling",
    "Design",
    "DuplicatePair",
    "DuplicateSearch",
    "Expectation",
    "ExpectationFit",
    "FeatureList",
    "LanguageModelCoding",
    "ListingWord",
    "OfflineExport",
    "OfflineQuestion",
    "OfflineResult",
    "OfflineScreen",
    "Participation",
    "Picture",
    "PictureUpload",
    "PlannedScreen",
    "Proposal",
    "PublishedCode",
    "Question",
    "QuotedAnswer",
    "Rater",
    "RawAnswer",
    "Reason",
    "Recount",
    "Recruiter",
    "RepeatedList",
    "Round",
    "RoundBatch",
    "Ruling",
    "Sample",
    "SamplePreview",
    "SampleRecount",
    "SampleWord",
    "SpellingFlag",
    "Stimulus",
    "Study",
    "Vote",
    "WordCheck",
    "WriteIn",
]
