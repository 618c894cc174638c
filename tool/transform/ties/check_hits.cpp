#include "transform/ties/check_hits.h"

#include "analysis/ties/caches.h"
#include "ir/cloner.h"

namespace ebb::transform {
namespace {

using namespace ir;

constexpr int kDeepestKey = 8;

class HitChecker : public Cloner {
 public:
  HitChecker(Builder& builder, const TieContext& context, const analysis::Caches& caches)
      : Cloner(builder), context_(context), caches_(caches) {}

 private:
  void visit(const Op& op) override {
    if (const Value* entered = caches_.entries.lookup(&op))
      b_.call(Intrinsic::NoteKey, {(*this)[entered], origin_of_key(entered)});
    const auto lookup = caches_.lookups.find(&op);
    if (lookup == caches_.lookups.end()) return Cloner::visit(op);
    const Value* key = lookup->second.key;
    const Op& test = op.operands[0]->op != nullptr ? *op.operands[0]->op : op;
    bind(op.results, rebuild_branch(op, [&](const Block& arm) {
           const Values operands{(*this)[key], origin_of_key(key)};
           b_.site = op.site;
           if (&arm == op.blocks[lookup->second.miss])
             b_.call(Intrinsic::NoteKey, operands);
           else
             b_.call({Intrinsic::RequireKey, {line_of(context_.describe, test)}}, operands);
           return clone_block(arm);
         }));
  }

  // A hash of how the key is computed, and from which of the caller's elements. Zero where that is not known.
  Value* origin_of_key(const Value* key) {
    Value* hash = hash_of(key, kDeepestKey);
    return hash != nullptr ? hash : b_.zero(Scalar::U64);
  }

  Value* hash_of(const Value* value, int depth) {
    const Op* op = value->op;
    Value* hash = b_.integer(Scalar::U64, op != nullptr ? 1 + static_cast<int>(op->kind) : 1);
    if (!context_.activity.is_varied(value)) return hash;
    if (op == nullptr || depth == 0 || (!op->is_pure() && !op->is(Kind::Load) && !op->is(Kind::Custom))) return nullptr;
    if (op->is(Kind::Load))
      return b_.cast(b_.make(Kind::Distance, kIndex, {(*this)[op->operands[0]], b_.zero(kPointer)}), Scalar::U64);
    for (const Value* operand : op->operands) {
      Value* part = hash_of(operand, depth - 1);
      if (part == nullptr) return nullptr;
      hash = b_.add(b_.mul(hash, b_.integer(Scalar::U64, 1'000'003)), part);
    }
    return hash;
  }

  const TieContext& context_;
  const analysis::Caches& caches_;
};

// What an earlier derivative has entered in a table has no derivative in this one.
class KeyForgetter : public Cloner {
 public:
  explicit KeyForgetter(Builder& builder) : Cloner(builder) { builder.call(Intrinsic::ForgetKeys, {}); }
};

}  // namespace

bool check_hits(const TieContext& context, Function& function) {
  const analysis::Caches caches = analysis::find_caches(function, context.activity, context.mod_ref);
  if (caches.lookups.empty()) return false;
  Program& program = context.module.program();
  rewrite<HitChecker>(program, function, /*hoist=*/false, context, caches);
  Function& entry = context.module.entry();
  if (!contains(entry.body(), [](const Op& op) { return op.calls(Intrinsic::ForgetKeys); }))
    rewrite<KeyForgetter>(program, entry, /*hoist=*/false);
  return true;
}

}  // namespace ebb::transform
