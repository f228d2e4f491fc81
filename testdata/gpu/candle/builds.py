"""Builds the published candle-kernels through nvshim, and reads the PTX that results."""

import json
import re
import shutil
import subprocess
from pathlib import Path

# The first architecture with native bf16: its build says which kernels must exist.
BASELINE = 80

MANIFEST = """\
[package]
name = "candle-check"
version = "0.0.0"
edition = "2021"

[dependencies]
candle-kernels = {}

[workspace]
"""


class BuildError(Exception):
    """A build failed, or a folder does not hold the builds that the check needs."""


def build(folder: Path, nvshim: str, release: str, archs: list[int]) -> None:
    """Leave each architecture's PTX in folder/sm_NN. They share one target folder, as a user's builds do."""
    crate = folder / "crate"
    (crate / "src").mkdir(parents=True, exist_ok=True)
    (crate / "src/lib.rs").touch()
    (crate / "Cargo.toml").write_text(MANIFEST.format(json.dumps(f"={release}")))
    for stale in built(folder).values():
        shutil.rmtree(stale)
    for arch in archs:
        command = [nvshim, "run", "--gpus", str(arch), "--", "cargo", "build", "--message-format=json"]
        cargo = subprocess.run(command, cwd=crate, stdout=subprocess.PIPE, text=True, check=False)
        if cargo.returncode:
            raise BuildError(f"the build for sm_{arch} failed; its messages are above")
        kept = folder / f"sm_{arch}"
        kept.mkdir()
        for ptx in output_folder(cargo.stdout).glob("*.ptx"):
            if not re.search(rf"^\.target sm_{arch}a?\b", ptx.read_text(), re.MULTILINE):
                raise BuildError(f"{ptx} was not built for sm_{arch}; is CUDA_COMPUTE_CAP set?")
            shutil.copy(ptx, kept)


def output_folder(cargo_messages: str) -> Path:
    for line in cargo_messages.splitlines():
        message = json.loads(line)
        if message["reason"] == "build-script-executed" and "candle-kernels" in message["package_id"]:
            return Path(message["out_dir"])
    raise BuildError("cargo did not report candle-kernels' build script")


def built(folder: Path) -> dict[int, Path]:
    return {int(path.name.removeprefix("sm_")): path for path in sorted(folder.glob("sm_[0-9]*"))}


def bf16_kernels(build_folder: Path) -> dict[str, list[str]]:
    """Return the names of the bf16 kernels in each module."""
    return {ptx.stem: re.findall(r"\.entry (\w*bf16\w*)", ptx.read_text()) for ptx in build_folder.glob("*.ptx")}


def wanted_kernels(folder: Path) -> dict[str, list[str]]:
    kernels = bf16_kernels(folder / f"sm_{BASELINE}")
    if not any(kernels.values()):
        raise BuildError(f"{folder} holds no build for sm_{BASELINE}; run the build step first")
    return kernels
