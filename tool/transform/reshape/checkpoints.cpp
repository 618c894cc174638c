#include "transform/reshape/checkpoints.h"

#include "analysis/loops/long_loops.h"
#include "analysis/loops/replay_plan.h"
#include "analysis/memory/availability.h"
#include "ir/cloner.h"
#include "ir/polynomial.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::ReplayPlan;

bool is_marked(const ReplayPlan& plan, const Op& op) {
  return plan.is_once(op) || plan.is_announced(op) || plan.kept(op) != Kept::No;
}

// A function that is marked, or that calls one, is written out in place of being called, even if it is not active.
bool can_write_out(Module& module, const ReplayPlan& plan, const analysis::Homes& homes) {
  const auto has_no_name = [&can_name = module.program().can_name](const Op& op) {
    const Function* callee = op.attributes.callee;
    if (op.attributes.global != nullptr) return !can_name(op.attributes.global->address);
    if (callee == nullptr || !callee->native || callee->intrinsic) return false;
    return op.is(Kind::Address) ? !can_name(callee->native->address)
                                : !callee->has_body() && !can_name(callee->native->call);
  };
  llvm::DenseSet<const Function*> written;
  const auto is_written = [&](const Op& op) {
    return is_marked(plan, op) || (calls_body(op) && written.contains(&module.version(*op.attributes.callee)));
  };
  const std::vector<Function*> functions = module.functions();
  for (bool changed = true; std::exchange(changed, false);)
    for (const Function* function : llvm::reverse(functions))
      if (!written.contains(function) && contains(function->body(), is_written))
        changed = written.insert(function).second;
  return llvm::none_of(functions, [&](const Function* function) {
    return written.contains(function) && !homes.is_active(*function) && contains(function->body(), has_no_name);
  });
}

class Marker : public Cloner {
 public:
  using Allocators = std::map<std::pair<const Function*, std::vector<std::int64_t>>, std::int64_t>;

  Marker(Builder& builder, const ReplayPlan& plan, bool is_joint, Allocators& allocators)
      : Cloner(builder), plan_(plan), is_joint_(is_joint), allocators_(allocators) {}

 private:
  void visit(const Op& op) override {
    if (plan_.is_announced(op)) announce(op);
    Op marked = op;
    Attributes& attributes = marked.attributes;
    attributes.kept = plan_.kept(op);
    attributes.once = plan_.is_once(op) || (op.is(Kind::OnUnwind) && !frees_only_its_own(op));
    attributes.is_volatile = attributes.is_volatile || (attributes.once && (op.is(Kind::Load) || op.is(Kind::Store)));
    if (const auto flags = plan_.flags(op)) {
      attributes.checkpointed = true;
      attributes.size = *flags;
    }
    if (attributes.kept != Kept::No) keep(marked);
    if (marked.kind != op.kind)
      bind(op.results, b_.append(marked.kind, {kPointer}, marked.operands, attributes)->results);
    else
      Cloner::visit(marked);
    if (&op == op.parent->ops.back() && !b_.block().diverges()) end_variables(*op.parent);
  }

  // If an exception ends a replay, all that the journal knows of is put back. The rest is for cleanups to free.
  bool frees_only_its_own(const Op& cleanup) const {
    return !contains(cleanup.body(), [&](const Op& op) {
      const Op* allocation = op.is(Kind::Free) ? op.operands[0]->defined_by(Kind::Allocate) : nullptr;
      return !op.is_pure() && (allocation == nullptr || is_marked(plan_, *allocation));
    });
  }

  bool stays_in_place(const Op& op) const { return is_joint_ && op.parent->depth == 0; }

  // Variables that end too soon, and scratch on a tape that is rewound, become objects of the journal's own.
  void keep(Op& op) {
    Attributes& attributes = op.attributes;
    if (op.is(Kind::Local) && stays_in_place(op)) return;
    if (op.is(Kind::Local)) {
      op.kind = Kind::Allocate;
      op.operands = {b_.index(std::exchange(attributes.size, 0))};
      attributes.tape = true;
    }
    const bool is_own = std::exchange(attributes, {.callee = attributes.callee, .kept = attributes.kept}).tape;
    const Function* own = attributes.callee;
    const Instance journalled =
        op.is(Kind::Free) ? (is_own ? Instance(Intrinsic::JournalFree) : Instance(Intrinsic::JournalFreeBy, {own}))
        : is_own          ? Instance(Intrinsic::JournalAllocate, {attributes.kept})
                          : Instance(Intrinsic::JournalAllocateBy, {attributes.kept, identity_of(op), own});
    attributes.callee = b_.program().intrinsic(journalled, types_of(op.operands), types_of(op.results));
  }

  // A block is used again only by a like allocation, as it is freed by the same function.
  std::int64_t identity_of(const Op& allocation) {
    std::vector<std::int64_t> alignment;
    for (const Value* operand : llvm::drop_begin(allocation.operands))
      alignment.push_back(operand->as_integer().value_or(0));
    return allocators_.try_emplace({allocation.attributes.callee, alignment}, allocators_.size() + 1).first->second;
  }

  void end_variables(const Block& block) {
    for (const Op* op : llvm::reverse(block.ops))
      if (op->is(Kind::Local) && plan_.kept(*op) != Kept::No && !stays_in_place(*op))
        b_.free(Intrinsic::JournalFree, {(*this)[op->result()]}, {.kept = Kept::State});
  }

  // A store in each iteration of a loop is announced once, before the loop.
  void announce(const Op& op) {
    const auto touch = [&](Value* first, Value* last, Value* bytes) {
      b_.call(*b_.program().intrinsic(Intrinsic::Touch, {kPointer, kPointer, kIndex}, {}), {first, last, bytes},
              {.kept = Kept::State});
    };
    Value* address = (*this)[op.operands[0]];
    if (!op.is(Kind::Store)) return touch(address, address, (*this)[op.operands[2]]);
    Value* bytes = b_.index(op.operands[1]->type.size());
    const Op* loop = op.parent->parent;
    Value* root = root_of(op.operands[0]);
    const bool is_ordinary =
        loop != nullptr && loop->is(Kind::For) && !loop->body().encloses(root) &&
        !is_or_contains(*loop, [&](const Op& other) { return other.may_throw() || plan_.flags(other); });
    const auto affine = is_ordinary ? Polynomial::offset_of(op.operands[0]).affine_in(*loop) : std::nullopt;
    if (!affine) return touch(address, address, bytes);
    const auto at = [&](const Polynomial& index) {
      const Polynomial offset = affine->slope * index + affine->rest;
      return b_.offset((*this)[root], offset.build(b_, [&](Value* factor) { return (*this)[factor]; }), 1);
    };
    const Builder::At before_loop(b_, b_.depth() - 1);
    b_.when(b_.compare(Kind::Lt, (*this)[loop->operands[0]], (*this)[loop->operands[1]]), [&] {
      Value* first = at(Polynomial::of(loop->operands[0]));
      touch(first, at(Polynomial::of(loop->operands[1]) - Polynomial(1)), bytes);
    });
  }

  const ReplayPlan& plan_;
  bool is_joint_;
  Allocators& allocators_;
};

}  // namespace

void allow_checkpoints(Module& module, const analysis::ModRef& mod_ref, const analysis::Homes& homes) {
  const std::vector<const Op*> loops = analysis::find_long_loops(module, homes);
  const ReplayPlan plan(module, mod_ref, homes, loops);
  if (plan.empty()) return;
  const bool is_possible = can_write_out(module, plan, homes);
  for (const Op* loop : loops)
    if (plan.flags(*loop))
      module.program().remark(*loop, is_possible ? "it takes checkpoints if its tape grows large"
                                                 : "it takes no checkpoints: it calls code that cannot be written out");
  if (!is_possible) return;
  Marker::Allocators allocators;
  for (Function* function : module.functions()) {
    rewrite<Marker>(module.program(), *function, /*hoist=*/false, plan,
                    function == &module.entry() && module.mode == Mode::Joint, allocators);
  }
}

}  // namespace ebb::transform
