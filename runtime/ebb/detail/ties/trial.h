// The memory of two dry runs, one along each path from a tie. Neither changes the program's memory.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <type_traits>
#include <unordered_map>
#include <vector>

namespace ebb::detail {

class Trial {
 public:
  static void begin() { current() = {}; }
  static void switch_paths() { current().path = 1; }

  /// Zeroed memory, which is not compared.
  static char* allocate(long bytes) { return current().scratch.emplace_back(std::max(bytes, 1L)).data(); }

  template <class T>
  static T load(const void* address, T held) {
    const State& state = current();
    const auto cell = state.cells.find(address);
    return cell != state.cells.end() ? static_cast<T>(cell->second.values[state.path]) : held;
  }

  template <class T>
  static void store(const void* address, T value, T held) {
    State& state = current();
    const auto before = static_cast<long double>(held);
    Cell& cell = state.cells.try_emplace(address, Cell{{before, before}}).first->second;
    cell.values[state.path] = static_cast<long double>(value);
    if constexpr (std::is_floating_point_v<T>)
      if (std::isfinite(value))
        cell.margin += kRoundings * std::numeric_limits<T>::epsilon() * std::fabs(cell.values[state.path]);
  }

  static bool paths_agree() {
    const State& state = current();
    return std::all_of(state.cells.begin(), state.cells.end(), [&](const auto& entry) {
      const auto [general, special] = entry.second.values;
      const auto holds_it = [&](const std::vector<char>& block) {
        return !std::less<>()(entry.first, block.data()) && std::less<>()(entry.first, block.data() + block.size());
      };
      return general == special || std::fabs(general - special) <= entry.second.margin ||
             std::any_of(state.scratch.begin(), state.scratch.end(), holds_it);
    });
  }

 private:
  static constexpr int kRoundings = 16;

  struct Cell {
    std::array<long double, 2> values;  ///< At the end of each path. The type holds every 64-bit integer too.
    long double margin = 0;
  };

  struct State {
    std::unordered_map<const void*, Cell> cells;
    std::vector<std::vector<char>> scratch;
    std::size_t path = 0;
  };

  static State& current() {
    thread_local State state;
    return state;
  }
};

}  // namespace ebb::detail
