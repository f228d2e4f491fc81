// Checks builtin-redefined on a GPU: the project's atomicAdd serves double, and the built-ins serve the rest.
#include <cuda_fp16.h>
#include <cstdio>

struct Sums {
  double wide;
  float narrow;
  __half small;
  unsigned own_calls;
};
__device__ Sums sums;

__device__ double atomicAdd(double *sum, double more) {
  atomicAdd(&sums.own_calls, 1u);
  auto *bits = reinterpret_cast<unsigned long long *>(sum);
  unsigned long long seen = *bits, expected;
  do {
    expected = seen;
    seen = atomicCAS(bits, expected, __double_as_longlong(__longlong_as_double(expected) + more));
  } while (seen != expected);
  return __longlong_as_double(seen);
}

__global__ void add() {
  atomicAdd(&sums.wide, 0.25);
  atomicAdd(&sums.narrow, 2.0f);
  atomicAdd(&sums.small, __float2half(1.0f));
}

int main() {
  add<<<8, 128>>>();
  Sums got = {};
  cudaError_t error = cudaMemcpyFromSymbol(&got, sums, sizeof got);
  bool right = error == cudaSuccess && got.wide == 256 && got.narrow == 2048 && __half2float(got.small) == 1024 && got.own_calls == 1024;
  std::printf("%s: double %g, float %g, half %g, own calls %u, %s\n", right ? "right" : "wrong", got.wide, got.narrow,
              __half2float(got.small), got.own_calls, cudaGetErrorName(error));
  return !right;
}
