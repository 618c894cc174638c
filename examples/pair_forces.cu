// The forces between particles, from their potential alone: each thread of a kernel takes gradients of it.
//
//   ebb generate examples/pair_forces.cu -o gen
//   nvcc -O2 -I$(ebb --include-path) gen/pair_forces.ebb.cu -o pair_forces
//
// It checks the forces against finite differences: the host's, and the kernel's too where there is a GPU.
#include <ebb/ebb.h>

#include <cmath>
#include <cstdio>
#include <vector>

struct Point {
  double x;
  double y;
  double z;
};

/// Lennard-Jones, with a screened charge.
__host__ __device__ double potential(const Point& a, const Point& b, double charge) {
  const double r2 = (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
  const double inverse6 = 1 / (r2 * r2 * r2);
  const double r = std::sqrt(r2);
  return 4 * inverse6 * (inverse6 - 1) + charge * std::exp(-r) / r;
}

constexpr double kCharge = 0.7;

__host__ __device__ Point force_on(int i, const Point* points, int count) {
  Point force{};
  for (int j = 0; j < count; ++j) {
    if (j == i) continue;
    const Point slope = ebb::gradient<potential>(ebb::wrt(points[i]), points[j], double{kCharge});
    force = {force.x - slope.x, force.y - slope.y, force.z - slope.z};
  }
  return force;
}

__global__ void find_forces(const Point* points, int count, Point* forces) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < count) forces[i] = force_on(i, points, count);
}

/// Gives false if there is no GPU to run on.
bool run_kernel(const std::vector<Point>& points, std::vector<Point>& forces) {
  const int count = static_cast<int>(points.size());
  const std::size_t bytes = points.size() * sizeof(Point);
  Point* memory = nullptr;
  if (cudaMalloc(&memory, 2 * bytes) != cudaSuccess) return false;
  cudaMemcpy(memory, points.data(), bytes, cudaMemcpyHostToDevice);
  find_forces<<<(count + 127) / 128, 128>>>(memory, count, memory + count);
  cudaMemcpy(forces.data(), memory + count, bytes, cudaMemcpyDeviceToHost);
  cudaFree(memory);
  return true;
}

bool agrees(const char* where, const std::vector<Point>& points, const std::vector<Point>& forces) {
  constexpr double kStep = 1e-6;
  double error = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (double Point::* axis : {&Point::x, &Point::y, &Point::z}) {
      Point above = points[i];
      Point below = points[i];
      above.*axis += kStep;
      below.*axis -= kStep;
      double change = 0;
      for (std::size_t j = 0; j < points.size(); ++j)
        if (j != i) change += potential(above, points[j], kCharge) - potential(below, points[j], kCharge);
      error += std::abs(forces[i].*axis + change / (2 * kStep));
    }
  }
  std::printf("%s: the differences from finite differences add up to %.2g\n", where, error);
  return error < 1e-4;
}

int main() {
  std::vector<Point> points;
  for (int i = 0; i < 64; ++i)
    points.push_back({1.2 * (i % 4) + 0.1 * std::sin(i), 1.2 * (i / 4 % 4), 1.2 * (i / 16) + 0.1 * std::cos(i)});
  std::vector<Point> forces;
  for (int i = 0; i < 64; ++i) forces.push_back(force_on(i, points.data(), 64));
  if (!agrees("host", points, forces)) return 1;

  forces.assign(points.size(), {});
  if (run_kernel(points, forces)) return agrees("GPU", points, forces) ? 0 : 1;
  std::printf("GPU: none was found, so the kernel has not run\n");
}
