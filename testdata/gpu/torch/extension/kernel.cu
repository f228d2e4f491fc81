#include <c10/cuda/CUDAException.h>

__global__ void affine_kernel(float *values, int64_t count) {
  int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] = 3 * values[i] + 1;
}

void launch_affine(float *values, int64_t count, cudaStream_t stream) {
  affine_kernel<<<count / 256 + 1, 256, 0, stream>>>(values, count);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
}
