#include "analysis/vectors/vector_plan.h"

#include "compatibility.h"
#include "ir/access_check.h"
#include "ir/builder.h"
#include "ir/module.h"

namespace ebb::analysis {
namespace {

using namespace ir;

constexpr std::size_t kMostChecks = 32;
constexpr std::size_t kMostSharedAccesses = 400;

bool makes_object(const Op& op) {
  return llvm::is_contained({Kind::Local, Kind::Allocate, Kind::TapeAllocate, Kind::ShadowAllocate}, op.kind);
}

// It gives the same answer however often it is asked.
bool is_lookup(const Op& call) { return call.calls(Intrinsic::Find); }

bool fits_lanes(Type type) { return type.is_bool() || (!type.is_pointer() && (type.size() == 4 || type.size() == 8)); }

}  // namespace

VectorPlan::VectorPlan(const Op& loop, const Uses& uses, const Aliasing& aliasing) : loop_(loop) {
  for (const auto [i, carried] : llvm::enumerate(loop.carried())) {
    if (!fits_lanes(carried->type) || carried->type.is_bool() || !is_running_sum(loop, i, carried, uses))
      fail("an iteration depends on the one before");
    else if (carried->type.is_floating() && !carried->type.linear && !loop.attributes.regroupable)
      fail("its sum decides a comparison, so it keeps its order");
  }
  if (loop.attributes.team) fail("its iterations are the shares of threads");
  if (!obstacle_.empty()) return;
  walk_forward(loop.body(), [&](const Op& op) {
    if (op.is(Kind::Store) && op.attributes.tape && op.attributes.size != 0)
      saved_[op.attributes.size].push_back(op.operands[1]);
  });
  insert_range(varying_, loop.body().arguments);
  while (propagate(loop.body())) {
  }
  walk_forward(loop.body(), [&](const Op& op) { check(op); });
  if (obstacle_.empty()) check_dependences(aliasing);
}

void VectorPlan::fail(llvm::StringRef obstacle) {
  if (obstacle_.empty()) obstacle_ = obstacle;
}

bool VectorPlan::inherit(const Value* to, Value* from) {
  const bool grew = to->type.is_pointer() && is_private(from) && private_.insert(to).second;
  return (is_varying(from) && varying_.insert(to).second) || grew;
}

// Private memory differs between lanes, but for a field of the tape in which each lane has saved the same.
bool VectorPlan::loads_varying(const Op& load) const {
  if (!is_private(load.operands[0])) return false;
  const auto saved = load.attributes.tape ? saved_.find(load.attributes.size) : saved_.end();
  return saved == saved_.end() || llvm::any_of(saved->second, [&](const Value* value) { return is_varying(value); });
}

bool VectorPlan::propagate(const Block& block) {
  bool changed = false;
  for (const Op* op : block.ops) {
    if (unites_lanes(*op)) continue;
    if (op->is(Kind::If)) {
      for (const Block* arm : op->blocks) {
        changed |= propagate(*arm);
        for (auto [result, yield] : llvm::zip_equal(op->results, arm->yields)) changed |= inherit(result, yield);
      }
      for (const Value* result : op->results)
        if (is_varying(op->operands[0]) && !private_.contains(result)) changed |= varying_.insert(result).second;
    } else if (op->is_loop()) {
      changed |= propagate(op->body());
      for (auto [carried, initial, next, result] :
           llvm::zip_equal(op->carried(), op->initial(), op->next(), op->results))
        for (const auto [to, from] :
             {std::pair(carried, initial), std::pair(carried, next), std::pair(result, carried)})
          changed |= inherit(to, from);
    } else if (makes_object(*op) ||
               (op->is(Kind::Load) && op->result()->type.is_pointer() && is_private(op->operands[0]))) {
      changed |= private_.insert(op->result()).second;
    } else if (llvm::any_of(op->operands, [&](const Value* operand) { return is_varying(operand); }) ||
               (op->is(Kind::Load) && loads_varying(*op))) {
      for (const Value* result : op->results) changed |= varying_.insert(result).second;
    }
  }
  return changed;
}

LaneAddress VectorPlan::address(Value* root, const Polynomial& bytes) const {
  LaneAddress address{root, {}, {}, {}, is_private(root)};
  // There is then no one base to be an offset from.
  if (is_varying(root)) {
    address.varying = bytes;
    address.varying.add({{root}, 1});
    return address;
  }
  for (Polynomial::Term term : bytes.terms()) {
    const auto count = llvm::count_if(term.factors, [&](const Value* factor) { return is_varying(factor); });
    const bool is_step = count == 1 && !address.is_private && llvm::is_contained(term.factors, loop_.loop_index());
    if (is_step) llvm::erase(term.factors, loop_.loop_index());
    (count == 0 ? address.uniform : is_step ? address.slope : address.varying).add(std::move(term));
  }
  return address;
}

bool VectorPlan::is_masked(const Op& op) const {
  for (const Op* enclosing = op.parent->parent; enclosing != &loop_; enclosing = enclosing->parent->parent)
    if (enclosing->is(Kind::If) && !is_shortcut(*enclosing) && is_varying(enclosing->operands[0])) return true;
  return false;
}

std::optional<Reuse> VectorPlan::packed(const Op& load) const {
  const LaneAddress where = address(load.operands[0]);
  if (where.is_private || where.is_uniform() || where.is_contiguous(load.result()->type) ||
      load.parent == &loop_.body())
    return std::nullopt;
  return find_reuse(load, [&](const Op& repeating) { return is_within(repeating, loop_); });
}

void VectorPlan::check(const Op& op) {
  const auto varies = [&](const Value* value) { return is_varying(value); };
  for (const Value* result : op.results) {
    // A pointer that is loaded may differ between lanes, as the rows of a vector of vectors do. It is held as an
    // integer.
    if (!varies(result) || op.is(Kind::Offset) ||
        (op.is(Kind::Load) && result->type.is_pointer() && !op.attributes.tape))
      continue;
    if (!fits_lanes(result->type)) fail("it has values of a type that lanes cannot hold");
    if (result->type.is_floating()) unit_ = std::max(unit_, result->type.size());
  }
  // Private memory is laid out differently, so a pointer must always be to it or never.
  const auto check_passed = [&](Value* from, const Value* to) {
    if (private_.contains(to) && !from->is_zero() && !private_.contains(from)) fail("it chooses between pointers");
  };
  if (!op.is(Kind::Select)) for_each_passed_within(op, check_passed);
  for (const Block* block : op.blocks) {
    const auto does_more_than_free = [](const Op& inner) {
      return inner.is(Kind::Load) ? !inner.result()->type.is_pointer()
                                  : !inner.is(Kind::Offset) && !inner.is(Kind::Free);
    };
    const auto is_in_lanes = [&](Value* value) {
      return varies(value) || (is_private(value) && contains(*block, does_more_than_free));
    };
    if (op.is(Kind::OnUnwind) && llvm::any_of(free_values(*block), is_in_lanes)) fail("it has a cleanup");
    if (block->diverges() &&
        (is_masked(op) || llvm::any_of(op.operands, varies) || llvm::any_of(free_values(*block), varies)))
      fail("it may throw");
  }
  switch (op.kind) {
    case Kind::For:
    case Kind::Loop:
      if (op.is(Kind::For) ? varies(op.operands[0]) || varies(op.operands[1]) : varies(op.body().yields[0]))
        fail("an inner loop's length differs between iterations");
      return;
    case Kind::If:
      for (const auto [i, result] : llvm::enumerate(op.results))
        if (private_.contains(result) && varies(op.operands[0]) && !op.blocks[0]->yields[i]->is_zero() &&
            !op.blocks[1]->yields[i]->is_zero())
          fail("it chooses between pointers");
      return;
    case Kind::Load:
    case Kind::Store:
    case Kind::Accumulate:
    case Kind::Copy:
    case Kind::Fill:
    case Kind::Free: return check_memory(op);
    case Kind::Offset: return;
    case Kind::Allocate:
      if (op.operands.size() > 1 || varies(op.operands[0]))
        fail("it makes objects whose sizes differ between iterations");
      return;
    case Kind::Call:
      if (op.parent->diverges() || (releases_shadow(op) && is_private(op.operands[0]))) return;
      if (op.calls(Intrinsic::ReportLost)) return;
      if (is_check(op) && llvm::none_of(llvm::drop_begin(op.operands, kCheckedBytes), varies)) return;
      if (is_lookup(op) && llvm::none_of(op.operands, varies)) break;
      if (!op.is_pure() || (varies(op.result()) && op.may_throw())) fail("it calls a function that has effects");
      if (op.is_pure() && varies(op.result()) && may_trap(op) && is_masked(op))
        fail("it calls a function that may not take every argument, under a branch");
      break;
    case Kind::Div:
    case Kind::Rem:
    case Kind::Shl:
    case Kind::Shr:
      // The lanes that are not running hold anything.
      if (varies(op.result()) && op.result()->type.is_integer() && op.operands[1]->as_integer().value_or(0) <= 0 &&
          is_masked(op))
        fail("it divides or shifts by a variable, under a branch");
      break;
    case Kind::Eq:
      // All lanes share one chain of records, and so come to its end together.
      if (const Op* link = op.operands[0]->defined_by(Kind::Load);
          link != nullptr && link->attributes.tape && is_private(op.operands[0]) && op.operands[1]->is_zero())
        return;
      break;
    case Kind::Bitcast:
      if (varies(op.result())) fail("it reads the bits of a value");
      break;
    default:
      if (!op.is_pure() && llvm::any_of(op.operands, varies))
        fail("it makes objects whose sizes differ between iterations");
  }
  if (llvm::any_of(op.results, varies) &&
      !llvm::all_of(op.operands, [&](const Value* operand) { return fits_lanes(operand->type); }))
    fail("it has values of a type that lanes cannot hold");
  if (llvm::any_of(op.operands, [&](Value* operand) { return operand->type.is_pointer() && is_private(operand); }))
    fail("it takes the address of a local object");
}

void VectorPlan::check_memory(const Op& op) {
  Value* pointer = op.operands[0];
  if (op.attributes.is_volatile || (op.attributes.punned && is_private(pointer)) ||
      (is_varying(root_of(pointer)) && !op.is(Kind::Load)))
    return fail("it follows pointers");
  if (op.is(Kind::Copy) || op.is(Kind::Fill) || op.is(Kind::Free)) {
    const bool is_whole = is_private(pointer) && !op.attributes.pooled &&
                          (!op.is(Kind::Copy) || is_private(op.operands[1])) &&
                          llvm::none_of(op.operands, [&](const Value* operand) { return is_varying(operand); });
    if (!is_whole || (is_masked(op) && root_of(pointer)->block != op.parent)) fail("it copies or frees shared memory");
    return;
  }
  const Type type = accessed_type(op);
  if (type.is_floating() && !op.is(Kind::Load)) unit_ = std::max(unit_, type.size());
  if (type.is_pointer() && is_private(pointer)) {
    // Tapes within tapes, and what cleanups free. Each pointer is to private memory, and is the same in every lane.
    Value* stored = op.is(Kind::Store) ? op.operands[1] : nullptr;
    if (is_varying(pointer) || (!op.attributes.tape && (op.is(Kind::Load) || is_masked(op))) ||
        (stored != nullptr && !stored->is_zero() && (!is_private(stored) || stored != root_of(stored))))
      fail("it stores pointers");
  } else if (!op.is(Kind::Load) && !fits_lanes(type)) {
    fail("it stores values of a type that lanes cannot hold");
  }
  if (!is_private(pointer)) shared_accesses_.push_back(&op);
}

void VectorPlan::check_dependences(const Aliasing& aliasing) {
  if (shared_accesses_.size() > kMostSharedAccesses) return fail("it is too large");
  for (const Op* write : shared_accesses_) {
    if (write->is(Kind::Load)) continue;
    for (const Op* other : shared_accesses_) {
      // Additions commute, and each place on the tape is written once.
      const bool commutes = other->kind == write->kind && (write->is(Kind::Accumulate) || write->attributes.tape);
      // A store through a null pointer, on a path that is never taken, aliases nothing but itself.
      if (!commutes && (other == write || aliasing.may_overlap(*write, *other))) check_pair(*write, *other);
    }
  }
  if (checks_.size() > kMostChecks) fail("too many of its arrays may overlap");
  if (!meetings_.empty()) choose_order();
}

void VectorPlan::choose_order() {
  const bool descends = loop_.attributes.descending;
  const auto can_wait = [&](const Meeting& meeting) {
    const Op& late = *meeting.lower;
    return late.is(Kind::Accumulate) && late.parent == &loop_.body() && !ordered_.contains(&late) &&
           address(late.operands[0]).is_contiguous(accessed_type(late)) && meeting.iterations <= kWidestStencil;
  };
  if (descends && llvm::all_of(meetings_, can_wait)) {
    for (const Meeting& meeting : meetings_)
      delays_[meeting.lower] = std::max(delay(*meeting.lower), meeting.iterations);
    order_ = Order::Delayed;
    return;
  }
  const auto is_repeated = [&](const Op& access) {
    const Op* outer = access.parent->parent;
    while (!outer->is_loop()) outer = outer->parent->parent;
    return outer != &loop_;
  };
  // In lanes, the earlier in the text comes first, which is right for `v[i] += v[i + 1]`.
  for (const auto& [lower, upper, iterations] : meetings_) {
    const bool is_lower_first = llvm::find(shared_accesses_, lower) < llvm::find(shared_accesses_, upper);
    if (is_repeated(*lower) || is_repeated(*upper) || is_lower_first == descends)
      fail("iterations write what others use");
    insert_range(ordered_, std::array{lower, upper});
  }
  if (descends) order_ = Order::Downwards;
}

void VectorPlan::check_pair(const Op& write, const Op& other) {
  const auto affine = [&](const Op& access) {
    return loop_.body().encloses(root_of(access.operands[0]))
               ? std::nullopt
               : Polynomial::offset_of(access.operands[0]).affine_in(loop_);
  };
  const auto first = affine(write);
  const auto second = affine(other);
  if (!first || !second) return fail("iterations may write what others use");
  const auto slope = first->slope.as_constant();
  const auto gap = (first->rest - second->rest).as_constant();
  if (root_of(write.operands[0]) == root_of(other.operands[0]) && first->slope == second->slope && gap) {
    const std::int64_t size = std::max(accessed_type(write).size(), accessed_type(other).size());
    // Each iteration keeps to its own element.
    if (slope && std::abs(*gap) + size <= std::abs(*slope)) return insert_range(ordered_, std::array{&write, &other});
    if (!slope || size > std::abs(*slope) || *gap % *slope != 0) return fail("iterations write what others use");
    const std::int64_t iterations = *gap / *slope;
    meetings_.push_back(iterations > 0 ? Meeting{&write, &other, iterations} : Meeting{&other, &write, -iterations});
    return;
  }
  const auto is_same = [&](const Op* a, const Op& b) { return a->operands[0] == b.operands[0]; };
  const auto is_known = [&](const auto& pair) {
    return (is_same(pair.first, write) && is_same(pair.second, other)) ||
           (is_same(pair.first, other) && is_same(pair.second, write));
  };
  if (llvm::none_of(checks_, is_known)) checks_.emplace_back(&write, &other);
}

}  // namespace ebb::analysis
