"""The variables of a model: what it learns of each, and their values in any table."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from statlearn._core.arrays import FloatArray, IntArray
from statlearn._core.columns import (
    as_levels,
    check_no_marker,
    match_levels,
    spelling,
    warn_unseen_levels,
)
from statlearn._core.identifiers import is_identifier
from statlearn._core.inputs import Table, reject_rows
from statlearn._core.limits import check_magnitude
from statlearn._core.precision import EPSILON
from statlearn._model.terms.evaluation import evaluate_expression
from statlearn._model.terms.expressions import Expression, Node
from statlearn._model.terms.factors import drop_unused_levels, pool_infrequent_levels
from statlearn._model.terms.functions import FITTED_TRANSFORMS, make_evaluation_error
from statlearn._model.terms.operands import (
    MAX_EXACT_INTEGER,
    is_text,
    to_floats,
    to_series,
)

_MISSING_VALUE_ADVICE = (
    "Drop such rows from X and y, or impute the missing values (NaN), as with X.fillna."
)
#: The pipeline renames and standardises columns, so it can't serve a model with terms.
_PREPROCESSING_ADVICE = (
    " If you only need predictions, statlearn.with_preprocessing(model) imputes them."
)


@dataclass(eq=False)
class Variable:
    """One or more columns of numbers, or a factor. As it is, it reads plain columns."""

    label: str
    #: Where its columns stand in X.
    positions: list[int]
    epsilon: float = EPSILON
    #: What tells its columns apart in the names of coefficients.
    suffixes: list[str] = field(default_factory=lambda: [""])
    expression: Expression | None = None
    #: What functions such as `poly` have learnt from the training rows, as plain data.
    state: dict[str, Any] = field(default_factory=dict)
    #: A factor's levels, and the share of the training rows that each has.
    levels: list[Any] | None = None
    shares: FloatArray = field(default_factory=lambda: np.empty(0))
    #: Whether the first level, "(other)", stands for every level that is not listed.
    is_pooled: bool = False
    #: Whether it belongs to a model without terms.
    is_default: bool = True

    @property
    def is_data_dependent(self) -> bool:
        """Whether it uses a transform that is fitted to the training rows."""
        return bool(self._find_fitted_transforms())

    @property
    def outer_function(self) -> str | None:
        """The outermost function's name, if that is its only fitted transform."""
        code, indices = self._code, self._find_fitted_transforms()
        return code[-1].value if indices == [len(code) - 1] else None

    @property
    def _code(self) -> tuple[Node, ...]:
        return (self.expression and self.expression.code) or ()

    def _find_fitted_transforms(self) -> list[int]:
        indices = [int(index) for index, state in self.state.items() if state]
        return [i for i in indices if self._code[i].value in FITTED_TRANSFORMS]

    def fit(self, table: Table) -> NDArray[Any]:
        """Learn its state and levels from the training rows, and return their values."""
        if self.expression is None:
            if not table.are_quantities[self.positions[0]]:
                self.levels = []
            values = self.raw(table)
        else:
            result = self._evaluate(self.expression, table)
            if result.ndim == 1 and (is_text(result) or result.dtype == bool):
                self.levels = []
            values = self._convert_result(result, table)
        if self.levels is not None:
            codes, levels = as_levels(values, self.label)
            self._reject_missing(codes < 0, table, self.label)
            check_no_marker(values, levels, self.label)
            return self.set_levels(*drop_unused_levels(codes, levels))
        check_magnitude(max(values.max(), -values.min()), self.label)
        if len(values) > 1:
            self.suffixes = [f"[{k + 1}]" for k in range(len(values))]
        return values

    def set_levels(self, codes: IntArray, levels: list[Any]) -> IntArray:
        """Record a factor's levels and their frequencies, and return ``codes``."""
        self.levels, self.shares = levels, np.bincount(codes) / len(codes)
        self.suffixes = [f"[{spelling(level)}]" for level in levels]
        return codes

    def raw(self, table: Table) -> Any:
        """Return floats of shape (n_columns, n_rows), or a factor's column."""
        if self.expression is not None:
            return self._convert_result(self._evaluate(self.expression, table), table)
        if self.levels is None:
            return table.numbers(self.positions, gaps=False, advice=self._advice).T
        return table.column(self.positions[0])

    def read(self, table: Table) -> NDArray[Any]:
        """Return the numbers, or each row's level: -1 for one not seen in training."""
        values = self.raw(table)
        if self.levels is None:
            return values
        codes = match_levels(values, self.label, self.levels)
        if codes.min() < 0:
            self._reject_missing(pd.isna(values), table, self.label)
        return np.maximum(codes, 0) if self.is_pooled else codes

    def _evaluate(self, expression: Expression, table: Table) -> Any:
        columns = {
            key: self._read_operand(table, position, name)
            for (key, name), position in zip(
                expression.columns, self.positions, strict=True
            )
        }
        return evaluate_expression(expression, columns, self.state)

    def _read_operand(self, table: Table, position: int, name: Any) -> Any:
        """Return a column as one of the values that `operands` describes."""
        if table.are_quantities[position]:
            values = table.numbers([position], gaps=False, advice=self._advice)[:, 0]
            if max(values.max(), -values.min()) >= MAX_EXACT_INTEGER:
                exact = pd.Series(table.column(position)).infer_objects().to_numpy()
                return exact if exact.dtype.kind in "iu" else values
            return values
        column = table.column(position)
        self._reject_missing(pd.isna(column), table, name)
        if table.kinds[position] == "booleans":
            return np.asarray(column, dtype=bool)
        return pd.Series(column, name=name)

    def _convert_result(self, result: Any, table: Table) -> Any:
        """Give an expression's result the form that `raw` returns."""
        if self.levels is not None:
            values = to_series(result)
            is_invalid = values.isna().to_numpy()
        elif is_text(result):
            cause = "it held numbers when the model was fitted, but now holds text"
            raise make_evaluation_error(self.label, cause)
        else:
            values = np.atleast_2d(to_floats(result))
            is_invalid = ~np.isfinite(values).all(axis=0)
        advice = "Drop such rows, or change the term."
        reject_rows(is_invalid, table.data, self.label, "NaN or infinite value", advice)
        return values

    @property
    def _advice(self) -> str:
        return _MISSING_VALUE_ADVICE + _PREPROCESSING_ADVICE * self.is_default

    def _reject_missing(self, is_missing: Any, table: Table, name: Any) -> None:
        owner, fault = f"Column {name!r} of X", "missing value"
        reject_rows(np.asarray(is_missing), table.data, owner, fault, self._advice)


class Values(dict[Variable, NDArray[Any]]):
    """The values of variables in one table, each read when it is first needed."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._learnt: dict[Expression, Variable] = {}
        self._warned_positions: set[tuple[int, ...]] = set()

    def __missing__(self, variable: Variable) -> NDArray[Any]:
        self[variable] = values = variable.read(self.table)
        if variable.levels is not None and values.min() < 0:
            self._warn_unseen_levels(variable, values < 0)
        return values

    def learn(self, expression: Expression) -> Variable:
        """Return the variable that an expression is, taking these as the training rows."""
        if expression not in self._learnt:
            variable = self._create_variable(expression)
            values = variable.fit(self.table)
            if len(variable.shares) == len(self.table) > 2:
                raise ValueError(
                    f"{variable.label!r} has a different level in each of its "
                    f"{len(self.table):,} rows, so it would only memorise them. If it is "
                    "an identifier, drop it from X or from terms; if it holds numbers or "
                    "dates, convert it."
                )
            self._learnt[expression], self[variable] = variable, values
        return self._learnt[expression]

    def learn_default(self, name: Any) -> Variable | None:
        """Learn a column for a model without terms; None if the column is omitted.

        The infrequent levels of an identifier are pooled, with a warning.
        """
        expression = Expression.of_column(name)
        if expression not in self._learnt:
            variable = self._create_variable(expression)
            values = variable.fit(self.table)
            if variable.levels is not None and is_identifier(np.bincount(values)):
                values, levels = pool_infrequent_levels(values, variable.levels, name)
                if len(levels) == 1:
                    return None
                variable.set_levels(values, levels)
                variable.is_pooled = True
            self._learnt[expression], self[variable] = variable, values
        return self._learnt[expression]

    @cached_property
    def _positions(self) -> dict[Any, int]:
        return {name: position for position, name in enumerate(self.table.names)}

    def _create_variable(self, expression: Expression) -> Variable:
        positions = [self._positions[name] for name in expression.names]
        return Variable(
            expression.label,
            positions,
            float(self.table.epsilon[positions].max()),
            expression=None if expression.code is None else expression,
            is_default=expression.is_default,
        )

    def _warn_unseen_levels(self, variable: Variable, is_unseen: Any) -> None:
        if (positions := tuple(variable.positions)) in self._warned_positions:
            return
        self._warned_positions.add(positions)
        column = np.asarray(variable.raw(self.table), dtype=object)
        treatment = "They are predicted as the average level."
        warn_unseen_levels(column, is_unseen, variable.label, treatment)
