#include "frontend/lower/catching.h"

#include "ir/cloner.h"

namespace ebb::frontend {

using namespace ir;

namespace {

bool throws_floats(const Function& function) {
  if (!function.native) return false;
  const Native& native = *function.native;
  return native.origin == Origin::Runtime && native.never_returns &&
         (llvm::any_of(function.parameters, [](Type type) { return type.is_floating(); }) ||
          llvm::any_of(native.parameters, [](const ParameterModRef& reach) { return reach.reads_floats; }));
}

}  // namespace

class Catching::Expander : public Cloner {
 public:
  Expander(Builder& builder, Catching& catching) : Cloner(builder), catching_(catching) {}

  /// The block's yields, which are zeros if it threw, and then whether it did.
  Values expand(const Block& block, llvm::ArrayRef<Value*> arguments = {}) {
    bind(block.arguments, arguments);
    return expand_rest(block, block.ops, {});
  }

  void keep(llvm::ArrayRef<Value*> values) { bind(values, values); }

 private:
  using Cleanups = llvm::SmallVector<const Op*, 4>;

  // An OnUnwind ends in its own block, so each is dismissed before a branch, and armed again in the arm that goes on.
  Values expand_rest(const Block& block, llvm::ArrayRef<Op*> ops, Cleanups armed) {
    const auto leave = [&](bool threw) {
      Values yields = llvm::map_to_vector<4>(block.yields, [&](const Value* yield) { return b_.zero(yield->type); });
      yields.push_back(b_.boolean(threw));
      return yields;
    };
    for (const Op* cleanup : armed) visit(*cleanup);
    while (!ops.empty()) {
      const Op& op = *consume_front(ops);
      b_.site = op.site;
      if (catching_.may_throw(op)) {
        Value* threw = attempt(op);
        for (const Op* cleanup : llvm::reverse(armed)) b_.append(Kind::Dismiss, {}, {(*this)[cleanup->result()]});
        const auto unwind = [&] {
          for (const Op* cleanup : llvm::reverse(armed)) clone_block(cleanup->body());
          return leave(true);
        };
        return b_.branch(threw, unwind, [&] { return expand_rest(block, ops, armed); });
      }
      if (op.is(Kind::OnUnwind)) armed.push_back(&op);
      if (op.is(Kind::Dismiss)) llvm::erase(armed, op.operands[0]->op);
      visit(op);
      if (b_.block().diverges()) return leave(false);
    }
    Values yields = (*this)[block.yields];
    yields.push_back(b_.boolean(false));
    return yields;
  }

  // Gives whether the operation threw.
  Value* attempt(const Op& op) {
    Values results;
    if (op.is(Kind::Call)) {
      const Function& callee = *op.attributes.callee;
      if (callee.native->origin == Origin::Exported) {
        Site site = op.site != nullptr ? *op.site : Site{};
        site.on_throw = OnThrow::Hold;
        b_.site = b_.program().add(site);
      }
      results = b_.call(catching_.variant(callee), (*this)[op.operands], op.attributes);
      results.push_back(!callee.native->never_returns ? b_.call(Intrinsic::LastCallThrew, {}) : b_.boolean(true));
      b_.site = op.site;
    } else if (op.is(Kind::Allocate)) {
      Attributes attributes = op.attributes;
      attributes.callee = &catching_.variant(*attributes.callee);
      const Values operands = (*this)[op.operands];
      Value* block = b_.append(op.kind, {kPointer}, operands, attributes)->result();
      // Testing the pointer keeps the allocation from being moved or removed.
      results = {block,
                 b_.binary(Kind::And, b_.logical_not(b_.cast(block, kBool)), b_.call(Intrinsic::LastCallThrew, {}))};
    } else if (op.is(Kind::If)) {
      results = rebuild_branch(op, [&](const Block& arm) { return expand(arm); });
    } else {
      Values initial = (*this)[op.initial()];
      initial.push_back(b_.boolean(false));
      results = rebuild_loop(op, initial, [&](llvm::ArrayRef<Value*> given) {
        const auto iterate = [&] { return expand(op.body(), given.drop_back()); };
        // A Loop stops on the zero that it yields. A For idles to its end.
        return op.is(Kind::Loop) ? iterate()
                                 : b_.branch(given.back(), [&] { return Values(given.drop_front()); }, iterate);
      });
    }
    bind(op.results, llvm::ArrayRef(results).drop_back());
    return results.back();
  }

  Catching& catching_;
};

Value* Catching::expand(Builder& builder, const Block& block) {
  Expander expander(builder, *this);
  expander.keep(free_values(block));
  return expander.expand(block).back();
}

void Catching::end(const Function& function) {
  unfinished_.erase(&function);
  if (Function* waiting = variants_.lookup(&function)) define(*waiting, function);
}

bool Catching::may_throw(const Op& op) {
  if (op.is(Kind::Call) || op.is(Kind::Allocate)) return may_throw(*op.attributes.callee);
  return (op.is(Kind::If) || op.is_loop()) && llvm::any_of(op.blocks, [&](const Block* block) {
           return llvm::any_of(block->ops, [&](const Op* nested) { return may_throw(*nested); });
         });
}

bool Catching::may_throw(const Function& function) {
  if (!function.native || !function.native->may_throw) return false;
  // A function that is asked about again, through recursion, is taken to throw.
  if (!may_throw_.try_emplace(&function, true).second) return may_throw_[&function];
  const bool throws =
      !function.has_body() || llvm::any_of(function.body().ops, [&](const Op* op) { return may_throw(*op); });
  return may_throw_[&function] = throws;
}

const Function& Catching::variant(const Function& function) {
  if (const Function* known = variants_.lookup(&function)) return *known;
  if (Instance intrinsic = function.intrinsic) {
    intrinsic.catches = true;
    return *program_.intrinsic(intrinsic, function.parameters, function.results);
  }
  Function& made = program_.add(function);
  variants_[&function] = &made;
  originals_[&made] = &function;
  may_throw_[&made] = false;
  auto native = std::make_shared<Native>(*function.native);
  native->catches = true;
  // Ebb's own checks in a body still throw.
  native->may_throw = function.has_body() || unfinished_.contains(&function);
  native->never_returns = false;
  native->pure = false;
  made.native = std::move(native);
  if (const InlinedRule* rule = function.rule()) {
    const Function* reverse = &variant_of_rule(*rule->reverse);
    made.treatment = InlinedRule{reverse, rule->forward != rule->reverse ? &variant_of_rule(*rule->forward) : reverse};
  }
  if (const Function* expansion = function.expansion())
    std::get<TrackedRule>(made.treatment).expansion = &variant(*expansion);
  if (!unfinished_.contains(&function)) define(made, function);
  return made;
}

const Function& Catching::variant_of_rule(const Function& rule) {
  Function& made = program_.add(rule);
  define(made, rule);
  return made;
}

void Catching::define(Function& variant, const Function& function) {
  if (throws_floats(function))
    variant.treatment = Refusal{nullptr, kActiveException};
  else if (function.refusal() != nullptr || variant.refusal() != nullptr)
    variant.treatment = function.treatment;
  if (!function.has_body()) return;
  Builder builder(program_, function.parameters);
  Values results = Expander(builder, *this).expand(function.body(), builder.parameters());
  builder.call(Intrinsic::SetLastCallThrew, {results.pop_back_val()});
  variant.definition = builder.finish(results);
}

}  // namespace ebb::frontend
