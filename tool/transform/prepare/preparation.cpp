#include "transform/prepare/preparation.h"

#include "ir/module.h"
#include "ir/printer.h"
#include "ir/verifier.h"
#include "transform/prepare/count_loops.h"
#include "transform/prepare/inline_calls.h"
#include "transform/prepare/mem2reg.h"
#include "transform/prepare/remove_dead_code.h"
#include "transform/prepare/simplify.h"
#include "transform/prepare/synchronisation.h"
#include "transform/reshape/choices.h"

namespace ebb::transform {
namespace {

using namespace ir;

// A function this small is inlined everywhere.
constexpr std::size_t kAlwaysInlined = 40;
constexpr std::size_t kLargestLayer = 600;
constexpr unsigned kMostRounds = 12;

}  // namespace

void Preparation::after(llvm::StringRef pass, const Function& function) const {
  llvm::Error fault = verify(function);
  if (options_.print_ir || fault) {
    llvm::errs() << "// ----- After " << pass << "\n";
    print(llvm::errs(), {&function});
  }
  if (fault) llvm::reportFatalInternalError("ebb: after " + pass + ", " + llvm::toString(std::move(fault)));
}

// Each pass uncovers work for the others: a promoted pointer frees its target, a hoisted bound lets a loop be counted,
// and an unrolled loop makes subscripts constant.
void Preparation::clean_up(Function& function) const {
  std::size_t size = 0;
  for (unsigned round = 0; round < kMostRounds; ++round) {
    bool changed = mem2reg(program_, function);
    simplify(program_, function, options_.optimise);
    remove_dead_code(program_, function);
    changed |= options_.optimise && count_loops(program_, function);
    if (std::exchange(size, size_of(function.body())) == size && !changed) break;
    if (size == 0) break;
  }
}

void Preparation::inline_small_calls(Function& function) {
  inline_calls(program_, function, [&](const Op& call) -> const Function* {
    const Function& callee = *call.attributes.callee;
    if (!callee.has_body() || (callee.native && callee.native->is_operator) || preparing_.contains(&callee))
      return nullptr;
    const Function& ready = prepared(callee);
    const bool is_small = size_of(ready.body()) <= (callee.is_layer ? kLargestLayer : kAlwaysInlined);
    return is_small && !checks_for_threads(ready) ? &ready : nullptr;
  });
  clean_up(function);
}

const Function& Preparation::prepared(const Function& function) {
  if (const Function* known = prepared_.lookup(&function)) return *known;
  Function& copy = program_.add(function);
  preparing_.insert(&function);
  if (copy.is_constant) constant_calls_.detach(copy);
  split_teams(program_, copy, [&](Function& work) { inline_small_calls(work); });
  inline_small_calls(copy);
  if (settle_directives(program_, copy)) clean_up(copy);
  after("prepare", copy);
  preparing_.erase(&function);
  return *(prepared_[&function] = &copy);
}

// A closure dissolves only if the function that makes it and the one that calls it are both inlined, whatever their
// size.
const Function& Preparation::prepared_rule(const Function& wrapper) {
  if (const Function* known = prepared_.lookup(&wrapper)) return *known;
  Function& copy = program_.add(wrapper);
  for (int level = 0; level < 2; ++level) {
    inline_calls(program_, copy, [&](const Op& call) {
      const bool is_own = level == 0 || call.parent->depth > 0;
      return calls_body(call) && is_own ? &prepared(*call.attributes.callee) : nullptr;
    });
  }
  clean_up(copy);
  dissolve_choices(program_, copy);
  after("prepare", copy);
  return *(prepared_[&wrapper] = &copy);
}

}  // namespace ebb::transform
