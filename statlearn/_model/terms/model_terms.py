"""The terms of a model, learnt from the training rows, and the columns that each makes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from math import prod
from typing import NamedTuple, Protocol

import numpy as np
from scipy.linalg import block_diag

from statlearn._core.arrays import FloatArray, IntArray
from statlearn._core.limits import check_magnitude
from statlearn._core.precision import ROUNDING, rounding_error
from statlearn._model.design.columns import Columns
from statlearn._model.design.matrix import Design, Part
from statlearn._model.terms.formula import Formula
from statlearn._model.terms.variables import Values, Variable

#: A fit holds some ten square matrices of this side, which is 2 GB.
MAX_COLUMNS = 5_000
#: Transforms and interactions may make this many columns, or this many for each row if
#: that is more, and so may smooths. More are nearly all collinear, yet cost cubic time.
MAX_DERIVED_COLUMNS, MAX_DERIVED_COLUMNS_PER_ROW = 400, 5


def indicators(factor: Variable, codes: IntArray, skipped: int) -> Columns:
    """Return a column for each level but the first ``skipped``, which is 0 or 1."""
    width = len(factor.shares) - skipped
    if width == 0:  # A single level: a column of zeros shows that it was left out.
        return Columns.dense(np.zeros((1, len(codes))))
    if codes.min() < 0:
        are_levels = codes == np.arange(skipped, skipped + width)[:, None]
        shares = factor.shares[skipped:, None]
        return Columns.dense(np.where(codes < 0, shares, are_levels))
    values = (codes >= skipped).astype(float)[None]
    return Columns(values, width, np.zeros(1, int), np.maximum(codes - skipped, 0))


@dataclass
class Product:
    """A product of variables: the intercept, a main effect or an interaction."""

    variables: Sequence[Variable]
    #: For each variable, 1 if it is a factor whose first level is the reference.
    skipped: Sequence[int]
    #: What is taken from each column, so that it isn't nearly the intercept's.
    shift: FloatArray | None = None
    width: int = field(init=False)

    def __post_init__(self) -> None:
        self.width = prod(map(len, self._names_by_variable()))

    @property
    def label(self) -> str:
        """The term's name."""
        return ":".join(variable.label for variable in self.variables) or "intercept"

    @property
    def names(self) -> list[str]:
        """The names of its coefficients, in R's order."""
        combinations = product(*self._names_by_variable()[::-1])
        return [":".join(names[::-1]) or "intercept" for names in combinations]

    def _names_by_variable(self) -> list[list[str]]:
        names = []
        for variable, skipped in zip(self.variables, self.skipped, strict=True):
            suffixes = variable.suffixes[skipped:]
            is_flag = variable.levels == [False, True] and suffixes == ["[True]"]
            suffixes = [""] if is_flag or not suffixes else suffixes
            names.append([variable.label + suffix for suffix in suffixes])
        return names

    def columns(self, values: Values, rows: slice) -> Columns:
        """Return its columns at some of the rows."""
        if not self.variables:
            return Columns.dense(np.ones((1, len(range(len(values.table))[rows]))))
        factors = [
            Columns.dense(values[variable][:, rows])
            if variable.levels is None
            else indicators(variable, values[variable][rows], skipped)
            for variable, skipped in zip(self.variables, self.skipped, strict=True)
        ]
        columns = reduce(Columns.times, factors)
        if self.shift is None:
            return columns
        return Columns.dense(columns.values - self.shift[:, None])


class Smooth(Part, Protocol):
    """A penalised term: one curve or surface, or one for each level of a factor."""

    label: str
    variables: Sequence[Variable]
    #: The name of each curve.
    names: list[str]
    #: One curve's unpenalised and penalised functions, as mixtures of its own columns.
    #: The penalty is the sum of the squared coefficients of the second kind.
    null_space: FloatArray
    penalized: FloatArray
    rounding: float


class Term(NamedTuple):
    """A named group of the model's columns, and the columns of X that they depend on."""

    label: str
    columns: IntArray
    positions: frozenset[int]


@dataclass(kw_only=True)
class Terms:
    """All of a model's terms. The columns without a penalty come first."""

    parts: list[Part]
    #: Every term but the intercept.
    terms: list[Term]
    #: Bounds on each unpenalised column's rounding error: as a share of its own length,
    #: and of the intercept's.
    rounding: FloatArray
    shift_rounding: FloatArray | float = 0
    mixing: FloatArray | None = None
    has_intercept: bool = True
    offsets: list[Variable] = field(default_factory=list)
    #: Each curve or surface, and for each column the one that penalises it, or -1.
    curves: list[Term] = field(default_factory=list)
    penalties: IntArray
    #: The normal equations square the condition number, so beyond this a fit uses QR.
    max_condition: float = 1e4

    @property
    def has_factors(self) -> bool:
        """Whether any unpenalised term has a factor."""
        products = (part for part in self.parts if isinstance(part, Product))
        return any(v.levels is not None for part in products for v in part.variables)

    @property
    def depends_on_training_rows(self) -> bool:
        """Whether other training rows could give the unpenalised terms another span.

        A fitted transform can, unless it is a whole term beside the intercept: `center`,
        `scale` and `poly` then only recode the same functions.
        """
        return any(offset.is_data_dependent for offset in self.offsets) or any(
            variable.is_pooled
            or (
                variable.is_data_dependent
                and not (
                    variable.outer_function and self.has_intercept and is_main_effect
                )
            )
            for part, _ in self.locate_products()
            for is_main_effect in [len(part.variables) == 1]
            for variable in part.variables
        )

    def locate_products(self) -> list[tuple[Product, IntArray]]:
        """Return each `Product`, with its columns of the design."""
        ends = np.cumsum([part.width for part in self.parts])
        return [
            (part, own if self.mixing is None else self.mixing[own].argmax(axis=1))
            for part, end in zip(self.parts, ends, strict=True)
            if isinstance(part, Product)
            for own in [np.arange(end - part.width, end)]
        ]

    def design(self, values: Values) -> Design:
        """Return the design matrix of some rows."""
        return Design(self.parts, values, self.mixing)

    def offset(self, values: Values) -> FloatArray | float:
        """Return the part of the linear predictor that has no coefficient."""
        return sum((values[variable][0] for variable in self.offsets), start=0.0)

    def linear_predictor(self, values: Values, coefficients: FloatArray) -> FloatArray:
        """Return the sum of all the terms, for a vector of coefficients or columns."""
        result = self.design(values).dot(coefficients)
        return result + self.offset(values) if self.offsets else result

    def user_coefficients(self) -> tuple[list[str], IntArray, FloatArray]:
        """Return the coefficients that users see: names, own columns, and their makings.

        Each is a sum of the fit's coefficients, with the weights in a row of the matrix.
        It is left out if its own column is, or is -1.
        """
        products = [part for part in self.parts if isinstance(part, Product)]
        names = [name for part in products for name in part.names]
        matrix = np.eye(len(names), len(self.penalties))
        if products:
            matrix[0, : len(names)] -= _shifts(products)
        return names, np.arange(len(names)), matrix


def learn_terms(formula: Formula, values: Values, smooths: list[Smooth]) -> Terms:
    """Learn a formula's terms from the training rows; its smooths come ready made."""
    products = learn_products(formula, values)
    check_width([*products, *smooths])
    # The default smooth of a column has its size lowered to suit the rows instead.
    smooth_widths = (
        smooth.width
        for call, smooth in zip(formula.smooths, smooths, strict=True)
        if call.k is not None or call.arguments[0].code is not None
    )
    _check_derived_width(sum(smooth_widths), len(values.table))
    offsets = list(map(values.learn, formula.offsets))
    for offset in offsets:
        if offset.levels is not None or len(offset.suffixes) > 1:
            raise ValueError(f"{offset.label} must be one column of numbers.")

    rounding = [
        ROUNDING + sum(rounding_error(v.epsilon) for v in part.variables)
        for part in products
        for _ in range(part.width)
    ]
    shift_rounding = np.abs(_shifts(products)) * rounding
    terms, n_fixed = [], 0
    for part in products:
        if part.variables:
            own = np.arange(n_fixed, n_fixed + part.width)
            terms.append(Term(part.label, own, positions_of(part.variables)))
        n_fixed += part.width

    # After the products come each curve's unpenalised columns, then its penalised ones.
    owners = [smooth for smooth in smooths for _ in smooth.names]
    n_null = [smooth.null_space.shape[1] for smooth in owners]
    n_penalized = [smooth.penalized.shape[1] for smooth in owners]
    numbers, fixed = np.arange(len(owners)), np.full(n_fixed, -1)
    curve_of = np.r_[fixed, numbers.repeat(n_null), numbers.repeat(n_penalized)]
    rounding += np.repeat([smooth.rounding for smooth in owners], n_null).tolist()
    curves: list[Term] = []
    for smooth in smooths:
        positions, start = positions_of(smooth.variables), len(curves)
        for name in smooth.names:
            curves.append(
                Term(name, np.flatnonzero(curve_of == len(curves)), positions)
            )
        own = np.concatenate([curve.columns for curve in curves[start:]])
        terms.append(Term(smooth.label, own, positions))
    return Terms(
        parts=[*products, *smooths],
        terms=terms,
        rounding=np.array(rounding),
        shift_rounding=np.pad(shift_rounding, (0, sum(n_null))),
        mixing=_mixing(n_fixed, owners) if smooths else None,
        has_intercept=formula.has_intercept,
        offsets=offsets,
        curves=curves,
        penalties=np.where(np.arange(len(curve_of)) < len(rounding), -1, curve_of),
    )


def _mixing(n_fixed: int, owners: list[Smooth]) -> FloatArray:
    null_spaces = block_diag(np.eye(n_fixed), *(smooth.null_space for smooth in owners))
    penalized = block_diag(*(smooth.penalized for smooth in owners))
    return np.hstack([null_spaces, np.pad(penalized, ((n_fixed, 0), (0, 0)))])


def learn_products(formula: Formula, values: Values) -> list[Product]:
    """Return the intercept, main effects and interactions, with factors coded as in R.

    A factor's first level has no column if the rest of its term is in the model already,
    since that column would be redundant. Without an intercept, the first factor has all
    its levels.
    """
    products = [Product([], [])] if formula.has_intercept else []
    has_constant = formula.has_intercept
    derived_width = 0
    earlier_terms: list[set[Variable]] = [set()]
    for expressions in formula.products:
        variables, skipped = list(map(values.learn, expressions)), []
        for variable in variables:
            rest, is_factor = set(variables) - {variable}, variable.levels is not None
            is_redundant = (
                is_factor and has_constant and any(map(rest.issubset, earlier_terms))
            )
            skipped.append(int(is_redundant))
            has_constant |= is_factor
        earlier_terms.append(set(variables))
        part = Product(variables, skipped)
        products.append(part)
        check_width([part])
        if len(expressions) > 1 or expressions[0].code is not None:
            derived_width += part.width
            _check_derived_width(derived_width, len(values.table))
        numbers = [values[v] for v in variables if v.levels is None]
        if len(numbers) > 1:
            # A product of Python floats overflows to infinity without a warning.
            magnitude = prod(float(max(x.max(), -x.min())) or 1.0 for x in numbers)
            check_magnitude(magnitude or np.inf, part.label)
        if formula.has_intercept and all(v.levels is None for v in variables):
            some = slice(0, None, max(len(values.table) // 100, 1))
            ordered = np.sort(part.columns(values, some).values)
            part.shift = ordered[:, ordered.shape[1] // 2]
    return products


def _shifts(products: list[Product]) -> FloatArray:
    each = (np.zeros(p.width) if p.shift is None else p.shift for p in products)
    return np.concatenate([np.empty(0), *each])


def positions_of(variables: Sequence[Variable]) -> frozenset[int]:
    """Return where the columns that some variables use stand in X."""
    return frozenset(j for variable in variables for j in variable.positions)


def _check_derived_width(width: int, row_count: int) -> None:
    limit = max(MAX_DERIVED_COLUMNS, MAX_DERIVED_COLUMNS_PER_ROW * row_count)
    if width > limit:
        raise ValueError(
            f"terms derives at least {width:,} columns, and the limit for {row_count:,} "
            f"rows is {limit:,}. Use fewer terms, fewer levels, or a lower degree or k."
        )


def check_width(parts: Sequence[Product | Smooth]) -> None:
    """Refuse a model with more coefficients than memory can hold the products of."""
    if (total := sum(part.width for part in parts)) > MAX_COLUMNS:
        widest = max(parts, key=lambda part: part.width)
        raise ValueError(
            f"The model has {total:,} columns, and memory limits it to {MAX_COLUMNS:,}. "
            f"{widest.label} alone has {widest.width:,}: drop it, group its levels, or "
            "give a smooth a lower k."
        )
