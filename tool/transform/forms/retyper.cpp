#include "transform/forms/retyper.h"

namespace ebb::transform {

using namespace ir;

std::shared_ptr<const Body> Retyper::run(const Function& function, llvm::ArrayRef<Value*> parameters) {
  for (auto [original, copy] : llvm::zip_equal(function.body().arguments, parameters)) copy->extent = original->extent;
  return b_.finish(block(function.body(), parameters));
}

Values Retyper::with_new_types(Values copies) {
  for (Value*& copy : copies)
    if (copy->is_constant()) copy = b_.program().constant(retyped(copy->type), copy->bits);
  return copies;
}

Values Retyper::converted(llvm::ArrayRef<Value*> values) { return with_new_types((*this)[values]); }

Values Retyper::block(const Block& source, llvm::ArrayRef<Value*> arguments) {
  return with_new_types(clone_block(source, arguments));
}

void Retyper::visit(const Op& op) {
  if (op.is(Kind::If)) return bind(op.results, rebuild_branch(op, [&](const Block& arm) { return block(arm); }));
  if (op.is_loop())
    return bind(op.results, rebuild_loop(op, converted(op.initial()),
                                         [&](llvm::ArrayRef<Value*> given) { return block(op.body(), given); }));
  // Cleanups and closures hold no linear value.
  bind(op.results, op.blocks.empty() ? rebuild(op, converted(op.operands)) : clone(op));
}

Values Retyper::rebuild(const Op& op, Values operands) {
  const Types results = llvm::map_to_vector<4>(op.results, [&](const Value* result) { return retyped(result->type); });
  if (op.is(Kind::Load))
    return {b_.load(results.front(), operands[0], op.attributes, operands.size() > 1 ? operands[1] : nullptr)};
  if (op.is_pure()) return {b_.make(op.kind, results.front(), operands, op.attributes)};
  return b_.append(op.kind, results, operands, op.attributes)->results;
}

}  // namespace ebb::transform
