"""Explicit SIMD for numba: a vector value type and the intrinsics of the minimum spanning tree kernel.

LLVM does not keep a loop over lanes in registers by itself. It does lower these vectors to the
available instruction set (SSE, AVX2, AVX-512, NEON), so the code is portable.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 8
"""The number of trees that are built in parallel."""
DEPTH = 2
"""The number of nodes of each tree in one vector; more than one hides the latency of arithmetic."""
WIDTH = LANES * DEPTH


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Vector({dtype} x {WIDTH})")


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, WIDTH))


def _get_vector_pointer(context: Any, builder: Any, signature: Any, args: Any, count: int) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    element = context.get_value_type(signature.args[0].dtype)
    return builder.bitcast(builder.gep(data, [args[1]]), ir.VectorType(element, count).as_pointer())


def _tile_vector(builder: Any, vector: Any) -> Any:
    indices = [index % vector.type.count for index in range(WIDTH)]
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), indices))


@intrinsic
def load_vector(_typing: Any, array: Any, _offset: Any) -> Any:
    """Load `array[offset : offset + WIDTH]`."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_get_vector_pointer(context, builder, signature, args, WIDTH), align=4)

    return Vector(array.dtype)(array, types.intp), generate_code


@intrinsic
def load_lanes(_typing: Any, array: Any, _offset: Any) -> Any:
    """Load `array[offset : offset + LANES]`, tiled to WIDTH elements."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _tile_vector(
            builder, builder.load(_get_vector_pointer(context, builder, signature, args, LANES), align=4)
        )

    return Vector(array.dtype)(array, types.intp), generate_code


@intrinsic
def store_vector(_typing: Any, array: Any, _offset: Any, vector: Any) -> Any:
    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _get_vector_pointer(context, builder, signature, args, WIDTH), align=4)
        return context.get_dummy_value()

    return types.void(array, types.intp, vector), generate_code


@intrinsic
def splat_scalar(_typing: Any, value: Any) -> Any:
    def generate_code(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        singleton = ir.Constant(ir.VectorType(args[0].type, 1), ir.Undefined)
        return _tile_vector(builder, builder.insert_element(singleton, args[0], ir.IntType(32)(0)))

    return Vector(value)(value), generate_code


@intrinsic
def add_vectors(_typing: Any, a: Any, b: Any) -> Any:
    operation = "fadd" if a.dtype == types.float32 else "add"
    return a(a, b), lambda _context, builder, _signature, args: getattr(builder, operation)(*args)


@intrinsic
def subtract_floats(_typing: Any, a: Any, b: Any) -> Any:
    """Return `a - b` as float32, where `a` and `b` hold the bit patterns of float32 values."""

    def generate_code(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.fsub(*(builder.bitcast(bits, ir.VectorType(ir.FloatType(), WIDTH)) for bits in args))

    return Vector(types.float32)(a, b), generate_code


@intrinsic
def add_square(_typing: Any, total: Any, delta: Any) -> Any:
    """Return `total + delta * delta`, as a fused multiply-add where the processor has one."""

    def generate_code(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        function_type = ir.FunctionType(args[0].type, [args[0].type] * 3)
        fused = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.fmuladd.v{WIDTH}f32")
        return builder.call(fused, [args[1], args[1], args[0]])

    return total(total, delta), generate_code


@intrinsic
def bitcast_to_int32(_typing: Any, floats: Any) -> Any:
    """Return the bit patterns of `floats`. For non-negative floats they have the same order, and compare faster."""

    def generate_code(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], ir.VectorType(ir.IntType(32), WIDTH))

    return Vector(types.int32)(floats), generate_code


@intrinsic
def select_if_less(_typing: Any, a: Any, b: Any, if_true: Any, if_false: Any) -> Any:
    """Return `np.where(a < b, if_true, if_false)` for integer vectors."""

    def generate_code(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(builder.icmp_signed("<", args[0], args[1]), args[2], args[3])

    return if_true(a, b, if_true, if_false), generate_code


@intrinsic
def select_lane_minima(_typing: Any, keys: Any, values: Any) -> Any:
    """Return, for each lane, the value at its minimum key plus the offset `depth * LANES` of that key."""

    def generate_code(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        def extract_lanes(vector: Any, depth: int) -> Any:
            indices = list(range(depth * LANES, (depth + 1) * LANES))
            mask = ir.Constant(ir.VectorType(ir.IntType(32), LANES), indices)
            return builder.shuffle_vector(vector, vector, mask)

        key, value = extract_lanes(args[0], 0), extract_lanes(args[1], 0)
        for depth in range(1, DEPTH):
            is_lower = builder.icmp_signed("<", extract_lanes(args[0], depth), key)
            key = builder.select(is_lower, extract_lanes(args[0], depth), key)
            offset_value = builder.add(extract_lanes(args[1], depth), ir.Constant(value.type, [depth * LANES] * LANES))
            value = builder.select(is_lower, offset_value, value)
        return _tile_vector(builder, value)

    return values(keys, values), generate_code


@intrinsic
def count_float32_parts(_typing: Any, array: Any) -> Any:
    """Return the number of float32 parts in one element of `array`, as a constant that LLVM can fold."""
    part_count = array.dtype.bitwidth // 32
    return types.intp(array), lambda context, _builder, _signature, _args: context.get_constant(types.intp, part_count)
