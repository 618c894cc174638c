// The program has no race, so an element that one share writes is touched by no other. In reverse, then, a share may
// read and clear the adjoint of what it wrote, and all that can clash are the additions.
#include "transform/forms/separate_shares.h"

#include "analysis/loops/sums.h"
#include "analysis/memory/provenance.h"
#include "ir/cloner.h"
#include "ir/module.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ebb::transform {
namespace {

using namespace ir;

/// The type of the adjoints that the operation reads or overwrites at its first operand.
std::optional<Type> settled_type(const Op& op) {
  const bool reads = op.is(Kind::Load) || op.calls(Intrinsic::LoadLanes);
  if (!reads && !op.is(Kind::Store) && !op.calls(Intrinsic::StoreLanes)) return std::nullopt;
  const Type type = (reads ? op.result() : op.operands[1])->type;
  return type.linear && !op.attributes.tape ? std::optional(type) : std::nullopt;
}

bool adds(const Op& op) {
  return op.is(Kind::Accumulate) || op.calls(Intrinsic::AddLanes) || op.calls(Intrinsic::AddInterleaved);
}

bool is_parallel(const Op& op) { return op.attributes.parallel; }

class Versions {
 public:
  explicit Versions(Program& program) : program_(program) {}

  const Function& of(const Function& sweep, bool adds_later) {
    Function*& known = known_[{&sweep, adds_later ? 1 : 0}];
    if (known != nullptr) return *known;
    known = &program_.add(sweep);
    known->name += "_in_team";
    known->is_in_team = true;
    order.emplace_back(known, adds_later);
    return *known;
  }

  std::vector<std::pair<Function*, bool>> order;

 private:
  Program& program_;
  llvm::DenseMap<std::pair<const Function*, int>, Function*> known_;
};

class Separator : public Cloner {
 public:
  /// The work of one share: the body of a team, or of a function that one calls.
  struct Share {
    const Block* work = nullptr;
    bool adds_later = false;
  };

  Separator(Builder& builder, const Function& function, Versions& versions, Share share)
      : Cloner(builder), uses_(function.body()), versions_(versions), share_(share) {}

 private:
  void visit(const Op& op) override {
    const llvm::SaveAndRestore team(share_, is_parallel(op) ? Share{&op.body(), op.attributes.adds_later} : share_);
    if (!op.is_pure() && !op.is(Kind::Load) && !op.is(Kind::Store)) settled_.clear();
    if (share_.work != nullptr && calls_body(op) && !op.attributes.callee->native) {
      const Function& version = versions_.of(*op.attributes.callee, share_.adds_later);
      return bind(op.results, b_.call(version, (*this)[op.operands], op.attributes));
    }
    if (!share_.adds_later) return Cloner::visit(op);
    if (op.calls(Intrinsic::PullCopy)) return pull_copy(op);
    if (adds(op) && !is_private(op.operands[0]))
      return (void)b_.call(op.calls(Intrinsic::AddInterleaved) ? Intrinsic::AddInterleavedLater : Intrinsic::AddLater,
                           (*this)[op.operands]);
    if (op.is(Kind::Fill) && op.attributes.shadow && !is_private(op.operands[0])) settle_bytes(op);
    if (const auto type = settled_type(op); type && !is_private(op.operands[0])) settle(op, *type);
    Cloner::visit(op);
    if (!op.blocks.empty()) settled_.clear();
  }

  void settle_bytes(const Op& op) {
    b_.call(Intrinsic::SettleBytes, {(*this)[op.operands[0]], (*this)[op.operands[2]]});
  }

  void settle(const Op& op, Type type) {
    Values where = (*this)[op.operands];
    const bool is_conditional = op.is(Kind::Load) && where.size() > 1;
    Value* condition = is_conditional ? where.pop_back_val() : b_.boolean(true);
    if (op.results.empty()) where.erase(where.begin() + 1);
    if (!op.is(Kind::Call) && settled_.lookup(op.operands[0]) == op.parent) return;
    if (!op.is(Kind::Call) && !is_conditional) settled_[op.operands[0]] = op.parent;
    b_.when(condition, [&] { b_.call({Intrinsic::Settle, {type.primal()}}, where); });
  }

  void pull_copy(const Op& op) {
    if (!is_private(op.operands[1]))
      return (void)b_.call({Intrinsic::PullCopyLater, op.attributes.callee->intrinsic.immediates},
                           (*this)[op.operands]);
    if (!is_private(op.operands[0])) settle_bytes(op);
    Cloner::visit(op);
  }

  /// Whether the share makes the object, and every access to it is plainly one.
  bool is_private(Value* address) {
    const Value* root = root_of(address);
    const auto [known, is_new] = is_private_.try_emplace(root);
    if (is_new) known->second = analysis::is_own_object(root) && share_.work->encloses(root) && is_only_accessed(root);
    return known->second;
  }

  bool is_only_accessed(const Value* pointer) const {
    return llvm::all_of(uses_.of(pointer), [&](const analysis::Uses::Use& use) {
      if (use.block != nullptr) return false;
      const Op& op = *use.op;
      if (op.is(Kind::Offset)) return is_only_accessed(op.result());
      if (op.calls(Intrinsic::PullCopy) || op.is(Kind::Fill) || op.is(Kind::Copy) || releases_shadow(op)) return true;
      return use.index == 0 && (adds(op) || settled_type(op));
    });
  }

  analysis::Uses uses_;
  Versions& versions_;
  Share share_;
  llvm::DenseMap<const Value*, bool> is_private_;
  llvm::SmallDenseMap<const Value*, const Block*> settled_;  ///< The addresses to which nothing has been added since.
};

}  // namespace

std::vector<Function*> separate_shares(Program& program, llvm::ArrayRef<Function*> sweeps) {
  Versions versions(program);
  const auto separate = [&](Function& function, bool adds_later) {
    const Function original = function;
    const Separator::Share share{function.is_in_team ? &original.body() : nullptr, adds_later};
    rewrite<Separator>(program, function, /*hoist=*/false, original, versions, share);
  };
  for (Function* sweep : sweeps)
    if (contains(sweep->body(), is_parallel)) separate(*sweep, false);
  std::vector<Function*> made;
  while (made.size() < versions.order.size()) {
    const auto [version, adds_later] = versions.order[made.size()];
    separate(*made.emplace_back(version), adds_later);
  }
  return made;
}

}  // namespace ebb::transform
