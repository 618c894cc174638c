#include "transform/carry_offsets.h"

#include <numeric>

#include "analysis/families.h"
#include "ir/cloner.h"
#include "ir/polynomial.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::Family;

/// The size of an element, for each family that is to become subscripts.
using Strides = llvm::DenseMap<const Family*, std::int64_t>;

class Subscripter : public Cloner {
 public:
  Subscripter(Builder& builder, const analysis::Families& families, const Strides& strides)
      : Cloner(builder), families_(families), strides_(strides) {}

 private:
  /// Converts each value whose counterpart in `model` is of a chosen family.
  Values convert(llvm::ArrayRef<Value*> values, llvm::ArrayRef<Value*> model, bool to_pointer) {
    Values converted(values);
    for (auto [value, original] : llvm::zip(llvm::reverse(converted), llvm::reverse(model))) {
      const Family* family = original->type.is_pointer() ? &families_.of(original) : nullptr;
      const std::int64_t stride = strides_.lookup(family);
      if (stride == 0) continue;
      Value* start = (*this)[family->origins.front()];
      if (to_pointer)
        value = b_.offset(start, value, stride);
      else if (value->is_constant())  // After a call that does not return.
        value = b_.index(0);
      else
        value = b_.make(Kind::Div, kIndex, {b_.make(Kind::Distance, kIndex, {value, start}), b_.index(stride)},
                        {.exact = true});
    }
    return converted;
  }

  void visit(const Op& op) override {
    const auto subscripts = [&](llvm::ArrayRef<Value*> values) { return convert(values, op.results, false); };
    const auto pointers = [&](llvm::ArrayRef<Value*> values) { return convert(values, op.results, true); };
    Values results;
    if (op.is(Kind::Select)) {
      const Values operands = (*this)[op.operands];
      results = {b_.select(operands[0], subscripts(operands[1]).front(), subscripts(operands[2]).front())};
    } else if (op.is(Kind::If)) {
      results = rebuild_branch(op, [&](const Block& arm) { return subscripts(clone_block(arm)); });
    } else if (op.is_loop()) {
      results = rebuild_loop(op, subscripts((*this)[op.initial()]), [&](llvm::ArrayRef<Value*> given) {
        return subscripts(clone_block(op.body(), pointers(given)));
      });
    } else {
      return Cloner::visit(op);
    }
    bind(op.results, pointers(results));
  }

  const analysis::Families& families_;
  const Strides& strides_;
};

}  // namespace

bool carry_offsets(Program& program, Function& function) {
  const Function original = function;
  const analysis::Families families(original.body());
  Strides strides;
  walk(original.body(), [&](const Op& op) {
    if (!op.is(Kind::Offset)) return;
    const Family& family = families.of(op.result());
    if (family.is_carried && !family.has_null && family.origins.size() == 1 && !family.origins.front()->is_constant() &&
        family.origins.front()->defined_by(Kind::Detach) == nullptr)
      strides[&family] = std::gcd(strides.lookup(&family), Polynomial::offset_of(op.result()).content());
  });
  if (!strides.empty()) rewrite<Subscripter>(program, function, /*hoist=*/false, families, strides);
  return !strides.empty();
}

}  // namespace ebb::transform
