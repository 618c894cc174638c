// Inline assembly and atomic operations. They are written out as they are, and are errors only on active values.
#include "frontend/libraries.h"
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

// A $ is written as an escape, because it marks an argument in a native call.
std::string literal_of(llvm::StringRef text) {
  std::string literal;
  llvm::raw_string_ostream out(literal);
  for (const char c : text) {
    if (c == '$')
      out << "\\044";
    else
      out.write_escaped({&c, 1});
  }
  return "\"" + literal + "\"";
}

std::string write_assembly(const GCCAsmStmt& s, llvm::ArrayRef<std::string> operands) {
  const auto operand = [&](llvm::StringRef name, llvm::StringRef constraint) {
    return (name.empty() ? "" : "[" + name.str() + "] ") + literal_of(constraint) + "(" + consume_front(operands) + ")";
  };
  std::array<std::vector<std::string>, 3> lists;
  for (const unsigned i : llvm::seq(s.getNumOutputs()))
    lists[0].push_back(operand(s.getOutputName(i), s.getOutputConstraint(i)));
  for (const unsigned i : llvm::seq(s.getNumInputs()))
    lists[1].push_back(operand(s.getInputName(i), s.getInputConstraint(i)));
  for (const unsigned i : llvm::seq(s.getNumClobbers())) lists[2].push_back(literal_of(s.getClobber(i)));
  std::string text = literal_of(compatible::text_of(s));
  if (!s.isSimple())
    for (const auto& list : lists) text += " : " + llvm::join(list, ", ");
  return "[&] { __asm__ volatile(" + text + "); }()";
}

// In the order in which they are written.
llvm::SmallVector<const Expr*, 6> operands_of(const AtomicExpr& e) {
  switch (e.getNumSubExprs()) {
    case 2: return {e.getPtr(), e.getOrder()};
    case 3: return {e.getPtr(), e.getVal1(), e.getOrder()};
    case 4: return {e.getPtr(), e.getVal1(), e.getVal2(), e.getOrder()};
    default: return {e.getPtr(), e.getVal1(), e.getVal2(), e.getWeak(), e.getOrder(), e.getOrderFail()};
  }
}

}  // namespace

Signature Lowering::signature_of_call(QualType result, llvm::ArrayRef<const Expr*> operands) const {
  Signature signature{result, {}};
  for (const Expr* given : operands)
    signature.parameters.push_back(given->isGLValue() ? context_.getLValueReferenceType(given->getType())
                                                      : given->getType());
  return signature;
}

void Lowering::assembly(const GCCAsmStmt& s) {
  llvm::SmallVector<const Expr*> operands(s.outputs());
  llvm::append_range(operands, s.inputs());
  if (s.isAsmGoto() || llvm::any_of(operands, [](const Expr* e) { return e->refersToBitField(); }))
    return (void)refuse(s);
  const Flow::Scope scope(flow_, Flow::Scope::Kind::FullExpression);
  Signature signature = signature_of_call(context_.VoidTy, operands);
  for (QualType& input : llvm::drop_begin(signature.parameters, s.getNumOutputs()))
    if (input->isReferenceType()) input = context_.getLValueReferenceType(input.getNonReferenceType().withConst());
  ir::Native native = describe_call(context_, importer_.speller(), signature,
                                    [&s](auto given) { return Speller::Text(write_assembly(s, given)); });
  native.may_throw = false;
  const ir::Refusal refusal{nullptr,
                            "cannot differentiate inline assembly; move it into a function of its own that has a "
                            "'[[derivative_of]]' rule or is marked '[[no_derivative]]'"};
  emit_call(importer_.add("asm", signature, std::move(native), refusal),
            arguments(operands, signature.parameters, false), nullptr);
}

ir::Value* Lowering::atomic(const AtomicExpr& expression) {
  const std::string name = expression.getOpAsString().str();
  if (!name.starts_with("__atomic_")) return refuse(expression);
  if (context_.getLangOpts().OpenMP != 0 && has_trait(name, Trait::TakesLock)) b_.call(ir::Intrinsic::TakeTurns, {});
  const auto operands = operands_of(expression);
  const Signature signature = signature_of_call(expression.getType(), operands);
  ir::Native native = describe_call(context_, importer_.speller(), signature, [name](auto given) {
    return Speller::Text(name + "(" + llvm::join(given, ", ") + ")");
  });
  native.origin = ir::Origin::Summarised;
  native.may_throw = false;
  std::optional<ir::Refusal> refusal;
  const QualType value = expression.getValueType();
  if (value->isPointerType()) {
    // The pointer is passed on, and not followed.
    for (ir::ParameterModRef& reach : native.parameters) reach = {.writes = reach.writes, .pointers = true};
  } else if (reaches_floats(value)) {
    refusal = {nullptr, "cannot differentiate an atomic operation on a floating-point value; use a plain variable"};
  } else {
    for (ir::ParameterModRef& reach : native.parameters) reach = {.writes = reach.writes};
  }
  return emit_call(importer_.add(name, signature, std::move(native), refusal),
                   arguments(operands, signature.parameters, false), nullptr);
}

}  // namespace ebb::frontend
