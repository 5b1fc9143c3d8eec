"""Write the unpenalised part of a model as centred main effects and interactions.

Coefficients depend on reference levels, units and the order of the terms. These
components, those of the analysis of variance, don't. So they are the scale on which to
state a prior, or to choose among fits that the training rows can't tell apart.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from statlearn._core.arrays import FloatArray, IntArray, row_blocks
from statlearn._model.terms.model_terms import Product, Terms
from statlearn._model.terms.variables import Values, Variable


class Moments(NamedTuple):
    """The weighted means and standard deviations of some columns."""

    means: FloatArray
    deviations: FloatArray

    @classmethod
    def from_columns(cls, columns: FloatArray, weights: FloatArray) -> Self:
        """Measure an array of shape (column_count, row_count); a constant gets SD 1."""
        shares = weights / weights.sum()
        centred = columns - columns[:, :1]  # A constant column becomes exactly 0.
        offsets = centred @ shares
        deviations = np.sqrt((centred - offsets[:, None]) ** 2 @ shares)
        return cls(columns[:, 0] + offsets, np.where(deviations > 0, deviations, 1))


@dataclass(frozen=True)
class Decomposition:
    """The linear map from a model's coefficients to its components.

    A factor's component has each level's difference from the mean of the levels, and a
    numeric column's is its slope for one standard deviation. The constant is omitted.
    """

    products: list[tuple[Product, IntArray]]
    moments: dict[Variable, Moments]
    #: The columns outside any `Product`, with their standard deviations and orders.
    other_columns: IntArray
    other_deviations: FloatArray
    other_orders: IntArray

    @classmethod
    def from_rows(cls, terms: Terms, values: Values, weights: FloatArray) -> Self:
        """Measure the columns over the training rows."""
        products = terms.locate_products()
        moments = {
            variable: Moments.from_columns(values[variable], weights)
            for variable in {v for part, _ in products for v in part.variables}
            if variable.levels is None
        }
        is_other = terms.penalties < 0
        is_other[0] &= not terms.has_intercept
        for _, columns in products:
            is_other[columns] = False
        others = np.flatnonzero(is_other)
        design = terms.design(values)
        blocks = row_blocks(len(design), design.width)
        columns_by_row = np.hstack([design.rows(rows)[others] for rows in blocks])
        deviations = Moments.from_columns(columns_by_row, weights).deviations
        # A curve's slope in one level is an interaction with that level's factor.
        in_curves = [column for curve in terms.curves for column in curve.columns]
        return cls(
            products, moments, others, deviations, 2 * np.isin(others, in_curves)
        )

    def compute_components(
        self, coefficients: FloatArray
    ) -> tuple[FloatArray, IntArray]:
        """Return the components of each column of ``coefficients``, and their orders.

        The order is the number of variables that interact, or 0 if none is a factor.
        """
        sums: dict[tuple[Variable, ...], FloatArray] = {}
        for part, columns in self.products:
            shares = self._split_product(part, coefficients[columns])
            for variables, array in shares.items():
                sums[variables] = sums.get(variables, 0) + array
        sums.pop((), None)
        blocks = [array.reshape(-1, coefficients.shape[1]) for array in sums.values()]
        orders = [len(key) * any(v.levels is not None for v in key) for key in sums]
        others = self.other_deviations[:, None] * coefficients[self.other_columns]
        row_orders = np.repeat(np.array(orders, int), [len(block) for block in blocks])
        return np.vstack([*blocks, others]), np.append(row_orders, self.other_orders)

    def compute_factor_components(
        self, coefficients: FloatArray
    ) -> tuple[FloatArray, IntArray]:
        """Return only the components of positive order, and their orders."""
        components, orders = self.compute_components(coefficients)
        return components[orders > 0], orders[orders > 0]

    def _split_product(
        self, part: Product, coefficients: FloatArray
    ) -> dict[tuple[Variable, ...], FloatArray]:
        """Return each subset of a term's variables, with the term's share of it."""
        pairs = list(zip(part.variables, part.skipped, strict=True))
        shape = [
            max(len(variable.suffixes) - skipped, 1) for variable, skipped in pairs
        ]
        array = coefficients.reshape((*shape, -1), order="F")
        # A reference level's coefficient is 0.
        array = np.pad(array, [*((skipped, 0) for skipped in part.skipped), (0, 0)])
        array = array[*(slice(len(variable.suffixes)) for variable in part.variables)]
        axes = sorted(range(len(pairs)), key=lambda axis: pairs[axis][0].label)
        variables = [part.variables[axis] for axis in axes]
        array = array.transpose(*axes, -1)
        shares: dict[tuple[Variable, ...], FloatArray] = {(): array}
        for axis, variable in enumerate(variables):
            for subset, share in list(shares.items()):
                halves = self._split_axis(share, axis, variable)
                shares[subset], shares[*subset, variable] = halves
        return {
            key: share.reshape(-1, share.shape[-1]) for key, share in shares.items()
        }

    def _split_axis(
        self, array: FloatArray, axis: int, variable: Variable
    ) -> tuple[FloatArray, FloatArray]:
        """Return the value at the variable's mean, and the variation around that."""
        if variable.levels is not None:
            mean = array.sum(axis, keepdims=True) / array.shape[axis]
            return mean, array - mean
        shape = (-1, *[1] * (array.ndim - axis - 1))
        means, deviations = (x.reshape(shape) for x in self.moments[variable])
        return np.sum(array * means, axis, keepdims=True), array * deviations
