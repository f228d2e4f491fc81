// Checks entry-point-on-cuda11 on a GPU. CUDA 12 builds it unrepaired, and must print the same.
#include <cstdio>

static int wrong;

static void expect(bool holds, const char *what) {
  std::printf("%s: %s\n", holds ? "right" : "wrong", what);
  wrong += !holds;
}

int main() {
  void *address = nullptr;
  cudaDriverEntryPointQueryResult status = cudaDriverEntryPointSymbolNotFound;
  cudaError_t error = cudaGetDriverEntryPoint("cuDriverGetVersion", &address, cudaEnableDefault, &status);
  expect(error == cudaSuccess && status == cudaDriverEntryPointSuccess && address, "a known symbol is found");
  int version = 0;
  expect(address && reinterpret_cast<int (*)(int *)>(address)(&version) == 0 && version >= 11000, "it can be called");

  error = cudaGetDriverEntryPoint("cuNoSuchFunction", &address, cudaEnableDefault, &status);
  expect(error == cudaSuccess && !address, "a missing symbol gives success and a null pointer");
  expect(status == cudaDriverEntryPointSymbolNotFound, "its status says so");
  expect(cudaGetLastError() == cudaSuccess, "no error is left behind");
  std::puts(wrong ? "wrong" : "right");
  return wrong != 0;
}
