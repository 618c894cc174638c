#include "transform/tune/expand_powers.h"

#include "ir/cloner.h"
#include "llvm/ADT/Sequence.h"
#include "transform/prepare/simplify.h"

namespace ebb::transform {
namespace {

using namespace ir;

constexpr int kLargestExponent = 16;

class Expander : public Cloner {
 public:
  using Cloner::Cloner;

 private:
  void visit(const Op& op) override {
    const auto exponents = llvm::seq_inclusive(-kLargestExponent, kLargestExponent);
    const auto found = !is_power(op) || op.attributes.decides
                           ? exponents.end()
                           : llvm::find_if(exponents, [&](int n) { return op.operands[1]->equals(n); });
    if (found == exponents.end() || *found == 0) return Cloner::visit(op);
    // The reciprocal comes first, so that nothing overflows on the way to a small result.
    Value* base = (*this)[op.operands[0]];
    bind(op.result(),
         power(*found > 0 ? base : b_.binary(Kind::Div, b_.number(base->type, 1), base), std::abs(*found)));
  }

  Value* power(Value* base, int exponent) {
    if (exponent == 1) return base;
    Value* even = power(b_.mul(base, base), exponent / 2);
    return exponent % 2 == 0 ? even : b_.mul(even, base);
  }
};

}  // namespace

void expand_powers(Program& program, Function& function) {
  if (contains(function.body(), is_power)) rewrite<Expander>(program, function, /*hoist=*/true);
}

}  // namespace ebb::transform
