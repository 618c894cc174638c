#include "analysis/loops/long_loops.h"

#include <cmath>

#include "analysis/loops/sums.h"
#include "analysis/memory/alias.h"
#include "ir/polynomial.h"

namespace ebb::analysis {
namespace {

using namespace ir;

// A loop that is known to run fewer operations than this has a tape of little account.
constexpr double kLeastWork = 20000;

// The operations that it runs, or infinity if that is not known.
double work_of(const Op& op) {
  double work = calls_body(op) || op.is(Kind::Loop) ? INFINITY : 1;
  for (const Block* block : op.blocks)
    for (const Op* nested : block->ops) work += block->diverges() ? 0 : work_of(*nested);
  if (!op.is(Kind::For)) return work;
  const auto trips = (Polynomial::of(op.operands[1]) - Polynomial::of(op.operands[0])).as_constant();
  return trips ? work * static_cast<double>(std::max<std::int64_t>(*trips, 1)) : INFINITY;
}

// Whether the address is not that of an element of the iteration's own, or of an object that the iteration makes.
bool is_revisited(Value* address, const Op& loop) {
  const Value* root = root_of(address);
  if (loop.body().encloses(root)) return !is_own_object(root);
  const Polynomial offset = Polynomial::offset_of(address);
  return !loop.is(Kind::For) || llvm::none_of(offset.terms(), [&](const Polynomial::Term& term) {
    return llvm::is_contained(term.factors, loop.loop_index());
  });
}

class Finder {
 public:
  Finder(Module& module, const Homes& homes) : homes_(homes) {
    for (const Function* function : module.functions()) {
      const Uses uses(function->body());
      search(function->body(), uses, /*is_inner=*/function != &module.entry());
    }
  }

  std::vector<const Op*> found;

 private:
  void search(const Block& block, const Uses& uses, bool is_inner) {
    for (const Op* op : block.ops) {
      if (!(op->is(Kind::If) || op->is_loop()) || op->attributes.deferred || op->attributes.team) continue;
      const std::size_t before = found.size();
      for (const Block* nested : op->blocks) search(*nested, uses, is_inner || op->is_loop());
      if (!op->is_loop() || op->attributes.fused || op->attributes.descending || work_of(*op) < kLeastWork ||
          !contains(op->body(), [&](const Op& nested) { return homes_.needs_derivative(nested); }))
        continue;
      if (found.size() > before || (is_inner ? steps_arrays(*op) : !is_independent(*op, uses)))
        found.insert(found.begin() + static_cast<std::ptrdiff_t>(before), op);
    }
  }

  static bool is_independent(const Op& loop, const Uses& uses) {
    for (const auto [i, carried] : llvm::enumerate(loop.carried()))
      if (!is_running_sum(loop, i, carried, uses)) return false;
    return loop.is(Kind::For) && !contains(loop.body(), [&](const Op& op) {
             Value* address = written_address(op);
             return has_effects(op) || (address != nullptr && is_revisited(address, loop));
           });
  }

  // Each step makes a pass over the state, and then another, or swaps it for the next.
  bool steps_arrays(const Op& loop) const {
    const auto overwrites_state = [&](const Op& op) {
      const bool writes = op.is(Kind::Store) || op.is(Kind::Copy);
      return homes_.needs_derivative(op) && (calls_body(op) || (writes && is_revisited(op.operands[0], loop)));
    };
    const auto is_swapped = [](const Value* value) { return value->type.is_pointer(); };
    auto passes = llvm::any_of(loop.carried(), is_swapped) ? 1 : 0;
    walk_forward(loop.body(), [&](const Op& op) {
      const bool is_innermost = op.is_loop() && !contains(op.body(), [](const Op& inner) { return inner.is_loop(); });
      if ((is_innermost || op.is(Kind::Copy)) && is_or_contains(op, overwrites_state)) ++passes;
    });
    return passes >= 2;
  }

  const Homes& homes_;
};

}  // namespace

std::vector<const Op*> find_long_loops(Module& module, const Homes& homes) { return Finder(module, homes).found; }

}  // namespace ebb::analysis
