#include "transform/prepare/mem2reg.h"

#include "analysis/memory/alias.h"
#include "ir/cloner.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace ebb::transform {
namespace {

using namespace ir;

struct Slot {
  const Value* local;
  Type type;
  llvm::StringRef name;
  std::vector<unsigned> stored_at;  ///< Positions, ascending.
};

// Finds the scalars that can be promoted.
class Slots {
 public:
  explicit Slots(const Function& function) {
    reject(function.body().yields);
    walk(function.body(), [&](const Op& op) { examine(op); });
    for (auto& [local, fields] : fields_) number(local, fields);
    scan(function.body(), nullptr);
    for (const auto& [unwind, reads] : read_on_unwind_) find_mirrored(*unwind, reads);
  }

  /// The slot that a Load or Store accesses.
  std::optional<unsigned> of(const Op& access) const {
    if (!access.is(Kind::Load) && !access.is(Kind::Store)) return std::nullopt;
    const auto found = numbers_.find({root_of(access.operands[0]), constant_offset(access.operands[0]).value_or(-1)});
    return found != numbers_.end() ? std::optional(found->second) : std::nullopt;
  }

  /// The slots declared outside the operation that it stores to.
  llvm::ArrayRef<unsigned> stored_by(const Op& op) const { return stored_by_.find(&op)->second.getArrayRef(); }
  /// A cleanup must see the latest value if an exception comes, so the slot is also kept in memory.
  bool is_mirrored(unsigned slot) const { return mirrored_.contains(slot); }

  std::vector<Slot> all;

 private:
  struct Field {
    Type type;
    llvm::StringRef name;
  };

  void reject(llvm::ArrayRef<Value*> values) {
    for (Value* value : values)
      if (value->type.is_pointer()) rejected_.insert(root_of(value));
  }

  void examine(const Op& op) {
    for (const Block* block : op.blocks) reject(block->yields);
    if (op.is(Kind::Offset)) return;
    const bool is_access = (op.is(Kind::Load) || op.is(Kind::Store)) && !op.attributes.is_volatile;
    reject(llvm::ArrayRef(op.operands).drop_front(is_access ? 1 : 0));
    Value* root = is_access ? root_of(op.operands[0]) : nullptr;
    if (root == nullptr || root->defined_by(Kind::Local) == nullptr) return;
    const auto offset = constant_offset(op.operands[0]);
    const Type type = ir::accessed_type(op);
    if (!offset || *offset < 0) return reject({root});
    const Type known = fields_[root].try_emplace(*offset, type, op.operands[0]->name).first->second.type;
    if (known != type && (known.size() != type.size() || !known.is_integer() || !type.is_integer() || known.is_bool()))
      reject({root});
  }

  void number(const Value* local, const std::map<std::int64_t, Field>& fields) {
    std::int64_t end = 0;
    for (const auto& [offset, field] : fields) {
      if (offset < end) return;
      end = offset + field.type.size();
    }
    if (rejected_.contains(local)) return;
    for (const auto& [offset, field] : fields) {
      numbers_[{local, offset}] = all.size();
      all.push_back({local, field.type, field.name.empty() ? local->name : field.name, {}});
    }
  }

  llvm::SmallSetVector<unsigned, 4> scan(const Block& block, const Op* unwind) {
    llvm::SmallSetVector<unsigned, 4> stored;
    for (const Op* op : block.ops) {
      positions_[op] = ++position_;
      if (op->is(Kind::Dismiss)) dismissed_at_[op->operands[0]->op] = position_;
      if (const auto slot = of(*op)) {
        if (op->is(Kind::Load) && unwind != nullptr) read_on_unwind_[unwind].push_back(*slot);
        if (op->is(Kind::Store) && unwind == nullptr) all[*slot].stored_at.push_back(position_);
        if (op->is(Kind::Store)) stored.insert(*slot);
      }
      if (op->blocks.empty()) continue;
      llvm::SmallSetVector<unsigned, 4> inner;
      for (const Block* nested : op->blocks) inner.set_union(scan(*nested, op->is(Kind::OnUnwind) ? op : unwind));
      if (!op->is(Kind::OnUnwind)) stored.set_union(inner);
      stored_by_[op] = std::move(inner);
    }
    stored.remove_if([&](unsigned slot) { return all[slot].local->block == &block; });
    return stored;
  }

  void find_mirrored(const Op& unwind, llvm::ArrayRef<unsigned> reads) {
    const unsigned end = dismissed_at_.contains(&unwind) ? dismissed_at_.at(&unwind) : position_ + 1;
    for (const unsigned slot : reads) {
      const auto next = llvm::upper_bound(all[slot].stored_at, positions_[&unwind]);
      if (next != all[slot].stored_at.end() && *next < end) mirrored_.insert(slot);
    }
  }

  llvm::MapVector<const Value*, std::map<std::int64_t, Field>> fields_;
  llvm::DenseSet<const Value*> rejected_;
  llvm::DenseMap<std::pair<const Value*, std::int64_t>, unsigned> numbers_;
  llvm::DenseMap<const Op*, llvm::SmallSetVector<unsigned, 4>> stored_by_;
  llvm::DenseMap<const Op*, llvm::SmallVector<unsigned, 2>> read_on_unwind_;
  llvm::DenseMap<const Op*, unsigned> positions_;
  llvm::DenseMap<const Op*, unsigned> dismissed_at_;
  llvm::DenseSet<unsigned> mirrored_;
  unsigned position_ = 0;
};

class Promoter : public Cloner {
 public:
  Promoter(Builder& builder, const Slots& slots, bool& changed) : Cloner(builder), slots_(slots), changed_(changed) {
    // What is read before it is written may be anything, so it is zero.
    for (const Slot& slot : slots.all) current_.push_back(b_.zero(slot.type));
  }

 private:
  void visit(const Op& op) override {
    if (const auto slot = slots_.of(op)) return op.is(Kind::Load) ? load(op, *slot) : store(op, *slot);
    if (op.is(Kind::If)) return branch(op);
    if (op.is_loop()) return loop(op);
    if (op.blocks.empty()) return Cloner::visit(op);
    // A cleanup or a pullback runs later, if at all.
    const Values before = values_of(op);
    const bool outer = std::exchange(unwinding_, unwinding_ || op.is(Kind::OnUnwind));
    Cloner::visit(op);
    unwinding_ = outer;
    set_values(op, before);
  }

  void load(const Op& op, unsigned slot) {
    if (unwinding_ && slots_.is_mirrored(slot)) return Cloner::visit(op);
    changed_ = true;
    Value* value = b_.cast(current_[slot], op.result()->type);
    bind(op.result(), op.operands.size() > 1 ? b_.select((*this)[op.operands[1]], value, b_.zero(value->type)) : value);
  }

  void store(const Op& op, unsigned slot) {
    if (slots_.is_mirrored(slot)) Cloner::visit(op);
    set(slot, b_.cast((*this)[op.operands[1]], slots_.all[slot].type));
  }

  // The user's names win over the library's, which begin with an underscore.
  void set(unsigned slot, Value* value) {
    current_[slot] = value;
    const llvm::StringRef name = slots_.all[slot].name;
    if (!value->is_constant() && !name.empty() && (value->name.empty() || value->name.starts_with("_")))
      value->name = name;
  }

  Values values_of(const Op& op) const {
    return llvm::map_to_vector<4>(slots_.stored_by(op), [&](unsigned slot) { return current_[slot]; });
  }

  /// Takes the slots' values from the end of the list, and gives what comes before them.
  Values set_values(const Op& op, llvm::ArrayRef<Value*> values) {
    const llvm::ArrayRef<unsigned> stored = slots_.stored_by(op);
    for (auto [slot, value] : llvm::zip_equal(stored, values.take_back(stored.size()))) set(slot, value);
    return Values(values.drop_back(stored.size()));
  }

  Values with_values(const Op& op, Values values) const {
    values.append(values_of(op));
    return values;
  }

  void branch(const Op& op) {
    const Values before = values_of(op);
    const Values results = rebuild_branch(op, [&](const Block& arm) {
      set_values(op, before);
      return with_values(op, clone_block(arm));
    });
    bind(op.results, set_values(op, results));
  }

  void loop(const Op& op) {
    const Values results =
        rebuild_loop(op, with_values(op, (*this)[op.initial()]), [&](llvm::ArrayRef<Value*> arguments) {
          return with_values(op, clone_block(op.body(), set_values(op, arguments)));
        });
    bind(op.results, set_values(op, results));
  }

  const Slots& slots_;
  bool& changed_;
  std::vector<Value*> current_;
  bool unwinding_ = false;
};

}  // namespace

bool mem2reg(Program& program, Function& function) {
  const Slots slots(function);
  bool changed = false;
  if (!slots.all.empty()) rewrite<Promoter>(program, function, /*hoist=*/false, slots, changed);
  return changed;
}

}  // namespace ebb::transform
