#include "transform/reshape/mark_readers.h"

#include "analysis/memory/alias.h"
#include "ir/cloner.h"

namespace ebb::transform {
namespace {

using namespace ir;
using Functions = llvm::DenseSet<const Function*>;

// Leaves aside the bodies that it calls, and what it does on the way to throwing.
bool only_reads(const Function& function) {
  const analysis::Provenances provenances(function.body());
  bool result = true;
  walk_forward(function.body(), [&](const Op& op) {
    if (op.parent->diverges() || calls_body(op)) return;
    const bool writes_own = written_address(op) != nullptr && provenances.of(written_address(op)).is_own;
    if (op.attributes.is_volatile || (writes_of(op) != Writes::Nothing && !writes_own)) result = false;
  });
  return result;
}

class Marker : public Cloner {
 public:
  Marker(Builder& builder, llvm::function_ref<bool(const Op&)> calls_reader)
      : Cloner(builder), calls_reader_(calls_reader) {}

 private:
  void visit(const Op& op) override {
    Op marked = op;
    marked.attributes.only_reads = calls_reader_(op);
    Cloner::visit(marked.attributes.only_reads ? marked : op);
  }

  llvm::function_ref<bool(const Op&)> calls_reader_;
};

}  // namespace

std::vector<Function*> mark_readers(Module& module) {
  const std::vector<Function*> functions = module.functions();
  Functions readers;
  for (const Function* function : llvm::drop_begin(functions))
    if (only_reads(*function)) readers.insert(function);
  const auto calls_reader = [&](const Op& op) {
    return calls_body(op) && readers.contains(&module.version(*op.attributes.callee));
  };
  for (bool changed = true; std::exchange(changed, false);)
    for (const Function* function : llvm::reverse(functions))
      walk_forward(function->body(), [&](const Op& op) {
        if (calls_body(op) && !op.parent->diverges() && !calls_reader(op)) changed |= readers.erase(function);
      });

  std::vector<Function*> callers;
  for (Function* function : functions) {
    if (readers.empty() || !contains(function->body(), calls_reader)) continue;
    rewrite<Marker>(module.program(), *function, /*hoist=*/false, calls_reader);
    callers.push_back(function);
  }
  return callers;
}

}  // namespace ebb::transform
