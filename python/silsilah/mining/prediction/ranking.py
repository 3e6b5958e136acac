"""A conditional logit model that combines the evidence of several rules."""

import numpy as np
from scipy.optimize import minimize

from silsilah.mining.prediction.contexts import Integers
from silsilah.mining.prediction.rule_tables import BASELINE_FEATURE, Candidates, Floats

# The precision of the Gaussian prior, in units of one example's log-likelihood.
_REGULARIZATION = 5.0
_MAX_ITERATIONS = 60


def compute_softmax(scores: Floats, prefixes: Integers) -> Floats:
    """Normalize `scores` among the candidates of each prefix."""
    starts = np.flatnonzero(np.diff(prefixes, prepend=-1))
    sizes = np.diff(starts, append=len(prefixes))
    weights = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    return np.asarray(weights / np.repeat(np.add.reduceat(weights, starts), sizes))


def fit_weights(candidates: Candidates, targets: Integers) -> Floats:
    """Maximize the likelihood of `targets`. The prior is the interpolated Markov model."""
    prior = np.eye(candidates.features.shape[1])[BASELINE_FEATURE]
    is_target = candidates.items == targets[candidates.prefixes]
    is_usable = np.isin(candidates.prefixes, candidates.prefixes[is_target])
    if not is_usable.any():
        return np.asarray(prior)
    prefixes, is_target = candidates.prefixes[is_usable], is_target[is_usable]
    features = candidates.features[is_usable].astype(np.float64)
    # Whitening makes the strongly correlated features converge in few iterations.
    features -= features.mean(axis=0)
    curvature = features.T @ features * is_target.mean() + _REGULARIZATION * np.eye(len(prior))
    basis = np.linalg.inv(np.linalg.cholesky(curvature)).T

    def compute_loss(parameters: Floats) -> tuple[float, Floats]:
        offset = basis @ parameters
        probabilities = compute_softmax(features @ (prior + offset), prefixes)
        loss = (
            _REGULARIZATION * offset @ offset / 2 - np.log(probabilities[is_target] + 1e-300).sum()
        )
        gradient = (probabilities - is_target) @ features + _REGULARIZATION * offset
        return float(loss), gradient @ basis

    options = {"maxiter": _MAX_ITERATIONS, "ftol": 1e-6}
    result = minimize(compute_loss, prior * 0, jac=True, method="L-BFGS-B", options=options)
    return np.asarray(prior + basis @ result.x)
