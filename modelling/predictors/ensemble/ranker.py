"""A few small nets that turn a pair's signals into the log-odds that it is listed. Scoring needs only numpy."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit
from threadpoolctl import threadpool_limits

from modelling.predictors.base import Weights
from modelling.predictors.confidence import Calibration

MEMBERS = 4
HIDDEN_UNITS = 32
#: Times the cube root of the number of training pairs.
STEPS = 22
BATCH_SIZE = 768
LEARNING_RATE = 0.02
#: Weight decay for 3,000 true pairs. Fewer examples are held more tightly.
DECAY = 0.5


class TrainingSet(NamedTuple):
    """Pairs with their signals, their truth, and the concept that each belongs to."""

    signals: np.ndarray
    true: np.ndarray
    concepts: np.ndarray


def log_odds(ranker: Weights, signals: np.ndarray) -> np.ndarray:
    inputs = _scaled(ranker, signals.reshape(-1, signals.shape[-1]))
    members = np.stack([_member_output(ranker, member, inputs) for member in range(len(ranker["hidden"]))])
    slope, intercept = ranker["scaling"]
    return (slope * members.mean(axis=0) + intercept).reshape(signals.shape[:-1])


def train_ranker(pairs: TrainingSet, seed: int, most_steps: int) -> Weights:
    """Each member leaves out a part of the concepts, and the odds are calibrated on what the members left out."""
    ranker = {"means": pairs.signals.mean(axis=0), "spreads": pairs.signals.std(axis=0) + 0.01}
    left_out_by = _left_out_by(pairs)
    steps = min(round(STEPS * np.cbrt(len(pairs.true))), most_steps)
    ranker |= _train_members(_scaled(ranker, pairs.signals), pairs.true, left_out_by, steps, seed)
    scaling = Calibration.fit("listed", _unseen_outputs(ranker, pairs), pairs.true)
    # With a handful of concepts the check is noise, and must not erase the order.
    return ranker | {"scaling": np.array([max(scaling.slope, 0.1), scaling.intercept], dtype=np.float32)}


def unseen_log_odds(ranker: Weights, pairs: TrainingSet) -> np.ndarray:
    """For pairs that the ranker was trained on, each from the member that left its concept out."""
    slope, intercept = ranker["scaling"]
    return slope * _unseen_outputs(ranker, pairs) + intercept


def _left_out_by(pairs: TrainingSet) -> np.ndarray:
    return pairs.concepts % MEMBERS


def _unseen_outputs(ranker: Weights, pairs: TrainingSet) -> np.ndarray:
    outputs, left_out_by = np.empty(len(pairs.true)), _left_out_by(pairs)
    for member in range(MEMBERS):
        own = left_out_by == member
        outputs[own] = _member_output(ranker, member, _scaled(ranker, pairs.signals[own]))
    return outputs


def _scaled(ranker: Weights, signals: np.ndarray) -> np.ndarray:
    scaled = signals - ranker["means"]
    scaled /= ranker["spreads"]
    return scaled.clip(-8, 8, out=scaled)


def _member_output(ranker: Weights, member: int, inputs: np.ndarray) -> np.ndarray:
    hidden = np.maximum(inputs @ ranker["hidden"][member] + ranker["hidden_bias"][member], 0)
    return (hidden @ ranker["output"][member] + inputs @ ranker["direct"][member] + ranker["bias"][member])[:, 0]


def _train_members(inputs: np.ndarray, true: np.ndarray, left_out_by: np.ndarray, steps: int, seed: int) -> Weights:
    import torch  # scoring must not import it

    random = np.random.default_rng(seed)
    width = inputs.shape[1]
    start = {
        "hidden": random.normal(0, 0.5 / np.sqrt(width), (MEMBERS, width, HIDDEN_UNITS)),
        "hidden_bias": np.zeros((MEMBERS, 1, HIDDEN_UNITS)),
        "output": random.normal(0, 0.5 / np.sqrt(HIDDEN_UNITS), (MEMBERS, HIDDEN_UNITS, 1)),
        "direct": np.zeros((MEMBERS, width, 1)),
        "bias": np.full((MEMBERS, 1, 1), logit((true.sum() + 1) / (len(true) + 2))),
    }
    net = {name: values.astype(np.float32) for name, values in start.items()}
    tensors = {name: torch.from_numpy(values) for name, values in net.items()}  # they share their memory
    decay = min(DECAY * np.sqrt(3000 / (true.sum() + 1)), 5.0)
    decaying = [tensors[name] for name in net if name != "bias"]
    groups = [{"params": decaying}, {"params": [tensors["bias"]], "weight_decay": 0}]
    optimiser = torch.optim.AdamW(groups, LEARNING_RATE, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, steps)
    own = [np.flatnonzero(left_out_by != member) for member in range(MEMBERS)]
    own = [rows if len(rows) else np.arange(len(true)) for rows in own]
    targets = true.astype(np.float32)
    # numpy's threads and torch's would each spin while the other works, and these products are too small to share.
    with threadpool_limits(1):
        for _ in range(steps):
            chosen = np.stack([rows.take(random.integers(len(rows), size=BATCH_SIZE)) for rows in own])
            for name, gradient in gradients(net, inputs.take(chosen, axis=0), targets.take(chosen)).items():
                tensors[name].grad = torch.from_numpy(gradient)
            optimiser.step()
            schedule.step()
    return net


def gradients(net: Weights, inputs: np.ndarray, targets: np.ndarray) -> Weights:
    """Return the gradient of the mean cross-entropy, for inputs of members x pairs x signals.

    On nets this small, autograd spends most of its time on other things than arithmetic.
    """
    hidden = inputs @ net["hidden"]
    hidden += net["hidden_bias"]
    active = (hidden > 0).astype(np.float32)
    hidden *= active
    outputs = hidden @ net["output"] + inputs @ net["direct"] + net["bias"]
    errors = (expit(outputs) - targets[..., None]) / np.float32(targets.size)
    output_weights = net["output"].mT
    return {
        "hidden": inputs.mT @ (active * errors) * output_weights,
        "hidden_bias": errors.mT @ active * output_weights,
        "output": hidden.mT @ errors,
        "direct": inputs.mT @ errors,
        "bias": errors.sum(axis=1, keepdims=True),
    }
