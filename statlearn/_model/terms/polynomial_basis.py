"""A well-conditioned basis for polynomials in any number of predictors."""

from collections import Counter
from functools import cache
from itertools import product
from math import comb, prod

import numpy as np

from statlearn._core.arrays import FloatArray
from statlearn._core.polynomials import polynomial_terms
from statlearn._core.precision import ROUNDING, rounding_error

MAX_TERMS = 10_000
MAX_DEGREE = 100

# A term as (column, power) pairs: x0 * x2^3 is ((0, 1), (2, 3)), and 1 is ().
Powers = tuple[tuple[int, int], ...]


@cache
def term_powers(n_columns: int, degree: int) -> list[Powers]:
    """List the powers in every term up to a total degree, lowest degrees first."""
    if comb(n_columns + degree, degree) > MAX_TERMS:
        raise ValueError(
            f"degree={degree} in {n_columns} columns makes more than {MAX_TERMS:,} "
            "terms, which is the limit. Lower the degree or use fewer columns."
        )
    return [
        tuple(Counter(term).items()) for term in polynomial_terms(n_columns, degree)
    ]


class PolynomialBasis:
    """Products of Newton polynomials, which span the same functions as the monomials.

    Each column has ``p[k + 1](x) = p[k](x) * (x - node[k]) / scale[k]``. Its nodes are
    Leja points: each is the data value at which the previous polynomial is largest.
    That keeps the basis well conditioned on any data. Raw powers become numerically
    collinear by degree 10, and Legendre polynomials do the same on skewed data.
    """

    def __init__(self, X: FloatArray, degree: int, epsilon: FloatArray) -> None:
        terms = term_powers(X.shape[1], degree)
        self.degree = degree
        self._nodes = np.zeros((degree, X.shape[1], 1))
        self._scales = np.ones((degree, X.shape[1], 1))
        max_power = [self._place_nodes(j, x, epsilon[j]) for j, x in enumerate(X.T)]
        if min(max_power) < degree:
            terms = [t for t in terms if all(k <= max_power[j] for j, k in t)]
        self.terms = terms

        width = max(1, *map(len, terms))
        padded = np.array([term + ((0, 0),) * (width - len(term)) for term in terms])
        self._columns, self._powers = padded.T
        # Without interactions or dropped terms, the terms are the columns' own
        # polynomials, in the order in which they are computed.
        self._is_plain = width == 1 and len(terms) == 1 + degree * X.shape[1]
        self.degrees = self._powers.sum(axis=0)
        # Far from zero, a column's values carry few digits of their own variation.
        offsets = np.abs(self._nodes[:1] / self._scales[:1]).sum(axis=(0, 2))
        error = rounding_error(epsilon) * (1 + offsets)
        self.rounding_error = ROUNDING + (error[self._columns] * self._powers).sum(
            axis=0
        )

    def _place_nodes(self, column: int, x: FloatArray, epsilon: float) -> int:
        """Choose a column's nodes, and return the highest power that it supports."""
        sample = np.sort(x[:: max(len(x) // 100, 1)])
        if self.degree == 1:  # A line is largest at one end, so the rest can't matter.
            x = np.array([x.min(), x.max()])
        node, size = sample[len(sample) // 2], np.ones(len(x))
        for k in range(self.degree):
            distance = x - node
            np.abs(distance, out=distance)
            # Values that differ from the node only by rounding count as the node.
            distance[distance <= 4 * epsilon * abs(node)] = 0
            size *= distance
            largest = size.argmax()
            if size[largest] == 0:
                return k
            self._nodes[k, column], self._scales[k, column] = node, size[largest]
            node = x[largest]
            size /= size[largest]
        return self.degree

    def __call__(self, X: FloatArray) -> FloatArray:
        """Evaluate the basis, as an array of shape (n_terms, n_rows)."""
        p = np.empty((self.degree + 1, *X.T.shape))
        first_used = X.shape[1] - 1 if self._is_plain else 0  # One row of 1s will do.
        p[0, first_used:] = 1
        np.subtract(X.T, self._nodes, out=p[1:])
        p[1:] /= self._scales
        for k in range(1, self.degree):
            p[k + 1] *= p[k]
        if self._is_plain:
            return p.reshape(-1, len(X))[first_used:]
        values = p[self._powers[0], self._columns[0]]
        for powers, columns in zip(self._powers[1:], self._columns[1:], strict=True):
            values *= p[powers, columns]
        return values

    def to_monomials(self) -> FloatArray:
        """Return a matrix whose column i holds basis function i's raw coefficients."""
        # p[k, j, m] is the coefficient of x^m in column j's polynomial of degree k.
        p = np.zeros((self.degree + 1, self._nodes.shape[1], self.degree + 1))
        p[0, :, 0] = 1
        for k in range(self.degree):
            times_x = np.roll(p[k], 1, axis=1)
            p[k + 1] = (times_x - self._nodes[k] * p[k]) / self._scales[k]

        position = {term: i for i, term in enumerate(self.terms)}
        matrix = np.zeros((len(position), len(position)))
        for term, i in position.items():
            for powers in product(*(range(k + 1) for _, k in term)):
                factors = list(zip(term, powers, strict=True))
                monomial = tuple((j, m) for (j, _), m in factors if m > 0)
                value = prod(p[k, j, m] for (j, k), m in factors)
                matrix[position[monomial], i] = value
        return matrix
