// Makes a build system's test program report the GPUs in NVSHIM_GPU_LIST.
#include <cuda_runtime.h>

static const int nvshim_gpus[] = {NVSHIM_GPU_LIST};

static inline cudaError_t nvshim_count_gpus(int *count) {
  *count = sizeof nvshim_gpus / sizeof *nvshim_gpus;
  return cudaSuccess;
}

static inline cudaError_t nvshim_describe_gpu(cudaDeviceProp *gpu, int index) {
  *gpu = cudaDeviceProp();
  gpu->major = nvshim_gpus[index] / 10;
  gpu->minor = nvshim_gpus[index] % 10;
  return cudaSuccess;
}

#undef cudaGetDeviceProperties
#define cudaGetDeviceProperties nvshim_describe_gpu
#define cudaGetDeviceCount nvshim_count_gpus
