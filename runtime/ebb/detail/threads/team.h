// Runs the shares of an OpenMP loop, or of its reverse, each on a thread of its own.
#pragma once

#include <ebb/detail/threads/thread_sweep.h>

#include <exception>
#include <limits>
#include <utility>

#ifdef _OPENMP
#include <omp.h>
#define EBB_OPENMP(directive) _Pragma(#directive)
#else
#define EBB_OPENMP(directive)
#endif

namespace ebb::detail {

struct Team {
  enum class Order : std::uint8_t { AtOnce, Ascending, Descending };

  /// A loop that counts its shares from here, and not from zero, runs them one after another.
  static constexpr long kInTurn = 1;

  /// Fewer bytes are added up sooner than threads wake.
  static constexpr std::size_t kFewestInParallel = std::size_t{1} << 16U;

  /// The threads that a loop would have here, and so its shares. Zero `wanted` means as many as OpenMP would give.
  static long size([[maybe_unused]] long wanted) {
#ifdef _OPENMP
    // Other teams may take what a limit leaves.
    const bool is_assured = omp_get_active_level() == 0 || omp_get_thread_limit() == std::numeric_limits<int>::max();
    if (omp_get_active_level() < omp_get_max_active_levels() && is_assured)
      return std::min(wanted > 0 ? wanted : long{omp_get_max_threads()}, long{omp_get_thread_limit()});
#endif
    return 1;
  }

  /// The static schedule, as libomp and libgomp have it.
  static long begin(long share, long shares, long iterations) {
    return iterations / shares * share + std::min(share, iterations % shares);
  }

  // Schedules whose pieces go to the threads in turn.
  static long piece_length(long iterations, long least) { return least * std::max(1L, iterations / 256 / least); }
  static long chosen_length(long iterations, [[maybe_unused]] long shares) {
    int least = 1;
#ifdef _OPENMP
    omp_sched_t kind{};
    omp_get_schedule(&kind, &least);
    if ((kind & ~omp_sched_monotonic) == omp_sched_static)
      return least > 0 ? least : (iterations + shares - 1) / shares;
#endif
    return piece_length(iterations, std::max(least, 1));
  }
  static long piece(long share, long shares, long number, long length) { return (number * shares + share) * length; }
  static long pieces(long share, long shares, long iterations, long length) {
    return ((iterations + length - 1) / length + shares - 1 - share) / shares;
  }

  /// Calls `body(tape, index, sums...)` for each share, with sums that start from zero, and adds those up in order.
  template <class Body, class... Sums>
  static void run(Sweep& sweep, long first, long end, const Body& body, Sums&... sums) {
    std::vector<std::tuple<Sums...>> outcomes(static_cast<std::size_t>(end - first));
    const Order order = first == kInTurn ? Order::Ascending : Order::AtOnce;
    run_shares(sweep, first, end, order, [&](ThreadSweep& own, long index) {
      outcomes[static_cast<std::size_t>(index - first)] = run_share(body, own, index, Sums()...);
    });
    for (const std::tuple<Sums...>& outcome : outcomes)
      std::apply([&](const Sums&... terms) { ((sums = static_cast<Sums>(sums + terms)), ...); }, outcome);
  }

  /// Calls `body(sweep, index)` for each share, and then hands on to the derivative's sweep what they have left.
  template <class Body>
  static void run_shares(Sweep& sweep, long first, long end, Order order, const Body& body) {
    Shares& shares = Shares::start(sweep, end - first);
    on_threads(end - first, order, [&](long share) {
      ThreadSweep own(sweep, shares, share);
      body(own, first + share);
    });
    if (shares.bytes_to_add() >= kFewestInParallel)
      on_threads(end - first, Order::AtOnce, [&](long share) { shares.add_up(share); });
    else
      for (long share = 0; share < end - first; ++share) shares.add_up(share);
    shares.finish(sweep);
  }

  /// Calls `body(index)` for one share after another, each on the thread that would have had it.
  template <class Body>
  static void run_in_turn(long first, long end, Order order, const Body& body) {
    on_threads(end - first, order, [&](long share) { body(first + share); });
  }

  /// For a critical section, which a derivative can keep from the other shares but not from other teams.
  static void require_turn() {
    require(has_turn(),
            "ebb: a function with an OpenMP 'critical' or 'atomic' cannot be differentiated from within a parallel "
            "region; take the derivative outside the region");
  }

  /// For a directive that is in none of the derivative's own regions.
  static void require_alone() {
#ifdef _OPENMP
    require(omp_get_num_threads() == 1,
            "ebb: an OpenMP directive would share out work among threads that the derivative has not started; "
            "differentiate the function that has the 'parallel' directive, and reach the other without recursion");
#endif
  }

  static void require_agreement(bool agree) {
    require(agree, "ebb: the threads of a team do not all take the same path to an OpenMP barrier");
  }

 private:
  static void require(bool holds, const char* message) {
    if (!holds) throw LogicError(message);
  }

  /// How many of the teams that this thread is in are taking turns.
  static inline thread_local int levels_in_turn = 0;

  static int active_levels() {
#ifdef _OPENMP
    return omp_get_active_level();
#else
    return 0;
#endif
  }

  static bool has_turn() { return active_levels() == levels_in_turn; }

  template <class Work>
  static void on_threads(long shares, Order order, const Work& work) {
    std::exception_ptr thrown;
    const bool is_alone = has_turn() && (order != Order::AtOnce || shares == 1);
    const auto attempt = [&](long share) {
      const int outer = std::exchange(levels_in_turn, is_alone ? active_levels() : -1);
      try {
        work(share);
      } catch (...) {
        EBB_OPENMP(omp critical(ebb_thrown))
        if (!thrown) thrown = std::current_exception();
      }
      levels_in_turn = outer;
    };
    const bool was_dynamic = set_dynamic(false);
    EBB_OPENMP(omp parallel num_threads(static_cast<int>(shares)))
    for (long turn = 0; turn < shares; ++turn) {
      const long share = order == Order::Descending ? shares - 1 - turn : turn;
      if (is_mine(share) && (order == Order::AtOnce || !thrown)) attempt(share);
      if (order != Order::AtOnce && turn + 1 < shares) {
        EBB_OPENMP(omp barrier)
      }
    }
    set_dynamic(was_dynamic);
    if (thrown) std::rethrow_exception(thrown);
  }

  // A pullback may run where there are fewer threads to be had.
  static bool is_mine([[maybe_unused]] long share) {
#ifdef _OPENMP
    return share % omp_get_num_threads() == omp_get_thread_num();
#else
    return true;
#endif
  }

  // Whether OpenMP may give fewer threads than there are shares. Gives the setting before.
  static bool set_dynamic([[maybe_unused]] bool is_dynamic) {
#ifdef _OPENMP
    if ((omp_get_dynamic() != 0) == is_dynamic) return is_dynamic;
    omp_set_dynamic(is_dynamic ? 1 : 0);
#endif
    return !is_dynamic;
  }

  // No store can change these copies, so they stay in registers.
  template <class Body, class... Sums>
  [[gnu::always_inline]] static std::tuple<Sums...> run_share(Body body, ThreadSweep& tape, long share, Sums... terms) {
    body(tape, share, terms...);
    return {terms...};
  }
};

}  // namespace ebb::detail
