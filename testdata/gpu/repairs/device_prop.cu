// Checks cuda13-removed-api on a GPU: each removed cudaDeviceProp field must equal the driver's attribute.
#include <cstdio>
#include <cstring>

static int wrong;

static void compare(const char *field, int got, cudaDeviceAttr attribute, int device) {
  int want = -1;
  bool same = cudaDeviceGetAttribute(&want, attribute, device) == cudaSuccess && got == want;
  std::printf("%s: device %d %s = %d, attribute = %d\n", same ? "right" : "wrong", device, field, got, want);
  wrong += !same;
}

int main() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) return std::puts("wrong: no device"), 1;
  for (int device = 0; device < count; ++device) {
    // Bytes copied from elsewhere stand in for a struct that prebuilt code filled.
    cudaDeviceProp filled, copy;
    if (cudaGetDeviceProperties(&filled, device) != cudaSuccess) return std::puts("wrong: no properties"), 1;
    std::memcpy(&copy, &filled, sizeof copy);
    const cudaDeviceProp *gpu = &copy;

    // Passing a field to printf takes the repair's second step; the calls below take its first.
    std::printf("%s at %d kHz\n", gpu->name, gpu->clockRate);
    compare("clockRate", gpu->clockRate, cudaDevAttrClockRate, device);
    compare("memoryClockRate", gpu->memoryClockRate, cudaDevAttrMemoryClockRate, device);
    compare("computeMode", gpu->computeMode, cudaDevAttrComputeMode, device);
    compare("deviceOverlap", gpu->deviceOverlap, cudaDevAttrGpuOverlap, device);
    compare("kernelExecTimeoutEnabled", gpu->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, device);
    compare("maxTexture1DLinear", gpu->maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth, device);
    compare("singleToDoublePrecisionPerfRatio", gpu->singleToDoublePrecisionPerfRatio,
            cudaDevAttrSingleToDoublePrecisionPerfRatio, device);
    // A field near the end shows that the layout has not moved.
    compare("maxBlocksPerMultiProcessor", gpu->maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor, device);
    wrong += gpu->clockRate < 100000;
  }
  wrong += cudaThreadSynchronize() != cudaSuccess;
  std::puts(wrong ? "wrong" : "right");
  return wrong != 0;
}
