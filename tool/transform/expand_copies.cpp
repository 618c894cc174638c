#include "transform/expand_copies.h"

#include "analysis/alias.h"
#include "ir/cloner.h"
#include "ir/polynomial.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ebb::transform {
namespace {

using namespace ir;

// The type of all that the Copy moves, if that is one floating type.
std::optional<Type> element_of(const Op& copy) {
  const Layout* layout = copy.attributes.layout;
  if (layout == nullptr || layout->runs.size() != 1) return std::nullopt;
  const Layout::Run& run = layout->runs.front();
  return run.count * run.type.size() == layout->stride ? std::optional(run.type) : std::nullopt;
}

class Expander : public Cloner {
 public:
  Expander(Builder& builder, const Function& function) : Cloner(builder), aliasing_(function.body()) {}

 private:
  void visit(const Op& op) override {
    const llvm::SaveAndRestore nested(is_fused_, is_fused_ || (op.is_loop() && op.attributes.fused));
    const auto type = is_fused_ && op.is(Kind::Copy) ? element_of(op) : std::nullopt;
    if (!type || aliasing_.may_share(op.operands[0], op.operands[1]) ||
        Polynomial::of(op.operands[2]).content() % type->size() != 0)
      return Cloner::visit(op);
    const Values operands = (*this)[op.operands];
    Value* count = b_.make(Kind::Div, kIndex, {operands[2], b_.index(type->size())}, {.exact = true});
    b_.counted(b_.index(0), count, {}, [&](llvm::ArrayRef<Value*> index) {
      const auto at = [&](Value* array) { return b_.offset(array, index.front(), type->size()); };
      b_.store(at(operands[0]), b_.load(*type, at(operands[1])));
      return Values{};
    });
  }

  analysis::Aliasing aliasing_;
  bool is_fused_ = false;
};

}  // namespace

void expand_copies(Program& program, Function& function) {
  const Function original = function;
  rewrite<Expander>(program, function, /*hoist=*/false, original);
}

}  // namespace ebb::transform
