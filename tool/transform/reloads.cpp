#include "transform/reloads.h"

#include "analysis/reuse.h"

namespace ebb::transform {
namespace {

using namespace ir;

Value* snapshot_address(Builder& b, const Op& load, const Cloner& primal, const analysis::Timeline& timeline,
                        Mode mode) {
  const auto reuse = analysis::find_reuse(
      load, [&](const Op& loop) { return !analysis::is_joint(loop.body(), mode) && !timeline.changes_in(load, loop); });
  if (!reuse) return nullptr;
  const auto map = [&](Value* value) { return primal[value]; };
  const Polynomial stride(reuse->stride);
  const unsigned size = load.result()->type.size();
  Value* root = root_of(load.operands[0]);
  Value* copy = nullptr;
  {
    const Builder::At before_nest(b, b.depth() - 1 - reuse->outer.size());
    const Polynomial span = (reuse->upper - reuse->lower - Polynomial(1)) * stride + Polynomial(size);
    Value* bytes = b.select(reuse->is_read(b, map), span.build(b, map), b.index(0));
    copy = b.append(Kind::TapeAllocate, {kPointer}, {bytes}, {.alignment = size})->result();
    if (!root->name.empty()) copy->name = b.program().intern("saved_" + root->name.ltrim('_'));
    Value* first = b.offset(primal[root], (reuse->rest + reuse->lower * stride).build(b, map), 1);
    b.append(Kind::Copy, {}, {copy, first, bytes}, {.tape = true});
  }
  return b.offset(copy, (Polynomial::of(reuse->inner->loop_index()) - reuse->lower).build(b, map), reuse->stride);
}

}  // namespace

Value* mark_reloadable(Builder& builder, const Op& load, const Cloner& primal, const analysis::Timeline& timeline,
                       Mode mode) {
  Values operands{primal[load.result()]};
  Attributes attributes = load.attributes;
  if (operands.front()->is_constant()) return operands.front();
  if (timeline.survives(load)) {
    operands.append(primal[load.operands]);
  } else if (Value* address = snapshot_address(builder, load, primal, timeline, mode)) {
    operands.push_back(address);
    attributes.tape = true;
  } else {
    return operands.front();
  }
  return builder.make(Kind::Reloadable, load.result()->type, operands, attributes);
}

}  // namespace ebb::transform
