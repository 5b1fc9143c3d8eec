"""K-nearest neighbours, with a tie rule that doesn't depend on the order of the rows."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator

from statlearn._core.arrays import FloatArray, IntArray, distinct_rows
from statlearn._core.estimator import AlignedRegressorMixin, Classifier, all_or_nothing
from statlearn._core.inputs import Table, new_table
from statlearn._core.limits import MAX_MAGNITUDE, check_magnitude, check_size
from statlearn._core.paths import LeaveOneOutPathModel
from statlearn._core.precision import ROUNDING
from statlearn._core.responses import check_labels, check_response
from statlearn._core.settings import check_integer
from statlearn._core.training import read_predictors
from statlearn.neighbors._neighborhoods import Neighborhoods, Queries, TrainingPoints


def _check_k(values: list[Any], n_rows: int) -> IntArray:
    k = [check_integer("n_neighbors", value, 1) for value in values]
    if max(k) > n_rows:
        raise ValueError(
            f"n_neighbors={max(k)} is more than the training rows "
            f"(n_samples={n_rows}); use at most {n_rows}."
        )
    return np.array(k)


class _KNN(LeaveOneOutPathModel, BaseEstimator):
    """What the regressor and the classifier share: the search, and the path over K."""

    path_params = ("n_neighbors",)

    def __init__(self, n_neighbors: int = 5) -> None:
        self.n_neighbors = n_neighbors

    @abstractmethod
    def _vote(self, X: Queries | None, k: IntArray, method: str) -> NDArray[Any]:
        """Predict for each K at ``X``, or with ``None`` at each left-out training row."""

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict from the `n_neighbors` nearest training rows.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)
            The query points.

        Returns
        -------
        ndarray of shape (n_rows,)
            The neighbours' mean response, or the class that wins their vote.
        """
        return self._predict_path(self._path_input(X), [self._k], "predict")[0]

    def neighbors(self, X: ArrayLike) -> pd.DataFrame:
        """List the training rows that vote for each query.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)
            The query points.

        Returns
        -------
        DataFrame
            A row for each neighbour, nearest first within each query: `query` and
            `row` (positions in `X` and in the training data), `distance`, and
            `weight`, its share of that query's vote. Ties at the K-th distance make
            the list longer than K. A table of over 50 million rows is refused.
        """
        queries = self._path_input(X)
        elsewhere = self._points.constant_distance(queries.points)
        tables, n_listed = [], 0
        for near in self._points.neighborhoods(queries, self._k):
            weights = near.weights()
            i, j = np.nonzero(weights)
            n_listed += int(near.counts[i, j].sum())
            n_expected = max(n_listed, len(queries.points) * self._k)
            check_size(
                "Ask for fewer queries at a time.", copies=5, neighbours=n_expected
            )
            columns = {
                "query": near.queries[i],
                "point": near.points[i, j],
                "distance": np.hypot(near.distances[i, j], elsewhere[near.queries[i]]),
                "weight": weights[i, j],
            }
            tables.append(pd.DataFrame(columns))
        rows = pd.DataFrame({"point": self._points.point_of_row})
        table = pd.concat(tables).merge(rows.reset_index(names="row"), on="point")
        table = table.sort_values(["query", "distance", "row"], ignore_index=True)
        return table[["query", "row", "distance", "weight"]]

    def _path_input(self, X: ArrayLike) -> Queries:
        table = new_table(self, X)
        return Queries(self._measurable(table.points()), table.epsilon)

    def _store(self, X: FloatArray, table: Table, classes: Any = None) -> None:
        self._names = table.names
        check_magnitude(min(max(X.max(), -X.min()), 1), table.names[0])
        self._k = int(_check_k([self.n_neighbors], len(X))[0])
        self.df_, self.n_samples_fit_ = len(X) / self._k, len(X)
        self._points = TrainingPoints(self._measurable(X), table.epsilon, classes)

    def _measurable(self, X: FloatArray) -> FloatArray:
        if (largest := max(X.max(), -X.min())) >= MAX_MAGNITUDE:
            check_magnitude(largest, self._names[np.abs(X).max(axis=0).argmax()])
        return X

    def _predict_path(self, X: Queries, values: list[Any], method: str) -> NDArray[Any]:
        k = _check_k(values, self.n_samples_fit_)
        self._check_result(k, len(X.points), method)
        if 2 * len(self._points.counts) > self.n_samples_fit_:
            return self._vote(X, k, method)
        # Where most training rows are copies the queries will be too: answer each once.
        groups = distinct_rows(X.points, any_order=True)
        distinct = Queries(X.points[groups.representatives], X.epsilon)
        answers = self._vote(distinct, k, method)
        return answers.take(groups.group_of_row, axis=1)

    def _leave_one_out_path(self, values: list[Any], method: str) -> NDArray[Any]:
        k = _check_k(values, self.n_samples_fit_ - 1)
        self._check_result(k, self.n_samples_fit_, method)
        return self._vote(None, k, method)

    def _df_path(self, values: list[Any]) -> FloatArray:
        return self.n_samples_fit_ / _check_k(values, self.n_samples_fit_)

    def _check_result(self, k: IntArray, n_rows: int, method: str) -> None:
        n_classes = len(self.classes_) if method == "predict_proba" else 1
        advice = "Ask for fewer rows or values at a time."
        check_size(advice, values=len(k), rows=n_rows, classes=n_classes)


class KNNRegressor(AlignedRegressorMixin, _KNN):
    r"""Predict the mean response of the K nearest training rows.

    Parameters
    ----------
    n_neighbors : int, default 5
        K, from 1 to the number of training rows. A smaller K is more flexible.

    Attributes
    ----------
    df_ : float
        The effective degrees of freedom, n / K.
    n_samples_fit_ : int
        The number of training rows, n.
    n_features_in_ : int
        The number of predictors.
    feature_names_in_ : ndarray of str
        Their names, if `X` was a DataFrame with text column names.

    See Also
    --------
    textbook.knn_mean

    Notes
    -----
    With $\mathcal{N}_0$ the K training rows nearest to $x_0$,

    $$\hat f(x_0) = \frac{1}{K} \sum_{i \in \mathcal{N}_0} y_i.$$

    If m rows are nearer than the K-th distance and t rows lie at it, each of those t
    counts $(K - m) / t$ times. That is the average over every way of breaking the tie,
    so the order of the rows never matters. Distances tie if they differ only by the
    rounding of the columns' type, such as float32.

    Distance is Euclidean, in the units given. Where the columns have different units,
    standardise them with `with_preprocessing`.

    Examples
    --------
    >>> import statlearn as sl
    >>> X, y = [[1], [2], [3], [4]], [10, 20, 30, 80]
    >>> model = sl.KNNRegressor(n_neighbors=2).fit(X, y)
    >>> model.predict([[1.4], [3]])  # at 3, the rows at 2 and 4 share the second vote
    array([15., 40.])
    >>> model.neighbors([[3]])
       query  row  distance  weight
    0      0    2       0.0    0.50
    1      0    1       1.0    0.25
    2      0    3       1.0    0.25
    """

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the training data.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)
            Numeric predictors.
        y : array of shape (n_rows,)
            The response.

        Returns
        -------
        self
        """
        table = read_predictors(self, X, y)
        points, self._y = table.points(), check_response(y, len(table))
        self._store(points, table)
        self._totals = np.bincount(self._points.point_of_row, self._y)
        return self

    def _vote(self, X: Queries | None, k: IntArray, method: str) -> FloatArray:
        means = np.empty((len(k), self.n_samples_fit_ if X is None else len(X.points)))
        for near in self._points.neighborhoods(X, int(k.max())):
            totals = self._totals.take(near.points)
            if X is None:
                own_point = near.points == self._points.point_of_row[near.queries, None]
                totals -= own_point * self._y[near.queries, None]
            means[:, near.queries] = near.means(totals, k).T
        return means


class KNNClassifier(_KNN, Classifier):
    r"""Predict the class that wins a vote among the K nearest training rows.

    Parameters
    ----------
    n_neighbors : int, default 5
        K, from 1 to the number of training rows. A smaller K is more flexible.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    df_ : float
        The effective degrees of freedom, n / K.
    n_samples_fit_ : int
        The number of training rows, n.
    n_features_in_ : int
        The number of predictors.
    feature_names_in_ : ndarray of str
        Their names, if `X` was a DataFrame with text column names.

    See Also
    --------
    textbook.knn_vote

    Notes
    -----
    With $\mathcal{N}_0$ the K training rows nearest to $x_0$, the estimate of
    $\Pr(Y = k \mid X = x_0)$ is class k's share of the vote,

    $$\frac{1}{K} \sum_{i \in \mathcal{N}_0} I(y_i = k).$$

    Rows tied at the K-th distance, up to the rounding of the columns' type, share the
    remaining votes equally.
    A tied vote goes to the class with the nearest member, then to the class with more
    training rows, and only then to the first label. So the order of the rows never
    matters, and the names of the classes matter only in a perfect tie.

    Distance is Euclidean, in the units given. Where the columns have different units,
    standardise them with `with_preprocessing`.

    Examples
    --------
    >>> import statlearn as sl
    >>> model = sl.KNNClassifier(n_neighbors=1).fit([[-1], [1], [1]], ["a", "b", "b"])
    >>> model.predict([[0]]).tolist()
    ['b']
    >>> model.predict_proba([[0]]).round(3)
    array([[0.333, 0.667]])
    """

    @all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the training data.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)
            Numeric predictors.
        y : array of shape (n_rows,)
            Class labels: text, integers or booleans.

        Returns
        -------
        self
        """
        table = read_predictors(self, X, y)
        points = table.points()
        self.classes_, self._class_of_row = check_labels(y, len(table))
        self._store(points, table, self._class_of_row)
        self._class_of_point = self._class_of_row[self._points.row_of_point]
        self._class_sizes = np.bincount(self._class_of_row)
        return self

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Estimate each class's probability by its share of the vote.

        Parameters
        ----------
        X : array or DataFrame of shape (n_rows, n_features)
            The query points.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            Columns follow `classes_`. The winner of a tied vote is raised in the last
            binary digit, so the largest entry is always the class that `predict` gives.
        """
        return self._predict_path(self._path_input(X), [self._k], "predict_proba")[0]

    def _vote(self, X: Queries | None, k: IntArray, method: str) -> NDArray[Any]:
        shape = len(k), self.n_samples_fit_ if X is None else len(X.points)
        n_classes = len(self.classes_)
        if method == "predict":
            result = np.empty(shape, self.classes_.dtype)
        else:
            result = np.zeros((*shape, n_classes))
        for near in self._points.neighborhoods(X, int(k.max()), min(n_classes, 32)):
            # Only the classes that are on some list in this block need counting.
            class_of_point = self._class_of_point.take(near.points)
            classes = np.flatnonzero(np.bincount(class_of_point.ravel()))
            members = near.counts * (class_of_point == classes[:, None, None])
            shares = near.means(members, k)  # (n_classes, n_queries, n_k)
            self._settle_tied_votes(shares, near, members, classes, left_out=X is None)
            if method == "predict":
                result[:, near.queries] = self.classes_[classes][
                    shares.argmax(axis=0).T
                ]
            else:
                result[:, near.queries[:, None], classes] = shares.T
        return result

    def _settle_tied_votes(
        self,
        shares: FloatArray,
        near: Neighborhoods,
        members: IntArray,
        classes: IntArray,
        left_out: bool,
    ) -> None:
        """Where classes share the lead, raise the winner's share by its last digit."""
        most = shares.max(axis=0)
        is_leading = shares >= most - ROUNDING
        query, k = np.nonzero(is_leading.sum(axis=0) > 1)
        if not len(query):
            return
        # A class ranks by its nearest member, and then by its number of training rows.
        distance_rank = near.starts_tie.cumsum(axis=1)
        nearest = np.where(members > 0, distance_rank, np.inf).min(axis=2)
        n_rows = self._class_sizes[classes, None]
        if left_out:
            n_rows = n_rows - (classes[:, None] == self._class_of_row[near.queries])
        rank = nearest - n_rows / (self.n_samples_fit_ + 1)
        winner = np.where(is_leading[:, query, k], rank[:, query], np.inf).argmin(
            axis=0
        )
        shares[winner, query, k] = np.nextafter(most[query, k], 1)
