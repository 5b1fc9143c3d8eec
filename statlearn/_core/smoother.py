"""Base of the smoothers: fits to numeric predictors that are weighted sums of y."""

from abc import abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from statlearn._core.arrays import FloatArray
from statlearn._core.estimator import all_or_nothing
from statlearn._core.extrapolation import TrainingRange
from statlearn._core.inference import Regressor
from statlearn._core.inputs import Table, new_table
from statlearn._core.responses import check_response, check_weights
from statlearn._core.training import Training, read_predictors


class LinearSmoother(Regressor):
    """Base of loess and the splines, which get clean arrays from it.

    ``_fit`` may read ``_names`` and ``_epsilon``, each column's name and precision. It
    must not write to its arguments.
    """

    @abstractmethod
    def _fit(self, X: FloatArray, y: FloatArray, weights: FloatArray) -> None: ...

    @abstractmethod
    def _predict(self, X: FloatArray) -> FloatArray: ...

    @abstractmethod
    def _unit_variance(self, X: FloatArray) -> FloatArray:
        """Return the variance that the fit would have at each row, if sigma were 1."""

    @abstractmethod
    def _compute_leverage(self, X: FloatArray, weights: FloatArray) -> FloatArray:
        """Return the weight of each training row's own response in its fit."""

    @all_or_nothing
    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features) or (n_rows,)
            The predictors: numbers, dates or durations, without missing values. If a
            table holds y's own column, that is left out.
        y : array-like of shape (n_rows,)
            The response.
        sample_weight : array-like of shape (n_rows,), optional
            Precisions: a row of weight w has variance sigma^2 / w. The response of a
            row of weight 0 is ignored.

        Returns
        -------
        self
            The fitted model.
        """
        table = read_predictors(self, X, y, sample_weight)
        self._names, self._epsilon = table.names, table.epsilon
        points = np.array(table.points(), order="F")
        response = check_response(y, len(table))
        weights = check_weights(sample_weight, len(table))
        self._set_training(Training(Table(points), response, weights, table.index))
        used = points if weights.all() else points[weights > 0]
        self._ranges = list(
            map(TrainingRange.from_values, table.names, used.T, strict=True)
        )
        self._fit(points, response, weights)
        return self

    def _linear_predictor(self, X: ArrayLike) -> FloatArray:
        return self._predict(self._read_query_points(new_table(self, X)))

    def _read_query_points(self, table: Table) -> FloatArray:
        points = table.points()
        for training_range, values in zip(self._ranges, points.T, strict=True):
            training_range.warn_of_extrapolation(values)
        return points

    def _estimate(self, table: Table) -> tuple[FloatArray, FloatArray]:
        points = self._read_query_points(table)
        return self._predict(points), self.sigma_ * np.sqrt(self._unit_variance(points))

    def _influence(self, rows: Training) -> tuple[FloatArray, FloatArray]:
        points = rows.table.points()
        return self._predict(points), self._compute_leverage(points, rows.weights)

    def _deviance(self) -> float:
        table, y, weights, _ = self._training
        return weights @ (y - self._predict(table.data)) ** 2
