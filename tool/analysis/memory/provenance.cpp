#include "analysis/memory/provenance.h"

#include "ir/access_check.h"
#include "ir/module.h"

namespace ebb::analysis {

using namespace ir;

namespace {

bool passes_values(const Op& op) { return op.is(Kind::Select) || op.is(Kind::If) || op.is_loop(); }

// The Locals that are only loaded and stored, each time as the type that they hold.
llvm::DenseSet<const Value*> find_variables(const Block& body) {
  llvm::DenseSet<const Value*> variables;
  walk(body, [&](const Op& op) {
    if (op.is(Kind::Local)) variables.insert(op.result());
    const bool is_access =
        (op.is(Kind::Load) || op.is(Kind::Store)) && !op.attributes.punned && !op.attributes.raw_bits;
    for (Value* operand : llvm::drop_begin(op.operands, is_access || op.is(Kind::Offset) ? 1 : 0))
      variables.erase(root_of(operand));
  });
  walk(body, [&](const Op& op) {
    for (const Block* block : op.blocks)
      for (Value* yield : block->yields) variables.erase(root_of(yield));
  });
  return variables;
}

}  // namespace

bool is_own_object(const Value* root) {
  return root->op != nullptr &&
         llvm::is_contained({Kind::Local, Kind::Allocate, Kind::TapeAllocate, Kind::ShadowLocal, Kind::ShadowAllocate},
                            root->op->kind);
}

bool keeps_address(const Op& op, unsigned operand) {
  switch (op.kind) {
    case Kind::Store: return operand == 1;
    case Kind::Load:
    case Kind::Accumulate:
    case Kind::Offset:
    case Kind::Distance:
    case Kind::Copy:
    case Kind::Fill:
    case Kind::Free:
    case Kind::Eq:
    case Kind::Lt:
    case Kind::Le: return false;
    case Kind::Reloadable: return operand == 0;
    default: return !is_check(op);
  }
}

bool only_borrows(const Op& op) {
  return op.attributes.only_reads && llvm::all_of(op.results, [](const Value* result) {
           return result->type.is_floating() || result->type.size() < kPointer.size();
         });
}

Provenances::Provenances(const Block& body) {
  Values origins;
  std::vector<const void*> nullable;
  Values chosen;
  Values carried;
  Values leaked;
  const auto collect = [](Values& list, llvm::ArrayRef<Value*> values) {
    for (Value* value : values)
      if (value->type.is_pointer() && !root_of(value)->is_constant()) list.push_back(root_of(value));
  };
  collect(origins, body.arguments);
  collect(leaked, body.yields);
  const auto join = [&](Value* from, const void* to) {
    if (root_of(from)->is_zero()) return nullable.push_back(to);
    classes_.unionSets(root_of(from), to);
    if (root_of(from)->is_constant()) origins.push_back(root_of(from));
  };
  const llvm::DenseSet<const Value*> variables = find_variables(body);
  walk(body, [&](const Op& op) {
    if (passes_values(op)) collect(op.is_loop() ? carried : chosen, op.results);
    if (passes_values(op))
      return for_each_passed_within(op, [&](Value* from, const Value* to) {
        if (to->type.is_pointer()) join(from, to);
      });
    // A variable's operation stands for the pointers that it holds.
    if ((op.is(Kind::Load) || op.is(Kind::Store)) && variables.contains(root_of(op.operands[0]))) {
      Value* moved = op.is(Kind::Load) ? op.result() : op.operands[1];
      if (moved->type.is_pointer()) join(moved, root_of(op.operands[0])->op);
      return;
    }
    if (!op.is(Kind::Offset)) collect(origins, op.results);
    for (const auto [i, operand] : llvm::enumerate(op.operands))
      if (keeps_address(op, i) && !only_borrows(op) && !releases_shadow(op)) collect(leaked, operand);
    for (const Block* block : op.blocks) {
      collect(origins, block->arguments);
      collect(leaked, block->yields);
    }
  });

  const auto provenance = [&](const void* member) -> Provenance& {
    return provenances_[classes_.getOrInsertLeaderValue(member)];
  };
  for (Value* origin : origins) {
    Provenance& own = provenance(origin);
    own.origins.push_back(origin);
    own.is_own = own.is_own && is_own_object(origin);
    own.is_given = own.is_given && origin->op == nullptr && origin->block == &body;
  }
  for (const Value* variable : variables) provenance(variable->op).is_stored = true;
  for (const void* member : nullable) provenance(member).has_null = true;
  for (const Value* member : chosen) provenance(member).is_chosen = true;
  for (const Value* member : carried) provenance(member).is_carried = true;
  for (const Value* member : leaked) provenance(member).leaks = true;
}

const Provenance& Provenances::of(Value* pointer) const {
  static const Provenance unknown{.origins = {}, .leaks = true, .is_own = false, .is_given = false};
  const auto leader = classes_.findLeader(root_of(pointer));
  const auto found = leader != classes_.member_end() ? provenances_.find(*leader) : provenances_.end();
  return found != provenances_.end() ? found->second : unknown;
}

}  // namespace ebb::analysis
