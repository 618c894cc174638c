#include "transform/reshape/keep_decisions.h"

#include "ir/cloner.h"

namespace ebb::transform {
namespace {

using namespace ir;
/// Mathematical functions, each by its vector version.
using Versions = llvm::DenseSet<llvm::StringRef>;

bool may_tie(const Op& op, const analysis::Decisions& decisions) {
  return !mathematics_of(op).in_lanes.empty() && !mathematics_of(op).is_exact_in_lanes &&
         decisions.may_tie(op.result());
}

class Marker : public Cloner {
 public:
  Marker(Builder& builder, const analysis::Decisions& decisions, const Versions& exact, bool regroups)
      : Cloner(builder), decisions_(decisions), exact_(exact), regroups_(regroups) {}

 private:
  void visit(const Op& op) override {
    const bool decides = llvm::any_of(op.results, [&](const Value* result) { return decisions_.depend_on(result); });
    const bool is_contracted = op.attributes.contraction != Contraction::None;
    Op marked = op;
    if (op.is(Kind::For)) marked.attributes.regroupable = regroups_ && !decides;
    if (op.is(Kind::Mul) || is_contracted || mathematics_of(op).is_continuous) marked.attributes.decides = decides;
    if (may_tie(op, decisions_))
      (exact_.contains(mathematics_of(op).in_lanes) ? marked.attributes.decides : marked.attributes.may_tie) = true;
    Cloner::visit(marked);
  }

  const analysis::Decisions& decisions_;
  const Versions& exact_;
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
  const std::vector<Function*> functions = module.functions();
  // Where one candidate must keep its bits, so must its rivals.
  Versions exact;
  for (const Function* function : functions)
    walk_forward(function->body(), [&](const Op& op) {
      if (may_tie(op, decisions) && decisions.depend_on(op.result())) exact.insert(mathematics_of(op).in_lanes);
    });
  for (Function* function : functions)
    rewrite<Marker>(module.program(), *function, /*hoist=*/false, decisions, exact, regroups);
}

void pin_contractions(Program& program, Function& function) {
  const auto is_marked = [](const Op& op) {
    return op.attributes.decides && op.attributes.contraction != Contraction::None;
  };
  if (contains(function.body(), is_marked)) rewrite<Pinner>(program, function, /*hoist=*/false);
}

}  // namespace ebb::transform
