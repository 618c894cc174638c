#include "analysis/ties/caches.h"

namespace ebb::analysis {
namespace {

using namespace ir;

constexpr int kMostIndirections = 2;
constexpr std::size_t kMostAddresses = 32;
// A variable may also be copied to itself.
constexpr int kMostCopies = 16;

class Finder {
 public:
  Finder(const Function& function, const Activity& activity, const ModRef& mod_ref)
      : body_(function.body()), activity_(activity), mod_ref_(mod_ref), points_to_(mod_ref.points_to()) {
    walk_forward(body_, [&](const Op& op) {
      if (!op.is(Kind::Store) || op.operands[0]->defined_by(Kind::Local) == nullptr) return;
      const auto [known, is_new] = held_.try_emplace(op.operands[0], op.operands[1]);
      if (!is_new) known->second = nullptr;
    });
    walk_forward(body_, [&](const Op& op) {
      if (op.is(Kind::Store) && activity.is_varied(op.operands[1]) && !held_.contains(op.operands[0]))
        stores_.push_back(&op);
    });
  }

  std::optional<Lookup> as_lookup(const Op& branch) const {
    const auto searches = [](const Value* value) { return value->op != nullptr && is_search(*value->op); };
    if (stores_.size() < 2 || !derives(branch.operands[0], searches)) return std::nullopt;
    for (const unsigned miss : {0U, 1U})
      for (const auto& [key, table] : keys_of(branch.operands[0]))
        if (holder_in(*key->block, branch) != nullptr && is_filled(*branch.blocks[miss], key) &&
            !contains(*branch.blocks[1 - miss], [&](const Op& op) { return computes_with(op, key); }))
          return Lookup{key, table, miss};
    return std::nullopt;
  }

  // The table may also be filled with no search, or after one that has been folded away.
  void add_entries(const Lookup& lookup, Caches& found) const {
    const auto is_in_table = [&](const Op* store) {
      return points_to_.objects(store->operands[0]).intersects(lookup.table);
    };
    for (const Op* model : llvm::make_filter_range(stores_, is_in_table)) {
      if (!is_key(model->operands[1], lookup.key)) continue;
      for (const Op* store : llvm::make_filter_range(stores_, is_in_table))
        if (constant_offset(store->operands[0]) == constant_offset(model->operands[0]))
          found.entries[store] = original(store->operands[1]);
    }
  }

 private:
  static bool is_search(const Op& op) { return op.is(Kind::Loop) || calls_body(op); }

  // A key is often passed by reference, and so copied to a variable in memory.
  const Value* original(const Value* value) const {
    for (int copies = 0; copies < kMostCopies; ++copies) {
      const Value* held = held_.lookup(value->defined_by(Kind::Load) != nullptr ? value->op->operands[0] : value);
      if (held == nullptr) break;
      value = held;
    }
    return value;
  }

  bool is_key(const Value* value, const Value* key) const { return is_same(original(value), key); }

  // As depends(), and through the addresses of loads too.
  static bool derives(const Value* value, llvm::function_ref<bool(const Value*)> test) {
    llvm::MapVector<const Value*, int> starts;  // With the loads that lead to each.
    starts[value] = 0;
    for (std::size_t i = 0; i < starts.size() && i < kMostAddresses; ++i) {
      const auto [start, loads] = starts.begin()[static_cast<std::ptrdiff_t>(i)];
      const auto visit = [&](const Value* source) {
        if (loads < kMostIndirections && source->defined_by(Kind::Load) != nullptr)
          starts.insert({source->op->operands[0], loads + 1});
        return test(source);
      };
      if (depends(start, visit)) return true;
    }
    return false;
  }

  // The varied values for which a search behind the condition looks, and that the function enters in its table.
  llvm::MapVector<const Value*, Objects> keys_of(const Value* condition) const {
    llvm::MapVector<const Value*, Objects> keys;
    const auto note = [&](const Value* sought, const Objects& table) {
      const Value* key = original(sought);
      const auto enters = [&](const Op* store) {
        return is_key(store->operands[1], key) && points_to_.objects(store->operands[0]).intersects(table);
      };
      if (activity_.is_varied(key) && llvm::any_of(stores_, enters)) keys[key] |= table;
    };
    derives(condition, [&](const Value* value) {
      const Op* op = value->op;
      if (op != nullptr && calls_body(*op))
        for (const Value* argument : op->operands) note(argument, mod_ref_.of(*op).read.floats);
      if (op == nullptr || !is_comparison(*op)) return false;
      for (const unsigned i : {0U, 1U})
        if (const Op* load = op->operands[i]->defined_by(Kind::Load);
            load != nullptr && !held_.contains(load->operands[0]))
          note(op->operands[1 - i], points_to_.objects(load->operands[0]));
      return false;
    });
    return keys;
  }

  bool computes_with(const Op& op, const Value* key) const {
    return llvm::any_of(op.results, [&](const Value* result) { return activity_.is_active(result); }) &&
           !op.is(Kind::Load) && llvm::any_of(op.operands, [&](const Value* operand) { return is_key(operand, key); });
  }

  // Whether the arm stores what it computes from the key, where a hit will load it.
  bool is_filled(const Block& arm, const Value* key) const {
    const auto is_computed = [&](const Value* value) {
      return value->op != nullptr && arm.encloses(value) && computes_with(*value->op, key);
    };
    const auto is_found = [](const Value* value) { return value->op != nullptr && is_search(*value->op); };
    return llvm::any_of(stores_, [&](const Op* store) {
      if (holder_in(arm, *store) == nullptr || !depends(store->operands[1], is_computed)) return false;
      return contains(body_, [&](const Op& op) {
        return op.is(Kind::Load) && activity_.is_active(op.result()) && !arm.encloses(op.result()) &&
               points_to_.objects(op.operands[0]).intersects(points_to_.objects(store->operands[0])) &&
               derives(op.operands[0], is_found);
      });
    });
  }

  const Block& body_;
  const Activity& activity_;
  const ModRef& mod_ref_;
  const PointsTo& points_to_;
  llvm::DenseMap<const Value*, const Value*> held_;  ///< By each Local that is stored to. Null if that happens twice.
  std::vector<const Op*> stores_;                    ///< Of varied values, to other memory.
};

}  // namespace

Caches find_caches(const Function& function, const Activity& activity, const ModRef& mod_ref) {
  Caches found;
  const Finder finder(function, activity, mod_ref);
  walk_forward(function.body(), [&](const Op& op) {
    const auto lookup = op.is(Kind::If) ? finder.as_lookup(op) : std::nullopt;
    if (lookup) finder.add_entries(found.lookups.try_emplace(&op, *lookup).first->second, found);
  });
  return found;
}

}  // namespace ebb::analysis
