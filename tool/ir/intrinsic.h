// The runtime's functions, as the IR calls them. intrinsics.def has a row for each.
#pragma once

#include <variant>

#include "ebb/detail/abi.h"
#include "ir/symbol.h"

namespace ebb::ir {

struct Function;

using detail::Kept;

enum class Intrinsic : std::uint8_t {
  None,
#define EBB_INTRINSIC(name, signature, traits, inner, spelling) name,
#include "ir/intrinsics.def"
};

enum Trait : std::uint8_t {
  // Effects. One that is not pure may write shadows, but none of the program's memory.
  kPure = 1,
  kThrows = 2,
  kNeverReturns = 4,
  kKeepsShadow = 8,  ///< Its last operand is a shadow that the sweep may hand out again.
  kIsCheck = 16,
  // Where it is legal. A pure one is legal anywhere.
  kOfSweep = 32,  ///< It uses the sweep. Within a nested derivative, that takes an `inner` column other than None.
  kOnDevice = 64,
  kInTeam = 128,  ///< Several threads may call it at once.
};

struct IntrinsicRow {
  llvm::StringLiteral name;
  llvm::StringLiteral signature;
  unsigned traits;
  InnerCall inner;
};

/// By Intrinsic.
llvm::ArrayRef<IntrinsicRow> intrinsic_rows();

/// An argument that is known when the code is written, such as a template's. No pass looks into a string.
using Immediate = std::variant<Type, std::int64_t, Kept, std::string, const Function*>;

/// An intrinsic with its immediates.
struct Instance {
  Intrinsic id = Intrinsic::None;
  std::vector<Immediate> immediates = {};
  bool on_inner_sweep = false;  ///< The sweep is a further operand, the last.
  bool catches = false;         ///< What it throws is caught, and LastCallThrew says so.

  Instance(Intrinsic which = Intrinsic::None, std::vector<Immediate> given = {})  // NOLINT(*-explicit-*)
      : id(which), immediates(std::move(given)) {}

  const IntrinsicRow& row() const { return intrinsic_rows()[static_cast<std::size_t>(id)]; }
  bool has(Trait trait) const { return (row().traits & trait) != 0; }
  explicit operator bool() const { return id != Intrinsic::None; }
  friend bool operator==(const Instance&, const Instance&) = default;

  /// Whether the signature allows these types.
  bool accepts(llvm::ArrayRef<Type> operands, llvm::ArrayRef<Type> results) const;
  /// The type of the result, where it has one and the signature fixes that.
  std::optional<Type> result() const;
};

/// The plain `operator new` and `operator delete`.
inline Instance ordinary_new() { return {Intrinsic::New, {std::string()}}; }
inline Instance ordinary_delete() { return {Intrinsic::Delete, {std::string()}}; }

}  // namespace ebb::ir
