// What the tool and the runtime must agree on. Both are compiled with this file.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ebb::detail {

/// What a parameter of a request points to.
enum class Role : std::uint8_t {
  Plain,     ///< The caller's memory, whose initial contents are constants.
  Constant,  ///< A copy that only this call can see.
  Input,     ///< Such a copy, with a shadow.
  Result,    ///< Where the result is constructed, with a shadow.
  Active,    ///< The caller's memory, with a shadow. The containers in it have shadows too.
};

enum class Mode : std::uint8_t {
  Joint,  ///< One function runs both sweeps.
  Split,  ///< The reverse sweep runs later, any number of times, when the arguments may be gone.
  Forward,
};

// The options of a request. A function is repeatable if it changes nothing but the arguments that are restored, and
// detached if copies of its arguments hold all that it reads.
inline constexpr unsigned kHasRegions = 1;
inline constexpr unsigned kVectorMode = 2;  ///< Takes kDirections at once, if it can.
inline constexpr unsigned kIfRepeatable = 4;
inline constexpr unsigned kUnlessRepeatable = 8;
inline constexpr unsigned kIfDetached = 16;
inline constexpr unsigned kIfDifferentiable = 32;  ///< Declined, and no error, if there is no derivative in this mode.
inline constexpr unsigned kUnguarded =
    64;                                   ///< If it is wide, a zero times an infinite partial derivative may give NaN.
inline constexpr unsigned kTraced = 128;  ///< Also has a sweep that traces dependence, if it can.
inline constexpr unsigned kNotesTies = 256;  ///< Tells note_tie() of each tie that it meets.

inline constexpr int kDirections = 4;

// What is known of a request that is made within a function that is being differentiated.
inline constexpr unsigned kIsNested = 1;
inline constexpr unsigned kLooksUp = 2;  ///< It needs the ranges of its arguments.

// What a function may do to each argument takes two bits of one word.
inline constexpr unsigned kIsWritten = 1;
inline constexpr unsigned kIsResized = 2;
/// Parameters count from 1, and 0 stands for the regions. Those for which there is no room share the last place.
constexpr unsigned place_of_changes(unsigned long parameter) {
  return 2 * static_cast<unsigned>(parameter < 31 ? parameter : 31);
}

/// What generated code is given for the result, and then for each argument.
struct Slot {
  void* value;
  void* shadow;
  std::size_t bytes = 0;  ///< Behind a pointer that has a count.
};

/// What a loop that takes checkpoints needs of an object.
enum class Kept : std::uint8_t {
  No,
  Alive,     ///< It must outlive the replays, which only read it, or write it before they read it.
  State,     ///< Each checkpoint also has a copy of it.
  Compared,  ///< As State. It holds only floating values, which a replay must reproduce to the bit.
};

// What the runtime must know of such a loop.
inline constexpr unsigned kWritesArguments = 1;  ///< The floating values of active arguments are restored.
inline constexpr unsigned kReplaysCheaply = 2;   ///< It works on arrays, and nothing is logged or looked up.
inline constexpr unsigned kCallsStrangers =
    4;  ///< Opaque calls are trusted to change a plain argument only if they are handed it.

/// Of each slot for the shadow of a scalar that a call passes in a register: the result has the first, then each
/// operand.
inline constexpr int kSlotBytes = 16;

/// The pointers for which a sweep remembers its last check on overlaps. In place of a pointer's number, it says
/// that a check is made only once.
inline constexpr unsigned kRememberedRoots = 3;

}  // namespace ebb::detail
