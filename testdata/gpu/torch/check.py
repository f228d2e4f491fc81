#!/usr/bin/env python3
"""Check that a torch extension built for other GPUs runs on this one under nvshim.

    python check.py NVSHIM

The Python needs pip and a torch that sees the GPU, and the machine a toolkit
of torch's major release. Nothing is installed outside a temporary folder.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CAPABILITY = "import torch; print(*torch.cuda.get_device_capability(), torch.cuda.get_device_name())"
COMPARE = """
import glob, sys, torch
torch.ops.load_library(*glob.glob(glob.escape(sys.argv[1]) + "/affine*.so"))
values = torch.arange(-500_000, 500_001, dtype=torch.float32)
assert torch.equal(torch.ops.affine.apply(values.cuda()).cpu(), 3 * values + 1), "wrong values"
"""
PIP = ["-m", "pip", "install", "--no-build-isolation", "--no-deps", "--no-index"]


def run(command: list[str], variables: dict[str, str]) -> tuple[int, str]:
    done = subprocess.run(
        command,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    return done.returncode, done.stdout


def outcome(launcher: list[str], project: Path, variables: dict[str, str]) -> str:
    """Install the project, run its kernel, and say what happened."""
    with tempfile.TemporaryDirectory() as target:
        install = [*launcher, sys.executable, *PIP, "--target", target, str(project)]
        status, printed = run(install, variables)
        if status:
            return "the build fails:\n" + printed
        status, printed = run([sys.executable, "-c", COMPARE, target], {})
    if "no kernel image is available" in printed:
        return "no kernel image"
    return "the run fails:\n" + printed if status else "right values"


def check(nvshim: str, variables: dict[str, str]) -> bool:
    with tempfile.TemporaryDirectory() as work:
        # Both builds share the folder, as they do for a user who meets the error.
        project = Path(work, "extension")
        shutil.copytree(Path(__file__).with_name("extension"), project)
        plain = outcome([], project, variables)
        shimmed = outcome([nvshim, "run", "--"], project, variables)
    print(f"{variables}\n  without nvshim: {plain}\n  with nvshim:    {shimmed}")
    return (plain, shimmed) == ("no kernel image", "right values")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nvshim", help="the program to check")
    nvshim = shutil.which(parser.parse_args().nvshim)
    if nvshim is None:
        parser.error("nvshim is not a program")
    status, printed = run([sys.executable, "-W", "ignore", "-c", CAPABILITY], {})
    if status:
        parser.error("this Python has no torch that sees a GPU:\n" + printed)
    major, minor, name = printed.strip().split(maxsplit=2)
    print(f"{name}, sm_{major}{minor}")

    # Machine code never runs on another generation.
    other = "75" if major == "8" else "80"
    cases = [
        {"TORCH_CUDA_ARCH_LIST": ".".join(other)},
        {"AFFINE_GENCODE": f"-gencode=arch=compute_{other},code=sm_{other}"},
    ]
    with ThreadPoolExecutor() as pool:
        passed = list(pool.map(lambda case: check(nvshim, case), cases))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
