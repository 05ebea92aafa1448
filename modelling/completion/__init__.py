"""Completing a block of words by features from a share of its cells. Nothing here imports Django."""

from modelling.completion.audit import Accuracy, Audit, AuditCell, Estimate, measure_accuracy
from modelling.completion.block import Block, Cell, check_block_size
from modelling.completion.filling import Completion, complete_block
from modelling.completion.heat_map import clustered_order
from modelling.completion.rounds import Round, Screen, more_answers_pay, plan_round, round_size
from modelling.completion.signals import embed_block, language_model_judgements, model_scores

__all__ = [
    "Accuracy",
    "Audit",
    "AuditCell",
    "Block",
    "Cell",
    "Completion",
    "Estimate",
    "Round",
    "Screen",
    "check_block_size",
    "clustered_order",
    "complete_block",
    "embed_block",
    "language_model_judgements",
    "measure_accuracy",
    "model_scores",
    "more_answers_pay",
    "plan_round",
    "round_size",
]
