"""The kernel launches that the check compares."""

import random
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from dtypes import CANCELLING, EXACT, FP8, ONE_STEP, SEVERAL_STEPS, SHORT_FLOATS, Tolerance, convert, decode, encode


@dataclass(frozen=True)
class Value:
    """A kernel's argument. Its role is "scalar", "input" or "output"."""

    role: str
    dtype: str
    data: bytes

    def widened(self) -> "Value":
        if self.dtype not in SHORT_FLOATS:
            return self
        return Value(self.role, "f32", encode("f32", decode(self.dtype, self.data)))


@dataclass(frozen=True)
class Case:
    module: str
    kernel: str
    arguments: Sequence[Value]
    tolerance: Tolerance = EXACT
    # A kernel that rounds at each step strays further from f32 than from native bf16.
    rounds_often: bool = False
    blocks: int = 256
    threads: tuple[int, int] = (256, 1)

    def in_f32(self) -> "Case":
        kernel = self.kernel.rpartition("_")[0] + "_f32"
        return replace(self, kernel=kernel, arguments=[value.widened() for value in self.arguments])


def scalar(dtype: str, value: float) -> Value:
    return Value("scalar", dtype, encode(dtype, [value]))


def sizes(*values: int) -> list[Value]:
    return [scalar("u64", value) for value in values]


def given(dtype: str, values: Sequence[float]) -> Value:
    return Value("input", dtype, encode(dtype, values))


def zeroed(dtype: str, count: int) -> Value:
    return Value("output", dtype, encode(dtype, [0]) * count)


def flat(count: int, operands: int = 1) -> list[Value]:
    """The arguments that describe contiguous operands with one dimension."""
    return [*sizes(count, 1), given("u64", [count] + [1] * operands)]


@cache
def samples(dtype: str) -> Sequence[float]:
    """Every value of a short type; of a long one, every tie in rounding to bf16, its neighbours, and more."""
    chance = random.Random(dtype)
    if dtype in SHORT_FLOATS:
        return decode(dtype, struct.pack("<65536H", *range(65536)))
    if dtype == "f32":
        tails = (0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFF)
        return decode(dtype, encode("u32", [head << 16 | tail for head in range(65536) for tail in tails]))
    if dtype == "f64":
        return [value * nudge for value in samples("f32")[3::6] for nudge in (1 - 2**-50, 1, 1 + 2**-50)]
    if dtype == "u32":
        ties = [(head << shift) + nudge for head in range(257, 512, 2) for shift in range(24) for nudge in (-1, 0, 1)]
        return [*range(1024), 2**32 - 1, *ties, *(chance.getrandbits(32) for _ in range(65536))]
    return range(256)


def uniform(count: int, low: float, high: float) -> list[float]:
    chance = random.Random(count)
    return convert("bf16", (chance.uniform(low, high) for _ in range(count)))


def casts(kernels: Sequence[str]) -> Iterator[Case]:
    for kernel in kernels:
        source, target = (part.replace("fp8", FP8) for part in kernel.replace(FP8, "fp8").split("_")[1:])
        values = samples(source)
        if target == "u8":  # C++ leaves the rest undefined
            values = [value for value in values if 0 <= value < 256]
        yield Case("cast", kernel, [*flat(len(values)), given(source, values), zeroed(target, len(values))])


def unary(kernels: Sequence[str]) -> Iterator[Case]:
    values = samples("bf16")
    shape, data = flat(len(values)), [given("bf16", values), zeroed("bf16", len(values))]
    for kernel in kernels:
        parameter = [scalar("bf16", 1.5)] if kernel.startswith(("uelu", "upowf")) else []
        compound = kernel.startswith(("uelu", "ugelu", "usilu", "usigmoid"))
        yield Case("unary", kernel, [*shape, *parameter, *data], CANCELLING if compound else ONE_STEP)
    yield Case("affine", "affine_bf16", [*shape, *data, scalar("bf16", 0.75), scalar("bf16", 0.3)], CANCELLING)


def binary(kernels: Sequence[str]) -> Iterator[Case]:
    """Pair every value with itself, with its negation, with a value of like size and with any other."""
    values = list(samples("bf16"))
    chance = random.Random(0)
    alike = [value * chance.uniform(-4, 4) for value in values]
    partners = values + [-value for value in values] + alike + chance.sample(values, len(values))
    operands = [*flat(len(partners), 2), given("bf16", values * 4), given("bf16", partners)]
    for kernel in kernels:
        output = zeroed("bf16" if kernel.startswith("b") else "u8", len(partners))
        # Some toolkits divide approximately, and either zero may be the greater.
        loose = kernel.startswith(("bdiv", "bmaximum", "bminimum"))
        yield Case("binary", kernel, [*operands, output], ONE_STEP if loose else EXACT)


def reductions() -> Iterator[Case]:
    rows, columns = 101, 256
    shape = [*sizes(rows * columns, columns, 2), given("u64", [rows, columns, columns, 1])]
    signed = given("bf16", uniform(rows * columns, -4, 4))
    for name, dtype in (("min", "bf16"), ("max", "bf16"), ("argmin", "u32"), ("argmax", "u32")):
        yield Case("reduce", f"fast_{name}_bf16", [*shape, signed, zeroed(dtype, rows)], blocks=rows)
    positive = given("bf16", uniform(rows * columns, 0, 1))
    yield Case("reduce", "fast_sum_bf16", [*shape, positive, zeroed("bf16", rows)], rounds_often=True, blocks=rows)
    softmax = [positive, zeroed("bf16", rows * columns), scalar("i32", 32)]
    yield Case("reduce", "softmax_bf16", softmax, SEVERAL_STEPS, blocks=rows * columns // 32, threads=(1, 32))


def atomic_sums() -> Iterator[Case]:
    """Many threads add to each total, and two totals share each 32-bit word.

    The terms are 0 and 1, few enough for any order to be exact, so one lost update shows.
    """
    totals = 129
    chance = random.Random(0)
    for dtype, float_format in SHORT_FLOATS.items():
        terms = 2**float_format.digits
        ones = given(dtype, [chance.random() < 0.9 for _ in range(terms * totals)])
        # A warp adds to 32 neighbouring totals in the first layout, and to a single one in the second.
        for layout in ([terms, totals, totals, 1, terms, totals], [totals, terms, terms, 1, terms, 1]):
            shape = [*sizes(terms * totals, 2, 1), given("u64", layout)]
            yield Case("reduce", f"sum_{dtype}", [*shape, ones, zeroed(dtype, totals)])


def index_add() -> Iterator[Case]:
    left, sources, targets, right = 7, 64, 16, 129
    chance = random.Random(0)
    indices = [chance.randrange(targets) for _ in range(sources)]
    data = [given("bf16", uniform(left * sources * right, 0, 1)), zeroed("bf16", left * targets * right)]
    for dtype in ("u8", "u32"):
        arguments = [given(dtype, indices), *sizes(sources), *data, *sizes(left, sources, targets, right)]
        yield Case("indexing", f"ia_{dtype}_bf16", arguments, rounds_often=True)


def all_cases(kernels: dict[str, list[str]]) -> list[Case]:
    """Return the cases for a release that has these bf16 kernels in each module."""
    return [
        *casts(kernels["cast"]),
        *unary(kernels["unary"]),
        *binary(kernels["binary"]),
        *reductions(),
        *atomic_sums(),
        *index_add(),
    ]
