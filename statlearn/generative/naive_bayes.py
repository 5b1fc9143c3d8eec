"""Naive Bayes: a density for each feature in each class, multiplied together."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from statlearn._core.arrays import FloatArray, row_blocks
from statlearn._core.columns import (
    as_levels,
    check_no_marker,
    match_levels,
    warn_unseen_levels,
)
from statlearn._core.estimator import all_or_nothing
from statlearn._core.inputs import (
    Table,
    check_same_kind,
    new_table,
    to_pandas,
)
from statlearn._core.limits import check_magnitude, check_size
from statlearn._core.precision import (
    merge_sorted_ties,
    merge_ties,
    rounding_error,
    varies,
)
from statlearn._core.settings import check_integer, check_number
from statlearn._core.training import read_predictors
from statlearn.generative._classifier import GenerativeClassifier, Priors
from statlearn.generative._densities import Categorical, Density, Gaussians, Histogram
from statlearn.generative._kernel_density import KernelDensity
from statlearn.generative._kinds import choose_kinds
from statlearn.generative._moments import Membership, class_moments
from statlearn.generative._sample import Sample

_MAX_BINS = 10_000


class NaiveBayes(GenerativeClassifier):
    r"""Naive Bayes for tables of numbers, text and gaps, taken as they are.

    Each feature has its own kind of density. With Gaussian and categorical features the
    answers agree with R's `e1071::naiveBayes`, whose `laplace` is `alpha`.

    Parameters
    ----------
    density : str or dict, default="auto"
        How to model the numeric columns: `"gaussian"`, `"histogram"`, `"kde"` or
        `"categorical"`. `"auto"` is Gaussian, except that a column of two values is
        categorical, one that is mostly a single value gets a histogram, and one with long
        tails gets a kernel density. Text, boolean and category columns are categorical.
        A dict by column name (by position for an array) chooses for single columns, as
        in `{"income": "kde"}`.
    alpha : float, default=1.0
        The count added to every level and every histogram bin in every class. With 0
        the estimates are plain proportions, and one zero count rules a class out.
    priors : sequence, dict or None, default=None
        The probability of each class before seeing `X`, summing to 1: a sequence in
        the order of the sorted labels, or a dict by label. `None` uses the training
        proportions.
    bins : int, sequence of float, dict or None, default=None
        For histograms: about how many bins of equal count to use, or the edges
        themselves, or a dict of either by column. `None` chooses from the data.
    bandwidth : float, dict or None, default=None
        For kernel densities: the kernel's standard deviation in the column's units, or
        a dict of them by column. `None` chooses from the data.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    class_counts_ : ndarray of shape (n_classes,)
        The number of training rows in each class, or the sum of their weights.
    priors_ : ndarray of shape (n_classes,)
        The priors $\pi_k$.
    kinds_ : dict
        For each column, `"gaussian"`, `"histogram"`, `"kde"` or `"categorical"`.
    estimates_ : dict of DataFrame
        For each column, a table with a column a class: the mean and standard deviation,
        the probability of each level, the height of each bin, or the bandwidth.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if `X` was a DataFrame with text names.

    See Also
    --------
    QDA : Normal densities with correlations.
    textbook.naive_bayes, textbook.kernel_density

    Notes
    -----
    The features are taken to be independent within each class, so class $k$ has the log
    score

    $$\log \pi_k + \sum_j \log f_{kj}(x_j).$$

    Correlated features count the same evidence twice, which makes the probabilities too
    extreme.

    A missing value, a constant column and, with a warning, a level unseen in training are
    left out of the sum. A class that has no values in some column takes that column's
    distribution over all classes. Dates and durations count as numbers of days.

    **Gaussian.** The variance has the divisor $n_k - 1$. In a class without spread it
    is the column's overall variance divided by $n_k$. `"auto"` uses a kernel density
    instead if the column's middle 96% spans over 4.5 interquartile ranges, and the
    Jarque-Bera test rejects normality within the classes at the 0.1% level.

    **Categorical.** A level seen $c$ times in the class, of $L$ levels in all, has the
    probability $(c + \alpha) / (n_k + \alpha L)$. In a column of names or identifiers (see
    `with_preprocessing`), the levels with under 10 rows and the unseen ones are pooled as
    `"(other)"`, with a warning, unless `density` sets it to `"categorical"`.

    **Histogram.** The classes share about $2 m^{1/3}$ bins, where $m$ is the geometric
    mean of their sizes, cut at quantiles of an equal mixture of the classes. Ties are
    never split. A value outside the bins counts in the nearest one.

    **Kernel.** The density is $\frac{1}{n_k h} \sum_i \phi((x - x_i) / h)$, to within
    0.1% of its peak, with Silverman's $h = 0.9 \min(s, \mathrm{IQR} / 1.34)\, n_k^{-1/5}$.
    Classes share one $h$ if many values are tied. Without a given `bandwidth`, a
    long-tailed column is smoothed on the scale $\operatorname{asinh}((x - c) / u)$, which
    `estimates_` shows. In the log score no class's density counts as less than $1/n$ of
    the largest, so a chance hole in a tail cannot overrule every other feature. The
    fitted model holds the density on a grid, which reveals where an isolated value lies.

    There may be up to 10,000 classes, 10,000 bins, and 25 million combinations of a
    column's levels with the classes.

    Examples
    --------
    >>> import statlearn as sl
    >>> default = sl.datasets.load_default()
    >>> X, y = default[["balance", "student"]], default["default"]
    >>> model = sl.NaiveBayes().fit(X, y)
    >>> model.kinds_
    {'balance': 'gaussian', 'student': 'categorical'}
    >>> model.estimates_["balance"].round()
             No     Yes
    mean  804.0  1748.0
    sd    456.0   341.0
    """

    def __init__(
        self,
        density: str | Mapping[Any, str] = "auto",
        alpha: float = 1.0,
        priors: Priors = None,
        *,
        bins: ArrayLike | Mapping[Any, ArrayLike] | None = None,
        bandwidth: float | Mapping[Any, float] | None = None,
    ) -> None:
        self.density = density
        self.alpha = alpha
        self.priors = priors
        self.bins = bins
        self.bandwidth = bandwidth

    @all_or_nothing
    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Estimate the priors, and each feature's distribution in each class.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            Predictors of any type. Gaps may be `None`, `NaN`, `pd.NA` or `NaT`.
        y : array-like of shape (n_rows,)
            Class labels.
        sample_weight : array-like of shape (n_rows,), optional
            Counts, as in a frequency table: a weight of 3 is the same as three such
            rows. They need not be whole, but their sum is taken as the sample's size.

        Returns
        -------
        NaiveBayes
            The fitted model.
        """
        alpha = check_number("alpha", self.alpha, 0)
        table = read_predictors(self, X, y, sample_weight)
        columns = table.given_names or list(range(self.n_features_in_))
        requested = _by_column("density", self.density, columns)
        members = self._fit_priors(y, len(table), sample_weight)
        by_column = isinstance(self.density, Mapping)
        kinds = choose_kinds(requested, table, members, by_column)
        bins = [_check_bins(b) for b in _by_column("bins", self.bins, columns)]
        bandwidths = [
            None if h is None else check_number("bandwidth", h, 0, strict=True)
            for h in _by_column("bandwidth", self.bandwidth, columns)
        ]

        # The Gaussian columns are handled together, as one matrix, which is faster.
        self._gaussian_columns = [j for j, k in enumerate(kinds) if k == "gaussian"]
        if self._gaussian_columns:
            names = [table.names[j] for j in self._gaussian_columns]
            values = table.numbers(self._gaussian_columns)
            epsilon = table.epsilon[self._gaussian_columns]
            self._gaussians = Gaussians.fit(
                class_moments(values, members, names, epsilon)
            )

        self._others: dict[int, Density] = {}
        for j, (kind, name) in enumerate(zip(kinds, table.names, strict=True)):
            if kind == "categorical":
                codes, levels = as_levels(table.column(j), name)
                advice = None
                if requested[j] != "categorical" and not table.are_quantities[j]:
                    check_no_marker(table.column(j), levels, name)
                    advice = (
                        "Drop it from X, or convert it if it holds numbers or dates. To "
                        f"use every level, set density={{{columns[j]!r}: 'categorical'}}."
                    )
                self._others[j] = Categorical.fit(
                    codes,
                    levels,
                    name,
                    members,
                    len(self.classes_),
                    alpha,
                    identifier_advice=advice,
                )
            elif kind != "gaussian":
                samples = _sorted_samples(table, j, members)
                extremes = np.array(
                    [s.values[i] for s in samples if s.size for i in (0, -1)] or [0.0]
                )
                check_magnitude(np.abs(extremes).max(), name)
                if not varies(extremes.min(), extremes.max(), table.epsilon[j]):
                    self._others[j] = Gaussians.constant(extremes[0], len(samples))
                elif kind == "histogram":
                    self._others[j] = Histogram.fit(samples, bins[j], alpha)
                else:
                    self._others[j] = KernelDensity.fit(samples, bandwidths[j], name)
        self.kinds_ = dict(zip(columns, kinds, strict=True))
        return self

    def _log_densities(self, table: Table) -> FloatArray:
        if self._gaussian_columns:
            scores = self._gaussians.log_factor(table.numbers(self._gaussian_columns))
        else:
            scores = np.zeros((len(self.classes_), len(table)))
        for j, density in self._others.items():
            values = _read_and_warn(density, table, j)
            for rows in row_blocks(len(table), len(scores), min_rows=4096):
                scores[:, rows] += density.log_factor(values[rows])
        return scores

    def explain(self, X: ArrayLike) -> pd.DataFrame:
        r"""Return each feature's contribution to each class's log score.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_features)
            The rows to explain.

        Returns
        -------
        DataFrame of shape (n_rows * (n_features + 1), n_classes)
            A column a class, indexed by `row` and `term`. Each row of `X` has the term
            `"(prior)"`, which is $\log \pi_k$, and then $\log f_{kj}(x_j)$ for each
            feature, or 0 where the feature is left out. The terms add up to the log
            score. The difference of two columns is what each term adds to the log odds.

        Examples
        --------
        >>> import statlearn as sl
        >>> default = sl.datasets.load_default()
        >>> X, y = default[["balance", "student"]], default["default"]
        >>> terms = sl.NaiveBayes().fit(X, y).explain(X.head(1))
        >>> (terms["Yes"] - terms["No"]).round(2)
        row  term
        0    (prior)   -3.37
             balance   -4.15
             student   -0.14
        dtype: float64
        """
        table = new_table(self, X)
        shape = (len(self.classes_), len(table), 1 + self.n_features_in_)
        check_size(
            "Explain fewer rows at a time.",
            classes=shape[0],
            rows=shape[1],
            terms=shape[2],
        )
        terms = np.empty(shape)
        terms[:, :, 0] = self._log_priors()
        for j, density in enumerate(self._densities()):
            values = _read_and_warn(density, table, j)
            with np.errstate(over="ignore"):
                terms[:, :, 1 + j] = density.log_factor(values)
        index = pd.MultiIndex.from_product(
            [table.index.to_flat_index(), ["(prior)", *self.kinds_]],
            names=["row", "term"],
        )
        return self._by_class(terms.reshape(len(terms), -1), index)

    def feature_density(self, column: Any, values: ArrayLike) -> pd.DataFrame:
        """Return one feature's estimated density in each class.

        Parameters
        ----------
        column : str or int
            The column's name, or its position if the model was fitted on an array.
        values : array-like of shape (n_values,)
            Where to evaluate the densities.

        Returns
        -------
        DataFrame of shape (n_values, n_classes)
            A row a value and a column a class: densities, or probabilities for a
            categorical or constant column. A missing value gives NaN.
        """
        check_is_fitted(self)
        _check_known("feature_density", [column], list(self.kinds_))
        j = list(self.kinds_).index(column)
        density, series = self._densities()[j], to_pandas(pd.Series(to_pandas(values)))
        check_same_kind(self, j, series, column)
        with np.errstate(over="ignore"):
            heights = density.density(
                _read(density, Table.of(series.rename(column)), 0)
            )
        heights[:, series.isna()] = np.nan
        return self._by_class(
            heights, pd.Index(series.tolist(), name=column, tupleize_cols=False)
        )

    @property
    def estimates_(self) -> dict[Any, pd.DataFrame]:
        """For each column, a table of what was estimated, with a column a class."""
        check_is_fitted(self)
        return {
            column: self._by_class(*density.estimates())
            for column, density in zip(self.kinds_, self._densities(), strict=True)
        }

    def _densities(self) -> list[Density]:
        """Return the density of each column, in order."""
        densities = dict(self._others)
        for i, j in enumerate(self._gaussian_columns):
            densities[j] = self._gaussians.column(i)
        return [densities[j] for j in range(self.n_features_in_)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _read_and_warn(density: Density, table: Table, j: int) -> Any:
    """Return `_read`'s values, and warn of the levels that training lacked."""
    values = _read(density, table, j)
    # With fewer than two levels, the column has no effect whatever it holds.
    if (
        isinstance(density, Categorical)
        and len(density.levels) > 1
        and values.min() < 0
    ):
        treatment = "Those rows are classified by the other columns."
        warn_unseen_levels(table.column(j), values < 0, table.names[j], treatment)
    return values


def _read(density: Density, table: Table, j: int) -> Any:
    """Return a column in the form that its density takes."""
    if not isinstance(density, Categorical):
        return table.numbers([j])[:, 0]
    column, levels = table.column(j), density.levels
    if density.is_pooled:
        codes = match_levels(column, table.names[j], levels[:-1])
        return np.where((codes < 0) & pd.notna(column), len(levels) - 1, codes)
    are_integers = column.dtype.kind in "iu" or all(isinstance(x, int) for x in levels)
    if table.are_quantities[j] and len(levels) == 2 and not are_integers:
        # Two numbers or dates are the same in another precision or time zone.
        known = Table.of(pd.Series(levels))
        if known.are_quantities[0]:
            numbers = known.numbers([0])[:, 0]
            gaps = np.abs(table.numbers([j]) - numbers)
            rounding = rounding_error(np.finfo(np.float32).eps) * np.abs(numbers)
            is_level = gaps <= np.minimum(rounding, np.ptp(numbers) / 1000)
            return np.where(is_level.any(axis=1), is_level.argmax(axis=1), -1)
    return match_levels(column, table.names[j], levels)


def _sorted_samples(table: Table, j: int, members: Membership) -> list[Sample]:
    """Return each class's values in order, without the gaps, and with exact ties."""
    x, epsilon = table.numbers([j])[:, 0], table.epsilon[j]
    samples = [Sample.of(x.take(rows), counts) for rows, counts in members.by_class]
    if all(merge_sorted_ties(s.values, epsilon) is s.values for s in samples):
        return samples
    x = merge_ties(x, epsilon)  # Across the classes, so that all agree on each value.
    return [Sample.of(x.take(rows), counts) for rows, counts in members.by_class]


def _by_column(name: str, setting: Any, columns: list[Any]) -> list[Any]:
    """Return a setting for each column, given one for all or a dict by column."""
    if not isinstance(setting, Mapping):
        return [setting] * len(columns)
    _check_known(name, setting, columns)
    return [setting.get(column) for column in columns]


def _check_known(name: str, named: Any, columns: list[Any]) -> None:
    known = set(columns)
    if unknown := [column for column in named if column not in known]:
        raise ValueError(
            f"{name} names the column {unknown[0]!r}, but X has the columns {columns}."
        )


def _check_bins(bins: Any) -> int | FloatArray | None:
    if bins is None:
        return None
    if np.ndim(bins) == 0:
        return check_integer("bins", bins, 1, _MAX_BINS)
    edges = np.array(bins)
    is_list = (
        edges.dtype.kind in "iuf"
        and edges.ndim == 1
        and 2 <= len(edges) <= _MAX_BINS + 1
    )
    if not (is_list and np.isfinite(edges).all() and (np.diff(edges) > 0).all()):
        raise ValueError(
            f"bins must be a number of bins, or from 2 to {_MAX_BINS + 1:,} finite, "
            f"increasing edges; got {bins!r}."
        )
    return edges.astype(float)
