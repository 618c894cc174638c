#include "transform/linearise/check_accesses.h"

#include "ir/polynomial.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::Objects;
using analysis::Route;

constexpr std::size_t kLargestStraight = 400;

bool any_object(const Objects& objects, const Facts& facts, llvm::function_ref<bool(const analysis::Object&)> test) {
  for (const analysis::ObjectId id : objects)
    if (test(facts.points_to[id])) return true;
  return false;
}

bool may_be_counted(const Value* pointer, const Module& module, const Facts& facts) {
  return any_object(facts.points_to.objects(pointer), facts, [&](const analysis::Object& object) {
    return object.kind == analysis::Object::Kind::Parameter && module.parameters[object.parameter].is_counted;
  });
}

bool is_scalar(const Op& op) { return op.is(Kind::Load) || op.is(Kind::Store); }

bool may_move_floats(const Op& op) {
  if (is_scalar(op)) return ir::accessed_type(op).is_floating();
  return op.attributes.layout == nullptr || !op.attributes.layout->runs.empty();
}

}  // namespace

bool has_bounds(const Value* pointer, const Module& module, const Facts& facts) {
  return facts.homes.has_shadow_pointer(pointer) && may_be_counted(pointer, module, facts);
}

AccessChecker::Bounds AccessChecker::bounds(const Value* pointer) {
  const auto found = bounds_.find(root_of(const_cast<Value*>(pointer)));
  const bool is_known = found != bounds_.end() && b_.in_scope(found->second[0]) && b_.in_scope(found->second[1]);
  return is_known ? found->second : Bounds{b_.index(0), b_.index(-1)};
}

void AccessChecker::check(const Op& op) {
  for (unsigned i = 0; i < analysis::addresses_in(op); ++i)
    for (const Intrinsic kind : {extent_check(op, i), overlap_check(op, i)})
      if (kind != Intrinsic::None) emit(kind, op, i);
}

// An element beyond the count has no shadow, and neither has what its pointers lead to. A lookup by key copes with
// that.
Intrinsic AccessChecker::extent_check(const Op& op, unsigned operand) const {
  const Value* pointer = op.operands[operand];
  if (!may_be_counted(pointer, module_, facts_)) return Intrinsic::None;
  const Route route = facts_.homes.route(op, operand);
  const bool loads_pointer = op.is(Kind::Load) && op.result()->type.is_pointer();
  if (route == Route::Keyed || (route == Route::None && !loads_pointer)) return Intrinsic::None;
  if (facts_.homes.has_shadow_pointer(pointer)) return Intrinsic::CheckBounds;
  const auto is_other = [](const analysis::Object& object) { return object.role != Role::Active; };
  return route == Route::Found || !any_object(facts_.points_to.objects(pointer), facts_, is_other)
             ? Intrinsic::CheckShadowed
             : Intrinsic::None;
}

// Memory whose initial contents are taken for constants must not be a shadow, nor an active argument under another
// name. The latter is harmless only where a plain argument reads one that does not change, with no lookup by address.
Intrinsic AccessChecker::overlap_check(const Op& op, unsigned operand) const {
  const analysis::Targets& targets = facts_.points_to.targets(op.operands[operand]);
  const auto is_outside = [](const analysis::Object& object) {
    return object.is_unbounded() && object.kind != analysis::Object::Kind::Foreign;
  };
  if (!may_move_floats(op) || !any_object(targets.all(), facts_, is_outside)) return Intrinsic::None;

  const bool is_reverse = module_.form.direction == Direction::Reverse;
  bool has_active = false;
  bool has_written = false;
  bool writes_shadows =
      module_.has_regions && module_.mode != Mode::Exported && (is_reverse || facts_.changes.writes(0));
  for (const auto [i, parameter] : llvm::enumerate(module_.parameters)) {
    if (parameter.role != Role::Active) continue;
    has_active = true;
    has_written |= facts_.changes.writes(i);
    // An operator that runs the function again writes to the caller's buffers in between.
    writes_shadows |= parameter.is_restored || (parameter.shares_shadow && (is_reverse || facts_.changes.writes(i)));
  }
  const auto is_argument = [](const analysis::Object& object) { return has_shadow(object.role); };
  if (has_active && any_object(targets.attached, facts_, is_outside) &&
      !any_object(targets.all(), facts_, is_argument)) {
    const bool only_reads = op.is(Kind::Load) || operand > 0;
    if (!only_reads || !targets.attached.test(analysis::kPlain) || facts_.homes.route(op, operand) != Route::None)
      return Intrinsic::AvoidArguments;
    if (has_written) return Intrinsic::AvoidWritten;
  }
  return writes_shadows ? Intrinsic::AvoidShadows : Intrinsic::None;
}

// A small function with no loops has no use for what the last check has found.
std::int64_t AccessChecker::number_of(const Value* root) {
  if (!is_straight_) {
    const Block& body = module_.entry().body();
    is_straight_ = size_of(body) <= kLargestStraight &&
                   !contains(body, [](const Op& op) { return op.is_loop() || calls_body(op); });
  }
  if (*is_straight_) return detail::kRememberedRoots;
  return numbers_.try_emplace(root, numbers_.size() % detail::kRememberedRoots).first->second;
}

void AccessChecker::emit(Intrinsic kind, const Op& op, unsigned operand) {
  Value* pointer = primal_[op.operands[operand]];
  Value* root = root_of(pointer);
  Value* bytes = is_scalar(op)     ? b_.index(ir::accessed_type(op).size())
                 : is_bilinear(op) ? b_.index(op.attributes.callee->bilinear()->bytes[operand])
                                   : primal_[op.operands[2]];
  Value* is_made =
      op.is(Kind::Load) && op.operands.size() > 1 ? primal_[op.operands[1]] : b_.compare(Kind::Lt, b_.index(0), bytes);
  Values operands{root, Polynomial::offset_of(pointer).build(b_), is_made, bytes};
  for (unsigned i = 0; i < kMostStrides; ++i) operands.append({b_.index(1), b_.index(0)});

  Instance check(kind, {line_of(facts_.describe, op, /*shows_code=*/false)});
  if (kind == Intrinsic::CheckBounds)
    llvm::append_range(operands, bounds(op.operands[operand]));
  else if (kind != Intrinsic::CheckShadowed)
    check.immediates.emplace_back(number_of(root));
  b_.call(*b_.program().intrinsic(check, types_of(operands), {}), operands, {.only_reads = true});
}

}  // namespace ebb::transform
