"""Squared Mahalanobis distances, |Uᵀ(x − μ)|² with U a triangular root of the precision.

A few rows go through together, one in each lane, and may lie in memory either way round.
"""

from llvmlite import ir

from gmm_core.kernel.compiled.shapes import AXIS_BLOCK, DISTANCE_LANES
from gmm_core.llvm.vectors import INDEX, Lanes, fold, lesser, loop

ARRAYS = (
    "cells",
    "means",
    "roots",  # for each component, a line for each column: lower triangular, and padded with zeros
    "values",  # scratch: the rows' cells
    "deviations",  # scratch
    "distances",  # a line for each component, padded to whole lanes
)
SIZES = ("rows", "row_stride", "column_stride", "size", "padded_size", "components", "diagonal")


def write(code: ir.IRBuilder, given: dict[str, ir.Value]) -> None:
    lanes, size, padded = Lanes(code, DISTANCE_LANES), given["size"], given["padded_size"]
    zero, last = lanes.constant(0.0), code.sub(given["rows"], INDEX(1))
    padded_rows = code.add(code.or_(last, INDEX(DISTANCE_LANES - 1)), INDEX(1))

    def at(j: ir.Value) -> ir.Value:
        return code.mul(j, INDEX(DISTANCE_LANES))

    def distance(k: ir.Value) -> ir.Value:
        mean = code.gep(given["means"], [code.mul(k, size)])
        root = code.gep(given["roots"], [code.mul(k, code.mul(size, padded))])

        def deviation(j: ir.Value) -> ir.Value:
            return code.fsub(lanes.load(given["values"], at(j)), lanes.spread(mean, j))

        def add_column(j: ir.Value, total: ir.Value) -> list[ir.Value]:
            z = code.fmul(deviation(j), lanes.spread(root, code.add(code.mul(j, padded), j)))
            return [lanes.multiply_add(z, z, total)]

        def add_axes(first: ir.Value, total: ir.Value) -> list[ir.Value]:
            def project(j: ir.Value, *sums: ir.Value) -> list[ir.Value]:
                line = code.gep(root, [code.add(code.mul(j, padded), first)])
                value = lanes.load(given["deviations"], at(j))
                factors = (lanes.spread(line, INDEX(axis)) for axis in range(AXIS_BLOCK))
                return [lanes.multiply_add(f, value, s) for f, s in zip(factors, sums, strict=True)]

            for z in fold(code, (first, size, 1), [zero] * AXIS_BLOCK, project):
                total = lanes.multiply_add(z, z, total)
            return [total]

        # One of the two ways has nothing to do.
        upright = code.mul(size, given["diagonal"])
        turned = code.sub(size, upright)
        with loop(code, 0, turned) as j:
            lanes.store(deviation(j), given["deviations"], at(j))
        totals = fold(code, (0, upright, 1), [zero], add_column)
        return fold(code, (0, turned, AXIS_BLOCK), totals, add_axes)[0]

    with loop(code, 0, given["rows"], DISTANCE_LANES) as first:
        # Lanes beyond the last row repeat it.
        rows = (lesser(code, code.add(first, INDEX(lane)), last) for lane in range(DISTANCE_LANES))
        starts = [code.mul(row, given["row_stride"]) for row in rows]
        with loop(code, 0, size) as j:
            column = code.gep(given["cells"], [code.mul(j, given["column_stride"])])
            lanes.store(lanes.gather(column, starts), given["values"], at(j))
        with loop(code, 0, given["components"]) as k:
            place = code.add(code.mul(k, padded_rows), first)
            lanes.store(distance(k), given["distances"], place)
