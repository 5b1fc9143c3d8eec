"""Parse a formula, and expand its operators into a list of terms as R does."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from statlearn._model.terms.expressions import (
    Expression,
    ExpressionParser,
    parse_number,
)
from statlearn._model.terms.tokens import FORMULA_EXAMPLE, TokenStream, truncate_text

__all__ = ["Expression", "Formula", "SmoothCall", "parse"]

#: A model can't have more columns than this, and each term has at least one.
MAX_TERM_COUNT = 5_000
#: The most variables in one interaction.
MAX_INTERACTION_ORDER = 32
#: The most terms that the expansion may generate, counting repeated ones.
MAX_EXPANSION_STEPS = 500_000
#: The most calls and arithmetic operators in all of a formula's expressions.
MAX_OPERATION_COUNT = 2_000

#: An ordered set of terms, each of which is a set of indices of variables.
type _TermSet = dict[frozenset[int], None]
#: As in R. A power binds more tightly than all of these.
_PRECEDENCE = {"*": 1, "/": 1, "%in%": 2, ":": 3}


@dataclass(frozen=True)
class SmoothCall:
    """A term such as ``s(age, k=8, by=sex)``."""

    label: str
    arguments: tuple[Expression, ...]
    k: Any = None
    by: Expression | None = None


@dataclass(frozen=True)
class Formula:
    """The terms of a model. A product of one expression is a main effect."""

    products: list[tuple[Expression, ...]]
    smooths: list[SmoothCall]
    offsets: list[Expression]
    has_intercept: bool = True

    @property
    def names(self) -> set[Any]:
        """The names of the columns that it uses."""
        used = [*self.offsets, *(e for product in self.products for e in product)]
        for smooth in self.smooths:
            used += [*smooth.arguments, *filter(None, [smooth.by])]
        return {name for expression in used for name in expression.names}


def parse(terms: Any, names: list[Any], excluded: Collection[Any] = ()) -> Formula:
    """Parse a formula in the columns ``names``; ``.`` omits those in ``excluded``."""
    if not isinstance(terms, str) or not terms.strip():
        raise ValueError(
            f"terms must be a formula or None; got {terms!r}. {FORMULA_EXAMPLE}"
        )
    return _FormulaParser(TokenStream(terms), names, excluded).parse_formula()


class _FormulaParser:
    """A recursive-descent parser, whose methods return the terms that they expand to."""

    def __init__(
        self, tokens: TokenStream, names: list[Any], excluded: Collection[Any]
    ) -> None:
        self._tokens = tokens
        self._expressions = ExpressionParser(tokens, {str(n): n for n in names})
        self._dot_names = [name for name in names if name not in excluded]
        self._dot_terms: _TermSet | None = None
        self._indices: dict[Expression | SmoothCall, int] = {}
        #: An interaction lists its variables in the order that they were first named.
        self._naming_order: dict[int, int] = {}
        #: Whether each 0 or 1 adds the intercept. The last one decides.
        self._intercept_flags = [True]
        self._is_removing, self._step_count = False, 0

    def parse_formula(self) -> Formula:
        tokens = self._tokens
        if tokens.has_response():
            raise ValueError(
                "terms is only the right-hand side of a formula, so leave the response "
                f"and '~' out of {truncate_text(tokens.text)!r}. The response is the y "
                "in fit(X, y)."
            )
        terms = self._parse_sum()
        tokens.expect("")
        _check_term_count(terms)
        formula = Formula([], [], [], self._intercept_flags[-1])
        variables, order = list(self._indices), self._naming_order
        for term in sorted(terms, key=len):
            indices = sorted(term, key=lambda i: order.get(i, len(order) + i))
            _add_term(formula, [variables[i] for i in indices])
        if not (formula.products or formula.smooths or formula.has_intercept):
            raise ValueError(
                f"terms={truncate_text(tokens.text)!r} has nothing to fit. "
                f"{FORMULA_EXAMPLE}"
            )
        return formula

    def _parse_sum(self) -> _TermSet:
        tokens, terms = self._tokens, dict[frozenset[int], None]()
        while True:
            is_removal = False
            while sign := tokens.accept("+", "-"):
                is_removal ^= sign == "-"
            self._is_removing ^= is_removal
            operand = self._parse_product()
            self._is_removing ^= is_removal
            self._count_steps(len(operand))
            if is_removal:
                for term in operand:
                    terms.pop(term, None)
            else:
                terms |= operand
            if tokens.peek().text not in ("+", "-"):
                return terms

    def _parse_product(self, min_precedence: int = 1) -> _TermSet:
        tokens, start = self._tokens, self._tokens.index
        flag_count = len(self._intercept_flags)
        left = self._parse_power()
        while _PRECEDENCE.get(operator := tokens.peek().text, 0) >= min_precedence:
            tokens.advance()
            right = self._parse_product(_PRECEDENCE[operator] + 1)
            if not (left and right) and len(self._intercept_flags) > flag_count:
                raise ValueError(
                    f"In {truncate_text(tokens.format_source(start))}, one side of "
                    f"{operator!r} uses no column of X. Arithmetic goes inside I()."
                )
            if operator == ":":
                left = self._interact(left, right)
            elif operator == "*":
                left = left | right | self._interact(left, right)
            elif operator == "/":
                left = left | self._interact(self._merge(left), right)
            else:
                left = self._interact(left, self._merge(right))
        return left

    def _parse_power(self) -> _TermSet:
        tokens, start = self._tokens, self._tokens.index
        is_group, flag_count = (
            tokens.peek().text in ("(", "."),
            len(self._intercept_flags),
        )
        terms = base = self._parse_primary()
        if tokens.peek().text not in ("**", "^"):
            return terms
        source = truncate_text(tokens.format_source(start))
        operator, exponent = tokens.advance().text, tokens.peek()
        power = parse_number(exponent.text) if exponent.kind == "number" else 0
        # Whoever writes x**2 or (x - 1)**2 means arithmetic.
        is_arithmetic = not is_group or len(self._intercept_flags) > flag_count
        if len(base) == 1 and power and is_arithmetic:
            raise ValueError(
                f"In a formula, {source}{operator}{power} is {source} crossed with "
                f"itself, which adds no term. For the power write I({source}**{power}), "
                f"or poly({source}, {power}) for all up to it."
            )
        if power < 1 or power % 1:
            raise tokens.make_syntax_error(
                f"Outside I(), {operator} needs a positive integer: (a + b + c)**2 is "
                "all interactions up to order 2."
            )
        tokens.advance()
        # No interaction has more factors than the base has terms.
        for _ in range(min(int(power), len(base)) - 1):
            terms = self._interact(base, terms)
        return terms

    def _parse_primary(self) -> _TermSet:
        tokens = self._tokens
        if tokens.accept("("):
            with tokens.limit_depth():
                terms = self._parse_sum()
            tokens.expect(")")
            return terms
        if constant := tokens.accept("0", "1"):
            self._intercept_flags.append((constant == "1") != self._is_removing)
            return {}
        if tokens.accept("."):
            if self._dot_terms is None:
                columns = (
                    Expression.of_column(n, is_default=False) for n in self._dot_names
                )
                self._dot_terms = {
                    frozenset([self._register(c)]): None for c in columns
                }
            return self._dot_terms
        if tokens.peek().text == "s" and tokens.peek(1).text == "(":
            index = self._register(self._parse_smooth())
        else:
            index = self._register(self._expressions.parse_variable())
        if self._expressions.operation_count > MAX_OPERATION_COUNT:
            raise ValueError(
                "terms has too many function calls and arithmetic operators; the limit "
                f"is {MAX_OPERATION_COUNT:,}. Compute some of them as columns of X."
            )
        self._naming_order.setdefault(index, len(self._naming_order))
        return {frozenset([index]): None}

    def _parse_smooth(self) -> SmoothCall:
        usage = (
            "s() takes one or two columns, and the options k (a number of basis "
            "functions) and by, as in s(age, k=8, by=sex)."
        )

        def parse_value(keyword: str | None) -> Any:
            if keyword == "k":
                return self._expressions.parse_literal()
            is_number = tokens.peek().kind == "number" and tokens.peek(1).text in ",)"
            if is_number or keyword not in (None, "by"):
                raise ValueError(
                    f"{truncate_text(tokens.format_source(start))}: {usage}"
                )
            return self._expressions.parse_argument()

        tokens, start = self._tokens, self._tokens.index
        tokens.index += 2
        arguments, options = self._expressions.parse_arguments(parse_value)
        if len(arguments) not in (1, 2):
            raise ValueError(f"{truncate_text(tokens.format_source(start))}: {usage}")
        label = f"s({', '.join(argument.label for argument in arguments)})"
        return SmoothCall(label, tuple(arguments), **options)

    def _register(self, variable: Expression | SmoothCall) -> int:
        return self._indices.setdefault(variable, len(self._indices))

    def _interact(self, left: _TermSet, right: _TermSet) -> _TermSet:
        """Return the interaction of each term on the left with each on the right."""
        terms: _TermSet = {}
        for first in left:
            self._count_steps(len(right))
            terms |= dict.fromkeys(map(first.union, right))
            _check_term_count(terms)
        _check_interaction_order(terms)
        return terms

    def _merge(self, terms: _TermSet) -> _TermSet:
        """Return the one interaction of all the variables in ``terms``."""
        self._count_steps(len(terms))
        return _check_interaction_order({frozenset[int]().union(*terms): None})

    def _count_steps(self, count: int) -> None:
        self._step_count += count
        if self._step_count > MAX_EXPANSION_STEPS:
            raise ValueError(
                f"Expanding terms exceeds the limit of {MAX_EXPANSION_STEPS:,} "
                "intermediate terms. Write fewer interactions, or a lower power."
            )


def _check_term_count(terms: _TermSet) -> None:
    if len(terms) > MAX_TERM_COUNT:
        raise ValueError(
            f"terms expands to more than {MAX_TERM_COUNT:,} terms, which is the limit. "
            "Use fewer columns, or lower orders: (a + b + c)**2 has only the pairwise "
            "interactions of a * b * c."
        )


def _check_interaction_order(terms: _TermSet) -> _TermSet:
    if (order := max(map(len, terms), default=0)) > MAX_INTERACTION_ORDER:
        raise ValueError(
            f"terms has an interaction of {order:,} variables; the limit is "
            f"{MAX_INTERACTION_ORDER}."
        )
    return terms


def _add_term(formula: Formula, variables: list[Expression | SmoothCall]) -> None:
    factors = [v for v in variables if isinstance(v, Expression) and not _is_offset(v)]
    if len(factors) == len(variables):
        formula.products.append(tuple(factors))
    elif len(variables) > 1:
        label = truncate_text(":".join(variable.label for variable in variables))
        raise ValueError(
            f"{label}: s() and offset() can't be part of an interaction. For a curve in "
            "each group write s(x, by=group), and for a surface s(x, z)."
        )
    elif isinstance(variables[0], SmoothCall):
        formula.smooths.append(variables[0])
    else:
        formula.offsets.append(variables[0])


def _is_offset(expression: Expression) -> bool:
    return expression.code is not None and expression.code[-1][:2] == ("call", "offset")
