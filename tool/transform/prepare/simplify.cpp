#include "transform/prepare/simplify.h"

#include "analysis/memory/alias.h"
#include "compatibility.h"
#include "ir/cloner.h"
#include "ir/polynomial.h"

namespace ebb::transform {
namespace {

using namespace ir;

constexpr std::int64_t kMostUnrolledTrips = 9;
constexpr std::size_t kMostUnrolledOps = 100;
constexpr std::size_t kMostOpsUnrolledForLocals = 500;
constexpr std::size_t kMostSpeculatedOps = 3;
constexpr std::size_t kMostRememberedLoads = 48;
constexpr std::size_t kFarthestOverwrite = 16;
constexpr int kDeepestChoice = 4;

bool is_in_local(Value* pointer) {
  return root_of(pointer)->defined_by(Kind::Local) != nullptr && constant_offset(pointer);
}

// Whether unrolling the loop may let an array live in registers.
bool indexes_local(const Op& loop) {
  return contains(loop.body(), [&](const Op& op) {
    if (!op.is(Kind::Offset) || op.operands[0]->defined_by(Kind::Local) == nullptr) return false;
    const Polynomial bytes = Polynomial::offset_of(op.result());
    return bytes.varies_in(loop.body());
  });
}

bool is_cheap_arm(const Block* arm) {
  return arm->ops.size() <= kMostSpeculatedOps && llvm::all_of(arm->ops, [](const Op* op) {
           return is_speculatable(*op) && !op->is(Kind::Div) && !op->is(Kind::Quotient);
         });
}

// Such an arm could overflow if it were run needlessly, but not once it is widened.
bool only_computes_subscripts(const Block* arm) {
  return llvm::all_of(arm->ops, [](const Op* op) { return op->is_pure() && !op->is(Kind::Call); }) &&
         llvm::all_of(arm->yields,
                      [&](Value* yield) { return yield->type == kInt && !Polynomial::of(yield).varies_in(*arm); });
}

class Simplifier : public Cloner {
 public:
  Simplifier(Builder& builder, const Function& function, bool optimise)
      : Cloner(builder), aliasing_(function.body()), optimise_(optimise) {
    if (optimise) find_overwritten(function.body());
  }

 private:
  /// A value that memory is known to hold.
  struct Known {
    const Op* access;
    Value* address;
    Value* condition;
    Value* value;
  };

  void find_overwritten(const Block& block) {
    for (llvm::ArrayRef<Op*> ops = block.ops; !ops.empty();) {
      const Op& op = *consume_front(ops);
      for (const Block* nested : op.blocks) find_overwritten(*nested);
      if (!op.is(Kind::Store) || op.attributes.is_volatile) continue;
      for (const Op* later : ops.take_front(kFarthestOverwrite)) {
        if (later->is(Kind::Store) && later->operands[0] == op.operands[0] &&
            later->operands[1]->type == op.operands[1]->type && later->attributes == op.attributes)
          overwritten_.insert(&op);
        const bool reads = later->is(Kind::Load) || later->is(Kind::Accumulate);
        if (reads ? aliasing_.may_overlap(op, *later)
                  : !later->is(Kind::Store) && (!later->is_pure() || later->may_throw() || !later->blocks.empty()))
          break;
      }
    }
  }

  void visit(const Op& op) override {
    if (overwritten_.contains(&op)) return;
    if (op.is(Kind::Load) && !op.is_pure() && !op.attributes.is_volatile)
      return bind(op.result(), load(op, (*this)[op.operands[0]]));
    if (op.is(Kind::Address) && !op.is_pure()) return bind(op.result(), address_in_thread(op));
    if (op.is(Kind::Accumulate) && ((*this)[op.operands[1]]->is_zero() || add_to_known(op))) return;
    if (op.is(Kind::Fill) && repeats_last(op)) return;
    if (op.is(Kind::Free) && (*this)[op.operands[0]]->is_zero()) return;
    // The product is the square, correctly rounded.
    if (optimise_ && is_power(op) && op.operands[1]->equals(2))
      return bind(op.result(), b_.mul((*this)[op.operands[0]], (*this)[op.operands[0]]));
    if (optimise_ && op.is(Kind::Call) && op.is_pure() && may_trap(op) && !op.may_throw())
      return bind(op.result(), guarded_call(op));
    if (op.is(Kind::If)) {
      branch(op);
    } else if (op.is_loop()) {
      forget_clobbered(op);
      loop(op);
    } else if (op.is(Kind::Store)) {
      return store(op, (*this)[op.operands[0]]);
    } else if (!op.blocks.empty()) {
      // A cleanup or a pullback runs later, when memory has changed.
      auto outer = std::exchange(known_, {});
      Cloner::visit(op);
      known_ = std::move(outer);
    } else {
      Cloner::visit(op);
    }
    if (!op.is_pure()) forget_clobbered(op);
  }

  bool repeats_last(const Op& op) const {
    const Op* last = b_.block().ops.empty() ? nullptr : b_.block().ops.back();
    return last != nullptr && last->kind == op.kind && last->operands == (*this)[op.operands];
  }

  void forget_clobbered(const Op& writer) {
    llvm::erase_if(known_, [&](const Known& known) {
      return !b_.in_scope(known.value) || aliasing_.may_clobber(writer, *known.access);
    });
  }

  void remember(const Known& known) {
    if (known_.size() == kMostRememberedLoads) known_.erase(known_.begin());
    known_.push_back(known);
  }

  // Gives the choice, if the pointer is one that keeps a variable in memory.
  static const Op* choice_of_variable(const Value* pointer) {
    const Op* choice = pointer->defined_by(Kind::Select);
    return choice != nullptr && (is_in_local(choice->operands[1]) || is_in_local(choice->operands[2])) ? choice
                                                                                                       : nullptr;
  }

  void store(const Op& op, Value* address) {
    Value* value = (*this)[op.operands[1]];
    const bool is_ordinary = !op.attributes.is_volatile && address->defined_by(Kind::Detach) == nullptr;
    // The reverse of `y[k] += ...` takes an adjoint, and puts it back.
    if (optimise_ && is_ordinary && value->type.linear && recall(address, value->type, nullptr) == value) return;
    forget_clobbered(op);
    if (const Op* choice = choice_of_variable(address)) {
      const auto arm = [&](unsigned i) {
        b_.store(choice->operands[i], value, op.attributes);
        return Values{};
      };
      b_.branch(choice->operands[0], [&] { return arm(1); }, [&] { return arm(2); });
      return;
    }
    b_.store(address, value, op.attributes);
    if (is_ordinary) remember({&op, address, nullptr, value});
  }

  // Adding to an adjoint that has just been cleared is a store.
  bool add_to_known(const Op& op) {
    Value* address = (*this)[op.operands[0]];
    Value* added = (*this)[op.operands[1]];
    const auto is_cleared = [&](const Known& known) {
      return known.address == address && known.value == b_.zero(added->type);
    };
    if (llvm::none_of(known_, is_cleared)) return false;
    store(op, address);
    return true;
  }

  // Where its condition is false, a conditional load's result is never used.
  Value* recall(Value* address, Type type, Value* condition, int depth = 0) {
    for (const Known& known : known_)
      if (known.address == address && known.value->type == type &&
          (known.condition == nullptr || known.condition == condition) && b_.in_scope(known.value))
        return known.value;
    // As std::max does, the program may have compared two values in order to choose between their addresses.
    const Op* choice = depth < kDeepestChoice ? address->defined_by(Kind::Select) : nullptr;
    Value* yes = choice != nullptr ? recall(choice->operands[1], type, condition, depth + 1) : nullptr;
    Value* no = yes != nullptr ? recall(choice->operands[2], type, condition, depth + 1) : nullptr;
    return no != nullptr ? b_.select(choice->operands[0], yes, no) : nullptr;
  }

  Value* load(const Op& op, Value* address) {
    const Type type = op.result()->type;
    Value* condition = op.operands.size() > 1 ? (*this)[op.operands[1]] : nullptr;
    if (const Op* choice = choice_of_variable(address)) {
      const auto arm = [&](unsigned i) { return Values{b_.load(type, choice->operands[i], op.attributes, condition)}; };
      return b_.branch(choice->operands[0], [&] { return arm(1); }, [&] { return arm(2); }).front();
    }
    if (Value* value = recall(address, type, condition)) return value;
    const unsigned depth = optimise_ ? hoisted_depth(op, address, condition) : b_.depth();
    const Builder::At at(b_, depth);
    Value* value = b_.load(type, address, op.attributes, condition);
    remember({&op, address, condition, value});
    return value;
  }

  Value* guarded_call(const Op& op) {
    Value* condition = nullptr;
    const Builder::At at(b_, hoisted_depth(op, (*this)[op.operands], condition));
    if (condition == nullptr) return clone(op).front();
    return b_.branch(condition, [&] { return clone(op); }, [&] { return Values{b_.zero(op.result()->type)}; }).front();
  }

  // How far out a load or a pure call can go. One that might fault is made conditional on the loops that it leaves
  // being entered.
  unsigned hoisted_depth(const Op& op, llvm::ArrayRef<Value*> operands, Value*& condition) {
    const bool is_load = op.is(Kind::Load);
    const bool is_safe = is_load && analysis::is_dereferenceable(operands.front(), op.result()->type.size());
    const auto depth_of = [](const Value* value) {
      return value == nullptr || value->is_constant() ? 0 : value->block->depth;
    };
    unsigned lowest = 0;
    for (const Value* operand : operands) lowest = std::max(lowest, depth_of(operand));
    unsigned best = b_.depth();
    for (unsigned depth = b_.depth(); depth > std::max(lowest, depth_of(condition)); --depth) {
      const Builder::Level level = b_.level(depth);
      if (!is_safe && (!level.is_loop || level.may_have_left)) break;
      if (!level.is_loop && level.condition == nullptr) break;
      if (!level.is_loop) continue;
      if (is_load && aliasing_.may_clobber(*loops_.lookup(level.block), op)) break;
      best = depth - 1;
      if (is_safe || level.lower == nullptr) continue;
      const Builder::At at(b_, best);
      Value* runs = b_.compare(Kind::Lt, level.lower, level.upper);
      condition = condition != nullptr ? b_.binary(Kind::And, condition, runs) : runs;
    }
    return best;
  }

  // The address of a thread's own variable is shared and hoisted as a pure value is, but within one share of a team.
  Value* address_in_thread(const Op& op) {
    const auto is_share = [&](unsigned depth) {
      const Op* loop = loops_.lookup(b_.level(depth).block);
      return loop != nullptr && loop->attributes.team;
    };
    unsigned share = b_.depth();
    unsigned best = share;
    for (; share > 0 && !is_share(share); --share)
      if (b_.level(share).is_loop) best = share - 1;
    Value*& known = thread_addresses_[{b_.level(share).block, op.attributes.global}];
    if (known != nullptr && b_.in_scope(known)) return known;
    const Builder::At at(b_, best);
    return known = clone(op).front();
  }

  Values arm(const Block& block) {
    auto before = known_;
    Values yields = clone_block(block);
    known_ = std::move(before);
    // An early return leaves a choice, made before the branch, that each arm has decided.
    for (Value*& yield : yields)
      if (const Op* choice = yield->defined_by(Kind::Select); choice != nullptr && b_.known(choice->operands[0]))
        yield = b_.select(choice->operands[0], choice->operands[1], choice->operands[2]);
    return yields;
  }

  void branch(const Op& op) {
    Value* condition = (*this)[op.operands[0]];
    const Op* parent = op.parent->parent;
    const bool tests_loop = parent != nullptr && parent->is(Kind::Loop);
    if (const auto decided = b_.known(condition)) return bind(op.results, clone_block(*op.blocks[*decided ? 0 : 1]));
    // What follows a check that throws need not be nested in it.
    for (const unsigned i : {0U, 1U}) {
      const Block& other = *op.blocks[1 - i];
      if (!op.blocks[i]->diverges() || (other.ops.empty() && op.results.empty())) continue;
      b_.when(i == 0 ? condition : b_.logical_not(condition), [&] { arm(*op.blocks[i]); });
      return bind(op.results, clone_block(other));
    }
    if (!tests_loop && llvm::all_of(op.blocks, is_cheap_arm)) {
      const Values yes = clone_block(*op.blocks[0]);
      const Values no = clone_block(*op.blocks[1]);
      for (const auto [i, result] : llvm::enumerate(op.results)) bind(result, b_.select(condition, yes[i], no[i]));
      return;
    }
    if (!tests_loop && llvm::all_of(op.blocks, only_computes_subscripts)) {
      const auto widened = [&](Value* yield) {
        return Polynomial::of(yield).build(b_, [&](Value* factor) { return (*this)[factor]; });
      };
      for (auto [result, yes, no] : llvm::zip_equal(op.results, op.blocks[0]->yields, op.blocks[1]->yields))
        bind(result, b_.cast(b_.select(condition, widened(yes), widened(no)), kInt, /*exact=*/true));
      return;
    }
    bind(op.results, rebuild_branch(op, [&](const Block& block) { return arm(block); }));
  }

  bool unroll(const Op& op) {
    Value* lower = (*this)[op.operands[0]];
    const auto trips = (Polynomial::of((*this)[op.operands[1]]) - Polynomial::of(lower)).as_constant();
    if (!trips) return false;
    const std::size_t budget = indexes_local(op) ? kMostOpsUnrolledForLocals : kMostUnrolledOps;
    const bool is_short = optimise_ && *trips <= kMostUnrolledTrips && *trips * size_of(op.body()) <= budget;
    if ((*trips > 1 && !is_short) || op.attributes.fused) return false;
    Values carried = (*this)[op.initial()];
    for (std::int64_t trip = 0; trip < *trips; ++trip) {
      carried.insert(carried.begin(), b_.add(lower, b_.index(op.attributes.descending ? *trips - 1 - trip : trip)));
      carried = clone_block(op.body(), carried);
      // The same operations are about to stand for other addresses.
      forget_clobbered(op);
      llvm::erase_if(known_, [&](const Known& known) { return op.body().encloses(known.access->operands[0]); });
    }
    bind(op.results, carried);
    return true;
  }

  void loop(const Op& op) {
    if (op.is(Kind::For) && unroll(op)) return;
    Values state = (*this)[op.initial()];
    if (op.is(Kind::Loop) && op.body().yields.front()->is_zero())
      return bind(op.results, llvm::ArrayRef<Value*>(clone_block(op.body(), state)).drop_front());

    // A carried value that never changes is not carried.
    llvm::SmallVector<unsigned, 4> changing;
    for (const auto [i, next] : llvm::enumerate(op.next()))
      if (next != op.carried()[i] && next != op.initial()[i]) changing.push_back(i);
    const auto pick = [&](llvm::ArrayRef<Value*> all) {
      return llvm::map_to_vector<4>(changing, [&](unsigned i) { return all[i]; });
    };
    const auto place = [&](llvm::ArrayRef<Value*> changed) {
      for (auto [i, value] : llvm::zip_equal(changing, changed)) state[i] = value;
    };
    const unsigned indices = op.is(Kind::For) ? 1 : 0;
    const auto before = known_;
    place(rebuild_loop(op, pick(state), [&](llvm::ArrayRef<Value*> given) {
      loops_[&b_.block()] = &op;
      place(given.drop_front(indices));
      Values arguments(given.take_front(indices));
      arguments.append(state);
      const Values all = clone_block(op.body(), arguments);
      Values yields(all.begin(), all.begin() + (1 - indices));
      yields.append(pick(llvm::ArrayRef(all).drop_front(1 - indices)));
      return yields;
    }));
    known_ = before;
    bind(op.results, state);
  }

  analysis::Aliasing aliasing_;
  bool optimise_;
  std::vector<Known> known_;
  llvm::DenseMap<std::pair<const Block*, const Global*>, Value*> thread_addresses_;
  llvm::DenseSet<const Op*> overwritten_;          ///< Stores whose values nothing can read.
  llvm::DenseMap<const Block*, const Op*> loops_;  ///< The original of each loop being built.
};

}  // namespace

bool is_power(const Op& op) {
  return mathematics_of(op).is_power && op.operands.size() == 2 && op.operands[0]->type == op.result()->type;
}

void simplify(Program& program, Function& function, bool optimise) {
  const Function original = function;
  rewrite<Simplifier>(program, function, optimise, original, optimise);
}

}  // namespace ebb::transform
