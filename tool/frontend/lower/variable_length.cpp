// Arrays whose lengths are known only at run time. A length is fixed where its type is written, whatever becomes of the
// variables in it.
#include "frontend/lower/lowering.h"

namespace ebb::frontend {

using namespace clang;

namespace {

constexpr const char* kUnsupported = "cannot differentiate this variable-length array; use a std::vector";

}  // namespace

// A typedef's lengths were fixed where it was declared, so the walk does not enter one.
void Lowering::evaluate_lengths(QualType type) {
  if (!type->isVariablyModifiedType()) return;
  const Type* written = type.IgnoreParens().getTypePtr();
  if (const auto* pointer = dyn_cast<PointerType>(written)) return evaluate_lengths(pointer->getPointeeType());
  if (const auto* array = dyn_cast<ArrayType>(written)) evaluate_lengths(array->getElementType());
  const auto* array = dyn_cast<VariableArrayType>(written);
  if (array == nullptr || array->getSizeExpr() == nullptr) return;
  Value* kept = allocate(flow_.block(), context_.LongTy);
  b_.store(kept, b_.cast(scalar(array->getSizeExpr()), ir::kIndex));
  lengths_[array->getSizeExpr()] = kept;
}

ir::Value* Lowering::bytes_of(QualType type) {
  const VariableArrayType* array = context_.getAsVariableArrayType(type);
  if (array == nullptr) return b_.index(size(type));
  Value* kept = lengths_.lookup(array->getSizeExpr());
  if (kept == nullptr || !b_.in_scope(kept)) return refuse(kUnsupported, context_.LongTy);
  return b_.mul(b_.load(ir::kIndex, kept), bytes_of(array->getElementType()));
}

ir::Value* Lowering::size_expression(const UnaryExprOrTypeTraitExpr& expression) {
  const QualType type = expression.getTypeOfArgument();
  if (expression.getKind() != UETT_SizeOf || !type->isVariableArrayType()) return constant(expression);
  expression.isArgumentType() ? evaluate_lengths(type) : discard(expression.getArgumentExpr());
  return convert(bytes_of(type), expression.getType());
}

void Lowering::declare_variable_length(const VarDecl& variable) {
  const QualType element = context_.getBaseElementType(variable.getType());
  if (variable.hasInit() && !context_.getLangOpts().CPlusPlus) refuse(kUnsupported);
  if (!element.isTrivialType(context_) || context_.getTypeAlign(element) > 128) {
    variables_[&variable] = refuse(kUnsupported);
    return;
  }
  Value* storage = variables_[&variable] = allocate_on_heap(ir::ordinary_new(), {bytes_of(variable.getType())});
  storage->name = variable.getName();
  flow_.block().add_cleanup([this, storage] { b_.free(ir::ordinary_delete(), {storage}); });
}

}  // namespace ebb::frontend
