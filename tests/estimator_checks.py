"""Helpers for running scikit-learn's checks."""

WAIVED = {"check_fit1d": "A one-dimensional X is one predictor."}
WAIVED_FOR_SMOOTHERS = WAIVED | {
    "check_sample_weight_equivalence_on_dense_data": (
        "Weights are precisions, as in R: a weight of 2 is not a repeated row."
    )
}


class FirstColumns:
    """Mix in before a smoother, because the checks use up to ten predictors.

    The smoother's own `fit` and `predict` validate the whole table. Only the arithmetic
    behind them is given fewer columns. Define the subclass at the top of a module, so
    that it can be pickled.
    """

    n_kept = 1

    def _fit(self, X, y, weights):
        self._epsilon = self._epsilon[: self.n_kept]
        super()._fit(X[:, : self.n_kept], y, weights)

    def _predict(self, X):
        return super()._predict(X[:, : self.n_kept])

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        # The checks put their signal in a column that is dropped here.
        tags.regressor_tags.poor_score = True
        return tags
