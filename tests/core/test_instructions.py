"""Each hand-written processor instruction gives what NumPy or plain Python gives."""

import itertools
import os
import platform
import subprocess
import sys

import llvmlite.binding
import numba
import numpy as np
import pytest

from fca_pandas.core import _bits as bits
from fca_pandas.core import _simd as simd
from tests.support import ROOT

RANDOM = np.random.default_rng(0)
EXTREMES = np.array([0, 1, -1, 2**63 - 1, -(2**63), 2**32, 255, 256])
BLOCKS = [EXTREMES, *RANDOM.integers(-(2**63), 2**63, (20, 8)), *RANDOM.integers(0, 3, (20, 8))]


def mask_of(flags):
    return int(np.packbits(flags, bitorder="little")[0])


@numba.njit
def compute(left, right, results):
    x, y = simd.load(left, 0), simd.load(right, 0)
    simd.store(results[0], 0, x & y)
    simd.store(results[1], 0, x | y)
    simd.store(results[2], 0, x + y)
    simd.store(results[3], 0, ~x)
    simd.store(results[4], 0, x << 3)
    simd.store(results[5], 0, simd.minimum(x, y))
    simd.store(results[6], 0, simd.maximum(x, y))
    simd.store(results[7], 0, simd.popcounts(x))
    simd.store(results[8], 0, simd.repeat(left[0]))
    simd.store(results[9], 0, simd.counting_from(left[0]))
    return simd.total(x), simd.equal(x, y), simd.unequal(x, y), simd.at_least(x, y)


def test_lanewise_operations():
    results = np.empty((10, 8), np.int64)
    for x, y in itertools.pairwise(BLOCKS):
        scalars = compute(x, y, results)
        assert scalars == (x.sum(), mask_of(x == y), mask_of(x != y), mask_of(x >= y))
        arithmetic = [x & y, x | y, x + y, ~x, x << 3, np.minimum(x, y), np.maximum(x, y)]
        others = [np.bitwise_count(x.view(np.uint64)), np.full(8, x[0]), x[0] + np.arange(8)]
        np.testing.assert_array_equal(results, np.array([*arithmetic, *others]))


@numba.njit
def select(source, target, mask):
    simd.store_selected(target, 1, simd.load(source, 0), mask)


@pytest.mark.parametrize("dtype", [np.int64, np.int32, np.uint16])
def test_storing_the_selected_lanes(dtype):
    source = RANDOM.integers(1, np.iinfo(dtype).max, 8, dtype)
    for mask in range(256):
        target = np.zeros(10, dtype)
        select(source, target, mask)
        wanted = source[np.unpackbits(np.uint8(mask), bitorder="little") == 1]
        assert target[1 : 1 + len(wanted)].tolist() == wanted.tolist()
        assert target[0] == target[9] == 0


@numba.njit
def inspect_word(word, mask):
    ends = bits.lowest_bit(word), bits.bit_length(word)
    return bits.popcount(word), ends, bits.extract_bits(word, mask)


def test_operations_on_one_word():
    words = np.concatenate(BLOCKS[:4])
    for word, mask in zip(words, np.roll(words, 3)):
        digits, chosen = (np.binary_repr(value, 64)[::-1] for value in (word, mask))
        kept = "".join(digit for digit, flag in zip(digits, chosen) if flag == "1")
        ones, ends, extracted = inspect_word(word, mask)
        assert ones == digits.count("1")
        assert ends == ((digits + "1").index("1"), digits.rfind("1") + 1)
        assert np.binary_repr(extracted, 64)[::-1] == kept.ljust(64, "0")


@numba.njit
def round_trip(positions, length, listed):
    words = np.zeros(5, np.int64)
    bits.set_bits(words, 1, positions, 0, len(positions))
    bits.list_bits(words[1:], length, listed, 1)
    return [bits.bit_at(words, 1, position) for position in range(256)]


@pytest.mark.parametrize("length", [0, 1, 3, 6])
def test_setting_reading_and_listing_bits(length):
    positions, listed = np.array([0, 5, 63, 64, 200, 255], np.int32), np.full(8, -1, np.int32)
    assert np.flatnonzero(round_trip(positions, length, listed)).tolist() == positions.tolist()
    assert listed.tolist() == [-1, *positions[:length], *[-1] * (7 - length)]


def test_binary_search():
    values = np.array([1, 2, 4, 7, 8], np.int32)
    locate = numba.njit(lambda values, start, stop, x: bits.locate(values, start, stop, x))
    for start, stop in itertools.combinations_with_replacement(range(6), 2):
        positions = {values[k]: k for k in range(start, stop)}
        for x in range(10):
            assert locate(values, start, stop, x) == positions.get(x, -1)


def test_copying_overlapping_cells():
    cells = np.arange(10)
    numba.njit(lambda cells: bits.copy(cells, 0, cells, 2, 5))(cells)
    assert cells.tolist() == [0, 1, 0, 1, 2, 3, 4, 7, 8, 9]


@pytest.mark.parametrize("features", ["", "+avx2"])
@pytest.mark.slow
def test_on_processors_with_fewer_instructions(features):
    if features and not llvmlite.binding.get_host_cpu_features().get("avx2"):
        pytest.skip(f"this {platform.machine()} processor has no AVX2")
    result = subprocess.run(
        [sys.executable, "-m", "pytest", __file__, "-k", "not fewer_instructions"],
        env={**os.environ, "NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout[-5000:]
