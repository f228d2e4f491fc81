// Uses uint32_t without its header and std::make_unique without its own, as much real code does.
#include <cstdio>

__global__ void twice(uint32_t *values) { values[threadIdx.x] *= 2; }

int main() {
  auto version = std::make_unique<int>(CUDART_VERSION);
  std::printf("Hello from CUDA %d.%d\n", *version / 1000, *version % 1000 / 10);
}
