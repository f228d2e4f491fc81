// Checks that a kernel runs. Given a PTX file, it loads that in place of its own code.
#include <cstdio>

extern "C" __global__ void twice(int *value) { *value *= 2; }

int main(int count, char **words) {
  int value = 21, *onGPU;
  void *arguments[] = {&onGPU};
  const void *kernel = (const void *)twice;
  cudaError_t status = cudaMalloc(&onGPU, sizeof value);
#if CUDART_VERSION >= 12080
  cudaLibrary_t library;
  if (!status && count > 1) status = cudaLibraryLoadFromFile(&library, words[1], nullptr, nullptr, 0, nullptr, nullptr, 0);
  if (!status && count > 1) status = cudaLibraryGetKernel((cudaKernel_t *)&kernel, library, "twice");
#endif
  if (!status) status = cudaMemcpy(onGPU, &value, sizeof value, cudaMemcpyHostToDevice);
  if (!status) status = cudaLaunchKernel(kernel, 1, 1, arguments);
  if (!status) status = cudaMemcpy(&value, onGPU, sizeof value, cudaMemcpyDeviceToHost);
  std::printf("%s, %d\n", cudaGetErrorName(status), value);
  return value != 42;
}
