#!/usr/bin/env python3
"""Compare the verdicts of `nvshim inspect` with what this machine's driver does.

    inspect_verdicts.py build FOLDER NVCC...    needs no GPU
    inspect_verdicts.py check FOLDER NVSHIM     needs no toolkit

Name a toolkit that is newer than the driver to cover PTX that it rejects.
"""

import argparse
import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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


class Driver:
    """The first GPU, through the driver's own library."""

    def __init__(self) -> None:
        self.cuda = ctypes.CDLL("libcuda.so.1")
        version, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
        context = ctypes.c_void_p()
        self.cell = ctypes.c_uint64()
        if error := (
            self.cuda.cuInit(0)
            or self.cuda.cuDriverGetVersion(ctypes.byref(version))
            or self.cuda.cuDeviceComputeCapability(
                ctypes.byref(major), ctypes.byref(minor), 0
            )
            or self.cuda.cuCtxCreate_v2(ctypes.byref(context), 0, 0)
            or self.cuda.cuMemAlloc_v2(ctypes.byref(self.cell), ctypes.c_size_t(4))
        ):
            sys.exit(f"the driver does not start: error {error}")
        self.gpu = f"{major.value}.{minor.value}"
        self.release = f"{version.value // 1000}.{version.value % 1000 // 10}"

    def launch(self, path: Path, kernel: str) -> int:
        """Return 0 if the kernel loads, runs and writes its value."""
        module, function, got = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_int()
        arguments = (ctypes.c_void_p * 1)(ctypes.addressof(self.cell))
        return int(
            self.cuda.cuMemsetD32_v2(self.cell, 0, ctypes.c_size_t(1))
            or self.cuda.cuModuleLoadData(ctypes.byref(module), path.read_bytes())
            or self.cuda.cuModuleGetFunction(
                ctypes.byref(function), module, kernel.encode()
            )
            or self.cuda.cuLaunchKernel(
                function, 1, 1, 1, 1, 1, 1, 0, None, arguments, None
            )
            or self.cuda.cuMemcpyDtoH_v2(
                ctypes.byref(got), self.cell, ctypes.c_size_t(4)
            )
            or got.value != 42
        )


def check(folder: Path, nvshim: str) -> bool:
    """Print each verdict beside the driver's status, and say whether all agree."""
    os.environ["CUDA_CACHE_DISABLE"] = "1"
    driver = Driver()
    print(f"compute capability {driver.gpu}, driver for CUDA {driver.release}")
    paths = sorted(folder.iterdir())
    programs = [path for path in paths if path.suffix == ".run"]
    with ThreadPoolExecutor(4) as pool:
        statuses = dict(zip(programs, pool.map(subprocess.call, programs), strict=True))
    agreed = []
    for path in paths:
        for kernel in [""] if path in statuses else ["", "from_ampere"]:
            status = statuses.get(path)
            if status is None:
                status = driver.launch(path, kernel or "always")
            command = [nvshim, "inspect", "--json", str(path)]
            command += ["--gpus", driver.gpu, "--driver", driver.release]
            command += ["--kernel", kernel] if kernel else []
            done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
            verdict = json.loads(done.stdout)["verdicts"][0]
            agreed.append((done.returncode == 0) == (status == 0))
            print(
                f"{'ok  ' if agreed[-1] else 'FAIL'} {path.name + ' ' + kernel:48}",
                f"driver {status:<4} inspect {verdict['runs']:7}{verdict['reason']}",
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
        return 0 if check(args.folder, args.programs[0]) else 1
    args.folder.mkdir(parents=True, exist_ok=True)
    for nvcc in args.programs:
        build(args.folder, os.path.abspath(nvcc) if os.sep in nvcc else nvcc)
    return 0


if __name__ == "__main__":
    sys.exit(main())
