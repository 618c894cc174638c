// Ebb reads the host's side of a file, so what differs on the device is an error in a derivative that kernels have.
#include <ebb/ebb.h>

#ifdef __CUDA_ARCH__
#define SIDE 2
#else
#define SIDE 1
#endif

#ifdef __CUDA_ARCH__  // Refused
#define SCALE 3
#else
#define SCALE 2
#endif

double only_on_host(double x) { return SIDE * x; }
__host__ __device__ double scaled(double x) { return SCALE * x * x; }

__global__ void kernel(double* x) { *x = ebb::gradient<scaled>(*x); }
double slope(double x) { return ebb::gradient<only_on_host>(x); }
