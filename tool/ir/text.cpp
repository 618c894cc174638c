#include "ir/text.h"

#include <array>

namespace ebb::ir::text {

#define EBB_WORD(Holder, name) \
  Flag<Holder> { #name, &Holder::name }

llvm::ArrayRef<Flag<Attributes>> attribute_flags() {
  static constexpr std::array kFlags{
#define EBB_FLAG(name, ...) EBB_WORD(Attributes, name),
#include "ir/flags.def"
  };
  return kFlags;
}

bool takes(Kind kind, const Flag<Attributes>& flag) {
  using enum Kind;
#define EBB_FLAG(name, ...) \
  if (flag.member == &Attributes::name) return llvm::is_contained({__VA_ARGS__}, kind);
#include "ir/flags.def"
  return false;
}

llvm::ArrayRef<Flag<Global>> global_flags() {
  static constexpr auto kFlags = std::to_array<Flag<Global>>(
      {EBB_WORD(Global, constant), EBB_WORD(Global, visible_elsewhere), EBB_WORD(Global, per_thread)});
  return kFlags;
}

llvm::ArrayRef<Flag<Function>> function_flags() {
  static constexpr auto kFlags =
      std::to_array<Flag<Function>>({EBB_WORD(Function, exported), EBB_WORD(Function, is_layer),
                                     EBB_WORD(Function, is_constant), EBB_WORD(Function, is_in_team)});
  return kFlags;
}

llvm::ArrayRef<Flag<Native>> native_flags() {
  static constexpr auto kFlags = std::to_array<Flag<Native>>(
      {EBB_WORD(Native, pure), EBB_WORD(Native, may_trap), EBB_WORD(Native, may_throw), EBB_WORD(Native, never_returns),
       EBB_WORD(Native, reports_exhaustion), EBB_WORD(Native, handles_text), EBB_WORD(Native, is_stream),
       EBB_WORD(Native, in_library), EBB_WORD(Native, holds_buffers), EBB_WORD(Native, lends_elements),
       EBB_WORD(Native, is_operator), EBB_WORD(Native, sends), EBB_WORD(Native, receives),
       EBB_WORD(Native, awaits_receiver), EBB_WORD(Native, may_communicate), EBB_WORD(Native, catches)});
  return kFlags;
}

llvm::ArrayRef<Flag<Mathematics>> mathematics_flags() {
  static constexpr auto kFlags = std::to_array<Flag<Mathematics>>(
      {EBB_WORD(Mathematics, is_continuous), EBB_WORD(Mathematics, is_power), EBB_WORD(Mathematics, is_exact_in_lanes),
       EBB_WORD(Mathematics, is_length), EBB_WORD(Mathematics, is_root), EBB_WORD(Mathematics, reads_sign)});
  return kFlags;
}

llvm::ArrayRef<Flag<ParameterModRef>> mod_ref_flags() {
  static constexpr auto kFlags = std::to_array<Flag<ParameterModRef>>(
      {EBB_WORD(ParameterModRef, reads_floats), EBB_WORD(ParameterModRef, writes_floats),
       EBB_WORD(ParameterModRef, writes), EBB_WORD(ParameterModRef, pointers), EBB_WORD(ParameterModRef, constructs),
       EBB_WORD(ParameterModRef, is_result), EBB_WORD(ParameterModRef, ignored), EBB_WORD(ParameterModRef, is_handle),
       EBB_WORD(ParameterModRef, is_text), EBB_WORD(ParameterModRef, as_bytes),
       EBB_WORD(ParameterModRef, is_dispatched), EBB_WORD(ParameterModRef, kept),
       EBB_WORD(ParameterModRef, only_wholes), EBB_WORD(ParameterModRef, refused), EBB_WORD(ParameterModRef, declared),
       EBB_WORD(ParameterModRef, lent)});
  return kFlags;
}

llvm::ArrayRef<Flag<Instance>> instance_flags() {
  static constexpr auto kFlags =
      std::to_array<Flag<Instance>>({EBB_WORD(Instance, on_inner_sweep), EBB_WORD(Instance, catches)});
  return kFlags;
}

llvm::ArrayRef<Flag<Parameter>> parameter_flags() {
  static constexpr auto kFlags = std::to_array<Flag<Parameter>>(
      {EBB_WORD(Parameter, holds_borrowed), EBB_WORD(Parameter, is_counted), EBB_WORD(Parameter, shares_shadow),
       EBB_WORD(Parameter, is_scattered), EBB_WORD(Parameter, is_restored)});
  return kFlags;
}

llvm::ArrayRef<Flag<Form>> form_flags() {
  static constexpr auto kFlags =
      std::to_array<Flag<Form>>({EBB_WORD(Form, is_nested), EBB_WORD(Form, is_unguarded), EBB_WORD(Form, on_device)});
  return kFlags;
}

#undef EBB_WORD

Words words_for(Kind /*any*/) {
  static constexpr std::array kWords{
#define EBB_OP(name, kind_class) llvm::StringLiteral(#name),
#include "ir/kinds.def"
  };
  return kWords;
}

Words words_for(Scalar /*any*/) {
  static constexpr auto kWords =
      std::to_array<llvm::StringLiteral>({"bool", "char", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "llong",
                                          "ullong", "i128", "u128", "f32", "f64", "f80", "ptr"});
  return kWords;
}

Words words_for(Origin /*any*/) {
  static constexpr auto kWords =
      std::to_array<llvm::StringLiteral>({"unseen", "summarised", "runtime", "no_derivative", "in_other_file"});
  return kWords;
}

Words words_for(InnerCall /*any*/) {
  static constexpr auto kWords = std::to_array<llvm::StringLiteral>(
      {"none", "other", "begins", "ends", "allocates", "pins", "finds", "finds_cell"});
  return kWords;
}

Words words_for(Handled /*any*/) {
  static constexpr auto kWords = std::to_array<llvm::StringLiteral>({"nothing", "lent", "anything"});
  return kWords;
}

Words words_for(Kept /*any*/) {
  static constexpr auto kWords = std::to_array<llvm::StringLiteral>({"no", "alive", "state", "compared"});
  return kWords;
}

Words words_for(Contraction /*any*/) {
  static constexpr auto kWords = std::to_array<llvm::StringLiteral>({"none", "left", "right"});
  return kWords;
}

Words words_for(Role /*any*/) {
  static constexpr auto kWords = std::to_array<llvm::StringLiteral>({"plain", "constant", "input", "result", "active"});
  return kWords;
}

Words words_for(Mode /*any*/) {
  static constexpr auto kWords = std::to_array<llvm::StringLiteral>({"joint", "split", "exported"});
  return kWords;
}

Words words_for(Direction /*any*/) {
  static constexpr auto kWords = std::to_array<llvm::StringLiteral>({"reverse", "forward"});
  return kWords;
}

}  // namespace ebb::ir::text
