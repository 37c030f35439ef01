"""A binomial GLM of being right, with standard errors that treat whole genera as the units."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit

from taxbench.analysis.rule_set import Coefficients
from taxbench.analysis.sample import Names

ITERATIONS = 100
TOLERANCE = 1e-9
LEAST_INFORMATION = 1e-12


@dataclass
class Glm:
    """`penalised` marks Firth's fit, which stands in where the plain one has no finite answer."""

    coefficients: Coefficients
    standard_errors: Coefficients
    penalised: bool


def fit_glm(names: Names) -> Glm:
    """A score that adds nothing to those before it, such as one that never varies, gets the slope 0."""
    terms = ["intercept", *names.scores]
    raw = np.column_stack([np.ones(len(names.right)), *names.scores.values()])
    used = np.flatnonzero(
        np.diff([np.linalg.matrix_rank(raw[:, : i + 1]) for i in range(len(terms))], prepend=0)
    )
    # Identities lie near 100, so they are centred and scaled for the fit.
    scaling = np.zeros((len(terms), len(used)))
    scaling[used, np.arange(len(used))] = 1 / np.append(1, raw[:, used[1:]].std(axis=0))
    scaling[0, 1:] = -raw.mean(axis=0) @ scaling[:, 1:]
    design, right = raw @ scaling, names.right.astype(float)
    slopes, converged = _newton(design, right, penalised=False)
    if not converged:
        slopes, _ = _newton(design, right, penalised=True)
    covariance = scaling @ _covariance(design, right, slopes, names.genus) @ scaling.T
    estimates, errors = (scaling @ slopes).tolist(), np.sqrt(covariance.diagonal().clip(0)).tolist()
    return Glm(dict(zip(terms, estimates, strict=True)), dict(zip(terms, errors, strict=True)), not converged)


def _newton(design: np.ndarray, right: np.ndarray, penalised: bool) -> tuple[np.ndarray, bool]:
    def merit(slopes: np.ndarray) -> float:
        odds = design @ slopes
        penalty = np.linalg.slogdet(_information(design, expit(odds)))[1] / 2 if penalised else 0
        return log_expit(odds * (2 * right - 1)).sum() + penalty

    slopes = np.zeros(design.shape[1])
    for _ in range(ITERATIONS):
        chance = expit(design @ slopes)
        information, residuals = _information(design, chance), right - chance
        if np.linalg.eigvalsh(information)[0] < LEAST_INFORMATION:
            break  # The scores separate right from wrong, and the slopes would grow without end.
        inverse = np.linalg.inv(information)
        if penalised:
            residuals += chance * (1 - chance) * (design @ inverse * design).sum(axis=1) * (0.5 - chance)
        step, before = inverse @ design.T @ residuals, merit(slopes)
        if abs(step).max() < TOLERANCE * (1 + abs(slopes).max()):
            return slopes + step, True
        while merit(slopes + step) < before - TOLERANCE:
            step /= 2
        slopes += step
    return slopes, False


def _information(design: np.ndarray, chance: np.ndarray) -> np.ndarray:
    return design.T * (chance * (1 - chance)) @ design


def _covariance(design: np.ndarray, right: np.ndarray, slopes: np.ndarray, genus: np.ndarray) -> np.ndarray:
    """The sandwich estimate."""
    chance = expit(design @ slopes)
    by_genus = np.column_stack([np.bincount(genus, column * (right - chance)) for column in design.T])
    bread = np.linalg.pinv(_information(design, chance))
    return bread @ by_genus.T @ by_genus @ bread
