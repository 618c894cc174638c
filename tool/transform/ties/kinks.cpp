#include "transform/ties/kinks.h"

#include "analysis/ties/quantities.h"
#include "ir/cloner.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::Kink;

struct Follower {
  Kink kink;
  Kink leader;

  bool follows_sign_bit() const { return leader.reads_sign() && kink.signed_zero != nullptr; }
};

using Followers = llvm::MapVector<const Op*, Follower>;

class Flipper : public Cloner {
 public:
  Flipper(Builder& builder, const Followers& followers) : Cloner(builder), followers_(followers) {}

 private:
  void visit(const Op& op) override {
    const auto* found = followers_.find(&op);
    if (found == followers_.end()) return Cloner::visit(op);
    const auto& [kink, leader] = found->second;
    const auto compare = [&](Kind kind) { return b_.make(kind, kBool, (*this)[op.operands], op.attributes); };
    if (!found->second.follows_sign_bit()) return bind(op.result(), compare(op.is(Kind::Lt) ? Kind::Le : Kind::Lt));
    Value* is_negative = sign_bit(*leader.test, (*this)[kink.signed_zero]);
    Value* holds = kink.is_reversed != leader.is_below() ? b_.logical_not(is_negative) : is_negative;
    Value* is_tie = b_.make(Kind::Eq, kBool, (*this)[op.operands], {.settled = true});
    bind(op.result(), b_.binary(Kind::Or, compare(Kind::Lt), b_.binary(Kind::And, is_tie, holds)));
  }

  // By the program's own call, of signbit or of copysign.
  Value* sign_bit(const Op& reader, Value* value) {
    const Type type = reader.result()->type;
    Values arguments(reader.operands.size() - 1, b_.number(value->type, 1));
    arguments.push_back(value);
    Value* read = b_.make(Kind::Call, type, arguments, reader.attributes);
    return b_.make(type.is_floating() ? Kind::Lt : Kind::Ne, kBool, {read, b_.zero(type)}, {.settled = true});
  }

  const Followers& followers_;
};

}  // namespace

bool align_kinks(const TieContext& context, Function& function) {
  Followers followers;
  for (const auto& [leader, comparisons] : analysis::find_kinks(function, context.activity, context.module.form))
    for (const Kink& kink : comparisons)
      if (const Follower follower{kink, leader};
          kink.is_free && (follower.follows_sign_bit() || kink.is_below() != leader.is_below()))
        followers.insert({kink.test, follower});
  for (const Op* comparison : llvm::make_first_range(followers))
    context.module.program().remark_on_tie(*comparison,
                                           "at a tie, this takes one side with another test of its quantity");
  if (!followers.empty()) rewrite<Flipper>(context.module.program(), function, /*hoist=*/false, followers);
  return !followers.empty();
}

}  // namespace ebb::transform
