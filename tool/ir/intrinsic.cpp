#include "ir/intrinsic.h"

#include <array>

namespace ebb::ir {
namespace {

constexpr std::array kRows{
    IntrinsicRow{"", ":", 0, InnerCall::None},
#define EBB_INTRINSIC(name, signature, traits, inner, spelling) \
  IntrinsicRow{#name, signature, traits, InnerCall::inner},
#include "ir/intrinsics.def"
};

std::optional<Type> type_of(char letter) {
  switch (letter) {
    case 'p': return kPointer;
    case 'n': return kIndex;
    case 'u': return Scalar::U64;
    case 'b': return kBool;
    default: return std::nullopt;
  }
}

bool fit(llvm::StringRef letters, llvm::ArrayRef<Type> types) {
  if (letters.consume_back("*")) types = types.take_front(letters.size());
  return llvm::equal(letters, types, [](char letter, Type type) { return type_of(letter).value_or(type) == type; });
}

}  // namespace

llvm::ArrayRef<IntrinsicRow> intrinsic_rows() { return kRows; }

bool Instance::accepts(llvm::ArrayRef<Type> operands, llvm::ArrayRef<Type> results) const {
  const auto [taken, given] = row().signature.split(':');
  return fit(taken, operands.drop_back(on_inner_sweep ? 1 : 0)) && fit(given, results);
}

std::optional<Type> Instance::result() const { return type_of(row().signature.back()); }

}  // namespace ebb::ir
