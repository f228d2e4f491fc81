// CUDAContextLight.h needs cuBLAS, cuSOLVER and cuSPARSE, which a small toolkit lacks.
#include <ATen/core/Tensor.h>
#include <ATen/cuda/CUDAContextLight.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

void launch_affine(float *values, int64_t count, cudaStream_t stream);

static at::Tensor apply(const at::Tensor &input) {
  at::Tensor output = input.contiguous().clone();
  launch_affine(output.data_ptr<float>(), output.numel(), c10::cuda::getCurrentCUDAStream());
  return output;
}

// Needs no GPU, and tells which toolkit and compiler built this file.
static std::string toolchain() {
  int cublas = 0;
  cublasGetProperty(MAJOR_VERSION, &cublas);
  return c10::str("cudart ", CUDART_VERSION, ", cublas ", cublas, ", gcc ", __GNUC__);
}

TORCH_LIBRARY(affine, library) {
  library.def("apply", &apply);
  library.def("toolchain", &toolchain);
}
