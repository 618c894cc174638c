// What a derivative has in place of a Sweep in CUDA device code: a tape of a fixed size on the thread's stack, and the
// arguments' ranges. It cannot throw, so what would be an exception prints its message and ends the kernel.
#pragma once

#include <ebb/detail/sweep/clearances.h>

#include <cstddef>
#include <cstdio>
#include <cstring>

// The compiler leaves out a tape that is not used, as that of a function with no loops is not.
#ifndef EBB_DEVICE_TAPE_BYTES
#define EBB_DEVICE_TAPE_BYTES 4096
#endif

/// Never defined. A kernel that reaches it has asked for the derivative of a function that is not `__device__`.
extern "C" __device__ void ebb_has_no_derivative_of_this_function_for_the_device();

namespace ebb::detail::device {

/// The result or an argument, and the bytes of its shadow.
struct Place {
  void* value;
  void* shadow;
  std::size_t bytes;
};

class Sweep {
 public:
  /// An object apart, so that the rest can stay in registers.
  struct alignas(16) Tape {
    char bytes[EBB_DEVICE_TAPE_BYTES];
  };

  __device__ Sweep(Tape& tape, const Place* places, std::size_t count)
      : tape_(&tape), first_(places), last_(places + count) {}

  __device__ char* allocate(long bytes, std::size_t alignment = 8) {
    const std::size_t unit = alignment < alignof(Tape) ? alignment : alignof(Tape);
    const std::size_t begin = (used_ + unit - 1) / unit * unit;
    used_ = begin + static_cast<std::size_t>(bytes);
    if (used_ > sizeof(Tape))
      fail("ebb: a derivative's tape is full; define EBB_DEVICE_TAPE_BYTES as a larger number\n");
    return tape_->bytes + begin;
  }

  __device__ char* mark() { return tape_->bytes + used_; }
  __device__ void rewind(void* mark) { used_ = static_cast<std::size_t>(static_cast<char*>(mark) - tape_->bytes); }

  __device__ char* allocate_shadow(long bytes) {
    return static_cast<char*>(memset(allocate(bytes), 0, static_cast<std::size_t>(bytes)));
  }
  __device__ static void release_shadow(void* /*shadow*/) {}

  __device__ char* find(void* address) const {
    for (const Place* place = first_; place != last_; ++place)
      if (overlap(address, 1, place->value, place->bytes))
        return static_cast<char*>(place->shadow) + (number(address) - number(place->value));
    return nullptr;
  }

  __device__ void open_for_writing() const {
    for (const Place* a = first_; a != last_; ++a) {
      for (const Place* b = first_; b != last_; ++b) {
        const bool is_same_pair = number(a->shadow) - number(a->value) == number(b->shadow) - number(b->value);
        if (overlap(a->shadow, a->bytes, b->value, b->bytes) ||
            (!is_same_pair &&
             (overlap(a->value, a->bytes, b->value, b->bytes) || overlap(a->shadow, a->bytes, b->shadow, b->bytes))))
          fail("ebb: active arguments or their shadows overlap, and the function writes to its arguments\n");
      }
    }
  }

  /// Unlike the host's, it counts every argument as written, and the gaps in a strided access as touched.
  __device__ void check_plain(const Access& access, Avoided avoided, int /*number*/, const char* line) const {
    const char* lowest =
        reinterpret_cast<const char*>(access.first) + access.footprint.lowest();  // NOLINT(*-int-to-ptr)
    for (const Place* place = first_; access.is_made && place != last_; ++place)
      if (overlap(lowest, access.footprint.span(), place->shadow, place->bytes) ||
          (avoided != Avoided::Shadows && overlap(lowest, access.footprint.span(), place->value, place->bytes)))
        refuse_access("the function reaches an active argument or a shadow through a plain argument", line);
  }

  __device__ void check_found(const Access& access, const char* line) const {
    for (const Place* place = first_; place != last_; ++place)
      if (!access.leaves(number(place->value), place->bytes)) return;
    refuse_count(line);
  }

 private:
  __device__ static std::size_t number(const void* address) { return reinterpret_cast<std::size_t>(address); }

  __device__ static bool overlap(const void* a, std::size_t a_bytes, const void* b, std::size_t b_bytes) {
    return a_bytes > 0 && b_bytes > 0 && number(a) < number(b) + b_bytes && number(b) < number(a) + a_bytes;
  }

  __device__ static void fail(const char* message) {
    printf("%s", message);
    __trap();
  }

  Tape* tape_;
  const Place* first_;
  const Place* last_;
  std::size_t used_ = 0;
};

/// Only declared. The generated text defines it as a call to `answer_on_device`, which it overloads for each key.
template <class Key>
__device__ void late_on_device(Key* key, Sweep& sweep, const Place* places);

__device__ inline void answer_on_device(const void* /*key*/, Sweep& /*sweep*/, const Place* /*places*/) {
  ebb_has_no_derivative_of_this_function_for_the_device();
}

}  // namespace ebb::detail::device
