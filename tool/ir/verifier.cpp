#include "ir/verifier.h"

#include "compatibility.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::ir {
namespace {

bool is_linear(const Value* value) { return value->type.linear; }

bool loop_is_typed(const Op& op) {
  const Types carried = types_of(op.results);
  const bool controlled = op.is(Kind::For) ? op.operands[0]->type == kIndex && op.operands[1]->type == kIndex
                                           : op.body().yields[0]->type == kBool;
  return controlled && types_of(op.initial()) == carried && types_of(op.carried()) == carried &&
         types_of(op.next()) == carried;
}

bool is_typed(const Op& op) {
  if (const Function* callee = op.attributes.callee;
      callee != nullptr && callee->intrinsic && !callee->intrinsic.accepts(callee->parameters, callee->results))
    return false;
  if (op.blocks.empty() && !op.results.empty() && op.result()->type.lanes != 0) return true;
  const auto operand = [&](unsigned i) { return op.operands[i]->type; };
  const Type result = op.results.empty() ? Type() : op.result()->type;
  switch (op.kind) {
    case Kind::Add:
    case Kind::Sub: return operand(0) == result && operand(1) == result && !result.is_pointer();
    case Kind::Mul:
    case Kind::Div: return operand(0) == result && operand(1) == result && !result.linear;
    case Kind::Rem:
    case Kind::And:
    case Kind::Or:
    case Kind::Xor: return operand(0) == result && operand(1) == result && result.is_integer();
    case Kind::Shl:
    case Kind::Shr: return operand(0) == result && result.is_integer() && operand(1).is_integer();
    case Kind::Neg:
    case Kind::Not:
    case Kind::Detach: return operand(0) == result;
    case Kind::Eq:
    case Kind::Ne:
    case Kind::Lt:
    case Kind::Le: return operand(0) == operand(1) && result == kBool;
    case Kind::Select: return operand(0) == kBool && operand(1) == result && operand(2) == result;
    case Kind::Lost: return operand(0) == result && operand(1) == kBool && operand(2).is_floating();
    case Kind::Scale:
    case Kind::Quotient: return operand(0) == result && operand(1) == result.primal();
    case Kind::Offset: return operand(0) == kPointer && operand(1) == kIndex;
    case Kind::Load:
    case Kind::Store:
    case Kind::Free: return operand(0) == kPointer;
    case Kind::Accumulate: return operand(0) == kPointer && operand(1).linear;
    case Kind::Copy: return operand(0) == kPointer && operand(1) == kPointer && operand(2) == kIndex;
    case Kind::Call:
      return types_of(op.operands) == op.attributes.callee->parameters &&
             types_of(op.results) == op.attributes.callee->results;
    case Kind::If:
      return operand(0) == kBool && types_of(op.blocks[0]->yields) == types_of(op.results) &&
             types_of(op.blocks[1]->yields) == types_of(op.results);
    case Kind::Loop:
    case Kind::For: return loop_is_typed(op);
    case Kind::Custom:
      return (op.attributes.differential ? op.body().arguments : op.body().yields).size() == op.operands.size() - 1;
    case Kind::Pullback: return op.body().yields.size() == op.operands.size();
    case Kind::Cast: return true;
    default: return llvm::none_of(op.operands, is_linear);
  }
}

class Verifier {
 public:
  std::string check(const Block& block) {
    insert_range(visible_, block.arguments);
    for (const Op* op : block.ops) {
      if (op->parent != &block) return fault("is in the wrong block", *op);
      if (!are_visible(op->operands)) return fault("uses a value that is out of scope", *op);
      if (!is_typed(*op)) return fault("has the wrong types", *op);
      for (const Block* nested : op->blocks) {
        if (nested->parent != op || nested->depth != block.depth + 1) return fault("does not own its block", *op);
        if (std::string found = check(*nested); !found.empty()) return found;
      }
      insert_range(visible_, op->results);
    }
    if (!are_visible(block.yields)) return "a block yields a value that is out of scope";
    for (const Value* argument : block.arguments) visible_.erase(argument);
    for (const Op* op : block.ops)
      for (const Value* result : op->results) visible_.erase(result);
    return {};
  }

 private:
  bool are_visible(llvm::ArrayRef<Value*> values) const {
    return llvm::all_of(values, [&](const Value* value) { return value->is_constant() || visible_.contains(value); });
  }

  static std::string fault(llvm::StringRef what, const Op& op) { return (name_of(op.kind) + " " + what).str(); }

  llvm::DenseSet<const Value*> visible_;
};

}  // namespace

llvm::Error verify(const Function& function) {
  std::string fault = Verifier().check(function.body());
  if (types_of(function.body().arguments) != function.parameters ||
      types_of(function.body().yields) != function.results)
    fault = "the body does not match the signature";
  return fault.empty() ? llvm::Error::success() : llvm::createStringError("in " + function.name + ": " + fault);
}

}  // namespace ebb::ir
