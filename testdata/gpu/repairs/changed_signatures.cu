// Checks cuda13-changed-signatures on a GPU: CUDA 12's arguments must reach the right device.
#include <cstdio>

static const size_t size = 1 << 21;

static bool holds(void *data, cudaMemRangeAttribute attribute, int want) {
  int got = cudaInvalidDeviceId;
  return cudaMemRangeGetAttribute(&got, sizeof got, attribute, data, size) == cudaSuccess && got == want;
}

static bool moves_to(void *data, int device) {
  return cudaMemAdvise(data, size, cudaMemAdviseSetPreferredLocation, device) == cudaSuccess &&
         holds(data, cudaMemRangeAttributePreferredLocation, device) && cudaMemPrefetchAsync(data, size, device) == cudaSuccess &&
         cudaDeviceSynchronize() == cudaSuccess && holds(data, cudaMemRangeAttributeLastPrefetchLocation, device);
}

static bool counts_edges() {
  cudaGraph_t graph;
  cudaGraphNode_t first, second;
  size_t edges = 0;
  return !cudaGraphCreate(&graph, 0) && !cudaGraphAddEmptyNode(&first, graph, nullptr, 0) &&
         !cudaGraphAddEmptyNode(&second, graph, nullptr, 0) && !cudaGraphAddDependencies(graph, &first, &second, 1) &&
         !cudaGraphGetEdges(graph, nullptr, nullptr, &edges) && edges == 1;
}

int main() {
  void *data;
  bool right = cudaMallocManaged(&data, size) == cudaSuccess && moves_to(data, 0) && moves_to(data, cudaCpuDeviceId) && counts_edges();
  std::printf("%s: %s\n", right ? "right" : "wrong", cudaGetErrorName(cudaGetLastError()));
  return !right;
}
