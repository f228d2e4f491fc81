"""An ordinary torch extension, which knows nothing of nvshim."""

import os

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

setup(
    name="affine",
    version="1",
    ext_modules=[
        CUDAExtension(
            "affine",
            ["binding.cpp", "kernel.cu"],
            libraries=["cublas"],
            # Stands for a project whose setup.py has a fixed list of architectures.
            extra_compile_args={"nvcc": os.environ.get("AFFINE_GENCODE", "").split()},
        )
    ],
    cmdclass={"build_ext": BuildExtension},
)
