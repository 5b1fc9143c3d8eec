"""What each term, or group of terms, contributes to the linear predictor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from statlearn._core.arrays import FloatArray
from statlearn._core.messages import make_labels_unique
from statlearn._model.fitting.irls import Fit
from statlearn._model.inference.unseen_levels import compute_unseen_variance
from statlearn._model.terms.model_terms import Term, Terms
from statlearn._model.terms.variables import Values, Variable


@dataclass(frozen=True)
class Effects:
    """A fit, and the averages over the training rows that its terms are measured from."""

    terms: Terms
    fit: Fit
    sigma: float
    means: FloatArray
    factors: list[Variable]

    @classmethod
    def of(cls, terms: Terms, fit: Fit, sigma: float, training: Values) -> Effects:
        """Find the columns' averages."""
        design = terms.design(training)
        sums = design.gram(None, np.ones(len(design)))[:-1, -1]
        # Without an intercept, a term is measured from zero.
        means = sums / len(design) * terms.has_intercept
        for curve in terms.curves:  # A smooth is built to sum to zero.
            means[curve.columns] = 0
        factors = [variable for variable in training if variable.levels is not None]
        return cls(terms, fit, sigma, means, factors)

    def tabulate(self, values: Values) -> pd.DataFrame:
        """Return the effect and the standard error of every term, at each row."""
        table, fit = values.table, self.fit
        effects, errors = self.of_groups(values, [[term] for term in self.terms.terms])
        constant = self.means @ fit.coefficients
        constant_se = self.sigma * np.linalg.norm(self.means @ fit.root)
        reserved = ["constant", "offset"] if self.terms.offsets else ["constant"]
        labels = make_labels_unique([*reserved, *(t.label for t in self.terms.terms)])
        names = ["constant", *labels[len(reserved) :]]
        ones = np.ones(len(table))
        effect_columns, se_columns = (
            [constant * ones, *effects],
            [constant_se * ones, *errors],
        )
        if self.terms.offsets:
            names.append("offset")
            effect_columns.append(self.terms.offset(values) * ones)
            se_columns.append(0 * ones)
        columns = pd.MultiIndex.from_product(
            [["effect", "se"], names], names=[None, "term"]
        )
        return pd.DataFrame(
            np.array(effect_columns + se_columns).T, table.index, columns
        )

    def of_groups(
        self, values: Values, groups: Sequence[Sequence[Term]]
    ) -> tuple[FloatArray, FloatArray]:
        """Return the sum of each group's terms, and its standard error, at each row."""
        design = self.terms.design(values)
        owned = [np.concatenate([term.columns for term in group]) for group in groups]
        # A column for each group's sum, and then a root of each group's covariance.
        sums, roots = np.zeros((design.width, len(owned))), []
        for i, own in enumerate(owned):
            sums[own, i] = self.fit.coefficients[own]
            root = np.linalg.qr(self.fit.root[own].T, mode="r")
            roots.append(np.zeros((design.width, len(own))))
            roots[i][own, : len(root)] = root.T
        matrix = np.hstack([sums, *roots])

        averages = self.means @ matrix
        is_owner = np.eye(len(owned)).repeat(list(map(len, owned)), axis=0)
        effects, variances = np.empty((2, len(design), len(owned)))
        for rows, block in design.products(matrix):
            block -= averages
            effects[rows] = block[:, : len(owned)]
            variances[rows] = np.square(block[:, len(owned) :]) @ is_owner
        errors = self.sigma * np.sqrt(variances.T)
        for error, coefficients, root in zip(errors, sums.T, roots, strict=True):
            unseen = compute_unseen_variance(
                self.terms, values, coefficients, self.sigma * root
            )
            np.hypot(error, np.sqrt(unseen), out=error)
        return effects.T, errors
