#!/usr/bin/env python3
"""Compare the verdicts of `nvshim inspect` with what this machine's driver does.

    inspect_verdicts.py build FOLDER NVCC...    needs no GPU
    inspect_verdicts.py check FOLDER NVSHIM     needs no toolkit

Name a toolkit that is newer than the driver to cover PTX that it rejects.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from candle.driver import Argument, Driver, DriverError

SOURCES = {
    "k.cu": """
extern "C" __global__ void always(int *v) { *v = 42; }
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
extern "C" __global__ void from_ampere(int *v) { *v = 42; }
#endif
""",
    "main.cu": """
__global__ void put(int *v) { *v = 42; }
__attribute__((weak)) int second() { return 0; }
int main() {
  int *v, got = 0;
  cudaMalloc(&v, sizeof got);
  put<<<1, 1>>>(v);
  cudaError_t error = cudaGetLastError();
  cudaMemcpy(&got, v, sizeof got, cudaMemcpyDeviceToHost);
  return error ? error : got != 42 ? 1 : second();
}
""",
    "second.cu": """
__global__ void nothing() {}
int second() { nothing<<<1, 1>>>(); return cudaGetLastError(); }
""",
}


def code(*images: str) -> str:
    """Return the options that ask for exactly these images."""
    return " ".join(
        f"-gencode=arch=compute_{image.split('_')[1]},code={image}" for image in images
    )


# Each artifact's name, and the nvcc commands that make it. The last one gets -o.
RECIPES: dict[str, list[str]] = {
    **{
        f"{arch}.cubin": [f"-cubin -arch={arch} k.cu"]
        for arch in ("sm_75", "sm_80", "sm_90", "sm_90a", "sm_100f", "sm_120a")
    },
    **{
        f"{arch}.ptx": [f"-ptx -arch={arch} k.cu"]
        for arch in ("sm_75", "sm_90a", "sm_100f", "sm_120")
    },
    **{
        "+".join(images) + ".fatbin": [
            f"-fatbin -Xfatbin=-compress-all {code(*images)} k.cu"
        ]
        for images in (
            ("sm_80",),
            ("sm_80", "compute_80"),
            ("sm_90", "compute_90"),
            ("sm_90a",),
            ("compute_90a",),
            ("sm_100f", "compute_100f"),
            ("sm_100f", "compute_75"),
            ("compute_75", "compute_80"),
            ("sm_90", "compute_75"),
        )
    },
    "lto_90.fatbin": [f"-fatbin -rdc=true {code('lto_90')} k.cu"],
    "sm_80.run": [f"{code('sm_80')} main.cu"],
    "sm_80+compute_80.run": ["-arch=sm_80 main.cu"],
    "linked-apart.run": [f"-c {code('sm_80', 'sm_90')} main.cu", "main.o"],
    "two-modules.run": [
        f"-c {code('sm_80', 'sm_90')} main.cu",
        f"-c {code('sm_75')} second.cu",
        "main.o second.o",
    ],
    "rdc-sm_80.run": [f"-rdc=true {code('sm_80')} main.cu"],
    "rdc-sm_80+compute_80.run": ["-rdc=true -arch=sm_80 main.cu"],
    "rdc-compute_80.run": ["-rdc=true -arch=compute_80 main.cu"],
    "lto-sm_80.run": ["-rdc=true -dlto -arch=sm_80 main.cu"],
}


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def build(folder: Path, nvcc: str) -> None:
    """Make each artifact whose architectures the toolkit has."""
    release = re.findall(r"release (\d+)\.(\d+)", output(nvcc, "--version"))[0]
    version = tuple(map(int, release))
    known = re.findall(r"\d+", output(nvcc, "--list-gpu-arch"))
    since = {"": (0, 0), "a": (12, 0), "f": (12, 9)}
    for name, commands in RECIPES.items():
        targets = re.findall(r"(?:sm|compute|lto)_(\d+)([af]?)", " ".join(commands))
        if any(n not in known or version < since[suffix] for n, suffix in targets):
            continue
        with tempfile.TemporaryDirectory() as work:
            for source, text in SOURCES.items():
                Path(work, source).write_text(text)
            steps = [[nvcc, "-w", *command.split()] for command in commands]
            steps[-1] += ["-o", str(folder / f"{'.'.join(release)}-{name}")]
            # A toolkit can lack a part, such as the library for LTO.
            if any(subprocess.call(step, cwd=work) for step in steps):
                print(f"{nvcc} cannot make {name}: left out", file=sys.stderr)


def launch(driver: Driver, path: Path, kernel: str) -> str:
    """Return "runs" if the kernel loads, runs and writes its value, or else what went wrong."""
    try:
        [cell] = driver.launch(driver.kernel(path, kernel), 1, (1, 1), [Argument(bytes(4), by_pointer=True)])
    except DriverError as error:
        return str(error).rpartition(" ")[2]
    return "runs" if int.from_bytes(cell, "little") == 42 else "wrong value"


def run_program(path: Path) -> str:
    status = subprocess.call(path)
    return f"status {status}" if status else "runs"


def check(folder: Path, nvshim: str) -> bool:
    """Print each verdict beside the driver's status, and say whether all agree."""
    os.environ["CUDA_CACHE_DISABLE"] = "1"
    driver = Driver()
    gpu, release = ("{}.{}".format(*version) for version in (driver.gpus()[0].capability, driver.cuda_version()))
    print(f"compute capability {gpu}, driver for CUDA {release}")
    paths = sorted(folder.iterdir())
    programs = [path for path in paths if path.suffix == ".run"]
    with ThreadPoolExecutor(4) as pool:
        statuses = dict(zip(programs, pool.map(run_program, programs), strict=True))
    agreed = []
    for path in paths:
        for kernel in [""] if path in statuses else ["", "from_ampere"]:
            status = statuses.get(path) or launch(driver, path, kernel or "always")
            command = [nvshim, "inspect", "--json", str(path)]
            command += ["--gpus", gpu, "--driver", release]
            command += ["--kernel", kernel] if kernel else []
            done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
            verdict = json.loads(done.stdout)["verdicts"][0]
            agreed.append((done.returncode == 0) == (status == "runs"))
            print(
                f"{'ok  ' if agreed[-1] else 'FAIL'} {path.name + ' ' + kernel:48}",
                f"driver {status:36} inspect {verdict['runs']:7}{verdict['reason']}",
            )
    print(f"{sum(agreed)} of {len(agreed)} verdicts on {len(paths)} artifacts agree")
    return bool(agreed) and all(agreed)


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("step", choices=["build", "check"])
    parser.add_argument("folder", type=lambda path: Path(path).resolve())
    parser.add_argument("programs", nargs="+")
    args = parser.parse_args()
    if args.step == "check":
        try:
            return 0 if check(args.folder, args.programs[0]) else 1
        except DriverError as error:
            sys.exit(f"the driver does not start: {error}")
    args.folder.mkdir(parents=True, exist_ok=True)
    for nvcc in args.programs:
        build(args.folder, os.path.abspath(nvcc) if os.sep in nvcc else nvcc)
    return 0


if __name__ == "__main__":
    sys.exit(main())
