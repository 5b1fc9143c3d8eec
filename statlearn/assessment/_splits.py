"""Turn ``cv``, ``groups`` and ``test`` into the splits that every model is scored on."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import model_selection

from statlearn._core.arrays import IntArray
from statlearn._core.inputs import to_pandas, unmask
from statlearn._core.limits import check_size
from statlearn._core.settings import check_integer
from statlearn.assessment._data import Data, count_rows, find_classes
from statlearn.assessment._estimators import seed_splitter
from statlearn.assessment._parallel import as_seed, derive_seed
from statlearn.assessment._sweep import Sweep

#: The positions of the training rows, and of the test rows.
type Fold = tuple[IntArray, IntArray]


@dataclass(frozen=True)
class Split:
    """The input of one fit: its training rows, the sets of rows to predict and a seed."""

    train: Data
    tests: list[Data]
    seed: int
    name: str  # For error messages.


class Splits:
    """The validated data, with its folds or its one test set.

    Leave-one-out has no ``folds``, and a length of 1 because its predictions are pooled.
    """

    def __init__(
        self,
        sweeps: Sequence[Sweep],
        data: Data,
        cv: Any,
        groups: Any,
        test: Any,
        random_state: Any,
    ) -> None:
        is_classification = sweeps[0].is_classifier
        self.data, self.seed = data, as_seed(random_state)
        self.test = (
            None
            if test is None
            else _validate_test(test, groups, data, is_classification)
        )
        all_data = [data, self.test or data]
        self.classes = find_classes(*all_data) if is_classification else None
        self.n_outputs = 1 if self.classes is None else len(self.classes)
        check_size(
            "Use fewer of them.",
            copies=2,
            values=max(len(sweep.values) for sweep in sweeps),
            rows=max(map(len, all_data)),
            classes=self.n_outputs,
        )
        self.is_leave_one_out = (
            test is None and groups is None and _is_leave_one_out(cv)
        )
        if self.is_leave_one_out and len(data) < 2:
            raise ValueError("cv='loo' needs at least two rows.")
        self.folds: list[Fold] = []
        if test is None and not self.is_leave_one_out:
            self.folds = _make_folds(data, cv, groups, is_classification, self.seed)
        self.test_rows = [rows for _, rows in self.folds] or [
            np.arange(len(all_data[1]))
        ]

    def __len__(self) -> int:
        return len(self.test_rows)

    def get_split(self, index: int) -> Split:
        """Return the split at ``index``; for leave-one-out, that is a row's position."""
        data, seed = self.data, derive_seed(self.seed, index)
        if self.test is not None:
            return Split(data, [self.test], seed, "the training and test data")
        if self.is_leave_one_out:
            train, test = np.delete(np.arange(len(data)), index), np.array([index])
        else:
            train, test = self.folds[index]
        name = f"fold {index + 1} of {len(self.folds) or len(data)}"
        return Split(data.take_rows(train), [data.take_rows(test)], seed, name)


def _validate_test(
    test: Any, groups: Any, train: Data, is_classification: bool
) -> Data:
    if not isinstance(test, tuple | list) or len(test) != 2:
        raise ValueError("test must be a pair: test=(X_test, y_test).")
    if groups is not None:
        raise ValueError(
            "groups applies to the folds of cv, which test replaces; drop one."
        )
    try:
        data = Data.from_input(test[0], test[1], is_classification)
    except ValueError as error:
        raise ValueError(f"In test: {error}") from None
    if is_classification:
        known, tested = find_classes(train).tolist(), find_classes(data).tolist()
        if isinstance(known[0], str) != isinstance(tested[0], str):
            raise ValueError(
                "The training and test labels must be of one kind: all text or all numbers."
            )
        if set(known).isdisjoint(tested):
            raise ValueError(
                f"No test label, such as {tested[0]!r}, is among the training labels, "
                f"such as {known[0]!r}. Code them in the same way."
            )
    return data


def _is_leave_one_out(cv: Any) -> bool:
    return (
        cv == "loo" if isinstance(cv, str) else type(cv) is model_selection.LeaveOneOut
    )


def _make_folds(
    data: Data, cv: Any, groups: Any, stratify: bool, seed: int
) -> list[Fold]:
    if groups is not None:
        groups = encode_groups(groups, len(data))
    if isinstance(cv, str):
        if cv != "loo":
            raise ValueError(f"cv must be a number, 'loo' or a splitter; got {cv!r}.")
        cv = model_selection.LeaveOneGroupOut()
    if hasattr(cv, "split"):
        cv = _run_splitter(seed_splitter(cv, seed), data.X, data.y, groups)
    elif not isinstance(cv, Iterable):
        cv = _make_shuffled_folds(data, cv, groups, stratify, seed)

    rows = np.arange(len(data))
    folds = [(rows[train], rows[test]) for train, test in cv]
    if not folds or any(len(train) == 0 or len(test) == 0 for train, test in folds):
        raise ValueError("cv must give splits that all have training and test rows.")
    if groups is not None and any(
        np.isin(groups[test], groups[train]).any() for train, test in folds
    ):
        raise ValueError(
            "cv puts rows of one group on both sides of a split. With groups, use a "
            "number, 'loo', or a splitter that respects them, such as GroupKFold."
        )
    return folds


def _make_shuffled_folds(
    data: Data, cv: Any, groups: IntArray | None, stratify: bool, seed: int
) -> list[Fold]:
    n_units = len(data) if groups is None else int(groups.max()) + 1
    unit = "rows" if groups is None else "groups"
    n_folds = check_integer(f"With {n_units} {unit}, cv", cv, 2, n_units)
    # Numbering the classes as they appear keeps the folds independent of their names.
    codes = pd.factorize(data.y)[0] if stratify else None
    if codes is not None and np.bincount(codes).max() >= n_folds:
        kind = "StratifiedKFold" if groups is None else "StratifiedGroupKFold"
    else:
        kind = "KFold" if groups is None else "GroupKFold"
    splitter = getattr(model_selection, kind)(n_folds, shuffle=True, random_state=seed)
    folds = _run_splitter(splitter, data.y, codes, groups)
    if any(len(test) == 0 for _, test in folds):
        # Stratifying a few uneven groups can leave a fold empty.
        return _make_shuffled_folds(data, cv, groups, False, seed)
    return folds


def _run_splitter(splitter: Any, X: Any, y: Any, groups: IntArray | None) -> list[Fold]:
    n_splits, n_rows = splitter.get_n_splits(X, y, groups), count_rows(X, "X")
    check_size("Use fewer splits, such as cv=10.", splits=n_splits, rows=n_rows)
    with warnings.catch_warnings():
        # The losses allow for a rare class, and _make_folds checks the groups itself.
        warnings.filterwarnings("ignore", "The least populated class|The groups param")
        return list(splitter.split(X, y, groups))


def encode_groups(groups: Any, n_rows: int) -> IntArray:
    """Validate ``groups``, and return each row's index among the sorted labels."""
    groups = unmask(to_pandas(groups))
    if np.shape(groups) != (n_rows,):
        raise ValueError(
            f"groups must hold one label for each of the {n_rows} rows; "
            f"got shape {np.shape(groups)}."
        )
    codes = pd.factorize(np.asarray(groups), sort=True)[0]
    if codes.min() < 0:
        raise ValueError(f"groups has a missing value in row {codes.argmin()}.")
    return codes
