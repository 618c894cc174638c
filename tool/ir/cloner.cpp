#include "ir/cloner.h"

#include "llvm/Support/ErrorHandling.h"

namespace ebb::ir {
namespace {

class Inliner : public Cloner {
 public:
  explicit Inliner(Builder& builder) : Cloner(builder), call_(builder.site) {}

 private:
  const Site* site_of(const Op& op) override { return under_call(op.site); }

  const Site* under_call(const Site* site) {
    if (site == nullptr) return call_;
    if (const Site* known = sites_.lookup(site)) return known;
    Site moved = *site;
    moved.caller = under_call(site->caller);
    return sites_[site] = b_.program().add(moved);
  }

  const Site* call_;
  llvm::DenseMap<const Site*, const Site*> sites_;
};

}  // namespace

Value* Cloner::operator[](const Value* value) const {
  if (value->is_constant()) return const_cast<Value*>(value);
  Value* copy = copies_.lookup(value);
  if (copy == nullptr) llvm::reportFatalInternalError("ebb: a value is used before its definition");
  return copy;
}

Values Cloner::operator[](llvm::ArrayRef<Value*> values) const {
  Values copies;
  for (const Value* value : values) copies.push_back((*this)[value]);
  return copies;
}

void Cloner::bind(const Value* original, Value* copy) {
  copies_[original] = copy;
  if (copy->name.empty() && !copy->is_constant()) copy->name = original->name;
}

void Cloner::bind(llvm::ArrayRef<Value*> originals, llvm::ArrayRef<Value*> copies) {
  for (auto [original, copy] : llvm::zip_equal(originals, copies)) bind(original, copy);
}

Values Cloner::clone_block(const Block& block, llvm::ArrayRef<Value*> arguments) {
  bind(block.arguments, arguments);
  for (const Op* op : block.ops) {
    if (b_.block().diverges()) break;
    b_.site = site_of(*op);
    visit(*op);
  }
  if (!b_.block().diverges()) return (*this)[block.yields];
  Values placeholders;
  for (const Value* yield : block.yields) placeholders.push_back(b_.zero(yield->type));
  return placeholders;
}

std::shared_ptr<const Body> Cloner::clone_body(const Function& function) {
  for (auto [original, copy] : llvm::zip_equal(function.body().arguments, b_.parameters()))
    copy->extent = original->extent;
  return b_.finish(clone_block(function.body(), b_.parameters()));
}

Values Cloner::rebuild_branch(const Op& op, llvm::function_ref<Values(const Block&)> arm) {
  return b_.branch((*this)[op.operands[0]], [&] { return arm(*op.blocks[0]); }, [&] { return arm(*op.blocks[1]); },
                   op.attributes);
}

Values Cloner::rebuild_loop(const Op& op, llvm::ArrayRef<Value*> initial, Builder::LoopBody body) {
  if (op.is(Kind::Loop)) return b_.loop(initial, body, op.attributes);
  return b_.counted((*this)[op.operands[0]], (*this)[op.operands[1]], initial, body, op.attributes);
}

Values Cloner::clone(const Op& op) {
  const Values operands = (*this)[op.operands];
  switch (op.kind) {
    case Kind::If: return rebuild_branch(op, [&](const Block& arm) { return clone_block(arm); });
    case Kind::Loop:
    case Kind::For:
      return rebuild_loop(op, (*this)[op.initial()], [&](auto arguments) { return clone_block(op.body(), arguments); });
    case Kind::Call:
      if (types_of(op.results) != op.attributes.callee->results) break;  // A scalar function, called in each lane.
      return b_.call(*op.attributes.callee, operands, op.attributes);
    case Kind::Load:
      return {b_.load(op.result()->type, operands[0], op.attributes, operands.size() > 1 ? operands[1] : nullptr)};
    case Kind::Store: b_.store(operands[0], operands[1], op.attributes); return {};
    default: break;
  }
  if (op.is_pure()) return {b_.make(op.kind, op.result()->type, operands, op.attributes)};

  const Site* site = b_.site;
  llvm::SmallVector<Block*, 1> blocks;
  for (const Block* block : op.blocks) {
    const Block* copy = b_.open(types_of(block->arguments));
    blocks.push_back(b_.close(clone_block(*block, copy->arguments)));
  }
  b_.site = site;
  return b_.append(op.kind, types_of(op.results), operands, op.attributes, blocks)->results;
}

Values inline_call(Builder& builder, const Function& callee, llvm::ArrayRef<Value*> arguments) {
  const Site* site = builder.site;
  Values results = Inliner(builder).clone_block(callee.body(), arguments);
  builder.site = site;
  return results;
}

}  // namespace ebb::ir
