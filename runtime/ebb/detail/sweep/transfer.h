// What copies of memory do to shadows.
#pragma once

#include <ebb/attributes.h>

#include <cstddef>
#include <cstring>

namespace ebb::detail {

/// A linear effect that the runtime noted going forward, and the function that transposes it.
struct Recorded {
  void (*transpose)(Recorded&) = nullptr;
  Recorded* earlier = nullptr;  ///< Of the same record.
};

inline void transpose_record(void* record) {
  for (auto* step = static_cast<Recorded*>(record); step != nullptr; step = step->earlier) step->transpose(*step);
}

template <class Action>
struct Step : Recorded {
  Step(Recorded* before, Action given)
      : Recorded{[](Recorded& self) { static_cast<Step&>(self).action(); }, before}, action(given) {}

  Action action;
};

/// Where values of one floating type are in an array of objects: `count` of them at `offset` in each `stride` bytes.
struct Run {
  std::size_t offset;
  std::size_t count;
  std::size_t stride;
};

template <class T>
EBB_HOST_DEVICE T read_as(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
EBB_HOST_DEVICE void write_as(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

/// *sum += *term, in the floating type of that size.
inline void add_floating(void* sum, const void* term, std::size_t size) {
  if (size == sizeof(float))
    write_as(sum, read_as<float>(sum) + read_as<float>(term));
  else if (size == sizeof(double))
    write_as(sum, read_as<double>(sum) + read_as<double>(term));
  else
    write_as(sum, read_as<long double>(sum) + read_as<long double>(term));
}

/// Calls `visit(offset)` for each value of the run that lies wholly within the bytes.
template <class T, class Visit>
EBB_HOST_DEVICE void for_each_offset(std::size_t bytes, Run run, bool backwards, Visit visit) {
  const std::size_t values = (bytes + run.stride - 1) / run.stride * run.count;
  for (std::size_t k = 0; k < values; ++k) {
    const std::size_t i = backwards ? values - 1 - k : k;
    const std::size_t offset = i / run.count * run.stride + run.offset + i % run.count * sizeof(T);
    if (offset + sizeof(T) <= bytes) visit(offset);
  }
}

/// from += to, to = 0: in the order opposite to memmove's, so that the two may overlap.
template <class T>
EBB_HOST_DEVICE void pull_copy(void* to, void* from, long bytes, Run run) {
  char* target = static_cast<char*>(to);
  char* source = static_cast<char*>(from);
  const bool backwards = reinterpret_cast<std::size_t>(to) < reinterpret_cast<std::size_t>(from);
  const auto pull = [=](std::size_t offset) {
    const T adjoint = read_as<T>(target + offset);
    write_as<T>(target + offset, 0);
    write_as<T>(source + offset, read_as<T>(source + offset) + adjoint);
  };
  const auto size = static_cast<std::size_t>(bytes);
  const std::size_t apart = reinterpret_cast<std::size_t>(from) - reinterpret_cast<std::size_t>(to);
  if (run.stride != sizeof(T) || (backwards && apart < size)) return for_each_offset<T>(size, run, backwards, pull);
  for (std::size_t offset = 0; offset + sizeof(T) <= size; offset += sizeof(T)) pull(offset);
}

/// A copy between adjoints that were looked up one by one. Its moves follow it in memory.
struct alignas(long double) Transfer : Recorded {
  struct Move {
    long double adjoint;
    char* to;
    char* from;
    std::size_t size;
  };

  /// Shadow bytes that were overwritten, whether or not with an active value.
  char* overwritten = nullptr;
  std::size_t bytes = 0;
  std::size_t count = 0;

  Move* moves() { return reinterpret_cast<Move*>(this + 1); }

  static void run(Recorded& record) {
    auto& self = static_cast<Transfer&>(record);
    Move* const end = self.moves() + self.count;
    for (Move* move = self.moves(); move != end; ++move) {
      std::memcpy(&move->adjoint, move->to, move->size);
      std::memset(move->to, 0, move->size);
    }
    if (self.overwritten != nullptr) std::memset(self.overwritten, 0, self.bytes);
    for (const Move* move = self.moves(); move != end; ++move)
      if (move->from != nullptr) add_floating(move->from, &move->adjoint, move->size);
  }
};

/// Makes a Transfer's moves, in forward mode.
inline void push(void* record) {
  auto& self = *static_cast<Transfer*>(record);
  Transfer::Move* const end = self.moves() + self.count;
  for (Transfer::Move* move = self.moves(); move != end; ++move) {
    std::memset(&move->adjoint, 0, sizeof move->adjoint);
    if (move->from != nullptr) std::memcpy(&move->adjoint, move->from, move->size);
  }
  if (self.overwritten != nullptr) std::memset(self.overwritten, 0, self.bytes);
  for (const Transfer::Move* move = self.moves(); move != end; ++move)
    std::memcpy(move->to, &move->adjoint, move->size);
}

}  // namespace ebb::detail
