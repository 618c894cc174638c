#include "transform/reshape/keep_decisions.h"

#include "ir/cloner.h"

namespace ebb::transform {
namespace {

using namespace ir;

class Marker : public Cloner {
 public:
  Marker(Builder& builder, const analysis::Decisions& decisions, bool regroups)
      : Cloner(builder), decisions_(decisions), regroups_(regroups) {}

 private:
  void visit(const Op& op) override {
    const bool decides = llvm::any_of(op.results, [&](const Value* result) { return decisions_.depend_on(result); });
    const bool is_contracted = op.attributes.contraction != Contraction::None;
    Op marked = op;
    if (op.is(Kind::For)) marked.attributes.regroupable = regroups_ && !decides;
    if (op.is(Kind::Mul) || is_contracted || mathematics_of(op).is_continuous) marked.attributes.decides = decides;
    Cloner::visit(marked);
  }

  const analysis::Decisions& decisions_;
  bool regroups_;
};

class Pinner : public Cloner {
 public:
  using Cloner::Cloner;

 private:
  void visit(const Op& op) override {
    const unsigned side = op.attributes.contraction == Contraction::Left ? 0 : 1;
    const Op* product = op.attributes.decides && op.attributes.contraction != Contraction::None
                            ? op.operands[side]->defined_by(Kind::Mul)
                            : nullptr;
    if (product == nullptr) return Cloner::visit(op);
    Values terms = (*this)[product->operands];
    terms.push_back((*this)[op.operands[1 - side]]);
    Value*& subtracted = terms[side == 0 ? 2 : 0];
    if (op.is(Kind::Sub)) subtracted = b_.neg(subtracted);
    bind(op.result(), b_.make(Kind::MultiplyAdd, op.result()->type, terms));
  }
};

}  // namespace

void mark_decisions(Module& module, const analysis::ModRef& mod_ref, bool regroups) {
  const analysis::Decisions decisions(module, mod_ref);
  for (Function* function : module.functions())
    rewrite<Marker>(module.program(), *function, /*hoist=*/false, decisions, regroups);
}

void pin_contractions(Program& program, Function& function) {
  const auto is_marked = [](const Op& op) {
    return op.attributes.decides && op.attributes.contraction != Contraction::None;
  };
  if (contains(function.body(), is_marked)) rewrite<Pinner>(program, function, /*hoist=*/false);
}

}  // namespace ebb::transform
