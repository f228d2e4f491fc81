// __ldg fails with an x86 cl, M_PI needs a macro, and from CUDA 13.2 libcu++ needs /Zc:preprocessor.
#include <cuda/std/array>

__global__ void scale(const float *in, float *out) { *out = __ldg(in) * M_PI; }

int pointerBytes() { return cuda::std::array<int, 1>{sizeof(void *)}[0]; }
