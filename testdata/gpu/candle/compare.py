"""Runs a case on several builds, and judges the results."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cases import Case
from driver import Argument, Driver
from dtypes import FP8, SEVERAL_STEPS, Tolerance, convert, decode, identical


@dataclass(frozen=True)
class Reference:
    name: str
    values: Sequence[float]
    tolerance: Tolerance


def output_index(case: Case) -> int:
    return [value.role for value in case.arguments].index("output")


def results(driver: Driver, build: Path, case: Case) -> Sequence[float]:
    kernel = driver.kernel(build / f"{case.module}.ptx", case.kernel)
    arguments = [Argument(value.data, value.role != "scalar") for value in case.arguments]
    index = output_index(case)
    return decode(case.arguments[index].dtype, driver.launch(kernel, case.blocks, case.threads, arguments)[index])


def references(driver: Driver, case: Case, native: Path | None, any_build: Path) -> list[Reference]:
    """Return native bf16's results if the GPU has it, and those of wider floats, which any GPU can be held to."""
    found = [Reference(native.name, results(driver, native, case), case.tolerance)] if native else []
    if FP8 in case.kernel:
        return found
    index = output_index(case)
    if case.module == "cast":
        source = case.arguments[index - 1]
        unrounded = decode(source.dtype, source.data)
    else:
        unrounded = results(driver, any_build, case.in_f32())
    if case.kernel.startswith(("urelu", "bmaximum", "bminimum")):  # candle drops a NaN in f32, and keeps it in bf16
        operands = [decode(value.dtype, value.data) for value in case.arguments[:index] if value.dtype == "bf16"]
        unrounded = [
            math.nan if any(map(math.isnan, row)) else row[0] for row in zip(unrounded, *operands, strict=True)
        ]
    tolerance = SEVERAL_STEPS if case.rounds_often else case.tolerance
    return [*found, Reference("float", convert(case.arguments[index].dtype, unrounded), tolerance)]


def judge(got: Sequence[float], reference: Reference) -> tuple[bool, str]:
    """Return whether the results agree, and a description of any that are not identical."""
    pairs = enumerate(zip(got, reference.values, strict=True))
    different = [(i, ours, theirs) for i, (ours, theirs) in pairs if not identical(ours, theirs)]
    if not different:
        return True, f"identical to {reference.name}"
    summary = f"{len(different)} of {len(got)} differ from {reference.name}"
    wrong = [(i, ours, theirs) for i, ours, theirs in different if not reference.tolerance.allows(ours, theirs)]
    if not wrong:
        return True, f"{summary}, within '{reference.tolerance.name}'"
    shown = "; ".join(f"[{i}] is {ours}, not {theirs}" for i, ours, theirs in wrong[:: 1 + len(wrong) // 3])
    return False, f"{summary}, {len(wrong)} beyond '{reference.tolerance.name}': {shown}"
