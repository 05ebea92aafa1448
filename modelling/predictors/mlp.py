"""A feed-forward net from a word's vector to its features, after Li and Summers-Stay (2019)."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit

from modelling.predictors.arrays import unit
from modelling.predictors.base import Predictor, Weights, feature_centroids
from modelling.spaces import Space
from norms.matrix import ConceptInfo, NormMatrix
from norms.progress import Progress

HIDDEN_UNITS = 512
BATCH_SIZE = 64
DROPOUT = 0.3
LEARNING_RATE = 0.002


class Mlp(Predictor):
    name = "mlp"
    scores_are_probabilities = True

    def _learn(self, norms: NormMatrix, vectors: np.ndarray, progress: Progress, space: Space | None) -> Weights:
        import torch  # scoring must not import it

        from modelling.predictors.trainer import open_device

        device = open_device(self.settings.device)
        centre = unit(vectors).mean(axis=0)
        inputs = torch.tensor(_inputs(vectors, centre), device=device)
        true = norms.true.astype(np.float32)
        with torch.random.fork_rng():
            torch.manual_seed(self.settings.seed)
            hidden = torch.nn.Linear(vectors.shape[1], HIDDEN_UNITS)
            output = torch.nn.Linear(HIDDEN_UNITS, len(norms.features))
            output.bias.data = torch.logit(torch.tensor(true.sum(axis=0) / (len(vectors) + 1)))
            dropout = torch.nn.Dropout(DROPOUT)
            net = torch.nn.Sequential(dropout, hidden, torch.nn.ReLU(), dropout, output).to(device)
            optimiser = torch.optim.Adam(net.parameters(), lr=LEARNING_RATE, fused=True)
            for epoch in range(self.settings.epochs):
                total = 0.0
                for rows in torch.randperm(len(inputs)).split(BATCH_SIZE):
                    targets = torch.tensor(true[rows.numpy()].toarray(), device=device)
                    loss = torch.nn.functional.binary_cross_entropy_with_logits(net(inputs[rows]), targets)
                    optimiser.zero_grad()
                    loss.backward()
                    optimiser.step()
                    total += loss.item() * len(rows)
                progress("Training", epoch + 1, self.settings.epochs, total / len(inputs))
        layers = {
            "hidden": hidden.weight,
            "hidden_bias": hidden.bias,
            "output": output.weight,
            "output_bias": output.bias,
        }
        weights = {name: values.detach().cpu().numpy() for name, values in layers.items()}
        return {**weights, "centre": centre, "feature_vectors": feature_centroids(norms, vectors)}

    def _score(self, concepts: Sequence[ConceptInfo], vectors: np.ndarray, known: sparse.csr_array) -> np.ndarray:
        weights = self.weights
        hidden = np.maximum(_inputs(vectors, weights["centre"]) @ weights["hidden"].T + weights["hidden_bias"], 0)
        return expit(hidden @ weights["output"].T + weights["output_bias"])


def _inputs(vectors: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Return inputs of one scale whatever the vector space, so that one learning rate suits them all."""
    return (unit(vectors) - centre) * np.float32(np.sqrt(vectors.shape[1]) / 2)
