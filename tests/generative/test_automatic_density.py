"""`density="auto"` leaves the normal density only for long tails within the classes."""

import numpy as np
import pytest

import statlearn as sl


def sample_columns(row_count):
    rng, y = np.random.default_rng(0), np.arange(row_count) % 2
    columns = {
        "normal": rng.normal(y),
        "unequal variances": rng.normal(y, 1 + 9 * y),
        "uniform": rng.uniform(y, 2),
        "lognormal": rng.lognormal(y, 1.5),
    }
    return np.column_stack(list(columns.values())), y


@pytest.mark.parametrize("row_count", [60, 500, 20_000])
def test_only_long_tails_get_a_kernel_density(row_count):
    kinds = sl.NaiveBayes().fit(*sample_columns(row_count)).kinds_
    assert list(kinds.values()) == ["gaussian", "gaussian", "gaussian", "kde"]


def test_long_tails_give_nearly_the_true_log_loss():
    X, y = sample_columns(20_000)
    x = X[:, 3]
    true_probability = 1 / (1 + np.exp(-(np.log(x) - 0.5) / 1.5**2))
    probability = sl.NaiveBayes().fit(x[:500], y[:500]).predict_proba(x)[:, 1]
    true_loss, loss = (
        -np.log(np.where(y, p, 1 - p)).mean() for p in (true_probability, probability)
    )
    assert loss < 1.1 * true_loss
