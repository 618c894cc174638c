// Aligned blocks from the C library, and containers whose memory comes from std::pmr's resources or the user's own.
// at: 1.5 2
// value: 34.5
// gradient: 19 20.25
#include <malloc.h>

#include <cstdlib>
#include <list>
#include <memory_resource>
#include <vector>

double* acquire(std::size_t n) {
  void* block = nullptr;
  return posix_memalign(&block, 32, n * sizeof(double)) == 0 ? static_cast<double*>(block) : nullptr;
}

double aligned(double a, double b) {
  double* first = acquire(2);
  auto* second = static_cast<double*>(memalign(64, sizeof(double)));
  auto* third = static_cast<double*>(std::aligned_alloc(16, 16));
  first[0] = a, first[1] = b;
  *second = first[0] * first[1];
  third[1] = *second;
  void* none = nullptr;
  const double result = posix_memalign(&none, 24, 8) == EINVAL ? third[1] : 0;
  std::free(first), std::free(second), std::free(third);
  return result;
}

class Counting : public std::pmr::memory_resource {
 public:
  int blocks = 0;

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    ++blocks;
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }
  void do_deallocate(void* block, std::size_t bytes, std::size_t alignment) override {
    std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

double product(std::pmr::memory_resource& resource, double a, double b) {
  std::pmr::vector<double> values(&resource);
  for (int i = 0; i < 20; ++i) values.push_back(i % 2 == 0 ? a : b);
  const std::pmr::list<double> ends({values.front(), values.back()}, &resource);
  return ends.front() * ends.back();
}

// 9.5 a b + 1.5 b b
double probe(const double* x) {
  double sum = aligned(x[0], x[1]) + product(*std::pmr::get_default_resource(), x[0], x[1]);
  alignas(16) char buffer[256];
  std::pmr::monotonic_buffer_resource arena(buffer, sizeof buffer);
  std::pmr::unsynchronized_pool_resource pool;
  for (int round = 0; round < 2; ++round) {
    sum += product(arena, x[0], x[1]) + product(pool, x[0], x[1]);
    arena.release();
  }
  sum += product(arena, 1.5 * x[1], x[1]);
  Counting counting;
  const double last = product(counting, x[0], x[1]);
  return sum + (counting.blocks > 2 ? 3.5 : 0) * last;
}
