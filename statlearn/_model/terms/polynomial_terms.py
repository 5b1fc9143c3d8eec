"""The terms of a model without a formula: a polynomial in the numbers, and the factors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from statlearn._core.arrays import FloatArray, IntArray
from statlearn._core.precision import ROUNDING
from statlearn._model.design.columns import Columns
from statlearn._model.terms.formula import Expression
from statlearn._model.terms.model_terms import Product, Term, Terms, check_width
from statlearn._model.terms.polynomial_basis import PolynomialBasis, Powers, term_powers
from statlearn._model.terms.variables import Values, Variable

# Raw powers are sums of much larger terms, so their fit can't spare many digits.
_MAX_CONDITION = 300


@dataclass(frozen=True)
class Polynomial:
    """Every product of the numeric columns up to a degree, the constant included."""

    numbers: Variable
    names: list[Any]
    basis: PolynomialBasis
    width: int

    def columns(self, values: Values, rows: slice) -> Columns:
        """Return its columns at some of the rows."""
        return Columns.dense(self.basis(values[self.numbers].T[rows]))

    def name(self, term: Powers) -> str:
        """Return a term's name, such as ``TV^2:radio``."""
        factors = [f"{self.names[j]}" + f"^{k}" * (k > 1) for j, k in term]
        return ":".join(factors) or "intercept"

    def place(self, term: Powers) -> tuple[int, int]:
        """Return a key that sorts terms by degree, and those of degree 1 as in X."""
        degree = sum(k for _, k in term)
        return degree, self.numbers.positions[term[0][0]] if degree == 1 else 0


@dataclass(kw_only=True)
class PolynomialTerms(Terms):
    """The columns stand in order of degree, so a fit holds all those of lower degrees."""

    polynomial: Polynomial
    factors: list[Product]
    #: The degree of each column, which is 1 for a factor's.
    degrees: IntArray

    def user_coefficients(self) -> tuple[list[str], IntArray, FloatArray]:
        """Return the coefficients of plain powers in the user's units, and the factors'."""
        polynomial, basis = self.polynomial, self.polynomial.basis
        # The basis lacks the powers that a column has too few distinct values for.
        all_terms = term_powers(len(polynomial.names), basis.degree)
        in_basis = {term: i for i, term in enumerate(basis.terms)}
        names = [*map(polynomial.name, all_terms)]
        names += [name for factor in self.factors for name in factor.names]
        n_columns = len(self.degrees)
        raw = [in_basis.get(term, -1) for term in all_terms]
        raw += range(polynomial.width, n_columns)
        order = _order(polynomial, all_terms, self.factors)
        own = np.array(raw)[order]

        matrix = np.eye(n_columns)
        matrix[: polynomial.width, : polynomial.width] = basis.to_monomials()
        matrix = matrix[own]
        if self.mixing is not None:
            matrix = matrix @ self.mixing
            own = np.where(own < 0, -1, self.mixing.argmax(axis=1)[own])
        return [names[i] for i in order], own, matrix


def learn_polynomial(
    values: Values, degree: int, columns: list[Any]
) -> PolynomialTerms:
    """Learn the terms of the numeric columns (at least one) and the listed factors."""
    table = values.table
    positions = [j for j, is_number in enumerate(table.are_quantities) if is_number]
    numbers = Variable("the numeric columns", positions)
    basis = PolynomialBasis(values[numbers].T, degree, table.epsilon[positions])
    names = [table.names[j] for j in positions]
    polynomial = Polynomial(numbers, names, basis, len(basis.terms))
    factors = [
        Product([values.learn(Expression.of_column(name))], [1])
        for name, is_number in zip(table.names, table.are_quantities, strict=True)
        if not is_number and name in columns
    ]
    check_width(factors)

    # For an effect, a term is all the powers of one column, or of one set of columns.
    used = [tuple(positions[j] for j, _ in term) for term in basis.terms]
    used += [(*f.variables[0].positions,) for f in factors for _ in range(f.width)]
    rounding, degrees, mixing = basis.rounding_error, basis.degrees, None
    if factors:
        order = _order(polynomial, basis.terms, factors)
        more = (0, len(order) - polynomial.width)
        rounding = np.pad(rounding, more, constant_values=ROUNDING)[order]
        degrees = np.pad(degrees, more, constant_values=1)[order]
        used, mixing = [used[i] for i in order], np.eye(len(order))[:, order]
    groups: dict[tuple[int, ...], list[int]] = {}
    for column, own in enumerate(used[1:], start=1):
        groups.setdefault(own, []).append(column)
    terms = [
        Term(":".join(str(table.names[j]) for j in own), np.array(i), frozenset(own))
        for own, i in groups.items()
    ]
    return PolynomialTerms(
        parts=[polynomial, *factors],
        terms=terms,
        rounding=rounding,
        mixing=mixing,
        penalties=np.full(len(used), -1),
        max_condition=_MAX_CONDITION
        if degree > 1 or not factors
        else Terms.max_condition,
        polynomial=polynomial,
        factors=factors,
        degrees=degrees,
    )


def _order(
    polynomial: Polynomial, terms: list[Powers], factors: list[Product]
) -> list[int]:
    """Sort the polynomial's terms, followed by the factors' columns, as R lists them."""
    places = [*map(polynomial.place, terms)]
    for factor in factors:
        places += [(1, factor.variables[0].positions[0])] * factor.width
    return sorted(range(len(places)), key=places.__getitem__)
