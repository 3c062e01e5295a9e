"""Arithmetic over findings, as the graph writes it. It is walked as a tree, and never run as code."""

import ast
import math
import operator
from collections.abc import Callable, Container, Mapping
from typing import NamedTuple

from hsystem.kg.triples import Node

Numbers = Mapping[str, float]
_LONGEST = 500
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.Gt: operator.gt,
    ast.Lt: operator.lt,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "ln": math.log,
    "sqrt": math.sqrt,
    "min": min,
    "max": max,
    "clamp": lambda number, low, high: min(max(number, low), high),
    "expit": lambda number: 1 / (1 + math.exp(-number)),
    # Halves go up, as on paper; Python's own go to the even neighbour.
    "round": lambda number, digits=0: math.floor(number * 10**digits + 0.5) / 10**digits,
}


class Formula(NamedTuple):
    text: str
    inputs: tuple[str, ...]
    value: Callable[[Numbers], float]


def compile_formula(node: Node, allowed: Container[str]) -> Formula:
    text, inputs = " ".join(node.string("formula").split()), list[str]()

    def call(function: Callable[..., float], *trees: ast.expr) -> Callable[[Numbers], float]:
        arguments = [walk(tree) for tree in trees]
        if len(arguments) == 2:  # Most are, and they run faster with no list.
            first, second = arguments
            return lambda numbers: function(first(numbers), second(numbers))
        return lambda numbers: function(*[argument(numbers) for argument in arguments])

    def walk(tree: ast.expr) -> Callable[[Numbers], float]:
        match tree:
            case ast.Constant(value=int(number) | float(number)):
                return lambda _: number
            case ast.Name(id=key) if key in allowed:
                inputs.append(key)
                return operator.itemgetter(key)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
                return call(_OPERATORS[type(op)], left, right)
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return call(_OPERATORS[type(op)], operand)
            case ast.Call(ast.Name(id=name), arguments, []) if name in _FUNCTIONS:
                return call(_FUNCTIONS[name], *arguments)
            case ast.IfExp(test, then, otherwise):
                return call(lambda holds, yes, no: yes if holds else no, test, then, otherwise)
        raise node.fault(f"has a formula with a part that is neither a finding nor arithmetic: {ast.unparse(tree)}")

    if len(text) > _LONGEST:
        raise node.fault(f"has a formula of over {_LONGEST} characters")
    try:
        value = walk(ast.parse(text, mode="eval").body)
    except (SyntaxError, RecursionError):
        raise node.fault("has a formula that cannot be parsed") from None
    return Formula(text, tuple(dict.fromkeys(inputs)), value)
