"""A neural network with one hidden layer, that gives probabilities over a few outcomes."""

from typing import NamedTuple

import numpy as np

from taxbench.sequences.compiling import compiled

HIDDEN = 64
BATCH = 256
FEWEST_STEPS, MOST_STEPS = 500, 2000
LEARNING_RATE = 0.01
DECAY = 0.5
TEMPERATURE = 1.05  # real queries are less like the reference than practice ones, so the odds are flattened


class Network(NamedTuple):
    """Inputs are held to the range that was seen in training, then standardised."""

    lowest: np.ndarray
    highest: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    hidden_weights: np.ndarray
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: np.ndarray

    def predict(self, features: np.ndarray, possible: np.ndarray) -> np.ndarray:
        features = features[:, : len(self.mean)]  # An older model knows only the first ones.
        inputs = np.minimum(np.maximum(features, self.lowest), self.highest)
        inputs -= self.mean
        inputs /= self.spread
        hidden = _layer(inputs, self.hidden_weights, self.hidden_bias).clip(min=0)
        return _softmax(_layer(hidden, self.output_weights, self.output_bias), possible)


def fit_network(features: np.ndarray, possible: np.ndarray, outcomes: np.ndarray, seed: int) -> Network:
    """Minimise the log loss, which rewards calibration, by Adam with weight decay. Overwrites `features`."""
    from threadpoolctl import threadpool_limits

    random = np.random.default_rng(seed)
    width, choices = features.shape[1], possible.shape[1]
    mean, spread = features.mean(axis=0), features.std(axis=0) + 0.05
    lowest, highest = features.min(axis=0), features.max(axis=0)
    inputs, truth = features, np.eye(choices, dtype=np.float32)[outcomes]
    inputs -= mean
    inputs /= spread
    start = random.standard_normal((width, HIDDEN), np.float32) / width**0.5
    weights = [start, *(np.zeros(shape, np.float32) for shape in (HIDDEN, (HIDDEN, choices), choices))]
    moments = [np.zeros((2, array.size), np.float32) for array in weights]
    steps = min(max(len(inputs) // 20, FEWEST_STEPS), MOST_STEPS)
    with threadpool_limits(1, "blas"):  # the order of sums must not depend on the machine's cores
        for step, rows in enumerate(random.integers(len(inputs), size=(steps, BATCH))):
            gradients = _gradients(weights, *(each.take(rows, axis=0) for each in (inputs, possible, truth)))
            for array, gradient, moment in zip(weights, gradients, moments, strict=True):
                rate = LEARNING_RATE * (1 - step / steps)
                _adam(array.ravel(), gradient.ravel(), moment, step, rate, DECAY * (array.ndim - 1))
    output = (array / TEMPERATURE for array in weights[2:])
    return Network(lowest, highest, mean, spread, *weights[:2], *output)


def _gradients(weights: list, inputs: np.ndarray, possible: np.ndarray, truth: np.ndarray) -> tuple:
    hidden = np.maximum(inputs @ weights[0] + weights[1], 0)
    error = _softmax(hidden @ weights[2] + weights[3], possible) - truth
    hidden_error = (error @ weights[2].T) * (hidden > 0)
    return inputs.T @ hidden_error, hidden_error.sum(axis=0), hidden.T @ error, error.sum(axis=0)


def _softmax(scores: np.ndarray, possible: np.ndarray) -> np.ndarray:
    scores = np.where(possible, scores, -np.inf).T.copy()
    odds = np.exp((scores - scores.max(axis=0)).clip(min=-30))  # the floor avoids slow subnormal numbers
    return (odds / odds.sum(axis=0)).T


@compiled
def _adam(
    weights: np.ndarray, gradient: np.ndarray, moments: np.ndarray, step: int, rate: float, decay: float
) -> None:
    for i in range(len(weights)):
        moments[0, i] += 0.1 * (gradient[i] + 1e-12 - moments[0, i])
        moments[1, i] += max(0.01, 1 / (step + 1)) * (gradient[i] ** 2 + 1e-12 - moments[1, i])
        weights[i] -= rate * (moments[0, i] / (np.sqrt(moments[1, i]) + 1e-3) + decay * weights[i])


@compiled
def _layer(inputs: np.ndarray, weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """A matrix product whose rows, unlike those of BLAS, do not depend on their place in the batch."""
    outputs = np.empty((len(inputs), len(bias)), np.float32)
    for row in range(len(inputs)):
        sums = outputs[row]
        for j in range(len(sums)):
            sums[j] = bias[j]
        for i in range(len(weights)):
            value, terms = inputs[row, i], weights[i]
            for j in range(len(sums)):
                sums[j] += value * terms[j]
    return outputs
