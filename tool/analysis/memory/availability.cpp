#include "analysis/memory/availability.h"

#include "analysis/loops/dependence.h"
#include "analysis/loops/sums.h"

namespace ebb::analysis {

using ir::Kind;

// Past this many writes to an array, its subscripts are not compared.
constexpr std::ptrdiff_t kMostWritersCompared = 24;

bool is_joint(const ir::Block& block, ir::Mode mode) {
  return mode == ir::Mode::Joint && (block.parent == nullptr || block.parent->attributes.fused);
}

Availability::Availability(ir::Module& module, const ModRef& mod_ref)
    : module_(module), mod_ref_(mod_ref), points_to_(mod_ref.points_to()), aliasing_(module.entry().body()) {
  number(module.entry().body());
}

void Availability::number(const ir::Block& block) {
  const bool joint = is_joint(block, module_.mode);
  const auto add = [&](const ir::Op& op) {
    for (const unsigned location : mod_ref_.locations(mod_ref_.of(op).written))
      writes_[location].push_back(ops_.size());
    ops_.push_back(&op);
  };
  for (const ir::Op* op : block.ops) {
    const auto begin = static_cast<Position>(ops_.size());
    // In a joint block, memory is freed after the reverse sweep.
    if (op->is(Kind::Local) || (joint && op->is(Kind::Free)))
      ops_.push_back(op);
    else
      add(*op);
    if (op->is(Kind::If) || op->is_loop())
      for (const ir::Block* nested : op->blocks)
        if (!nested->diverges()) number(*nested);
    spans_[op] = {begin, static_cast<Position>(ops_.size())};
  }
  // The end of a lifetime counts as a write. That of a joint block's variable comes after the block's reverse.
  if (!joint)
    for (const ir::Op* op : block.ops)
      if (op->is(Kind::Local)) add(*op);
}

bool Availability::is_written(const ir::Op& load, Span span, Hits hits, unsigned operand) const {
  const Contents read =
      ir::is_bilinear(load) ? Contents{points_to_.objects(load.operands[operand]), {}} : mod_ref_.at(load);
  for (const unsigned location : mod_ref_.locations(read)) {
    if (module_.mode != ir::Mode::Joint && span.end == UINT_MAX) return true;
    const auto found = writes_.find(location);
    if (found == writes_.end()) continue;
    const auto first = llvm::lower_bound(found->second, span.begin);
    const auto last = llvm::lower_bound(found->second, span.end);
    if (last - first > (hits ? kMostWritersCompared : 0) ||
        std::any_of(first, last, [&](Position writer) { return hits(*ops_[writer]); }))
      return true;
  }
  return false;
}

// OpenMP may end a team's threads before the reverse sweep, and their variables with them.
static bool may_end_with_thread(const ir::Op& load) {
  const auto is_per_thread = [](const ir::Op& op) { return op.is(Kind::Address) && !op.is_pure(); };
  for (const ir::Op* outer = load.parent->parent; outer != nullptr; outer = outer->parent->parent)
    if (outer->attributes.team && ir::contains(outer->body(), is_per_thread)) return true;
  return false;
}

bool Availability::survives(const ir::Op& load, unsigned operand) const {
  if (load.attributes.is_volatile || may_end_with_thread(load)) return false;
  if (!spans_.contains(&load)) return !is_written(load, {0, UINT_MAX}, nullptr, operand);
  // From the start of the outermost loop that is reversed as a whole, to the start of that reversal.
  Span span{spans_.lookup(&load).begin, UINT_MAX};
  const ir::Block* block = load.parent;
  for (; block->parent != nullptr && !is_joint(*block, module_.mode); block = block->parent->parent)
    if (block->parent->is_loop()) span.begin = spans_.lookup(block->parent).begin;
  if (block->parent != nullptr) span.end = spans_.lookup(block->parent).end;
  // An object of a joint block that has ended is gone.
  for (const ObjectId object : points_to_.objects(load.operands[operand])) {
    const ir::Op* allocation = points_to_[object].allocation;
    if (allocation != nullptr && spans_.contains(allocation) && allocation->parent->depth > block->depth &&
        is_joint(*allocation->parent, module_.mode))
      return false;
  }
  const auto hits = [&](const ir::Op& writer) { return ir::is_bilinear(load) || may_hit_later(writer, load, span); };
  return !is_written(load, span, hits, operand);
}

bool Availability::may_hit_later(const ir::Op& writer, const ir::Op& load, Span span) const {
  if (!writer.is(Kind::Store)) return true;
  for (const ir::Op* loop = load.parent->parent; loop != nullptr && spans_.lookup(loop).begin >= span.begin;
       loop = loop->parent->parent)
    if (loop->is_loop() && is_within(writer, *loop) && may_hit_across(writer, load, *loop, Iterations::Later))
      return true;
  return spans_.lookup(&writer).begin > spans_.lookup(&load).begin && may_hit_in_same_iteration(writer, load);
}

bool Availability::changes_in(const ir::Op& load, const ir::Op& loop) const {
  std::int64_t loops = 0;
  for (const ir::Op* outer = load.parent->parent; outer != nullptr && loops < load.attributes.size;
       outer = outer->parent->parent) {
    if (outer == &loop) return false;
    loops += outer->is_loop() ? 1 : 0;
  }
  // Each analysis can tell apart things that the other cannot.
  const auto hits = [&](const ir::Op& writer) { return may_hit_across(writer, load, loop, Iterations::Any); };
  return !spans_.contains(&loop) || (aliasing_.may_clobber(loop, load) && is_written(load, spans_.lookup(&loop), hits));
}

}  // namespace ebb::analysis
