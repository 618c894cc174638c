// Integers and addresses as polynomials over the values that they are computed from: the form in which subscripts are
// kept and compared.
#pragma once

#include "ir/ir.h"

namespace ebb::ir {

class Builder;

/// Arithmetic is modulo 2^64. Narrower arithmetic is looked through only where overflow would be undefined.
class Polynomial {
 public:
  struct Term {
    Values factors;  ///< Sorted, outermost first. Empty in the constant term.
    std::int64_t coefficient;
    friend bool operator==(const Term&, const Term&) = default;
  };

  Polynomial() = default;
  explicit Polynomial(std::int64_t constant);
  static Polynomial of(Value* integer);
  /// The bytes from the pointer's root.
  static Polynomial offset_of(const Value* pointer);

  void add(Term term);
  Polynomial operator+(const Polynomial& other) const;
  Polynomial operator-(const Polynomial& other) const { return *this + other * Polynomial(-1); }
  Polynomial operator*(const Polynomial& other) const;
  friend bool operator==(const Polynomial&, const Polynomial&) = default;

  llvm::ArrayRef<Term> terms() const { return terms_; }
  std::optional<std::int64_t> as_constant() const;
  /// The greatest common divisor of the coefficients; zero for the zero polynomial.
  std::int64_t content() const;
  Polynomial divided_by(std::int64_t divisor) const;

  /// Whether any factor is defined in the block.
  bool varies_in(const Block& block) const;
  /// Writes this as slope * index + rest. Empty if it is not of that form with both parts invariant in the loop.
  struct Affine;
  std::optional<Affine> affine_in(const Op& loop) const;

  /// Computes it as an index, outer terms first so that they leave the loops, and the constant last.
  Value* build(Builder& builder, llvm::function_ref<Value*(Value*)> map = nullptr) const;

 private:
  static Polynomial of(Value* integer, int budget);
  static Polynomial atom(Value* value);

  llvm::SmallVector<Term, 4> terms_;
};

struct Polynomial::Affine {
  Polynomial slope;
  Polynomial rest;
};

}  // namespace ebb::ir
