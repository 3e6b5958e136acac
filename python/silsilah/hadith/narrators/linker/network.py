"""A multilayer perceptron with a softmax over a mention's candidates and `NIL`."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from silsilah.hadith.narrators.linker.arrays import Floats, Ints, expand_ranges

_HIDDEN_SIZES = (64, 24)
_BATCH_SIZE = 256
_LEARNING_RATE = 6e-3
_WARMUP_STEPS = 30
_WEIGHT_DECAY = 0.03
# BLAS computes a product this small on the calling thread. Its own threads would compete with
# those that link other texts.
_BLOCK_ROWS = 32


@dataclass(frozen=True)
class Network:
    """Each layer is a weight matrix whose last row is the bias."""

    layers: list[Floats]

    def predict_probabilities(self, features: Floats, groups: Ints) -> Floats:
        """Return the probability of each row. What a group leaves of 1 is that of `NIL`."""
        split = len(features) - len(features) % _BLOCK_ROWS
        blocks = features[:split].reshape(-1, _BLOCK_ROWS, features.shape[1])
        scores = [
            self._compute_activations(rows)[-1].ravel() for rows in (blocks, features[split:])
        ]
        return _compute_softmax(np.concatenate(scores), groups)

    def compute_gradients(
        self, features: Floats, groups: Ints, targets: Floats, weights: Floats
    ) -> list[Floats]:
        """Return the gradient of the weighted cross-entropy for each layer."""
        *inputs, scores = self._compute_activations(features)
        error = ((_compute_softmax(scores[:, 0], groups) - targets) * weights)[:, None]
        gradients = []
        for layer, activation in zip(self.layers[::-1], inputs[::-1], strict=True):
            gradients.append(np.vstack([activation.T @ error, error.sum(axis=0)]))
            if activation is not features:
                error = (error @ layer[:-1].T) * (activation > 0)
        return gradients[::-1]

    def _compute_activations(self, features: Floats) -> list[Floats]:
        activations = [features]
        for layer in self.layers:
            output = activations[-1] @ layer[:-1]
            output += layer[-1]
            if layer is not self.layers[-1]:
                np.maximum(output, 0, out=output)
            activations.append(output)
        return activations


def _compute_softmax(scores: Floats, groups: Ints) -> Floats:
    """Apply a softmax within each group, in which `NIL` scores 0."""
    odds = np.exp(np.clip(scores, -60, 60).astype(np.float64))
    probabilities: Floats = (odds / (1 + np.bincount(groups, odds))[groups]).astype(np.float32)
    return probabilities


def fit_network(
    features: Floats, groups: Ints, targets: Floats, weights: Floats, step_count: int, seed: int
) -> Network:
    """Train by AdamW. `groups` is sorted, and `targets` is 1 for at most one row of a group."""
    random = np.random.default_rng(seed)
    sizes = [features.shape[1], *_HIDDEN_SIZES, 1]
    network = Network(
        [
            random.normal(0, inputs**-0.5, (inputs + 1, outputs)).astype(np.float32)
            for inputs, outputs in pairwise(sizes)
        ]
    )
    _, starts, counts = np.unique(groups, return_index=True, return_counts=True)
    means = [np.zeros_like(layer) for layer in network.layers]
    squares = [np.zeros_like(layer) for layer in network.layers]
    for step in range(1, step_count + 1):
        batch = random.integers(len(starts), size=_BATCH_SIZE)
        batch_groups, rows = expand_ranges(starts[batch], counts[batch])
        gradients = network.compute_gradients(
            features.take(rows, axis=0), batch_groups, targets[rows], weights[rows]
        )
        rate = _LEARNING_RATE * min(1, step / _WARMUP_STEPS) * (1 - step / (step_count + 1))
        for layer, gradient, mean, square in zip(
            network.layers, gradients, means, squares, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            scale = np.sqrt(square / (1 - 0.99**step)) + 1e-8
            layer -= rate * (mean / scale + _WEIGHT_DECAY * layer)
    return network
