#include "analysis/memory/alias.h"

#include <set>

#include "ir/polynomial.h"

namespace ebb::analysis {
namespace {

using ir::Kind;

enum class Space : std::uint8_t { Program, Shadow, Tape };

Space space_of(const ir::Op& op) {
  if (op.attributes.tape) return Space::Tape;
  return op.attributes.shadow || (is_scalar_access(op) && accessed_type(op).linear) ? Space::Shadow : Space::Program;
}

// The language's rule: memory is accessed only as the type that it holds, or as bytes.
bool types_may_overlap(const ir::Op& a, const ir::Op& b) {
  if (!is_scalar_access(a) || !is_scalar_access(b) || a.attributes.punned || b.attributes.punned) return true;
  const ir::Type x = accessed_type(a);
  const ir::Type y = accessed_type(b);
  const auto is_byte = [](ir::Type type) { return type.size() == 1 && !type.is_bool(); };
  return x == y || x.linear || is_byte(x) || is_byte(y) || (x.is_integer() && y.is_integer() && x.size() == y.size());
}

// As a step of a loop makes a new vector, while it still has the last step's.
bool is_made_after(const ir::Value* object, const ir::Value* pointer) {
  const ir::Op* allocation = object->defined_by(Kind::Allocate);
  return allocation != nullptr && !allocation->attributes.pooled && !allocation->attributes.tape &&
         !pointer->is_constant() && pointer->op == nullptr && pointer->block->encloses(object);
}

}  // namespace

bool is_identified(const ir::Value* root) {
  const ir::Op* address = root->defined_by(Kind::Address);
  if (address == nullptr) return is_own_object(root);
  return address->attributes.global != nullptr && address->attributes.global->size > 0;
}

bool is_dereferenceable(ir::Value* pointer, unsigned bytes) {
  const ir::Value* root = ir::root_of(pointer);
  std::int64_t extent = root->extent;
  if (const ir::Op* local = root->defined_by(Kind::Local)) extent = local->attributes.size;
  if (const ir::Op* address = root->defined_by(Kind::Address);
      address != nullptr && address->attributes.global != nullptr)
    extent = address->attributes.global->size;
  const auto offset = ir::constant_offset(pointer);
  return offset && *offset >= 0 && *offset + bytes <= extent;
}

Aliasing::Aliasing(const ir::Block& body) : provenances_(body) {
  const auto escape = [&](ir::Value* value, bool is_kept = true) {
    if (!value->type.is_pointer()) return;
    escaped_.insert(ir::root_of(value));
    if (is_kept) kept_.insert(ir::root_of(value));
  };
  llvm::for_each(body.yields, escape);
  ir::walk(body, [&](const ir::Op& op) {
    for (const auto [i, operand] : llvm::enumerate(op.operands))
      if (ir::is_bilinear(op))
        kept_.insert(ir::root_of(operand));
      else if (keeps_address(op, i))
        escape(operand, !only_borrows(op));
    for (const ir::Block* block : op.blocks) llvm::for_each(block->yields, escape);
  });
}

// Whether only its own provenance can point into its object.
bool Aliasing::is_private(ir::Value* pointer) const {
  const Provenance& provenance = provenances_.of(pointer);
  return provenance.is_own && !provenance.leaks;
}

// Whether two carried pointers start apart, and each iteration only shuffles them among others that are apart too.
bool Aliasing::are_swapped_buffers(const ir::Value* a, const ir::Value* b) const {
  const ir::Op* loop =
      a->op == nullptr && b->op == nullptr && !a->is_constant() && a->block == b->block ? a->block->parent : nullptr;
  if (loop == nullptr || !loop->is_loop()) return false;
  const llvm::ArrayRef<ir::Value*> carried = loop->carried();
  auto pair = std::pair(llvm::find(carried, a), llvm::find(carried, b));
  for (std::size_t step = 0; step <= carried.size() * carried.size(); ++step) {
    if (pair.first == carried.end() || pair.second == carried.end() || pair.first == pair.second) return false;
    const auto [i, j] = std::pair(pair.first - carried.begin(), pair.second - carried.begin());
    if (may_share(loop->initial()[i], loop->initial()[j])) return false;
    pair = {llvm::find(carried, loop->next()[i]), llvm::find(carried, loop->next()[j])};
    if (pair.first != carried.end() && pair.second != carried.end() && *pair.first == a && *pair.second == b)
      return true;
  }
  return false;
}

bool Aliasing::may_share(ir::Value* a, ir::Value* b) const {
  a = ir::root_of(a);
  b = ir::root_of(b);
  return may_ever_share(a, b) && (a == b || !(are_swapped_buffers(a, b) || is_made_after(a, b) || is_made_after(b, a)));
}

bool Aliasing::may_ever_share(ir::Value* a, ir::Value* b) const {
  a = ir::root_of(a);
  b = ir::root_of(b);
  if (a->is_zero() || b->is_zero()) return false;
  if (a == b) return true;
  if (is_identified(a) && is_identified(b))
    return a->op->is(Kind::Address) && a->op->attributes.global == b->op->attributes.global;
  const Provenance& first = provenances_.of(a);
  const Provenance& second = provenances_.of(b);
  if (&first == &second) return true;
  // A parameter was passed before any of the function's own objects existed.
  const auto excludes = [](const Provenance& own, const Provenance& other) {
    return own.is_own && (!own.leaks || other.is_own || other.is_given);
  };
  return !excludes(first, second) && !excludes(second, first);
}

bool Aliasing::may_overlap(const ir::Op& a, const ir::Op& b) const {
  return space_of(a) == space_of(b) && may_share(a.operands[0], b.operands[0]) && types_may_overlap(a, b);
}

bool Aliasing::clobbers_alone(const ir::Op& writer, const ir::Op& access) const {
  ir::Value* address = access.operands.front();
  const ir::Value* root = ir::root_of(address);
  if (const ir::Op* global = root->defined_by(Kind::Address);
      global != nullptr && global->attributes.global != nullptr && global->attributes.global->constant)
    return false;
  if (ir::is_bilinear(writer))
    return space_of(access) == Space::Program && may_share(writer.operands[0], address) &&
           (!is_scalar_access(access) || access.attributes.raw_bits || accessed_type(access).is_floating());
  switch (writes_of(writer)) {
    case ir::Writes::Nothing: return false;
    case ir::Writes::Address: break;
    case ir::Writes::Shadows: return !is_private(address) && space_of(access) == Space::Shadow;
    case ir::Writes::Handed:
    case ir::Writes::Anything: return !is_private(address);
  }
  ir::Value* written = written_address(writer);
  // What has been freed is never read.
  if (writer.is(Kind::Free) || space_of(writer) != space_of(access) || !may_share(written, address)) return false;
  if (ir::root_of(written) != root) return types_may_overlap(writer, access);
  if (!is_scalar_access(writer)) return true;
  const auto gap = (ir::Polynomial::offset_of(written) - ir::Polynomial::offset_of(address)).as_constant();
  if (!gap) return types_may_overlap(writer, access);
  return *gap < std::int64_t{accessed_type(access).size()} && -*gap < std::int64_t{accessed_type(writer).size()};
}

// One of each kind: writes that differ only in a subscript clobber the same things.
llvm::ArrayRef<const ir::Op*> Aliasing::writers_in(const ir::Op& op) {
  if (const auto known = writers_.find(&op); known != writers_.end()) return known->second;
  std::vector<const ir::Op*> writers;
  std::set<std::tuple<const void*, int, std::optional<std::int64_t>, Space>> seen;
  const auto add = [&](const ir::Op* writer) {
    ir::Value* address = written_address(*writer);
    if (writes_of(*writer) == ir::Writes::Nothing) return;
    if (ir::is_bilinear(*writer)) return writers.push_back(writer);
    const int type =
        is_scalar_access(*writer) && !writer->attributes.punned ? static_cast<int>(accessed_type(*writer).scalar) : -1;
    const void* target =
        address != nullptr ? static_cast<const void*>(ir::root_of(address)) : writer->attributes.callee;
    const bool is_scalar = is_scalar_access(*writer) && type >= 0;
    if (seen.emplace(target, type, is_scalar ? ir::constant_offset(address) : std::nullopt, space_of(*writer)).second ||
        (address != nullptr && type < 0))
      writers.push_back(writer);
  };
  for (const ir::Block* block : op.blocks) {
    // What happens on the way out by an exception is never seen by the code that follows.
    if (op.is(Kind::OnUnwind) || block->diverges()) continue;
    for (const ir::Op* nested : block->ops) {
      add(nested);
      if (!nested->blocks.empty()) llvm::for_each(std::vector(writers_in(*nested).vec()), add);
    }
  }
  return writers_[&op] = std::move(writers);
}

bool Aliasing::may_clobber(const ir::Op& writer, const ir::Op& access) {
  if (writer.blocks.empty()) return clobbers_alone(writer, access);
  ir::Value* address = access.operands.front();
  // An offset proves nothing where the pointer that it is from changes between iterations.
  const bool base_moves = writer.is_loop() && writer.body().encloses(ir::root_of(address));
  return llvm::any_of(writers_in(writer), [&](const ir::Op* nested) {
    ir::Value* written = written_address(*nested);
    if (written == nullptr || nested->is(Kind::Free)) return clobbers_alone(*nested, access);
    // A subscript in a loop stands for many addresses, so its distance from another says nothing.
    const bool is_indexed = ir::root_of(written) == ir::root_of(address) && !ir::constant_offset(written);
    if (!is_indexed && !base_moves) return clobbers_alone(*nested, access);
    return space_of(*nested) == space_of(access) && may_ever_share(written, address) &&
           types_may_overlap(*nested, access);
  });
}

}  // namespace ebb::analysis
