#include "analysis/ties/equalities.h"

#include "analysis/ties/tallies.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::analysis {
namespace {

using namespace ir;

constexpr int kDeepestExpression = 6;
constexpr std::size_t kLargestSearch = 400;

bool is_arithmetic(const Op& op) {
  return llvm::is_contained({Kind::Add, Kind::Sub, Kind::Mul, Kind::Div, Kind::Neg, Kind::Cast, Kind::Custom},
                            op.kind) ||
         mathematics_of(op).is_continuous;
}

/// One comparison, and the path that the program takes where its sides differ.
class Classifier {
 public:
  Classifier(Module& module, const Function& function, const Activity& activity, const ModRef& mod_ref,
             const Outline& outline, Equality& found)
      : module_(module),
        function_(function),
        activity_(activity),
        mod_ref_(mod_ref),
        outline_(outline),
        found_(found),
        control_(found.control),
        sides_(found.test->operands) {
    if (const Op* difference = sides_[0]->defined_by(Kind::Sub); difference != nullptr && sides_[1]->equals(0))
      sides_ = difference->operands;
    for (const Op* choice : control_.choices) gather(*choice);
  }

  bool run() {
    const bool may_have_key = found_.purpose != Equality::Purpose::Side && !is_tally() &&
                              !(control_.choices.empty() && control_.exits.empty());
    if (!may_have_key || !(is_key(sides_[0], sides_[1]) || is_key(sides_[1], sides_[0]))) return is_short_cut();
    found_.purpose = Equality::Purpose::Key;
    // The paths may differ in a flag, a version or a count of misses.
    llvm::erase_if(found_.control.results, [&](const Value* result) {
      return !result->type.is_floating() &&
             (result->type.is_bool() || result->type.is_pointer() || !reaches_data(result));
    });
    return true;
  }

 private:
  bool varies(const Value* value) const { return may_vary(value, activity_, module_.form); }

  bool is_tally() const { return found_.test != control_.comparison; }

  void gather(const Op& choice) {
    for (const unsigned arm : control_.arms(choice, found_.general)) {
      for (const Value* result : choice.results) {
        given_.emplace_back(result, arm);
        const Value* general = alternative(choice, arm, result->index);
        const Value* special = alternative(choice, 1 - arm, result->index);
        // What both paths carry along is no use of it, unless it is what is compared, as in `x == 1 ? x : x * x`.
        const bool is_compared = general != special && llvm::is_contained(sides_, special);
        use(general, is_compared ? nullptr : special, kDeepestExpression);
      }
      if (!choice.is(Kind::If)) continue;
      walk_forward(*choice.blocks[arm], [&](const Op& op) {
        general_.insert(&op);
        for (const Value* operand : op.operands) use(operand, nullptr, kDeepestExpression);
      });
    }
  }

  // The arithmetic of a cheap arm has moved out of it.
  void use(const Value* value, const Value* special, int depth) {
    if (value == special || value->is_constant() || !used_.insert(value) || depth == 0) return;
    if (value->op != nullptr && (is_arithmetic(*value->op) || value->op->is(Kind::Select)))
      for (const Value* input : inputs_of(*value->op)) use(input, special, depth - 1);
  }

  // ---- Short cuts ----

  // A tie may hold all round the point, as that of a maximum with its winner does. The paths could then agree by
  // chance, but not if the general one is a function of all that is compared.
  bool is_used(const Value* value, int depth) const {
    if (!varies(value) || llvm::any_of(used_, [&](const Value* other) { return is_same(value, other); })) return true;
    const Op* op = value->op;
    if (op == nullptr || depth == 0) return false;
    if (op->is(Kind::Load)) return is_scan() && is_array_used(op->operands[0]);
    if (op->is(Kind::For)) return reads_only_used_arrays(*op);
    return is_arithmetic(*op) &&
           llvm::all_of(inputs_of(*op), [&](const Value* input) { return is_used(input, depth - 1); });
  }

  // It tests one element of an array, for a choice on the whole.
  bool is_scan() const {
    return is_tally() || !control_.exits.empty() || control_.first->parent != control_.last->parent;
  }

  bool is_array_used(const Value* element) const {
    const PointsTo& points_to = mod_ref_.points_to();
    return llvm::any_of(used_, [&](const Value* value) {
      return value->type.is_pointer() && points_to.objects(value).intersects(points_to.objects(element));
    });
  }

  // As a norm does.
  bool reads_only_used_arrays(const Op& loop) const {
    return !contains(loop.body(), [&](const Op& op) {
      return op.is(Kind::Load) && varies(op.result()) && !is_array_used(op.operands[0]);
    });
  }

  bool is_short_cut() {
    found_.control.take_in_products(outline_);
    for (const Value* factor : control_.factors) use(factor, nullptr, kDeepestExpression);
    for (const Op* op : found_.control.extend(outline_))
      is_or_contains(*op, [&](const Op& nested) {
        for (const Value* operand : nested.operands)
          if (operand->type.is_pointer()) used_.insert(operand);
        return false;
      });
    // Without another exit, it is all that keeps the loop within its arrays.
    const auto is_counted = [](const Op* loop) { return has_counter(*loop); };
    const auto counts = [&](unsigned i) {
      return is_used(sides_[i], kDeepestExpression) || (!varies(sides_[1 - i]) && replaces(sides_[1 - i], sides_[i]));
    };
    if (control_.is_remembered || !llvm::all_of(control_.exits, is_counted) || !counts(0) || !counts(1)) return false;
    for (const Value* side : found_.test->operands) use(side, nullptr, kDeepestExpression);
    for (const Value* value : used_)
      if (value->defined_by(Kind::Custom) != nullptr && outline_.precedes(*value->op, *control_.first) &&
          holder_in(*value->block, *control_.first) != nullptr)
        found_.rules.insert(value->op);
    return true;
  }

  // ---- Keys ----

  bool is_key(const Value* fresh, const Value* kept) const {
    // A constant may be a mark, such as that of an element which has been taken.
    if (!varies(fresh) && (fresh->is_constant() || is_used(kept, 0))) return false;
    // A loop that compares arrays ends at their first difference. One that ends at a tie is a search or a fixed point.
    const auto compares_arrays = [&](const Op* loop) {
      return control_.leaning(loop->body().yields[0], found_.general) == false &&
             !contains(loop->body(), [](const Op& op) { return writes_of(op) != Writes::Nothing; });
    };
    const Op* load = kept->defined_by(Kind::Load);
    return llvm::all_of(control_.exits, compares_arrays) && replaces(fresh, kept) && !accumulates() &&
           !follows_loop(load != nullptr ? load->operands[0] : kept) && !calls_back();
  }

  // Whether the general path puts one side in the place of the other.
  bool replaces(const Value* fresh, const Value* kept) const {
    const bool is_chosen = llvm::any_of(given_, [&](const auto& given) {
      const auto& [result, arm] = given;
      return is_same(alternative(*result->op, arm, result->index), fresh) &&
             is_same(alternative(*result->op, 1 - arm, result->index), kept);
    });
    const Op* load = kept->defined_by(Kind::Load);
    // The test may have taken the value straight from the store that put it there.
    const auto is_overwritten = [&](const Uses::Use& use) {
      return use.block == nullptr && use.op->is(Kind::Store) && outline_.precedes(*use.op, *control_.first) &&
             llvm::any_of(general_, [&](const Op* op) {
               return op->is(Kind::Store) && is_same_address(op->operands[0], use.op->operands[0]) &&
                      is_same(op->operands[1], fresh);
             });
    };
    return is_chosen || llvm::any_of(outline_.uses_of(kept), is_overwritten) ||
           (load != nullptr && is_replaced(*load, fresh));
  }

  bool is_replaced(const Op& load, const Value* fresh) const {
    const PointsTo& points_to = mod_ref_.points_to();
    Value* place = load.operands[0];
    return contains(function_.body(), [&](const Op& op) {
      if (op.is(Kind::Store) && is_same_address(op.operands[0], place)) return is_same(op.operands[1], fresh);
      if (!general_.contains(&op) || (control_.exits.empty() && !op.is(Kind::Copy))) return false;
      if (control_.exits.empty()) return root_of(op.operands[0]) == root_of(place);
      const Op* source = fresh->defined_by(Kind::Load);
      const Effects effects = mod_ref_.of(op);
      const Op* copied = op.is(Kind::Store) ? op.operands[1]->defined_by(Kind::Load) : &op;
      return source != nullptr && copied != nullptr && effects.written.floats.intersects(points_to.objects(place)) &&
             mod_ref_.of(*copied).read.floats.intersects(points_to.objects(source->operands[0]));
    });
  }

  // Whether an integer or a pointer bears on floating values, which a count of misses or a version does not.
  bool reaches_data(const Value* start) const {
    llvm::SetVector<const Value*> seen;
    seen.insert(start);
    for (std::size_t i = 0; i < seen.size() && i < kLargestSearch; ++i) {
      if (seen[i]->type.is_floating() || seen[i]->type.is_pointer()) return true;
      for (const Uses::Use& use : outline_.uses_of(seen[i])) {
        if (use.op == nullptr) return true;
        if (use.block != nullptr || use.op->is_loop())
          for_each_passed_within(*use.op, [&](const Value* from, const Value* to) {
            if (from == seen[i]) seen.insert(to);
          });
        else if (use.op->is_pure() && !use.op->result()->type.is_bool())
          seen.insert(use.op->result());
      }
    }
    return false;
  }

  // Whether running the general path once more than the program does could change its results.
  bool accumulates() const {
    const auto is_sum = [&](const auto& given) {
      const Value* result = given.first;
      const Value* general = alternative(*result->op, given.second, result->index);
      const Value* special = alternative(*result->op, 1 - given.second, result->index);
      if (general == special || result->type.is_bool() || (general->is_constant() && !result->type.is_floating()))
        return false;
      if (result->type.is_integer()) return reaches_data(result);
      if (result->type.is_pointer()) return is_advanced(general, special, kDeepestExpression);
      return !special->is_constant() && depends(general, [&](const Value* value) { return value == special; });
    };
    return llvm::any_of(given_, is_sum) || llvm::any_of(general_, [&](const Op* op) { return adds_to_state(*op); });
  }

  // As the end of a vector is by push_back.
  static bool is_advanced(const Value* pointer, const Value* old, int depth) {
    const Op* op = pointer->op;
    if (op == nullptr || depth == 0) return false;
    if (op->is(Kind::Offset))
      return root_of(op->operands[0]) == root_of(const_cast<Value*>(old)) && pointer != old && !old->is_constant() &&
             constant_offset(pointer) > constant_offset(old);
    return (op->is(Kind::If) || op->is(Kind::Select)) && llvm::any_of(std::array{0U, 1U}, [&](unsigned arm) {
             return is_advanced(alternative(*op, arm, pointer->index), old, depth - 1);
           });
  }

  static bool is_update(const Op& op) {
    return op.is(Kind::Store) &&
           depends(op.operands[1], [&](const Value* value) { return is_loaded_from(value, op.operands[0]); });
  }

  bool adds_to_state(const Op& op) const {
    if (!is_update(op) || general_.contains(root_of(op.operands[0])->op)) return false;
    const auto resets = [&](const Op* other) {
      Value* address = written_address(*other);
      // A vector that is full gets a new end, in another arm.
      if (op.operands[1]->type.is_pointer() && holder_in(*other->parent, op) == nullptr) return false;
      return address != nullptr && outline_.precedes(*other, op) && !is_update(*other) &&
             (is_same_address(address, op.operands[0]) ||
              (root_of(address) == root_of(op.operands[0]) && !(other->is(Kind::Store) && constant_offset(address))));
    };
    const auto is_read_as_data = [&](const Op& other) {
      return other.is(Kind::Load) && is_same_address(other.operands[0], op.operands[0]) && reaches_data(other.result());
    };
    return llvm::none_of(general_, resets) &&
           (!op.operands[1]->type.is_integer() || contains(function_.body(), is_read_as_data));
  }

  // What a cache holds depends on its keys alone. A loop that looks for runs of equal values also uses their places.
  bool follows_loop(const Value* place) const {
    const Op* loop = control_.last->parent->parent;
    while (loop != nullptr && !loop->is_loop()) loop = loop->parent->parent;
    if (loop == nullptr || (place->type.is_pointer() && control_.exits.empty() && loop->body().encloses(place)))
      return false;
    const auto is_compared = [&](const Value* value) {
      return llvm::any_of(outline_.uses_of(value), [](const Uses::Use& use) {
        return use.block == nullptr && (use.op->is(Kind::Eq) || use.op->is(Kind::Ne));
      });
    };
    const auto is_foreign = [&](const Value* value) {
      if (!value->type.is_floating() || !loop->body().encloses(value) || is_compared(value) ||
          llvm::any_of(sides_, [&](const Value* side) { return is_same(side, value); }))
        return false;
      const Op* op = value->op;
      if (op == nullptr || !(op->is(Kind::Load) || op->is(Kind::Cast))) return false;
      return depends(op->operands[0],
                     [&](const Value* source) { return source->block == &loop->body() && !source->op; });
    };
    return llvm::any_of(used_, is_foreign);
  }

  // A recursion that relied on its hits would take exponential time.
  bool calls_back() const {
    llvm::SetVector<const Function*> reached;
    const auto note = [&](const Op& op) {
      if (calls_body(op)) reached.insert(&module_.version(*op.attributes.callee));
    };
    for (const Op* op : general_) note(*op);
    for (std::size_t i = 0; i < reached.size() && !reached.contains(&function_); ++i)
      walk_forward(reached[i]->body(), note);
    return reached.contains(&function_);
  }

  Module& module_;
  const Function& function_;
  const Activity& activity_;
  const ModRef& mod_ref_;
  const Outline& outline_;
  Equality& found_;
  const Control& control_;
  Values sides_;
  llvm::SetVector<const Op*> general_;
  llvm::SetVector<const Value*> used_;                             ///< By the general path.
  llvm::SmallVector<std::pair<const Value*, unsigned>, 4> given_;  ///< The choices' results, with its arm.
};

// An abs, or a sum of squares.
bool is_magnitude(const Value* value, int depth = kDeepestExpression) {
  const Op* op = value->op;
  if (op != nullptr && op->is(Kind::Add) && depth > 0)
    return llvm::all_of(op->operands, [&](const Value* term) { return is_magnitude(term, depth - 1); });
  return op != nullptr && ((op->is(Kind::Mul) && op->operands[0] == op->operands[1]) || applied_by(op).is_length);
}

bool tests_varied(const Op& op, const Activity& activity, const Form& form) {
  return is_comparison(op) && !op.attributes.settled && op.operands[0] != op.operands[1] &&
         llvm::any_of(op.operands, [&](const Value* side) { return may_vary(side, activity, form); });
}

}  // namespace

std::optional<bool> general_outcome(const Op& op, const Activity& activity, const Form& form) {
  if (!tests_varied(op, activity, form)) return std::nullopt;
  if (op.is(Kind::Eq) || op.is(Kind::Ne)) return op.is(Kind::Ne);
  const unsigned zero = op.is(Kind::Lt) ? 0 : 1;
  return op.operands[zero]->equals(0) && is_magnitude(op.operands[1 - zero]) ? std::optional(op.is(Kind::Lt))
                                                                             : std::nullopt;
}

std::vector<Equality> find_equalities(Module& module, const Function& function, const Activity& activity,
                                      const ModRef& mod_ref, const Outline& outline) {
  std::vector<Equality> all;
  const auto add = [&](Equality::Purpose purpose, const Op& test, const Outcome& outcome) {
    auto control = Control::of(outcome.value, outline);
    if (!control) return false;
    Equality found{purpose, &test, std::move(*control), outcome.general};
    if (!Classifier(module, function, activity, mod_ref, outline, found).run()) return false;
    all.push_back(std::move(found));
    return true;
  };
  llvm::DenseSet<const Op*> strays;
  for (const auto& [leader, comparisons] : find_kinks(function, activity, module.form))
    for (const Kink& kink : comparisons)
      if (!kink.is_free && kink.is_below() != leader.is_below() && tests_varied(*kink.test, activity, module.form))
        strays.insert(kink.test);
  llvm::DenseSet<const Value*> tallied;
  walk_forward(function.body(), [&](const Op& op) {
    const auto general = general_outcome(op, activity, module.form);
    if (!general && strays.contains(&op)) add(Equality::Purpose::Side, op, {op.result(), op.is(Kind::Lt)});
    if (!general || add(Equality::Purpose::ShortCut, op, {op.result(), *general})) return;
    for (const Outcome& tally : find_tallies({op.result(), *general}, outline))
      if (!tallied.contains(tally.value) && add(Equality::Purpose::ShortCut, op, tally)) tallied.insert(tally.value);
  });
  return all;
}

}  // namespace ebb::analysis
