"""Loops and vector arithmetic, written out as LLVM instructions."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

from llvmlite import binding, ir

INDEX, FLOAT = ir.IntType(64), ir.DoubleType()

_ROUNDER = 1.5 * 2**52  # adding this leaves a float's nearest integer in its low bits
_LOG_2_HIGH, _LOG_2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD

Number: TypeAlias = ir.Value | int


class Lanes:
    """Writes arithmetic on `width` numbers at once."""

    def __init__(self, code: ir.IRBuilder, width: int) -> None:
        self.code, self.width = code, width
        self.floats, self.integers = ir.VectorType(FLOAT, width), ir.VectorType(INDEX, width)

    def constant(self, value: float) -> ir.Value:
        return (self.integers if isinstance(value, int) else self.floats)([value] * self.width)

    def load(self, array: ir.Value, offset: ir.Value) -> ir.Value:
        return self.code.load(self._address(array, offset), align=8)

    def store(self, value: ir.Value, array: ir.Value, offset: ir.Value) -> None:
        self.code.store(value, self._address(array, offset), align=8)

    def spread(self, array: ir.Value, offset: ir.Value) -> ir.Value:
        """One number in every lane."""
        number = self.code.load(self.code.gep(array, [offset]))
        first = self.code.insert_element(self.floats(ir.Undefined), number, INDEX(0))
        return self.code.shuffle_vector(
            first, first, ir.VectorType(ir.IntType(32), self.width)(None)
        )

    def gather(self, array: ir.Value, offsets: Sequence[ir.Value]) -> ir.Value:
        vector = self.floats(ir.Undefined)
        for lane, offset in enumerate(offsets):
            number = self.code.load(self.code.gep(array, [offset]))
            vector = self.code.insert_element(vector, number, INDEX(lane))
        return vector

    def scatter(self, vector: ir.Value, array: ir.Value, offsets: Sequence[ir.Value]) -> None:
        for lane, offset in enumerate(offsets):
            number = self.code.extract_element(vector, INDEX(lane))
            self.code.store(number, self.code.gep(array, [offset]))

    def larger(self, first: ir.Value, second: ir.Value) -> ir.Value:
        return self.code.select(self.code.fcmp_ordered(">", first, second), first, second)

    def size(self, x: ir.Value) -> ir.Value:
        return self.larger(x, self.code.fneg(x))

    def root(self, x: ir.Value) -> ir.Value:
        kind, name = ir.FunctionType(self.floats, [self.floats]), f"llvm.sqrt.v{self.width}f64"
        return self.code.call(self.code.module.declare_intrinsic(name, (), kind), [x])

    def multiply_add(self, first: ir.Value, second: ir.Value, third: ir.Value) -> ir.Value:
        return self.code.fadd(
            self.code.fmul(first, second, flags=["contract"]), third, flags=["contract"]
        )

    def polynomial(self, x: ir.Value, coefficients: list[float]) -> ir.Value:
        result = self.constant(coefficients[-1])
        for coefficient in coefficients[-2::-1]:
            result = self.multiply_add(result, x, self.constant(coefficient))
        return result

    def exp(self, x: ir.Value) -> ir.Value:
        """2ⁿ exp(x − n log 2), for a result that is a normal number."""
        code = self.code
        rounded = self.multiply_add(x, self.constant(1 / math.log(2)), self.constant(_ROUNDER))
        n = code.fsub(rounded, self.constant(_ROUNDER))
        for part in (_LOG_2_HIGH, _LOG_2_LOW):
            x = self.multiply_add(n, self.constant(-part), x)
        series = self.polynomial(x, [1 / math.factorial(power) for power in range(13)])
        exponent = code.shl(code.bitcast(rounded, self.integers), self.constant(52))
        return code.bitcast(code.add(code.bitcast(series, self.integers), exponent), self.floats)

    def log(self, x: ir.Value) -> ir.Value:
        """n log 2 + 2 artanh((m − 1) / (m + 1)), where x = 2ⁿ m is a positive normal number."""
        code, one = self.code, self.constant(1.0)
        bits = code.bitcast(x, self.integers)
        n = code.ashr(code.sub(bits, self.constant(_ROOT_HALF_BITS)), self.constant(52))
        m = code.bitcast(code.sub(bits, code.shl(n, self.constant(52))), self.floats)
        ratio = code.fdiv(code.fsub(m, one), code.fadd(m, one))
        series = self.polynomial(code.fmul(ratio, ratio), [2 / (2 * k + 1) for k in range(10)])
        whole = code.sitofp(code.trunc(n, ir.VectorType(ir.IntType(32), self.width)), self.floats)
        return self.multiply_add(whole, self.constant(math.log(2)), code.fmul(ratio, series))

    def total(self, vector: ir.Value) -> ir.Value:
        """Over the lanes, by adding halves."""
        code, width = self.code, self.width
        while width := width // 2:
            places = ir.VectorType(ir.IntType(32), width)
            halves = (places(list(range(start, start + width))) for start in (0, width))
            vector = code.fadd(*(code.shuffle_vector(vector, vector, half) for half in halves))
        return code.extract_element(vector, INDEX(0))

    def _address(self, array: ir.Value, offset: ir.Value) -> ir.Value:
        return self.code.bitcast(self.code.gep(array, [offset]), self.floats.as_pointer())


def register_lanes() -> int:
    """Sums must fit the registers, and be enough to keep them busy. ARM has twice as many of 2."""
    return 8 if binding.get_host_cpu_features().get("avx512f") else 4


def index(number: Number) -> ir.Value:
    return INDEX(number) if isinstance(number, int) else number


def lesser(code: ir.IRBuilder, first: ir.Value, second: ir.Value) -> ir.Value:
    return code.select(code.icmp_signed("<", first, second), first, second)


@contextmanager
def loop(code: ir.IRBuilder, start: Number, stop: Number, step: Number = 1) -> Iterator[ir.Value]:
    """`for position in range(start, stop, step)`."""
    before, (test, inside, after) = code.block, (code.append_basic_block() for _ in range(3))
    code.branch(test)
    code.position_at_end(test)
    position = code.phi(INDEX)
    position.add_incoming(index(start), before)
    code.cbranch(code.icmp_signed("<", position, index(stop)), inside, after)
    code.position_at_end(inside)
    yield position
    position.add_incoming(code.add(position, index(step)), code.block)
    code.branch(test)
    code.position_at_end(after)


def fold(
    code: ir.IRBuilder,
    span: tuple[Number, Number, Number],
    values: Sequence[ir.Value],
    body: Callable[..., Sequence[ir.Value]],
) -> list[ir.Value]:
    """`for position in range(*span): values = body(position, *values)`, and then `values`."""
    before = code.block
    with loop(code, *span) as position:
        inside = code.block
        code.position_at_start(position.parent)
        carried = [code.phi(value.type) for value in values]
        code.position_at_end(inside)
        for slot, first, following in zip(carried, values, body(position, *carried), strict=True):
            slot.add_incoming(first, before)
            slot.add_incoming(following, code.block)
    return carried
