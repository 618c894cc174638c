#include "ir/module.h"

#include "llvm/ADT/SetVector.h"

namespace ebb::ir {
namespace {

using Visit = llvm::function_ref<void(Value*, Value*)>;

void pass(llvm::ArrayRef<Value*> from, llvm::ArrayRef<Value*> to, Visit visit) {
  for (auto [source, target] : llvm::zip_equal(from, to)) visit(source, target);
}

}  // namespace

Function& Module::version(const Function& callee) {
  if (Function* known = versions_.lookup(&callee)) return *known;
  Function* copy = &program_.add(source_(callee));
  return *(versions_[&callee] = copy);
}

std::vector<Function*> Module::functions() {
  llvm::SetVector<Function*, std::vector<Function*>> found;
  found.insert(entry_);
  for (std::size_t i = 0; i < found.size(); ++i)
    walk_forward(found[i]->body(), [&](const Op& op) {
      if (calls_body(op)) found.insert(&version(*op.attributes.callee));
    });
  return found.takeVector();
}

void for_each_passed_within(const Op& op, Visit visit) {
  if (op.is(Kind::Select)) {
    visit(op.operands[1], op.result());
    visit(op.operands[2], op.result());
  } else if (op.is(Kind::If)) {
    for (const Block* arm : op.blocks) pass(arm->yields, op.results, visit);
  } else if (op.is_loop()) {
    // A carried value and its result share one fate, so that both have a tangent or neither has.
    pass(op.initial(), op.carried(), visit);
    pass(op.next(), op.carried(), visit);
    pass(op.carried(), op.results, visit);
  }
}

void for_each_passed(Module& module, const Op& op, Visit visit) {
  if (!calls_body(op)) return for_each_passed_within(op, visit);
  const Block& body = module.version(*op.attributes.callee).body();
  pass(op.operands, body.arguments, visit);
  pass(body.yields, op.results, visit);
}

}  // namespace ebb::ir
