// The types of IR values. Aggregates live in memory, so every value is a scalar.
#pragma once

#include <cstdint>

#include "ebb/detail/abi.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringRef.h"

namespace ebb::ir {

/// Integer types that C++ tells apart stay apart, because the host compiler's alias analysis does so too.
enum class Scalar : std::uint8_t {
  Bool,
  Char,
  I8,
  U8,
  I16,
  U16,
  I32,
  U32,
  I64,
  U64,
  LongLong,
  ULongLong,
  I128,
  U128,
  F32,
  F64,
  F80,
  Pointer,
};

struct Type {
  Scalar scalar = Scalar::Bool;
  /// A tangent or an adjoint. The verifier checks that such values are only ever combined linearly.
  bool linear = false;
  /// Zero for a scalar. Otherwise it is a scalar for each SIMD lane, and this encodes how many there are.
  std::uint8_t lanes = 0;

  constexpr Type() = default;
  constexpr Type(Scalar scalar, bool linear = false) : scalar(scalar), linear(linear) {}  // NOLINT(*-explicit-*)
  friend bool operator==(Type, Type) = default;

  bool is_bool() const { return scalar == Scalar::Bool; }
  bool is_integer() const { return scalar <= Scalar::U128; }
  bool is_floating() const { return scalar >= Scalar::F32 && scalar <= Scalar::F80; }
  bool is_pointer() const { return scalar == Scalar::Pointer; }
  bool is_signed() const;
  /// In bytes, as stored.
  unsigned size() const;
  /// The bits that carry an integer's value.
  unsigned width() const { return is_bool() ? 1 : 8 * size(); }
  const llvm::fltSemantics& semantics() const;
  /// As C++ writes it.
  llvm::StringRef spelling() const;

  Type tangent() const { return with(true, lanes); }
  Type primal() const { return with(false, lanes); }
  /// In as many lanes as fill `parts` vector registers with values of `unit` bytes.
  Type in_lanes(unsigned unit, unsigned parts) const {
    return with(linear, static_cast<std::uint8_t>(16 * parts + unit));
  }
  Type in_one_lane() const { return with(linear, 0); }
  /// In a lane for each of kDirections directions.
  Type in_directions() const { return with(linear, 1); }

 private:
  Type with(bool is_linear, std::uint8_t lane_code) const {
    Type type(scalar, is_linear);
    type.lanes = lane_code;
    return type;
  }
};

using detail::kDirections;

inline constexpr Type kBool = Scalar::Bool;
inline constexpr Type kInt = Scalar::I32;
inline constexpr Type kIndex = Scalar::I64;
inline constexpr Type kPointer = Scalar::Pointer;

}  // namespace ebb::ir
