"""The smooth terms: a basis, a penalty, and the constraint of summing to zero."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from statlearn._core.arrays import FloatArray, distinct_rows, row_blocks
from statlearn._core.columns import spelling
from statlearn._core.extrapolation import TrainingRange
from statlearn._core.precision import merge_sorted_ties, merge_ties, rounding_error
from statlearn._core.settings import check_integer
from statlearn._model.design.columns import Columns
from statlearn._model.terms.formula import SmoothCall
from statlearn._model.terms.model_terms import indicators
from statlearn._model.terms.variables import Values, Variable
from statlearn.splines._cubic_basis import CubicBasis
from statlearn.splines._knots import without_near_ties
from statlearn.splines._solver import accurate_svd
from statlearn.splines._thin_plate_basis import Coordinates, ThinPlateBasis

#: REML's time grows with the cube of the number of basis functions.
MAX_K = 2000
_FOUR = np.arange(4)


@dataclass(frozen=True)
class _Curve:
    """A natural cubic spline, given to the design as its B-splines."""

    basis: CubicBasis

    def __call__(self, inputs: Sequence[FloatArray]) -> Columns:
        first, values = self.basis.bsplines(inputs[0])
        return Columns(values, self.basis.n_bsplines, _FOUR, first)


@dataclass(frozen=True)
class _Surface:
    """A thin-plate spline."""

    basis: ThinPlateBasis

    def __call__(self, inputs: Sequence[FloatArray]) -> Columns:
        functions = self.basis.function(np.eye(self.basis.size))
        return Columns.dense(functions(np.column_stack(inputs)).T)


class SmoothTerm:
    """A curve or a surface, or one for each level of a factor."""

    def __init__(self, call: SmoothCall, values: Values, n_basis: int) -> None:
        self._inputs = inputs = [
            _numeric(values.learn(e), call) for e in call.arguments
        ]
        self._by = None if call.by is None else values.learn(call.by)
        self.variables: Sequence[Variable] = [*inputs, *filter(None, [self._by])]
        self.label, self.names = call.label, [call.label]
        if self._by is not None:
            if self._by.levels is None:
                raise ValueError(
                    f"In {call.label}, by must be a factor, but {self._by.label} holds "
                    f"numbers. For a curve for each value, write by=C({self._by.label}); "
                    f"for a surface, s({inputs[0].label}, {self._by.label})."
                )
            self.label += f":{self._by.label}"
            self.names = [f"{self.label}[{spelling(x)}]" for x in self._by.levels]

        k = max(n_basis, len(inputs) + 1)
        if call.k is not None:
            k = check_integer(f"For {call.label}, k", call.k, len(inputs) + 2, MAX_K)
        columns = [values[variable][0] for variable in inputs]
        labels = [variable.label for variable in inputs]
        self._ranges = list(
            map(TrainingRange.from_values, labels, columns, strict=True)
        )
        epsilon = np.array([variable.epsilon for variable in inputs])
        build = _cubic if len(inputs) == 1 else _thin_plate
        self._evaluate, null_space, penalized, means = build(columns, epsilon, k)
        # The constant is the intercept's job, so each function has its mean taken out.
        constant, null_space = np.hsplit(null_space, [1])
        self.null_space = null_space - constant * (means @ null_space)
        self.penalized = penalized - constant * (means @ penalized)
        self.lambda_unit = self._evaluate.basis.lambda_unit
        self.width = len(constant) * len(self.names)
        # Far from zero, a column's values carry few digits of their own variation.
        offsets = [abs(x[0]) / (np.ptp(x) or 1) for x in columns]
        self.rounding = float(rounding_error(epsilon).max() * (1 + max(offsets)))

    def warn_of_extrapolation(self, values: Values) -> None:
        """Warn if an input is far outside its training range."""
        for variable, training_range in zip(self._inputs, self._ranges, strict=True):
            training_range.warn_of_extrapolation(values[variable][0])

    def columns(self, values: Values, rows: slice) -> Columns:
        """Return the basis at some of the rows."""
        basis = self._evaluate([values[variable][0, rows] for variable in self._inputs])
        if self._by is None:
            return basis
        return basis.times(indicators(self._by, values[self._by][rows], skipped=0))


def _numeric(variable: Variable, call: SmoothCall) -> Variable:
    if variable.levels is not None or len(variable.suffixes) > 1:
        raise ValueError(
            f"{call.label} needs numbers or dates, but {variable.label} is not one column "
            f"of them. Write {variable.label} without s(), or s(x, by={variable.label}) "
            "for a curve in x for each of its levels."
        )
    return variable


_Built = tuple[_Curve | _Surface, FloatArray, FloatArray, FloatArray]


def _cubic(columns: list[FloatArray], epsilon: FloatArray, k: int) -> _Built:
    """Return the basis, its null space and penalised part, and its columns' means."""
    x = np.sort(columns[0])
    merged = merge_sorted_ties(x, epsilon[0])
    distinct = merged[np.append(True, merged[1:] != merged[:-1])]
    if len(distinct) == 1:
        return _thin_plate(columns, epsilon, k)  # which leaves a constant out
    ranks = np.linspace(0, len(distinct) - 1, min(k, len(distinct)))
    below = np.minimum(ranks.astype(int), len(distinct) - 2)
    knots = distinct[below] + (ranks - below) * (distinct[below + 1] - distinct[below])
    basis = CubicBasis(without_near_ties(knots, distinct))
    null_space = basis.bspline_coefficients(basis.null_space())
    penalized = basis.bspline_coefficients(basis.penalized())
    means = basis.bspline_means(x)
    if penalized.size:
        # B-splines are nearly orthogonal over the rows, and about as long as their means.
        # So this makes the functions nearly orthogonal too, however skewed x is.
        Q, R = np.linalg.qr(means[:, None] * null_space)
        penalized -= null_space @ np.linalg.solve(R, Q.T * means @ penalized)
        penalized = penalized @ accurate_svd(means[:, None] * penalized)[2].T
    return _Curve(basis), null_space, penalized, means


def _thin_plate(columns: list[FloatArray], epsilon: FloatArray, k: int) -> _Built:
    X = np.column_stack(list(map(merge_ties, columns, epsilon, strict=True)))
    groups = distinct_rows(X)
    points, counts = X[groups.representatives], groups.counts
    coordinates = Coordinates(points, counts, epsilon, standardize=True)
    basis = ThinPlateBasis(points, coordinates, min(k, len(points)), order=2)
    functions = basis.function(np.eye(basis.size))
    blocks = row_blocks(len(points), basis.size, min_rows=4096)
    means = np.sum([counts[rows] @ functions(points[rows]) for rows in blocks], axis=0)
    return _Surface(basis), basis.null_space(), basis.penalized(), means / len(X)
