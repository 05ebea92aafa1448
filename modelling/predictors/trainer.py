"""Feature2Vec's trainer. Only the feature table learns, so the gradient has a closed form and needs no autograd."""

import warnings

import numpy as np
import torch
from torch.nn import functional

from modelling.predictors.sampling import Batch, Sampler
from modelling.predictors.settings import ModelSettings
from modelling.spaces.devices import can_use
from norms.errors import UserError
from norms.matrix import NormMatrix
from norms.progress import Progress

LEARNING_RATE = 0.001
INITIAL_RANGE = 0.05


def closed_form_backward(table: torch.Tensor, words: torch.Tensor, batch: Batch) -> torch.Tensor:
    """Leave the gradient of the batch's mean loss in `table.grad`, and return its summed loss."""
    features, concepts, samples = table.shape[0], words.shape[0], len(batch.weights)
    offsets = np.zeros(features + 1, dtype=np.int32)
    np.cumsum(np.bincount(batch.features, minlength=features), out=offsets[1:])
    parts = (offsets, batch.concepts, batch.weights)
    starts, rows, signed = (torch.as_tensor(part, device=table.device) for part in parts)
    if samples <= features * concepts:
        pairs = torch.sparse_csr_tensor(starts, rows, signed, (features, concepts), check_invariants=False)
        scores = torch.sparse.sampled_addmm(pairs, table, words.T, beta=0).values()
    else:  # torch keeps at most one value a cell, and in tiny norms a batch's repeats outnumber the cells
        scores = (table @ words.T)[batch.features, batch.concepts]
    errors = scores.mul_(signed.sign()).neg_()
    slopes = errors.sigmoid().mul_(signed).div_(-samples)
    table.grad = None  # freed first, so that the new gradient reuses memory that is still in the cache
    table.grad = functional.embedding_bag(
        rows, words, starts, mode="sum", per_sample_weights=slopes, include_last_offset=True
    )
    return functional.softplus(errors) @ signed.abs()


def train_feature_table(
    norms: NormMatrix,
    vectors: np.ndarray,
    settings: ModelSettings,
    progress: Progress,
    *,
    learning_rate: float = LEARNING_RATE,
) -> np.ndarray:
    device = open_device(settings.device)
    random = np.random.default_rng(settings.seed)
    sampler = Sampler(norms, settings)
    words = torch.tensor(vectors, device=device)
    table = torch.tensor(initial_table(len(norms.features), vectors.shape[1], random), device=device)
    optimiser = torch.optim.Adam([table], lr=learning_rate, fused=True)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        for epoch in range(settings.epochs):
            loss = torch.zeros((), device=device)
            for batch in sampler.epoch(random):
                loss += closed_form_backward(table, words, batch)
                optimiser.step()
            progress("Training", epoch + 1, settings.epochs, loss.item() / len(sampler))
    return table.cpu().numpy()


def initial_table(features: int, dimensions: int, random: np.random.Generator) -> np.ndarray:
    return random.uniform(-INITIAL_RANGE, INITIAL_RANGE, (features, dimensions)).astype(np.float32)


def open_device(name: str) -> torch.device:
    if not can_use(name):
        raise UserError(f"torch cannot use the device “{name}” on this machine: set the device to “cpu”.")
    return torch.device(name)
