"""Store out-of-fold predictions as arrays, and build their table on request."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from statlearn._core.arrays import IntArray
from statlearn.assessment._predictions import MethodResults, concatenate_results
from statlearn.assessment._splits import Splits


@dataclass(frozen=True)
class OutOfFold:
    """Each candidate's predictions on each split, and the rows that they belong to."""

    index: pd.Index | None
    y: NDArray[Any]
    classes: NDArray[Any] | None
    rows: IntArray  # The splits' test rows, concatenated.
    split_numbers: IntArray  # The split of each.
    results: list[list[MethodResults]]  # By split, then candidate.

    @classmethod
    def from_splits(
        cls, splits: Splits, results: list[list[MethodResults]]
    ) -> OutOfFold:
        """Record which rows were tested, without their predictors."""
        tested, rows = splits.test or splits.data, np.concatenate(splits.test_rows)
        index = tested.X.index if hasattr(tested.X, "iloc") else None
        numbers = np.repeat(np.arange(len(splits)), list(map(len, splits.test_rows)))
        numbers = rows if splits.is_leave_one_out else numbers
        return cls(index, tested.y, splits.classes, rows, numbers, results)

    def build_table(self, candidates: pd.Index) -> pd.DataFrame:
        """Return a row for each candidate and tested row, in the order of the data."""
        order = np.argsort(self.rows, kind="stable")
        rows = self.rows[order]
        tables = {}
        for i, parts in enumerate(zip(*self.results, strict=True)):
            if all(parts):  # A failed fit has no results.
                columns = {"split": self.split_numbers, "observed": self.y[self.rows]}
                columns |= self._label_columns(concatenate_results(parts))
                tables[i] = pd.DataFrame(columns).iloc[order]
        labels = rows if self.index is None else self.index[rows].to_flat_index()
        index = pd.MultiIndex.from_product(
            [candidates[list(tables)], labels], names=[candidates.name, "row"]
        )
        return pd.concat(tables.values()).set_axis(index)

    def _label_columns(self, results: MethodResults) -> dict[str, Any]:
        columns = {"predicted": results["predict"]}
        if self.classes is not None and "predict_proba" in results:
            names = (f"probability_{label}" for label in self.classes)
            columns |= zip(names, results["predict_proba"].T, strict=True)
        elif np.ndim(results.get("decision_function", 0)) == 1:
            columns["decision"] = results["decision_function"]
        return columns
