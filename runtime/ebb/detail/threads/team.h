// Runs the shares of an OpenMP loop, or of its reverse, each on a thread of its own.
#pragma once

#include <ebb/detail/sweep.h>

#include <exception>

#ifdef _OPENMP
#include <omp.h>
#define EBB_OPENMP(directive) _Pragma(#directive)
#else
#define EBB_OPENMP(directive)
#endif

namespace ebb::detail {

/// Stands for the sweep in one thread. Its tape is made of blocks of the sweep's, and so goes when that is rewound.
class ThreadSweep {
 public:
  ThreadSweep(Sweep& sweep, std::atomic<bool>& is_busy) : sweep_(sweep), is_busy_(is_busy) {}

  char* allocate(long bytes) {
    return room_.take(static_cast<std::size_t>(bytes), [this](std::size_t size) { refill(size); });
  }

  char* allocate(long bytes, std::size_t alignment) {
    return aligned_up(allocate(bytes + static_cast<long>(alignment)), alignment);
  }

  char* mark() const { return room_.begin; }

  void rewind(void* mark) {
    while (block_ != &none_ && address_of(mark) - address_of(block_ + 1) > block_->size) block_ = block_->earlier;
    room_ = {static_cast<char*>(mark), mark != nullptr ? block_->room().end : nullptr};
  }

  char* find(void* address) {
    if (!found_.contains(address_of(address))) {
      const Turn turn(is_busy_);
      found_ = sweep_.ranges().find(address_of(address));
    }
    return found_.shadow_at(address_of(address));
  }

  void check_plain(const void* one_end, const void* other_end) {
    // Once the sweep has its ranges, this only reads them.
    if (!std::exchange(has_ranges_, true)) {
      const Turn turn(is_busy_);
      sweep_.ranges();
    }
    sweep_.check_plain(one_end, other_end);
  }

 private:
  static constexpr std::size_t kSmallestBlock = 512;
  static constexpr std::size_t kLargestBlock = std::size_t{1} << 16U;

  /// Its bytes follow it.
  struct Block {
    Block* earlier;
    Block* later;
    std::size_t size;

    Room room() { return {reinterpret_cast<char*>(this + 1), reinterpret_cast<char*>(this + 1) + size}; }
  };

  /// While it lives, no other thread uses the sweep.
  class Turn {
   public:
    explicit Turn(std::atomic<bool>& is_busy) : is_busy_(is_busy) {
      while (is_busy_.exchange(true, std::memory_order_acquire)) {
      }
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { is_busy_.store(false, std::memory_order_release); }

   private:
    std::atomic<bool>& is_busy_;
  };

  [[gnu::noinline]] void refill(std::size_t bytes) {
    if (block_->later == nullptr || block_->later->size < bytes) {
      const std::size_t size = std::max(bytes, std::clamp(2 * block_->size, kSmallestBlock, kLargestBlock));
      const Turn turn(is_busy_);
      block_->later = ::new (sweep_.allocate(static_cast<long>(sizeof(Block) + size), kCacheLine))
          Block{block_, block_->later, size};
      if (Block* next = block_->later->later) next->earlier = block_->later;
    }
    block_ = block_->later;
    room_ = block_->room();
  }

  Sweep& sweep_;
  std::atomic<bool>& is_busy_;
  Block none_{};
  Block* block_ = &none_;
  Room room_;
  Range found_;
  bool has_ranges_ = false;
};

struct Team {
  /// The shares of a loop with this many iterations. Zero threads `wanted` means as many as OpenMP would give.
  static long size([[maybe_unused]] long iterations, [[maybe_unused]] long wanted) {
#ifdef _OPENMP
    if (omp_get_active_level() < omp_get_max_active_levels())
      return std::min(iterations, wanted > 0 ? wanted : long{omp_get_max_threads()});
#endif
    return 1;
  }

  /// The static schedule, as libomp and libgomp have it.
  static long begin(long share, long shares, long iterations) {
    return iterations / shares * share + std::min(share, iterations % shares);
  }

  // Schedules whose pieces go to the threads in turn.
  static long piece_length(long iterations, long least) { return std::max(least, iterations / 256); }
  static long piece(long share, long shares, long number, long length) { return (number * shares + share) * length; }
  static long pieces(long share, long shares, long iterations, long length) {
    return ((iterations + length - 1) / length + shares - 1 - share) / shares;
  }

  /// Calls `body(tape, share, sums...)` for each share, with sums that start from zero, and adds those up in order.
  template <class Body, class... Sums>
  static void run(Sweep& sweep, long shares, const Body& body, Sums&... sums) {
    struct Outcome {
      std::tuple<Sums...> terms;
      std::exception_ptr exception;
    };
    std::vector<Outcome> outcomes(static_cast<std::size_t>(shares));
    std::atomic<bool> is_busy{false};
    EBB_OPENMP(omp parallel for schedule(static, 1) num_threads(static_cast<int>(shares)))
    for (long share = 0; share < shares; ++share) {
      Outcome& outcome = outcomes[static_cast<std::size_t>(share)];
      try {
        ThreadSweep tape(sweep, is_busy);
        outcome.terms = run_share(body, tape, share, Sums()...);
      } catch (...) {
        outcome.exception = std::current_exception();
      }
    }
    for (const Outcome& outcome : outcomes) {
      if (outcome.exception) std::rethrow_exception(outcome.exception);
      std::apply([&](const Sums&... terms) { ((sums = static_cast<Sums>(sums + terms)), ...); }, outcome.terms);
    }
  }

 private:
  // No store can change these copies, so they stay in registers.
  template <class Body, class... Sums>
  [[gnu::always_inline]] static std::tuple<Sums...> run_share(Body body, ThreadSweep& tape, long share, Sums... terms) {
    body(tape, share, terms...);
    return {terms...};
  }
};

}  // namespace ebb::detail
