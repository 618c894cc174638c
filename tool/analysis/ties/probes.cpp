#include "analysis/ties/probes.h"

namespace ebb::analysis {
namespace {

using namespace ir;

constexpr std::size_t kLargestSearch = 200;

bool may_be_same_place(Value* a, Value* b) {
  const auto first = constant_offset(a);
  const auto second = constant_offset(b);
  return is_same_address(root_of(a), root_of(b)) && (!first || !second || first == second);
}

// What is added to is carried through both paths alike.
bool adds_to(const Value* sum, llvm::function_ref<bool(const Value*)> is_start) {
  const Op* op = sum->op;
  return op != nullptr && (op->is(Kind::Add) || op->is(Kind::Sub)) &&
         (is_start(op->operands[0]) || (op->is(Kind::Add) && is_start(op->operands[1])));
}

class Finder {
 public:
  Finder(const Control& control, bool general, const Activity& activity, const Outline& outline)
      : control_(control), general_(general), activity_(activity), outline_(outline) {}

  Probes run() {
    for (const Op* choice : control_.choices)
      for (const unsigned arm : control_.arms(*choice, general_))
        for_each_used(*choice, arm, [&](const Value* value) { on_general_path_.push_back(value); });
    for (const Op* choice : control_.choices) {
      const auto arms = control_.arms(*choice, !general_);
      if (arms.size() == 1) start(*choice, arms.front());
    }
    pending_.insert(control_.factors.begin(), control_.factors.end());
    for (std::size_t i = 0; i < pending_.size() && i < kLargestSearch; ++i) follow(pending_[i]);
    found_.values.remove_if([&](const Value* value) {
      const auto is_probe = [&](const Value* x) { return x == value; };
      return depends(control_.outcome, is_probe) || leaves_stale(is_probe);
    });
    found_.addresses.remove_if([&](Value* address) {
      const auto is_probe = [&](const Value* x) {
        return x->defined_by(Kind::Load) != nullptr && may_be_same_place(x->op->operands[0], address);
      };
      return depends(control_.outcome, [&](const Value* x) { return is_probe(x) && !spare(*x->op); }) ||
             leaves_stale(is_probe);
    });
    return found_;
  }

 private:
  static void for_each_used(const Op& choice, unsigned arm, llvm::function_ref<void(const Value*)> visit) {
    if (!choice.is(Kind::If)) return visit(alternative(choice, arm, 0));
    llvm::for_each(free_values(*choice.blocks[arm]), visit);
  }

  bool is_before(const Value* value) const {
    if (value->op == control_.comparison) return true;
    const Op* origin = value->op != nullptr ? value->op : value->block->parent;
    return origin == nullptr || outline_.precedes(*origin, *control_.first);
  }

  void start(const Op& choice, unsigned special) {
    for (const Value* result : choice.results) {
      const Value* given = alternative(choice, special, result->index);
      const bool is_sum =
          adds_to(alternative(choice, 1 - special, result->index), [&](const Value* x) { return x == given; }) ||
          (choice.is(Kind::If) && is_running_sum(choice, result->index, given, outline_.uses()));
      if (!is_sum) pending_.insert(given);
    }
    if (!choice.is(Kind::If)) return;
    walk_forward(*choice.blocks[special], [&](const Op& op) {
      if (op.is(Kind::Copy)) found_.addresses.insert(op.operands[1]);
      pending_.insert(op.operands.begin(), op.operands.end());
      pending_.insert(op.results.begin(), op.results.end());
    });
    // The special path leaves what the general one changes in place.
    walk_forward(*choice.blocks[1 - special], [&](const Op& op) {
      const auto is_old = [&](const Value* value) { return is_loaded_from(value, op.operands[0]); };
      if (op.is(Kind::Store) && activity_.is_varied(op.operands[1]) && depends(op.operands[1], is_old) &&
          !adds_to(op.operands[1], is_old))
        found_.addresses.insert(op.operands[0]);
    });
  }

  // As far back as the first value that the paths share.
  void follow(const Value* value) {
    if (!activity_.is_varied(value)) return;
    if (const Op* load = value->defined_by(Kind::Load)) return (void)found_.addresses.insert(load->operands[0]);
    const auto is_shared = [&](const Value* used) { return depends(used, [&](const Value* x) { return x == value; }); };
    if (is_before(value) && (!is_recomputed(value) || llvm::any_of(on_general_path_, is_shared)))
      found_.values.insert(value);
    else if (is_recomputed(value))
      pending_.insert(inputs_of(*value->op).begin(), inputs_of(*value->op).end());
  }

  bool spare(const Op& load) {
    if (holder_in(*load.parent, *control_.first) == nullptr) return false;
    found_.spared.insert(load.operands[0]);
    return true;
  }

  bool is_overwritten(const Op& load) const {
    const auto overwrites = [&](const Op& op) {
      return op.is(Kind::Store) && outline_.precedes(op, *control_.first) &&
             may_be_same_place(op.operands[0], load.operands[0]);
    };
    for (const Op* later : outline_.from(load)) {
      if (!outline_.precedes(*later, *control_.first)) break;
      if (is_or_contains(*later, overwrites)) return true;
    }
    return false;
  }

  // Whether either path depends on it through a value that cannot be computed again, or on what it has replaced.
  bool leaves_stale(llvm::function_ref<bool(const Value*)> is_probe) const {
    const auto is_stale = [&](const Value* value) {
      if (value->is_constant() || !is_before(value)) return false;
      if (is_probe(value)) return value->defined_by(Kind::Load) != nullptr && is_overwritten(*value->op);
      return !is_recomputed(value) && depends(value, is_probe);
    };
    const auto has_stale = [&](const Value* used) { return depends(used, is_stale); };
    return llvm::any_of(on_general_path_, has_stale) || llvm::any_of(pending_, has_stale);
  }

  const Control& control_;
  bool general_;
  const Activity& activity_;
  const Outline& outline_;
  llvm::SmallVector<const Value*> on_general_path_;
  llvm::SetVector<const Value*> pending_;
  Probes found_;
};

}  // namespace

bool Probes::includes(const Value* value) const {
  const Op* load = value->defined_by(Kind::Load);
  return load != nullptr ? value->type.is_floating() && includes_address(load->operands[0]) : values.contains(value);
}

bool Probes::includes_address(Value* address) const {
  return llvm::any_of(addresses, [&](Value* probed) { return may_be_same_place(probed, address); });
}

bool is_recomputed(const Value* value) {
  return value->op != nullptr && (value->op->is_pure() || value->op->is(Kind::Custom)) &&
         (value->type.is_floating() || value->type.is_bool());
}

Probes find_probes(const Control& control, bool general, const Activity& activity, const ModRef& mod_ref,
                   const Outline& outline) {
  if (!control.exits.empty()) return {};
  Probes found = Finder(control, general, activity, outline).run();
  // A callee knows the memory by other addresses.
  const auto reads_floats = [&](const Op& op) { return calls_body(op) && !mod_ref.of(op).read.floats.empty(); };
  control.for_each_op(outline, [&](const Op& op) {
    if (is_or_contains(op, reads_floats)) found.addresses.clear();
  });
  return found;
}

}  // namespace ebb::analysis
