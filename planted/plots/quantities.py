"""A horizontal axis: one parameter, or a formula of them under which several sizes collapse."""

import ast
import contextlib
import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from planted.core.errors import InvalidInput
from planted.core.spec import Params
from planted.specs.models import MODELS, OPTION, parse_model
from planted.specs.sweeps import Experiment
from planted.sweeps.setups import model_fields

_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
}
_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt,
    "log": math.log,
    "log2": math.log2,
}
# From a formula as papers print it to one that Python parses, and back.
_TO_PYTHON = [
    (r"√(\w+)", r"√(\1)"),
    (r"(?<=[A-Za-z0-9)²³])(?=[δ√])", "*"),
    ("√", "sqrt"),
    ("δ", "delta"),
    ("²", "**2"),
    ("³", "**3"),
    (r"\^", "**"),
    ("[·×]", "*"),
    ("−", "-"),
]
_TO_PRINT = [
    (r"\*\*", "^"),
    (r"\^2(?![\d.])", "²"),
    (r"sqrt\((\w+)\)", r"√\1"),
    (r" ?\* ?(?=delta)", ""),
    ("delta", "δ"),
    (r"\*", "·"),
]


def _rewritten(text: str, rules: list[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


def parameter_title(request: Experiment, name: str) -> str:
    model = MODELS.get(str(request.model.get("problem")))
    return (model.axis_titles if model else {}).get(name, name.removeprefix(OPTION))


class Quantity:
    def __init__(self, request: Experiment, text: str, varied: list[str]) -> None:
        """`varied` has the parameters that vary, those with the most values first."""
        self._request = request
        self._text = text
        if text in varied:
            self._formula = None
            self.parameter = text  # along which each curve runs
            self.title = parameter_title(request, text)
            return
        source = _rewritten(text.strip(), _TO_PYTHON)
        try:
            self._formula = ast.parse(source, mode="eval").body
        except (SyntaxError, ValueError):
            raise InvalidInput(f"x: {text!r} is no parameter, nor a formula of them") from None
        if not varied:
            raise InvalidInput("x: no parameter varies")
        self.title = _rewritten(source, _TO_PRINT)
        self.parameter = varied[0]
        self._varied = varied

    @property
    def is_formula(self) -> bool:
        return self._formula is not None

    def follow(self, places: list[Params]) -> None:
        """Let curves run along a parameter that moves the formula: along n, if no other does."""
        for name in sorted(self._varied, key=lambda name: name == "n"):
            lines: dict[object, set[float]] = {}
            for params in places:
                others = tuple(value for other, value in params.items() if other != name)
                lines.setdefault(others, set()).add(self.at(params))
            if any(len(values) > 1 for values in lines.values()):
                self.parameter = name
                return
        if places:
            raise InvalidInput(f"x: {self._text} does not vary; {', '.join(self._varied)} do")

    def at(self, params: Params) -> float:
        if self._formula is None:
            return float(params[self.parameter])
        try:
            value = _evaluate(self._formula, self._variables(params))
        except InvalidInput:
            raise
        except (ValueError, ArithmeticError):
            value = math.nan
        if not math.isfinite(value):
            raise InvalidInput(f"x: {self._text} has no value at {params}")
        return value

    def _variables(self, params: Params) -> dict[str, Any]:
        """With those that follow from the model: k, p and q in any form, m, and δ = ½ − q."""
        fields = model_fields(self._request, params)
        implied = {}
        with contextlib.suppress(InvalidInput):  # a landmark may lie between whole values
            model = parse_model(fields)
            implied = {"m": model.expected_count, **model.told}
        options = {name.removeprefix(OPTION): value for name, value in params.items()}
        variables = {**options, **implied, **fields}
        if "q" in variables:
            variables["delta"] = 0.5 - float(variables["q"])
        return {name: value for name, value in variables.items() if not isinstance(value, str)}


def _evaluate(node: ast.expr, variables: Mapping[str, Any]) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Name(id=name) | ast.Attribute(value=ast.Name(id="options"), attr=name):
            if name not in variables:
                raise InvalidInput(f"x: there is no {name!r}; choose from {', '.join(variables)}")
            return float(variables[name])
        case ast.BinOp(left, operation, right) if type(operation) in _OPERATORS:
            operands = _evaluate(left, variables), _evaluate(right, variables)
            return _OPERATORS[type(operation)](*operands)
        case ast.UnaryOp(operation, operand) if type(operation) in _OPERATORS:
            return _OPERATORS[type(operation)](_evaluate(operand, variables))
        case ast.Call(ast.Name(id=name), [argument], []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_evaluate(argument, variables))
    raise InvalidInput(f"x: a formula may have + - * / ^ and {', '.join(_FUNCTIONS)}")
