"""candle's element types as bytes, and the comparison of results."""

import math
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

# Python has no fp8, so its bit patterns stand for themselves.
FP8 = "f8_e4m3"
STRUCT_CODES = {"f16": "e", "f32": "f", "f64": "d", "u8": "B", "u32": "I", "i32": "i", "u64": "Q", FP8: "B"}


@dataclass(frozen=True)
class FloatFormat:
    digits: int
    lowest_exponent: int  # of the smallest subnormal number
    overflow_exponent: int

    def round(self, value: float) -> float:
        """Round to nearest, ties to even."""
        if not math.isfinite(value):
            return value
        step = 2.0 ** max(math.frexp(value)[1] - self.digits, self.lowest_exponent)
        size = round(abs(value) / step) * step
        return math.copysign(size if size < 2.0**self.overflow_exponent else math.inf, value)


SHORT_FLOATS = {"bf16": FloatFormat(8, -133, 128), "f16": FloatFormat(11, -24, 16)}


def convert(dtype: str, values: Iterable[float]) -> list[float]:
    """Convert as a GPU does: floats round to nearest, and unsigned integers saturate."""
    if dtype in SHORT_FLOATS:
        return list(map(SHORT_FLOATS[dtype].round, values))
    if dtype in ("u8", "u32"):
        largest = 2 ** int(dtype[1:]) - 1
        return [int(min(value, largest)) if value > 0 else 0 for value in values]
    return list(values)


def encode(dtype: str, values: Sequence[float]) -> bytes:
    if dtype == "bf16":
        return memoryview(encode("f32", convert(dtype, values))).cast("H")[1::2].tobytes()
    return struct.pack(f"<{len(values)}{STRUCT_CODES[dtype]}", *convert(dtype, values))


def decode(dtype: str, data: bytes) -> Sequence[float]:
    if dtype == "bf16":
        return decode("f32", encode("u32", [bits << 16 for bits in memoryview(data).cast("H")]))
    code = STRUCT_CODES[dtype]
    return struct.unpack(f"<{len(data) // struct.calcsize(code)}{code}", data)


def identical(got: float, want: float) -> bool:
    """Compare bit for bit, except that all NaNs are alike."""
    if got == want:
        return math.copysign(1, got) == math.copysign(1, want)
    return math.isnan(got) and math.isnan(want)


@dataclass(frozen=True)
class Tolerance:
    """How far results that are not identical may be apart: by either bound."""

    name: str
    relative: float
    absolute: float

    def allows(self, got: float, want: float) -> bool:
        return self != EXACT and math.isclose(got, want, rel_tol=self.relative, abs_tol=self.absolute)


EXACT = Tolerance("exact", 0, 0)
ONE_STEP = Tolerance("one step", 2**-7, 2**-126)
SEVERAL_STEPS = Tolerance("several steps", 2**-5, 2**-126)
# For formulas such as 1 + tanh(x), whose small results carry the error of their large terms.
CANCELLING = Tolerance("cancelling", 2**-5, 2**-7)
