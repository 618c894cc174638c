#include "transform/transpose/saved_names.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

namespace ebb::transform {
namespace {

using namespace ir;

// A library's own names begin with an underscore.
bool has_users_name(const Value* value) { return !value->name.empty() && !value->name.starts_with("_"); }

// A row has the name of its matrix.
std::string array_at(Value* address) {
  const Value* root = root_of(address);
  const Op* origin = root->op;
  if (has_users_name(root)) return root->name.str();
  if (origin != nullptr && origin->attributes.global != nullptr) return origin->attributes.global->name;
  const bool is_loaded = origin != nullptr && (origin->is(Kind::Load) || origin->is(Kind::Reloadable));
  return is_loaded ? array_at(origin->operands[0]) : "an array";
}

std::string describe_pointer(Value* pointer) {
  const Op* origin = root_of(pointer)->op;
  if (origin != nullptr && origin->is(Kind::ShadowAllocate)) return "the place of a new array's derivatives";
  if (origin != nullptr && origin->is(Kind::TapeAllocate)) return "the place of a saved array";
  if (origin == nullptr || !origin->is(Kind::Call) || !origin->attributes.callee->intrinsic)
    return "a pointer into " + array_at(pointer);
  return !origin->operands.empty() && origin->operands[0]->type.is_pointer()
             ? "the place of a derivative of " + array_at(origin->operands[0])
             : "a step for the runtime";
}

std::string describe(Value* value) {
  if (value->type.is_bool()) return "a decision";
  if (value->type.is_pointer()) return describe_pointer(value);
  if (has_users_name(value)) return value->name.str();
  const Op* op = value->op;
  if (op != nullptr && (op->is(Kind::Reloadable) || op->is(Kind::Cast) || op->is(Kind::Neg)))
    return describe(op->operands[0]);
  if (op != nullptr && op->is(Kind::Load)) return "an element of " + array_at(op->operands[0]);
  if (!value->type.is_floating()) return "a subscript or a count";
  if (op == nullptr || op->is_loop()) return "a value that a loop carries";
  switch (op->kind) {
    case Kind::Call: return "a result of " + op->attributes.callee->name;
    case Kind::Add: return "a sum";
    case Kind::Sub: return "a difference";
    case Kind::Mul: return "a product";
    case Kind::Div: return "a quotient";
    default: return "the value of a branch";
  }
}

}  // namespace

std::string list_saved(llvm::ArrayRef<Residual> saved) {
  llvm::MapVector<std::string, int, std::map<std::string, unsigned>> counts;
  for (const Residual& residual : saved)
    ++counts[residual.original != nullptr ? describe(residual.original) : "a link to more of the tape"];
  std::vector<std::string> items;
  for (const auto& [name, count] : counts) items.push_back(count > 1 ? std::to_string(count) + " × " + name : name);
  return llvm::join(items, ", ");
}

}  // namespace ebb::transform
