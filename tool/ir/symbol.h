// What the IR knows about things that live outside it: source positions, globals, memory layouts, and functions as
// the host compiler sees them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/type.h"

namespace ebb::ir {

/// What becomes of an exception that a call throws.
enum class OnThrow : std::uint8_t {
  Propagate,
  Terminate,  ///< The position is in a noexcept function. So is all that is inlined there.
  Hold,       ///< The call is in a try block, and is to a function whose sweeps another file has.
};

/// A position in the source, and the chain of inlined calls that led there.
struct Site {
  std::uint64_t location = 0;  ///< The front end's encoding.
  const Site* caller = nullptr;
  llvm::StringRef function;  ///< The name of the function that holds the position.
  OnThrow on_throw = OnThrow::Propagate;
  bool is_fallback = false;  ///< In the second version of a loop, which runs where a test before the first fails.
};

/// A construct that Ebb cannot differentiate, and what the user can do about it.
struct Refusal {
  const Site* site = nullptr;
  std::string reason;
  /// The call may never happen, so it is no error: where it is active, the derivative throws on reaching it.
  bool at_run_time = false;
};

/// Something that only the host compiler can name. The front end's table says how it is spelt, and only emit/ asks.
struct Symbol {
  std::uint32_t number = 0;  ///< Zero for what has no name.

  explicit operator bool() const { return number != 0; }
};

struct Global {
  std::string name;
  Symbol address;
  std::int64_t size = 0;
  bool constant = false;
  bool visible_elsewhere = false;  ///< Unseen code can name it, or reach it some other way.
  bool per_thread = false;
};

/// Where the floating values are in an array of objects. Copy and Fill have none if the bytes are of no known type.
struct Layout {
  struct Run {
    std::int64_t offset;
    Type type;
    std::int64_t count;
  };
  std::int64_t stride = 1;
  std::vector<Run> runs;
  bool holds_pointers = false;

  /// Whether every byte belongs to a floating value.
  bool is_dense() const {
    std::int64_t bytes = 0;
    for (const Run& run : runs) bytes += run.count * run.type.size();
    return bytes == stride;
  }
};

/// The memory that a handle, such as an MPI request or datatype, may stand for.
enum class Handled : std::uint8_t {
  Nothing,
  Lent,      ///< What earlier calls have been lent.
  Anything,  ///< Also whatever the caller may have lent, or has had its address made an integer.
};

/// What a function whose body is not available could do with one of its parameters, judged by its type.
struct ParameterModRef {
  bool reads_floats = false;
  bool writes_floats = false;
  bool writes = false;         ///< Anything at all.
  bool pointers = false;       ///< Can follow, keep or replace pointers in the memory that it is given.
  bool constructs = false;     ///< The memory is raw, so nothing in it is read or lost.
  bool is_result = false;      ///< It is where the result is constructed.
  bool ignored = false;        ///< Marked [[no_derivative]].
  bool is_handle = false;      ///< It points to a type that is not defined here.
  bool is_text = false;        ///< A string or a stream, which owns all that it points to.
  bool as_bytes = false;       ///< A counted run of bytes, which may be those of floating values.
  bool is_dispatched = false;  ///< It is the object of a virtual call.
  bool kept = false;           ///< Leads to shadows that an inner sweep may hand out again.

  // Of a tracked function.
  bool only_wholes = false;  ///< All its floating values are in whole values, so none has a shadow.
  bool refused = false;      ///< The rule gives no derivative for it.
  bool declared = false;     ///< The rule says at run time which ranges it reads and writes.

  // Of a library that keeps addresses in its handles.
  bool lent = false;                   ///< Later calls may use the memory without being handed it.
  Handled handled = Handled::Nothing;  ///< It treats this as it does the memory that it is handed.
};

enum class Origin : std::uint8_t {
  Unseen,        ///< May read, write and keep all that has escaped, hold state, and call back.
  Summarised,    ///< Declared to touch only what it is handed, and to keep none of that.
  Runtime,       ///< Ebb's own bookkeeping, which touches none of the program's memory.
  NoDerivative,  ///< Marked [[no_derivative]].
  Exported,      ///< Marked [[differentiable]], so that the file that defines it supplies its sweeps.
};

/// What a call does for the sweep of a derivative that is being differentiated again.
enum class InnerCall : std::uint8_t {
  None,       ///< It is not such a call.
  Other,      ///< Nothing that the outer derivative can see.
  Begins,     ///< Constructs it.
  Ends,       ///< Destroys it, and so frees its cells and all that it has allocated.
  Allocates,  ///< The callee of an Allocate.
  Pins,       ///< Marks code that lays its tape or shadows out unlike its compiled self, so no caller is simply called.
  Finds,      ///< Gives a pointer into a shadow that it has kept.
  FindsCell,  ///< Gives that, or a cell of its own.
};

/// What is declared of a pure function of floating values.
struct Mathematics {
  bool is_continuous = false;  ///< A small change in an argument makes no jump in its value.
  bool is_power = false;
  llvm::StringRef in_lanes = {};   ///< The runtime's vector version, if there is one.
  bool is_exact_in_lanes = false;  ///< That gives the same bits.
  bool is_length = false;          ///< Its square is the sum of those of its arguments, as that of abs and hypot is.
  bool is_root = false;            ///< Its square is its argument.
  bool reads_sign = false;         ///< Its own sign, or whether it is zero, gives the sign bit of its last argument.
};

/// A function as the host compiler can call it.
struct Native {
  Symbol call = {};  ///< An expression in which $0, $1, ... stand for the IR arguments.
  Symbol address = {};
  bool catches = false;         ///< What the call throws is caught, and LastCallThrew says so.
  bool lends_elements = false;  ///< Tracked, and gives a pointer to the elements of a whole value.
  std::string linker_name = {};
  Origin origin = Origin::Runtime;
  std::vector<ParameterModRef> parameters;
  bool pure = false;           ///< Its result depends on its arguments alone, and it has no effect.
  bool may_trap = false;       ///< Pure, but not known to be safe for arguments that the program does not pass.
  bool handles_text = false;   ///< A library function on strings or streams, which keeps no pointer it is given.
  bool is_stream = false;      ///< Bytes that it is handed may come back from a later such call.
  bool in_library = false;     ///< The user cannot add its body to the build, or mark it differentiable.
  bool holds_buffers = false;  ///< Its header lets a program register floating-point memory for later calls to use.
  Mathematics mathematics = {};
  bool is_operator = false;  ///< One of Ebb's own, which is best called as it stands unless it is active.
  InnerCall inner = InnerCall::None;
  /// Exchanges floating values with other processes, whose inputs and results Ebb cannot see.
  bool sends = false;
  bool receives = false;
  bool awaits_receiver = false;  ///< It sends to one process, which must take its part in the derivative.
  bool may_communicate = false;  ///< It is the user's, in a program of several processes.
  bool may_throw = false;
  bool never_returns = false;
  bool reports_exhaustion = false;  ///< It only throws to say that an object would be too large.
  /// A fix-it may insert an attribute here. Zero where the declaration is not the user's to edit.
  std::uint64_t declaration = 0;
};

}  // namespace ebb::ir
