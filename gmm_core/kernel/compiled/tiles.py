"""The expanded route as one function: features, product, softmax and product, a tile at a time.

A tile of rows stays in the cache through all four stages. Arrays hold one line of `tile` numbers
for each feature or component, and a short last tile is padded with rows of no weight.
"""

from collections.abc import Iterator
from itertools import product

from llvmlite import ir

from gmm_core.kernel.batch import LOWEST_EXPONENT
from gmm_core.kernel.compiled.shapes import ARRAYS, FEATURE_BLOCK, LANES, SIZES
from gmm_core.llvm.vectors import INDEX, Lanes, Number, fold, index, lesser, loop, register_lanes

__all__ = ["ARRAYS", "SIZES", "write"]

_COMPONENT_BLOCKS = (4, 2, 1)  # how many go through a product together, in registers


def write(code: ir.IRBuilder, given: dict[str, ir.Value]) -> None:
    _Writer(code, given).write()


class _Writer:
    def __init__(self, code: ir.IRBuilder, given: dict[str, ir.Value]) -> None:
        self.code, self.given = code, given
        self.wide, self.single = Lanes(self.code, LANES), Lanes(self.code, 1)

    def write(self) -> None:
        code, given = self.code, self.given
        with loop(code, 0, given["rows"], given["tile"]) as first:
            rows = lesser(code, code.sub(given["rows"], first), given["tile"])
            padded = code.and_(code.add(rows, INDEX(LANES - 1)), INDEX(-LANES))
            self._copy_rows(first, rows, padded)
            self._multiply_columns(padded)
            self._log_terms(padded)
            self._responsibilities(padded)
            self._sums(padded)

    def _line(self, array: str, line: Number, length: str = "tile") -> ir.Value:
        return self.code.gep(self.given[array], [self.code.mul(index(line), self.given[length])])

    def _plus(self, value: ir.Value, more: Number) -> ir.Value:
        return self.code.add(value, index(more))

    def _add_to(self, array: ir.Value, offset: ir.Value, number: ir.Value) -> None:
        address = self.code.gep(array, [offset])
        self.code.store(self.code.fadd(self.code.load(address), number), address)

    def _copy_rows(self, first: ir.Value, rows: ir.Value, padded: ir.Value) -> None:
        code, given = self.code, self.given
        whole = code.and_(rows, INDEX(-LANES))

        def copy(source: ir.Value, target: ir.Value) -> None:
            for lanes, start, stop in ((self.wide, 0, whole), (self.single, whole, rows)):
                with loop(code, start, stop, lanes.width) as row:
                    lanes.store(lanes.load(source, row), target, row)
            with loop(code, rows, padded) as row:
                self.single.store(self.single.constant(0.0), target, row)

        with loop(code, 0, given["size"]) as j:
            copy(
                code.gep(self._line("columns", j, "stride"), [first]),
                self._line("features", self._plus(j, 1)),
            )
        copy(
            code.gep(given["weights"], [code.mul(first, given["weighted"])]), given["tile_weights"]
        )

    def _multiply_columns(self, padded: ir.Value) -> None:
        code, wide = self.code, self.wide
        end = self._plus(self.given["size"], 1)

        def products_with(i: ir.Value, feature: ir.Value) -> list[ir.Value]:
            def append(j: ir.Value, feature: ir.Value) -> list[ir.Value]:
                left, right, target = (self._line("features", line) for line in (i, j, feature))
                with loop(code, 0, padded, LANES) as row:
                    wide.store(code.fmul(wide.load(left, row), wide.load(right, row)), target, row)
                return [self._plus(feature, 1)]

            diagonal = code.icmp_signed("!=", self.given["diagonal"], INDEX(0))
            return fold(
                code, (i, code.select(diagonal, self._plus(i, 1), end), 1), [feature], append
            )

        fold(code, (1, end, 1), [end], products_with)

    def _component_blocks(self) -> Iterator[list[ir.Value]]:
        """Inside a loop over all components of all models: those that go through together."""
        code = self.code
        every, start = code.mul(self.given["models"], self.given["components"]), INDEX(0)
        for count in _COMPONENT_BLOCKS:
            stop = code.and_(every, INDEX(-count))
            with loop(code, start, stop, count) as first:
                yield [self._plus(first, offset) for offset in range(count)]
            start = stop

    def _log_terms(self, padded: ir.Value) -> None:
        for block in self._component_blocks():
            self._log_terms_of(block, padded)

    def _log_terms_of(self, block: list[ir.Value], padded: ir.Value) -> None:
        code, lanes = self.code, Lanes(self.code, 2 * register_lanes() if len(block) > 2 else LANES)
        coefficients = [self._line("coefficients", k, "n_features") for k in block]
        with loop(code, 0, padded, lanes.width) as row:

            def add(feature: ir.Value, *sums: ir.Value) -> list[ir.Value]:
                values = lanes.load(self._line("features", feature), row)
                pairs = zip(coefficients, sums, strict=True)
                return [
                    lanes.multiply_add(lanes.spread(line, feature), values, s) for line, s in pairs
                ]

            constants = [lanes.spread(line, INDEX(0)) for line in coefficients]
            terms = fold(code, (1, self.given["n_features"], 1), constants, add)
            for k, term in zip(block, terms, strict=True):
                lanes.store(term, self._line("terms", k), row)

    def _responsibilities(self, padded: ir.Value) -> None:
        code, wide, given = self.code, self.wide, self.given
        with loop(code, 0, given["models"]) as model:
            terms = self._line("terms", code.mul(model, given["components"]))
            cells = code.mul(given["components"], given["tile"])

            def exponentiate(at: ir.Value, peak: ir.Value, total: ir.Value) -> list[ir.Value]:
                gap = code.fsub(wide.load(terms, at), peak)
                value = wide.exp(wide.larger(gap, wide.constant(LOWEST_EXPONENT)))
                wide.store(value, terms, at)
                return [peak, code.fadd(total, value)]

            def share(row: ir.Value, peak_sum: ir.Value, doubt: ir.Value) -> list[ir.Value]:
                down = (row, cells, given["tile"])
                peaks = fold(
                    code,
                    down,
                    [wide.load(terms, row)],
                    lambda at, top: [wide.larger(wide.load(terms, at), top)],
                )
                peak, total = fold(code, down, [*peaks, wide.constant(0.0)], exponentiate)
                weight = wide.load(given["tile_weights"], row)
                factor = code.fdiv(weight, total)
                with loop(code, *down) as at:
                    wide.store(code.fmul(wide.load(terms, at), factor), terms, at)
                return [
                    wide.multiply_add(weight, peak, peak_sum),
                    wide.multiply_add(weight, wide.log(total), doubt),
                ]

            peak_sum, doubt = fold(code, (0, padded, LANES), [wide.constant(0.0)] * 2, share)
            self._add_to(given["totals"], model, wide.total(code.fadd(peak_sum, doubt)))
            self._add_to(given["totals"], code.add(model, given["models"]), wide.total(doubt))

    def _sums(self, padded: ir.Value) -> None:
        with loop(self.code, 0, self.given["n_features"], FEATURE_BLOCK) as first:
            features = [self._plus(first, offset) for offset in range(FEATURE_BLOCK)]
            for block in self._component_blocks():
                self._sums_of(block, features, padded)

    def _sums_of(self, block: list[ir.Value], features: list[ir.Value], padded: ir.Value) -> None:
        lanes = Lanes(self.code, register_lanes() * (1 if len(block) > 2 else 2))
        shares = [self._line("terms", k) for k in block]
        values = [self._line("features", feature) for feature in features]

        def add(row: ir.Value, *sums: ir.Value) -> list[ir.Value]:
            pairs = product(
                *([lanes.load(line, row) for line in lines] for lines in (shares, values))
            )
            return [lanes.multiply_add(a, b, s) for (a, b), s in zip(pairs, sums, strict=True)]

        zeros = [lanes.constant(0.0)] * (len(block) * len(features))
        sums = fold(self.code, (0, padded, lanes.width), zeros, add)
        for (k, feature), vector in zip(product(block, features), sums, strict=True):
            self._add_to(self._line("sums", k, "padded_features"), feature, lanes.total(vector))
