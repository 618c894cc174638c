#include <array>
#include <charconv>

#include "emit/expressions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ebb::emit {
namespace {

using ir::Scalar;

// The shortest text that reads back as the same number.
template <class T>
std::string shortest(T number) {
  std::array<char, 64> digits{};
  std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string floating_literal(const ir::Value& constant) {
  const llvm::APFloat number = constant.as_float();
  if (!number.isFinite())
    return llvm::formatv("{0}static_cast<{1}>({2})", number.isNegative() ? "-" : "", constant.type.spelling(),
                         number.isNaN() ? "NAN" : "INFINITY");
  if (constant.type.scalar == Scalar::F32) return shortest(number.convertToFloat()) + "F";
  if (constant.type.scalar == Scalar::F64) return shortest(number.convertToDouble());
  std::array<char, 64> digits{};
  number.convertToHexString(digits.data(), 0, false, llvm::APFloat::rmNearestTiesToEven);
  return std::string(digits.data()) + "L";
}

}  // namespace

std::string literal(const ir::Value& constant) {
  const ir::Type type = constant.type;
  if (type.lanes != 0) {
    ir::Value scalar = constant;
    scalar.type = type.in_one_lane();
    return (type.spelling() + "(" + literal(scalar) + ")").str();
  }
  if (type.is_floating()) return floating_literal(constant);
  if (type.is_bool()) return constant.is_zero() ? "false" : "true";
  const auto bits = [&](unsigned from) { return constant.bits.extractBitsAsZExtValue(64, from); };
  if (type.is_pointer())
    return constant.is_zero() ? "raw(nullptr)" : llvm::formatv("reinterpret_cast<char*>({0}UL)", bits(0)).str();
  if (type.size() == 16)
    return llvm::formatv("static_cast<{0}>(static_cast<__uint128_t>({1}UL) << 64 | {2}UL)", type.spelling(), bits(64),
                         bits(0));
  if (type.is_signed() && constant.bits.isMinSignedValue())
    return llvm::formatv("std::numeric_limits<{0}>::min()", type.spelling());
  std::string digits = llvm::toString(constant.bits, 10, type.is_signed());
  switch (type.scalar) {
    case Scalar::I32: return digits;
    case Scalar::U32: return digits + "U";
    case Scalar::I64: return digits + "L";
    case Scalar::U64: return digits + "UL";
    case Scalar::LongLong: return digits + "LL";
    case Scalar::ULongLong: return digits + "ULL";
    default: return llvm::formatv("static_cast<{0}>({1})", type.spelling(), digits);
  }
}

}  // namespace ebb::emit
