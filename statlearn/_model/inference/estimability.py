"""Predictions that the training rows don't determine, as in a factor's empty cell.

Such a design has a null space: adding any of its vectors to the coefficients leaves the fit
to the training rows unchanged. A prediction is estimable if it is unchanged too. For the
others we choose the solution with the smallest interactions of the highest order, then of
the next order, and so on. An empty cell of ``a * b`` gets its row and column effects.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from statlearn._core.arrays import BoolArray, FloatArray, IntArray
from statlearn._core.messages import first_few, warn_caller
from statlearn._model.terms.decomposition import Decomposition
from statlearn._model.terms.model_terms import Terms
from statlearn._model.terms.variables import Values, Variable

#: On the scale of the components, rounding error stays below this.
_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Aliasing:
    """The part of a design's null space that involves factors."""

    #: Its vectors, as columns whose largest component is 1.
    null_space: FloatArray
    decomposition: Decomposition
    factors: list[Variable]

    @classmethod
    def find(
        cls, terms: Terms, aliases: FloatArray, values: Values, weights: FloatArray
    ) -> Self | None:
        """Return it, or None if every prediction at the known levels is estimable.

        Collinearity among numeric columns alone is left to R's rule: omit the later ones.
        """
        if not aliases.size:
            return None
        products = [
            (part, columns)
            for part, columns in terms.locate_products()
            if any(len(variable.shares) > 1 for variable in part.variables)
        ]
        factor_columns = [column for _, columns in products for column in columns]
        aliases = aliases[:, aliases[factor_columns].any(axis=0)]
        if not aliases.size:
            return None
        decomposition = Decomposition.from_rows(terms, values, weights)
        # A vector whose components cancel only recodes the model, as in 1 + a:b.
        # Irrational multipliers give the size that its components have without cancelling.
        scrambled = aliases * np.cos(np.arange(len(aliases)))[:, None]
        both, _ = decomposition.compute_factor_components(np.c_[aliases, scrambled])
        sizes, uncancelled_sizes = np.split(np.abs(both).max(axis=0), 2)
        if not (is_real := sizes > _TOLERANCE * uncancelled_sizes).any():
            return None
        aliases = aliases[:, is_real] / sizes[is_real]
        involved = (part for part, columns in products if aliases[columns].any())
        variables = dict.fromkeys(v for part in involved for v in part.variables)
        return cls(aliases, decomposition, [v for v in variables if v.levels])

    def minimize_interactions(self, coefficients: FloatArray) -> FloatArray:
        """Move each column of ``coefficients`` to the solution described above."""
        count = coefficients.shape[1]
        components, orders = self.decomposition.compute_factor_components(
            np.hstack([coefficients, self.null_space])
        )
        steps = _minimize_by_order(components[:, :count], components[:, count:], orders)
        return coefficients + self.null_space @ steps

    def build_check(self) -> EstimabilityCheck:
        """Return the little of this that predictions need."""
        multipliers = np.cos(np.arange(self.null_space.shape[1]))
        return EstimabilityCheck(self.null_space @ multipliers, self.factors)


@dataclass(frozen=True)
class EstimabilityCheck:
    """Finds the rows whose predictions the null space can change."""

    #: An irrational mixture of the null space's vectors, which does for all of them.
    null_vector: FloatArray
    factors: list[Variable]

    def flag_inestimable_rows(self, terms: Terms, values: Values) -> BoolArray:
        """Return which rows' predictions are not estimable, and warn if any is not."""
        is_inestimable = np.abs(terms.design(values).dot(self.null_vector)) > _TOLERANCE
        if count := np.count_nonzero(is_inestimable):
            codes = np.array(
                [values[factor][is_inestimable] for factor in self.factors]
            )
            cells = map(self._format_cell, np.unique(codes, axis=1).T[:4])
            warn_caller(
                f"The fit is not estimable in {count:,} of {len(values.table):,} rows, at "
                f"{first_few(cells, 3)}: the training rows have too few distinct rows "
                "there, or none. Those predictions take the undetermined interactions to "
                "be as small as possible, and their intervals are NaN. Merge levels, or "
                "remove the interaction or the nested factor from terms."
            )
        return is_inestimable

    def _format_cell(self, codes: IntArray) -> str:
        levels = (
            f"{factor.label}={'unseen' if code < 0 else repr((factor.levels or [])[code])}"
            for factor, code in zip(self.factors, codes, strict=True)
        )
        return f"({', '.join(levels)})"


def _minimize_by_order(
    targets: FloatArray, directions: FloatArray, orders: IntArray
) -> FloatArray:
    """Return the steps that minimise ``targets + directions @ steps``, order by order."""
    steps = np.zeros((directions.shape[1], targets.shape[1]))
    # An orthonormal basis for the steps that the higher orders have determined.
    fixed = np.empty((0, len(steps)))
    for order in np.unique(orders)[::-1]:
        block = directions[orders == order]
        residuals = targets[orders == order] + block @ steps
        U, singular_values, Vt = np.linalg.svd(
            block - block @ fixed.T @ fixed, full_matrices=False
        )
        used = singular_values > _TOLERANCE
        steps -= Vt[used].T / singular_values[used] @ (U[:, used].T @ residuals)
        fixed = np.vstack([fixed, Vt[used]])
    return steps
