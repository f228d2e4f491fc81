#!/usr/bin/env python3
"""Checks candle's patched kernels, and nvshim's GPU detection, on a real GPU. See docs/candle.md."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from builds import BASELINE, BuildError, bf16_kernels, build, built, wanted_kernels
from cases import all_cases
from compare import judge, references, results
from driver import Driver, DriverError

Finding = tuple[bool, str]


def patched_builds(folder: Path) -> list[Path]:
    builds = [path for arch, path in built(folder).items() if arch < BASELINE]
    if not builds:
        raise BuildError(f"{folder} holds no build for an architecture below sm_{BASELINE}; run the build step first")
    return builds


def check_kernel_lists(folder: Path) -> Iterator[Finding]:
    wanted = {name for names in wanted_kernels(folder).values() for name in names}
    for patched in patched_builds(folder):
        missing = sorted(wanted.difference(*bf16_kernels(patched).values()))
        count = f"{patched.name} has {len(wanted) - len(missing)} of sm_{BASELINE}'s {len(wanted)} bf16 kernels"
        yield not missing, count + (f"; it lacks {' '.join(missing)}" if missing else "")


def check_detection(driver: Driver, nvshim: str) -> Finding:
    detecting = {name: value for name, value in os.environ.items() if name not in ("NVSHIM_GPUS", "NVSHIM_DRIVER")}
    command = [nvshim, "toolchains", "list", "--json"]
    listing = subprocess.run(command, env=detecting, stdout=subprocess.PIPE, check=True)
    machine = json.loads(listing.stdout)
    # The driver puts the fastest GPU first, and nvidia-smi follows the bus.
    seen = sorted((gpu["name"], gpu["architecture"]) for gpu in machine["gpus"] or []), machine.get("driver")
    gpus = sorted((gpu.name, "sm_{}{}".format(*gpu.capability)) for gpu in driver.gpus())
    real = gpus, "{}.{}".format(*driver.cuda_version())
    return seen == real, f"nvshim sees {seen}; the driver reports {real}"


def check_loading(driver: Driver, patched: Path, kernels: dict[str, list[str]]) -> Finding:
    names = [(module, name) for module in kernels for name in kernels[module]]
    for module, name in names:
        try:
            driver.kernel(patched / f"{module}.ptx", name)
        except DriverError as error:
            return False, f"{patched.name} {name}: {error}"
    return True, f"{patched.name} loads all {len(names)} bf16 kernels"


def check_results(driver: Driver, folder: Path) -> Iterator[Finding]:
    major, minor = driver.gpus()[0].capability
    # An sm_90 build may be sm_90a, which no later GPU runs.
    native = built(folder).get(10 * major + minor) or built(folder)[BASELINE]
    runnable = [path for path in patched_builds(folder) if int(path.name.removeprefix("sm_")) <= 10 * major + minor]
    if not runnable:
        raise BuildError(f"this GPU runs none of the builds in {folder}; build with --archs {major}{minor}")
    kernels = wanted_kernels(folder)
    for patched in runnable:
        yield check_loading(driver, patched, kernels)
    for case in all_cases(kernels):
        try:
            wanted = references(driver, case, native if major >= BASELINE // 10 else None, runnable[0])
            outcomes = [(patched.name, results(driver, patched, case)) for patched in runnable]
        except DriverError as error:
            yield False, f"{case.kernel}: {error}"
            continue
        for name, got in outcomes if wanted else []:
            verdicts = [judge(got, reference) for reference in wanted]
            yield all(agrees for agrees, _ in verdicts), f"{name} {case.kernel}: " + "; ".join(t for _, t in verdicts)


def findings(options: argparse.Namespace) -> Iterator[Finding]:
    if options.step == "build":
        build(options.folder, options.nvshim, options.release, sorted({*options.archs, BASELINE}, reverse=True))
    yield from check_kernel_lists(options.folder)
    if options.step == "run":
        driver = Driver()
        yield check_detection(driver, options.nvshim)
        yield from check_results(driver, options.folder)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["build", "run"], help="build needs cargo and a toolkit; run needs a GPU")
    parser.add_argument("folder", type=Path, help="where the builds are kept")
    parser.add_argument("--nvshim", default="nvshim", help="the program to check (default: the one on PATH)")
    parser.add_argument("--release", default="0.4.1", help="of candle-kernels (default: %(default)s)")
    parser.add_argument("--archs", type=int, nargs="+", default=[61, 75, 90], help="to build besides 80")
    options = parser.parse_args()
    if Path(options.nvshim).is_file():  # cargo runs in another folder
        options.nvshim = str(Path(options.nvshim).resolve())
    verdicts = []
    try:
        for passed, text in findings(options):
            verdicts.append(passed)
            print("ok  " if passed else "FAIL", text, flush=True)
    except (BuildError, DriverError, OSError, subprocess.CalledProcessError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2
    print(f"{sum(verdicts)} passed, {verdicts.count(False)} failed")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
