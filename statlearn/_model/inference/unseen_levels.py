"""The variance of a prediction for a level that the training rows lacked.

Such a row is predicted at the average level. Its own level is taken to be one more draw
from the known ones, so the variance between them adds to that of the average.
"""

import numpy as np

from statlearn._core.arrays import FloatArray, IntArray, distinct_rows, row_blocks
from statlearn._model.terms.model_terms import Terms
from statlearn._model.terms.variables import Values, Variable


def compute_unseen_variance(
    terms: Terms, values: Values, coefficients: FloatArray, covariance_root: FloatArray
) -> FloatArray:
    """Return each row's variance between levels: 0 where all its levels are known.

    ``values`` must have been used to evaluate the terms already.
    """
    variance = np.zeros(len(values.table))
    for factor, codes in values.items():
        if factor.levels is None or codes.min() >= 0:
            continue
        matrix = np.column_stack([coefficients, covariance_root])
        # Rows differ in this variance only through what interacts with the factor.
        rows = np.flatnonzero(codes < 0)
        parts = [getattr(part, "variables", ()) for part in terms.parts]
        related = {variable for part in parts if factor in part for variable in part}
        keys = np.vstack([values[variable][..., rows] for variable in related]).T
        groups = distinct_rows(keys.astype(float))
        distinct = rows[groups.representatives]
        by_group = [
            _compute_level_variance(terms, values, factor, distinct[block], matrix)
            for block in row_blocks(len(distinct), len(factor.shares), min_rows=1)
        ]
        variance[rows] += np.concatenate(by_group)[groups.group_of_row]
    return variance


def _compute_level_variance(
    terms: Terms, values: Values, factor: Variable, rows: IntArray, matrix: FloatArray
) -> FloatArray:
    """Return the expected squared difference of a level from the average, at each row."""
    level_count = len(factor.shares)
    blocks = terms.design(_select_rows(values, rows)).products(matrix)
    averages = np.vstack([block for _, block in blocks])
    row_indices = np.arange(len(rows)).repeat(level_count)
    at_levels = _select_rows(values, rows[row_indices])
    at_levels[factor] = np.tile(np.arange(level_count), len(rows))
    # The first column is a difference, and the others make up its variance.
    squares = [
        np.sum((block - averages[row_indices[some]]) ** 2, axis=1)
        for some, block in terms.design(at_levels).products(matrix)
    ]
    return np.concatenate(squares).reshape(len(rows), -1).sum(axis=1) / max(
        level_count - 1, 1
    )


def _select_rows(values: Values, rows: IntArray) -> Values:
    selected = Values(values.table.take(rows))
    selected.update({variable: array[..., rows] for variable, array in values.items()})
    return selected
