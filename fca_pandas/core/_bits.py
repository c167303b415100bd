"""The smallest tools of kernels: instructions on words, and loops over bitsets and short arrays.

Words are held as int64 throughout, since numba turns a mix of signed and unsigned into a float. An
`@intrinsic` function is called with the types of its arguments, and returns a signature and a
function that emits LLVM instructions.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from fca_pandas.core._jit import Codes, Ints, inline

WORD = ir.IntType(64)


def call_llvm(builder: Any, name: str, returns: Any, arguments: list[Any]) -> Any:
    """Emit a call of the LLVM intrinsic `name`."""
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def has_feature(context: Any, name: str) -> bool:
    """Tell whether the processor that numba compiles for has the instruction set `name`."""
    _triple, _cpu, features = context.codegen().magic_tuple()
    return f"+{name}" in features.split(",")


def address(context: Any, builder: Any, kind: Any, array: Any, start: Any, length: Any) -> Any:
    """Emit the address of `array[start]`; check the whole range when bounds checks are on."""
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in (start, builder.add(start, length)):
            cgutils.do_boundscheck(context, builder, index, builder.add(view.nitems, WORD(1)))
    return builder.gep(view.data, [start])


@intrinsic
def popcount(_: Any, word: Any) -> Any:
    """Count the set bits of a word."""
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """Return the position of the lowest set bit, or 64 if there is none."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), emit


@intrinsic
def bit_length(_: Any, word: Any) -> Any:
    """Return one more than the position of the highest set bit, or 0 if there is none."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.sub(WORD(64), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.int64), emit


@intrinsic
def extract_bits(_: Any, word: Any, mask: Any) -> Any:
    """Return the bits of `word` that `mask` selects, moved together at the low end."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if has_feature(context, "bmi2"):
            return call_llvm(builder, "llvm.x86.bmi.pext.64", WORD, list(args))
        return context.compile_internal(builder, _extract_bits_portably, signature, args)

    return types.int64(types.int64, types.int64), emit


def _extract_bits_portably(word: int, mask: int) -> int:
    packed = 0
    word &= mask
    while word:
        bit = word & -word  # the lowest one
        packed |= 1 << popcount(mask & (bit - 1))
        word ^= bit
    return packed


@intrinsic
def copy(_: Any, source: Any, start: Any, target: Any, to: Any, length: Any) -> Any:
    """Do `target[to:to + length] = source[start:start + length]`, which compiles far slower."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        origin = address(context, builder, source, args[0], args[1], args[4])
        goal = address(context, builder, target, args[2], args[3], args[4])
        cgutils.raw_memmove(builder, goal, origin, args[4], source.dtype.bitwidth // 8)

    if source.dtype != target.dtype:
        return None
    return types.void(source, types.int64, target, types.int64, types.int64), emit


@intrinsic
def unsigned(_: Any, index: Any) -> Any:
    """Mark an index as not negative, so that numba does not test whether it counts from the end.

    Use it only as the whole of an index: arithmetic on the result may give a float.
    """
    return types.uint64(types.int64), lambda _c, _b, _s, args: args[0]


@inline
def words_for(bits: int) -> int:
    """Return how many words hold this many bits."""
    return (bits + 63) >> 6


@inline
def bit_at(words: Ints, start: int, position: int) -> int:
    """Return one bit, as 0 or 1, of the bitset that begins at `words[start]`."""
    return (words[unsigned(start + (position >> 6))] >> (position & 63)) & 1


@inline
def set_bits(words: Ints, start: int, positions: Codes, first: int, stop: int) -> None:
    """Set the bits at `positions[first:stop]` in the bitset that begins at `words[start]`."""
    for k in range(first, stop):
        position = positions[unsigned(k)]
        words[unsigned(start + (position >> 6))] |= 1 << (position & 63)


@inline
def list_bits(words: Ints, length: int, positions: Codes, to: int) -> None:
    """Write where the first `length` set bits of `words` are to `positions`, from `to` on."""
    stop, base = to + length, 0
    while to < stop:
        word = words[unsigned(base >> 6)]
        for _ in range(min(popcount(word), stop - to)):
            positions[unsigned(to)] = base + lowest_bit(word)
            word &= word - 1  # clears the lowest bit
            to += 1
        base += 64


@inline
def locate(values: Codes, start: int, stop: int, value: int) -> int:
    """Return the position of `value` in the sorted `values[start:stop]`, or -1."""
    low, length = start, stop - start
    while length > 1:  # a binary search whose only branch is the loop's
        half = length >> 1
        low += half if values[unsigned(low + half)] <= value else 0
        length -= half
    return low if length and values[unsigned(low)] == value else -1


@inline
def sort(values: NDArray[Any], start: int, stop: int) -> None:
    """Sort `values[start:stop]` in place. This Shell sort is plain insertion on short ranges."""
    gap = 1
    while 12 * gap < stop - start:
        gap = 9 * gap // 4 + 1
    while gap:
        for position in range(start + gap, stop):
            value = values[unsigned(position)]
            hole = position
            while hole >= start + gap and values[unsigned(hole - gap)] > value:
                values[unsigned(hole)] = values[unsigned(hole - gap)]
                hole -= gap
            values[unsigned(hole)] = value
        gap = (4 * gap - 1) // 9  # back through the gaps above, down to 1 and then 0
