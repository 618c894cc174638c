#include "transform/linearise/linear_memory.h"

#include "analysis/derivative/outside.h"
#include "ir/polynomial.h"
#include "transform/linearise/reloads.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::Route;

constexpr std::int64_t kLargestStackShadow = 4096;
constexpr std::int64_t kLargestUnrolledCopy = 256;

const Block& outermost(const Block* block) {
  while (block->parent != nullptr) block = block->parent->parent;
  return *block;
}

bool has_role(const Module& module, Role role) {
  return llvm::any_of(module.parameters, [&](const Parameter& parameter) { return parameter.role == role; });
}

const Layout* layout_in_directions(Program& program, const Layout* layout, std::int64_t width) {
  if (width == 1) return layout;
  Layout wide{layout->stride * width, layout->runs, layout->holds_pointers};
  for (Layout::Run& run : wide.runs) run = {run.offset * width, run.type, run.count * width};
  return program.add(std::move(wide));
}

// Builds `visit(offset, type)` for each floating value that lies wholly within the bytes. A few need no loop.
void for_each_element(Builder& b, const Layout& layout, Value* bytes, bool unrolled,
                      llvm::function_ref<void(Value*, Type)> visit) {
  const auto repeat = [&](Value* count, llvm::function_ref<void(Value*)> body) {
    if (!unrolled) return (void)b.counted(b.index(0), count, {}, [&](auto index) { return body(index[0]), Values{}; });
    for (std::int64_t i = 0; i < count->as_integer(); ++i) body(b.index(i));
  };
  for (const Layout::Run& run : layout.runs) {
    Value* size = b.index(run.type.size());
    if (run.count * run.type.size() == layout.stride) {
      repeat(b.binary(Kind::Div, bytes, size), [&](Value* i) { visit(b.mul(i, size), run.type); });
      continue;
    }
    Value* stride = b.index(layout.stride);
    repeat(b.binary(Kind::Div, b.add(bytes, b.index(layout.stride - 1)), stride), [&](Value* object) {
      repeat(b.index(run.count), [&](Value* i) {
        Value* offset = b.add(b.add(b.mul(object, stride), b.mul(i, size)), b.index(run.offset));
        b.when(b.compare(Kind::Le, b.add(offset, size), bytes), [&] { visit(offset, run.type); });
      });
    });
  }
}

}  // namespace

void LinearMemory::open_sweep() {
  if (module_.mode == Mode::Exported) {
    if (!module_.has_regions) b_.call(Intrinsic::RequireConstantGlobals, {});
  } else if (facts_.availability.writes_shared_floats()) {
    b_.call(Intrinsic::OpenForWriting, {});
  }
}

void LinearMemory::close_sweep() {
  if (module_.has_blocks && module_.mode != Mode::Joint && !is_forward()) change_blocks(Intrinsic::ClearBlocks, {});
  // Only bodiless functions can change whole values.
  if (module_.mode != Mode::Joint || !may_record() || !has_role(module_, Role::Active)) return;
  const auto calls_active = [&](const Function* function) {
    return contains(function->body(), [&](const Op& op) {
      return ir::is_opaque_call(op) && !is_bilinear(op) && facts_.homes.is_active(op);
    });
  };
  if (llvm::any_of(module_.functions(), calls_active)) record(Intrinsic::Turn, {});
}

// tangent:  slots[1 + i] = d(operand i);  what the runtime notes;  d(result) = slots[0]
Values LinearMemory::tracked_call(const Op& op, const Function& version, const Function* nested_pullback) {
  const auto is_floating = [](const Value* value) { return value->type.is_floating(); };
  Value* slots = b_.zero(kPointer);
  // A nested derivative keeps its record of the call in one more slot.
  const int records = nested_pullback != nullptr ? 1 : 0;
  if (records > 0 || llvm::any_of(op.operands, is_floating) || llvm::any_of(op.results, is_floating))
    slots = b_.call(Intrinsic::NewSlots, {b_.integer(Scalar::U64, std::ssize(op.operands) + 1 + records)});
  std::uint64_t active = 0;
  for (const auto [i, operand] : llvm::enumerate(op.operands)) {
    const bool has_tangent = facts_.activity.is_active(operand);
    if (has_tangent)
      b_.store(b_.offset(slots, detail::kSlotBytes * static_cast<std::int64_t>(i + 1)), duals_.dual(operand),
               {.punned = true});
    if (has_tangent || facts_.activity.is_any_active(facts_.points_to.reached(op, i).attached))
      active |= std::uint64_t{1} << i;
  }
  Values operands = primal_[op.operands];
  operands.append({slots, b_.integer(Scalar::U64, static_cast<std::int64_t>(active))});
  Values results = b_.call(version, operands);
  if (nested_pullback != nullptr)
    b_.append(Kind::Recorded, {}, {slots}, {.callee = nested_pullback});
  else if (!is_forward())
    record(Intrinsic::TakeRecord, {});
  if (!op.results.empty() && facts_.activity.is_active(op.result()))
    duals_.set_dual(op.result(), b_.load(op.result()->type.tangent(), slots, {.punned = true}));
  return results;
}

// forward:  c = f(a, b)
// tangent:  dc = f(da, b) + f(a, db)
void LinearMemory::bilinear(const Op& op) {
  const Bilinear& callee = *op.attributes.callee->bilinear();
  const auto is_active = [&](unsigned i) { return facts_.homes.route(op, i) != Route::None; };
  if (!is_active(0)) return;
  Values operands{shadow_of_range(op, 0)};
  Value* absent = b_.zero(kPointer);
  for (const unsigned i : {1U, 2U}) {
    Value* values = primal_[op.operands[i]];
    if (!is_forward() && is_active(3 - i) && !facts_.availability.survives(op, i)) {
      Value* bytes = b_.index(callee.bytes[i]);
      Value* saved = b_.append(Kind::TapeAllocate, {kPointer}, {bytes}, {.alignment = callee.element.size()})->result();
      b_.append(Kind::Copy, {}, {saved, std::exchange(values, saved), bytes}, {.tape = true});
    }
    operands.append({is_active(3 - i) ? values : absent, is_active(i) ? shadow_of_range(op, i) : absent});
  }
  const Instance kernel(is_forward() ? Intrinsic::PushBilinear : Intrinsic::PullBilinear,
                        {callee.kernel, callee.element});
  b_.call(*b_.program().intrinsic(kernel, types_of(operands), {}), operands, {.shadow = !is_forward()});
}

bool LinearMemory::stays_on_stack(const Op& local) {
  if (local.attributes.size * module_.form.width > kLargestStackShadow) return false;
  // A tangent is not needed after its value has gone, unless a closure keeps that.
  if (is_forward()) return !local.attributes.persistent;
  // The threads of a team are told where the shadows that they share are, going forward.
  if (contains(*local.parent, [](const Op& op) { return op.attributes.team; })) return false;
  if (!aliasing_) aliasing_.emplace(outermost(local.parent));
  return !aliasing_->escapes(local.result()) && !facts_.homes.is_registered(facts_.points_to.made_by(local));
}

Value* LinearMemory::local_shadow(const Op& local) {
  Attributes attributes = local.attributes;
  attributes.size *= module_.form.width;
  if (!is_forward()) return b_.append(Kind::ShadowLocal, {kPointer}, {}, attributes)->result();
  attributes.shadow = true;
  Value* shadow = b_.append(Kind::Local, {kPointer}, {}, attributes)->result();
  b_.append(Kind::Fill, {}, {shadow, b_.zero(kInt), b_.index(attributes.size)}, {.shadow = true});
  return shadow;
}

Value* LinearMemory::allocate(const Op& op) {
  const bool is_local = op.is(Kind::Local);
  Value* bytes = is_local ? b_.index(op.attributes.size) : primal_[op.operands[0]];
  Value* object =
      op.attributes.persistent
          ? b_.append(Kind::TapeAllocate, {kPointer}, {bytes}, {.alignment = op.attributes.alignment})->result()
          : b_.append(op.kind, {kPointer}, primal_[op.operands], op.attributes)->result();
  const analysis::ObjectId id = facts_.points_to.made_by(op);
  Value* shadow = b_.zero(kPointer);
  if (facts_.homes.has_buffer(id)) {
    // An allocation that gives null, as malloc may, needs no shadow.
    if (!is_local && !op.may_throw()) bytes = b_.select(b_.cast(object, kBool), bytes, b_.index(0));
    shadow = is_local && stays_on_stack(op)
                 ? local_shadow(op)
                 : b_.append(Kind::ShadowAllocate, {kPointer}, {in_directions(bytes)})->result();
    duals_.set_dual(op.result(), shadow);
  }
  if (facts_.homes.is_registered(id)) b_.call(Intrinsic::Adopt, {object, bytes, shadow});
  return object;
}

void LinearMemory::end_lifetimes(const Block& block) {
  for (const Op* op : llvm::reverse(block.ops)) {
    if (!op->is(Kind::Local)) continue;
    const analysis::ObjectId id = facts_.points_to.made_by(*op);
    if (facts_.homes.is_registered(id)) b_.call(Intrinsic::Forget, {primal_[op->result()]});
    if (facts_.homes.has_buffer(id) && !stays_on_stack(*op))
      b_.call(Intrinsic::ReleaseShadow, {duals_.dual(op->result())});
  }
}

Value* LinearMemory::look_up(Value* address) {
  if (module_.form.width == 1) return b_.call(Intrinsic::Find, {address});
  return b_.call(Intrinsic::Find, {address, b_.index(module_.form.width)});
}

void LinearMemory::open_window(const Op& call) {
  Value* shadow = windows_[call.operands[0]] = b_.call(Intrinsic::Window, primal_[call.operands]);
  if (!call.operands[0]->name.empty()) shadow->name = b_.program().intern("d_" + call.operands[0]->name.ltrim('_'));
}

Value* LinearMemory::in_window(const Op& access, unsigned operand) {
  Value* address = access.operands[operand];
  Value* shadow = windows_.lookup(root_of(address));
  if (shadow == nullptr || !b_.in_scope(shadow)) return nullptr;
  return offset(shadow, b_.make(Kind::Distance, kIndex, {primal_[address], primal_[root_of(address)]}), 1);
}

bool LinearMemory::is_scattered(const Op& access, unsigned operand) {
  return facts_.homes.route(access, operand) == Route::Keyed && in_window(access, operand) == nullptr;
}

bool LinearMemory::is_in_blocks(const Op& access, unsigned operand) const {
  return module_.has_blocks && analysis::is_outside_access(access, operand, facts_.points_to, facts_.homes);
}

void LinearMemory::change_blocks(Intrinsic call, llvm::ArrayRef<Value*> arguments) {
  b_.call(call, arguments);
  if (!is_forward()) record(Intrinsic::TakeRecord, {});
}

void LinearMemory::cover(Value* first, Value* bytes) {
  change_blocks(Intrinsic::CoverToWrite, {first, b_.index(0), bytes, b_.cast(bytes, Scalar::F64)});
}

// With several directions, all active memory has buffers.
Value* LinearMemory::cell(const Op& access, unsigned operand, Value* address, Type type) {
  if (module_.form.width > 1) return look_up(address);
  const bool writes = operand == 0 && !access.is(Kind::Load);
  if (is_in_blocks(access, operand))
    return b_.call({writes ? Intrinsic::BlockToWrite : Intrinsic::BlockToRead, {type}}, {address});
  Value* shadow = b_.call({writes ? Intrinsic::CellToWrite : Intrinsic::CellToRead, {type}}, {address});
  // An outer derivative must see that a new cell is zero, whatever was in its place.
  if (writes && module_.form.is_nested && !is_forward())
    b_.when(b_.logical_not(b_.cast(look_up(address), kBool)), [&] { b_.store(shadow, b_.zero(type)); });
  return shadow;
}

Value* LinearMemory::find(Value* address) {
  Value*& shadow = found_[address];
  if (shadow == nullptr || !b_.in_scope(shadow)) shadow = look_up(address);
  return shadow;
}

std::optional<std::pair<Value*, Value*>> LinearMemory::extremes(const Op& access) {
  const Op* loop = access.parent->parent;
  Value* root = root_of(access.operands[0]);
  if (loop == nullptr || !loop->is(Kind::For) || loop->body().encloses(root) ||
      (access.is(Kind::Load) && access.operands.size() > 1))
    return std::nullopt;
  const auto affine = Polynomial::offset_of(access.operands[0]).affine_in(*loop);
  if (!affine) return std::nullopt;
  const Builder::At before_loop(b_, b_.depth() - 1);
  // Where the loop does not run, the root may be null, and nothing can be added to that.
  Value* runs = b_.compare(Kind::Lt, primal_[loop->operands[0]], primal_[loop->operands[1]]);
  const auto at = [&](const Polynomial& index) {
    Value* bytes = (affine->slope * index + affine->rest).build(b_, [&](Value* factor) { return primal_[factor]; });
    return b_.offset(primal_[root], b_.select(runs, bytes, b_.zero(bytes->type)), 1);
  };
  return std::pair(at(Polynomial::of(loop->operands[0])), at(Polynomial::of(loop->operands[1]) - Polynomial(1)));
}

Value* LinearMemory::shadow_of_scalar(const Op& access, Route route) {
  if (route == Route::Beside) return duals_.dual(access.operands[0]);
  if (Value* shadow = in_window(access, 0)) return shadow;
  Value* address = primal_[access.operands[0]];
  if (access.is(Kind::Store) && access.attributes.punned && is_in_blocks(access))
    cover(address, b_.index(accessed_type(access).size()));
  if (route == Route::Found) {
    // A pointer just past one array may be the start of the next, so the search is for an address that is in the
    // same array as the access: the start of a vector, or the first that the loop touches.
    Value* root = root_of(access.operands[0]);
    const auto beside = [&](Value* anchor, unsigned depth) {
      Value* shadow = [&] {
        const Builder::At at(b_, depth);
        return find(anchor);
      }();
      return offset(shadow, b_.make(Kind::Distance, kIndex, {address, anchor}), 1);
    };
    if (root->defined_by(Kind::Load) != nullptr && root->op->attributes.start) {
      if (root->block == access.parent && !found_.contains(primal_[root]))
        found_[primal_[root]] =
            tabulate_shadows(b_, *root->op, primal_, facts_.availability, [&](Value* row) { return find(row); });
      return beside(primal_[root], primal_[root]->block->depth);
    }
    if (const auto ends = extremes(access)) return beside(ends->first, b_.depth() - 1);
  }
  const auto found = [&] { return Values{cell(access, 0, address, accessed_type(access))}; };
  if (access.operands.size() == 1 || !access.is(Kind::Load)) return found().front();
  return b_.branch(primal_[access.operands[1]], found, [&] { return Values{b_.zero(kPointer)}; }).front();
}

// forward:  v = *p
// tangent:  dv = *dp
void LinearMemory::load(const Op& op) {
  const Route route = facts_.homes.route(op);
  if (route == Route::None) return;
  Value* condition = op.operands.size() > 1 ? primal_[op.operands[1]] : nullptr;
  duals_.set_dual(op.result(), b_.load(op.result()->type.tangent(), shadow_of_scalar(op, route),
                                       {.punned = op.attributes.punned}, condition));
}

// forward:  *p = v
// tangent:  *dp = dv
void LinearMemory::store(const Op& op) {
  const Route route = facts_.homes.route(op);
  if (route == Route::None) return;
  if (!op.operands[1]->type.is_floating()) return clear(op, b_.index(op.operands[1]->type.size()));
  b_.store(shadow_of_scalar(op, route), duals_.dual(op.operands[1]), {.punned = op.attributes.punned});
}

void LinearMemory::contribute(const Op& op) {
  b_.append(Kind::Accumulate, {}, {duals_.dual(op.operands[0]), duals_.dual(op.operands[1])});
}

// A nested derivative keeps what it cannot free by itself until its sweep ends.
void LinearMemory::release(const Op& free) {
  const Value* pointer = free.operands[0];
  const bool is_beside = facts_.homes.has_shadow_pointer(pointer);
  if (facts_.homes.frees_registered(free))
    b_.call(is_beside || module_.form.is_nested ? Intrinsic::Forget : Intrinsic::Release, {primal_[pointer]});
  if (is_beside) b_.call(Intrinsic::ReleaseShadow, {duals_.dual(pointer)});
}

void LinearMemory::write(const Op& op, llvm::function_ref<void()> primal) {
  if (op.is(Kind::Free)) {
    release(op);
    return primal();
  }
  if (op.is(Kind::Copy) && facts_.homes.route(op, 1) != Route::None) return copy(op, primal);
  if (facts_.homes.route(op) != Route::None) clear(op, primal_[op.operands[2]]);
  primal();
}

Value* LinearMemory::shadow_of_range(const Op& op, unsigned operand) {
  if (Value* shadow = in_window(op, operand)) return shadow;
  return facts_.homes.route(op, operand) == Route::Beside ? duals_.dual(op.operands[operand])
                                                          : look_up(primal_[op.operands[operand]]);
}

void LinearMemory::record(const Instance& call, llvm::ArrayRef<Value*> arguments) {
  b_.append(Kind::Recorded, {}, {b_.call(call, arguments)});
}

void LinearMemory::clear(const Op& op, Value* bytes) {
  const auto fill = [&](Value* shadow) {
    b_.append(Kind::Fill, {}, {shadow, b_.zero(kInt), in_directions(bytes)}, {.shadow = true});
  };
  if (!is_scattered(op)) return fill(shadow_of_range(op, 0));
  if (is_in_blocks(op)) return change_blocks(Intrinsic::OverwriteBlocks, {primal_[op.operands[0]], bytes});
  if (may_record()) return record(Intrinsic::ClearCells, {primal_[op.operands[0]], bytes});
  Value* shadow = b_.call(Intrinsic::EraseCells, {primal_[op.operands[0]], bytes});
  b_.when(b_.cast(shadow, kBool), [&] { fill(shadow); });
}

void LinearMemory::copy(const Op& op, llvm::function_ref<void()> primal) {
  const Values operands = primal_[op.operands];
  const Layout* layout = op.attributes.layout;
  const bool is_keyed = is_scattered(op, 0) || is_scattered(op, 1);
  if (layout == nullptr && is_forward()) {
    b_.call(Intrinsic::PushBytes, operands);
  } else if (layout == nullptr) {
    record(Intrinsic::CopyBytes, operands);
  } else if (!is_keyed && (is_forward() ? layout->is_dense() : may_record())) {
    // The rest of the caller's shadow is not for tangents, so going forward only floating values may be copied.
    b_.append(Kind::Copy, {}, {shadow_of_range(op, 0), shadow_of_range(op, 1), in_directions(operands[2])},
              {.layout = layout_in_directions(b_.program(), layout, module_.form.width), .shadow = true});
  } else if (may_record() && !is_in_blocks(op, 0) && !is_in_blocks(op, 1)) {
    for (const Layout::Run& run : layout->runs)
      record({Intrinsic::CopyCells, {run.type, run.offset, run.count, layout->stride}}, operands);
  } else {
    return copy_by_elements(op, primal);
  }
  primal();
}

// All tangents are read before any is written, as the two ends may overlap. A cell is made after its value is in place.
void LinearMemory::copy_by_elements(const Op& op, llvm::function_ref<void()> primal) {
  Value* bytes = primal_[op.operands[2]];
  const bool is_short = bytes->as_integer().value_or(INT64_MAX) <= kLargestUnrolledCopy;
  const auto each = [&](unsigned operand, llvm::function_ref<void(Value * shadow, Value * at, Type type)> visit) {
    Value* first = is_scattered(op, operand) ? nullptr : shadow_of_range(op, operand);
    for_each_element(b_, *op.attributes.layout, bytes, is_short, [&](Value* at, Type type) {
      visit(first != nullptr ? offset(first, at, 1)
                             : cell(op, operand, b_.offset(primal_[op.operands[operand]], at, 1), type),
            at, type.tangent());
    });
  };
  llvm::DenseMap<const Value*, Value*> held;
  Value* buffer = is_short ? nullptr : b_.append(Kind::ShadowAllocate, {kPointer}, {in_directions(bytes)})->result();
  each(1, [&](Value* shadow, Value* at, Type type) {
    Value* tangent = b_.load(type, shadow, {.punned = true});
    if (is_short)
      held[at] = tangent;
    else
      b_.store(offset(buffer, at, 1), tangent);
  });
  primal();
  if (is_scattered(op) && is_in_blocks(op)) cover(primal_[op.operands[0]], bytes);
  each(0, [&](Value* shadow, Value* at, Type type) {
    b_.store(shadow, is_short ? held[at] : b_.load(type, offset(buffer, at, 1)), {.punned = true});
  });
  if (!is_short) b_.call(Intrinsic::ReleaseShadow, {buffer});
}

}  // namespace ebb::transform
