// The words of the IR's text, which the printer and the parser share. docs/ir.md describes the format.
#pragma once

#include "ir/module.h"

namespace ebb::ir::text {

/// A word that stands for a bool of `Holder` being true.
template <class Holder>
struct Flag {
  llvm::StringLiteral word;
  bool Holder::* member;
};

/// The words for the values of an enum, in its order.
using Words = llvm::ArrayRef<llvm::StringLiteral>;

llvm::ArrayRef<Flag<Attributes>> attribute_flags();
/// Whether operations of the kind take the flag.
bool takes(Kind kind, const Flag<Attributes>& flag);
llvm::ArrayRef<Flag<Global>> global_flags();
llvm::ArrayRef<Flag<Function>> function_flags();
llvm::ArrayRef<Flag<Native>> native_flags();
llvm::ArrayRef<Flag<Mathematics>> mathematics_flags();
llvm::ArrayRef<Flag<ParameterModRef>> mod_ref_flags();
llvm::ArrayRef<Flag<Instance>> instance_flags();
llvm::ArrayRef<Flag<Parameter>> parameter_flags();
llvm::ArrayRef<Flag<Form>> form_flags();

Words words_for(Kind);
Words words_for(Scalar);
Words words_for(Origin);
Words words_for(InnerCall);
Words words_for(Handled);
Words words_for(Kept);
Words words_for(Contraction);
Words words_for(Role);
Words words_for(Mode);
Words words_for(Direction);

template <class Enum>
llvm::StringRef word_for(Enum value) {
  return words_for(value)[static_cast<std::size_t>(value)];
}

}  // namespace ebb::ir::text
