// The declared effects of library functions, from derivatives/summaries.def.
#pragma once

#include "frontend/name_table.h"
#include "ir/symbol.h"

namespace ebb::frontend {

struct Summary {
  enum class Kind : std::uint8_t { Handed, Observer, Accessor, Stream, Environment, Exhaustion };

  /// Takes from the worst case what the function is declared not to do.
  void narrow(ir::Native& native) const;

  Kind kind = Kind::Handed;
  ir::Mathematics mathematics = {};
};

/// Empty where nothing is declared. That a function is in a system header says nothing of what it does.
std::optional<Summary> summary_of(const clang::FunctionDecl& function);

/// Whether a parameter of the type is a function, or points to one, other than a stream's manipulator.
bool is_callback(clang::QualType type);

/// Whether the file uses a bodiless function, from the same header as this one, that could keep a pointer to floating
/// values. Calls into that header may then use memory that they are not handed, as FFTW's plans do.
bool may_hold_buffers(const clang::FunctionDecl& function);

}  // namespace ebb::frontend
