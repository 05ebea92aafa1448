"""The heat map: its page, its cells, and asking about one of them."""

import base64
from enum import IntEnum

import numpy as np
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST

from annotation.blocks import actions
from annotation.blocks.fills import CompletedBlock, standing_of
from annotation.blocks.forms import CellForm
from annotation.blocks.updating import look_at
from annotation.models import Reason
from annotation.rule import State
from modelling.completion import Cell
from norms.access import Request, requires
from norms.errors import UserError
from norms.models import Project, Role


class Code(IntEnum):
    """A cell in one byte. A filled cell is its verdict's code plus its probability in percent."""

    FILLED_FALSE = 0
    FILLED_TRUE = 101
    LISTED = 202
    JUDGED_TRUE = 203
    JUDGED_FALSE = 204
    # Its probability is not sent, so that a researcher who answers it too stays blind.
    ASKED = 205
    # Asked from this map, and so perhaps to be taken back.
    PICKED = 206


@requires(Role.RESEARCHER)
def heat_map(request: Request, project: Project, pk: int) -> HttpResponse:
    block = get_object_or_404(project.blocks.started(), pk=pk)
    completed = look_at(block).completed
    context = {"the_block": block, "completed": completed, "update": block.updates.order_by("pk").last()}
    return render(request, "blocks/map.html", context)


@gzip_page
@requires(Role.RESEARCHER)
def map_cells(request: Request, project: Project, pk: int) -> HttpResponse:
    """Send the words, the features and a `Code` for each cell, row by row, in the order of the clustering."""
    completed = standing_of(get_object_or_404(project.blocks.started(), pk=pk)).completed
    if completed is None:
        raise UserError("The block is being filled afresh: load this page again in a moment.")
    grid, rows, columns = completed.grid, completed.fill.row_order, completed.fill.column_order
    return JsonResponse(
        {
            "words": [[grid.concepts[row].pk, str(grid.concepts[row])] for row in rows],
            "features": [[grid.features[column].pk, str(grid.features[column])] for column in columns],
            "cells": base64.b64encode(_codes(completed)[np.ix_(rows, columns)].tobytes()).decode(),
            "codes": {code.name: code.value for code in Code},
        }
    )


def _codes(completed: CompletedBlock) -> np.ndarray:
    grid, still_open = completed.grid, completed.grid.proposals().filter(state=State.OPEN)
    kinds = {
        Code.LISTED: grid.cells == Cell.LISTED,
        Code.JUDGED_TRUE: grid.cells == Cell.VERIFIED,
        Code.JUDGED_FALSE: grid.cells == Cell.REJECTED,
        Code.PICKED: grid.mask(still_open.filter(reason=Reason.BLOCK, screen=None)),
        Code.ASKED: grid.mask(still_open),
    }
    filled = np.rint(100 * completed.probability) + np.where(completed.verdict, Code.FILLED_TRUE, Code.FILLED_FALSE)
    return np.select(list(kinds.values()), list(kinds), filled).astype(np.uint8)


@require_POST
@requires(Role.RESEARCHER)
def ask_about_cell(request: Request, project: Project, pk: int) -> HttpResponse:
    block, sent = get_object_or_404(project.blocks, pk=pk), CellForm(request.POST).checked()
    cell = {"block": block, "concept_id": sent["concept"], "feature_id": sent["feature"], "by": request.user}
    if sent["take_back"]:
        actions.take_back_cell(**cell)
        return JsonResponse({"asked": False})
    question = actions.ask_about_cell(**cell)
    if question.state == State.OPEN:
        return JsonResponse({"asked": True})
    # Raters have had it, and could not decide.
    return JsonResponse(
        {"asked": False, "pair": reverse("pair", args=[project.slug, sent["concept"], sent["feature"]])}
    )
