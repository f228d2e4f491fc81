// Uses the standard library, thrust and the half types. It needs no GPU to run.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/complex.h>
#include <thrust/extrema.h>

static_assert(__GLIBC_MINOR__ == GLIBC_MINOR, "built against another C library");

__global__ void mix(__half *h, __nv_bfloat16 *b, thrust::complex<float> *z) {
  h[0] = __hadd(h[0], __float2half(sinpif(thrust::abs(*z))));
  b[0] = __hmul(b[0], __float2bfloat16(rsqrtf(z->real())));
}

int main() {
  std::mutex mutex;
  std::lock_guard<std::mutex> lock(mutex);
  auto values = std::make_shared<std::vector<int>>(std::vector<int>{3, 1, 2});
  std::sort(values->begin(), values->end());
  std::function<float(int)> halved = [](int n) { return __half2float(__float2half(n / 2.0f)); };
  std::map<std::string, float> named{{"last", halved(values->back())}};
  std::ostringstream text;
  text << named["last"] << " " << thrust::abs(thrust::complex<float>(3, 4));
  return text.str() != "1.5 5";
}
