#include <cuda_runtime.h>

int pointerBytes();

int main() { return pointerBytes() == 8 && sizeof(void *) == 8 ? 0 : 1; }
