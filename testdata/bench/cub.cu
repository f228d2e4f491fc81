// Block-wide sorts, scans and sums of several types: mostly device code.
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

template <class T, int Threads, int Items> __global__ void rank(T *values, T *total) {
  using Sort = cub::BlockRadixSort<T, Threads, Items>;
  using Scan = cub::BlockScan<T, Threads>;
  using Reduce = cub::BlockReduce<T, Threads>;
  __shared__ union {
    typename Sort::TempStorage sort;
    typename Scan::TempStorage scan;
    typename Reduce::TempStorage reduce;
  } shared;
  T own[Items];
  for (int i = 0; i < Items; i++) own[i] = values[threadIdx.x * Items + i];
  Sort(shared.sort).Sort(own);
  __syncthreads();
  Scan(shared.scan).InclusiveSum(own, own);
  __syncthreads();
  T sum = Reduce(shared.reduce).Sum(own);
  for (int i = 0; i < Items; i++) values[threadIdx.x * Items + i] = own[i];
  if (threadIdx.x == 0) *total = sum;
}

template __global__ void rank<int, 128, 4>(int *, int *);
template __global__ void rank<float, 128, 8>(float *, float *);
template __global__ void rank<double, 64, 4>(double *, double *);
template __global__ void rank<long long, 256, 2>(long long *, long long *);
