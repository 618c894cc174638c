#include "ir/type.h"

#include <array>

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

namespace ebb::ir {
namespace {

struct Description {
  llvm::StringLiteral spelling;
  unsigned size;
  bool is_signed;
};

// In the order of Scalar. The front end refuses targets on which these sizes do not hold.
constexpr std::array<Description, 18> kDescriptions{{
    {"bool", 1, false},
    {"char", 1, true},
    {"signed char", 1, true},
    {"unsigned char", 1, false},
    {"short", 2, true},
    {"unsigned short", 2, false},
    {"int", 4, true},
    {"unsigned", 4, false},
    {"long", 8, true},
    {"unsigned long", 8, false},
    {"long long", 8, true},
    {"unsigned long long", 8, false},
    {"__int128_t", 16, true},
    {"__uint128_t", 16, false},
    {"float", 4, true},
    {"double", 8, true},
    {"long double", 16, true},
    {"char*", 8, false},
}};

const Description& describe(Type type) { return kDescriptions[static_cast<std::size_t>(type.scalar)]; }

}  // namespace

bool Type::is_signed() const { return describe(*this).is_signed; }
unsigned Type::size() const { return describe(*this).size; }

llvm::StringRef Type::spelling() const {
  if (lanes == 0) return describe(*this).spelling;
  static thread_local llvm::StringSet<> packs;
  if (*this == in_directions())
    return packs.insert(("Directions<" + describe(*this).spelling + ">").str()).first->first();
  return packs.insert(llvm::formatv("Pack<{0}, {1}, {2}>", describe(*this).spelling, lanes % 16, lanes / 16).str())
      .first->first();
}

const llvm::fltSemantics& Type::semantics() const {
  if (scalar == Scalar::F32) return llvm::APFloat::IEEEsingle();
  return scalar == Scalar::F64 ? llvm::APFloat::IEEEdouble() : llvm::APFloat::x87DoubleExtended();
}

}  // namespace ebb::ir
