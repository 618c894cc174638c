#include "analysis/scratch.h"

#include "analysis/inequalities.h"

namespace ebb::analysis {
namespace {

using namespace ir;

struct Access {
  const Op* op;
  const Value* address;
  bool reads;
};

// In program order within each block, which is all that is compared.
bool precedes(const Op* a, const Op* b) {
  while (a->parent->depth > b->parent->depth) a = a->parent->parent;
  while (b->parent->depth > a->parent->depth) b = b->parent->parent;
  while (a->parent != b->parent) {
    a = a->parent->parent;
    b = b->parent->parent;
  }
  return llvm::find(a->parent->ops, a) < llvm::find(a->parent->ops, b);
}

void collect(const Value* pointer, const Uses& uses, std::vector<Access>& accesses) {
  for (const Uses::Use& use : uses.of(pointer)) {
    if (use.op->is(Kind::Offset))
      collect(use.op->result(), uses, accesses);
    else if (use.op->is(Kind::Load) || use.op->is(Kind::Call) || (use.op->is(Kind::Copy) && use.index == 1))
      accesses.push_back({use.op, pointer, true});
    else if (written_address(*use.op) != nullptr && !use.op->is(Kind::Free))
      accesses.push_back({use.op, pointer, false});
  }
}

/// The first bytes of the object, which one operation of a block writes or reads in full.
struct Prefix {
  const Op* op;
  Polynomial bytes;
};

// Each loop round the access, within `outer`, whose iterations touch adjacent runs of bytes makes one longer run.
std::optional<Prefix> prefix_of(const Access& access, const Op& outer) {
  if (access.op->is(Kind::Call)) return std::nullopt;
  const bool is_bulk = access.op->is(Kind::Copy) || access.op->is(Kind::Fill);
  Prefix run{access.op,
             is_bulk ? Polynomial::of(access.op->operands[2]) : Polynomial(accessed_type(*access.op).size())};
  Polynomial start = Polynomial::offset_of(access.address);
  for (const Op* loop = run.op->parent->parent; loop != &outer && loop->is(Kind::For); loop = loop->parent->parent) {
    const auto affine = start.affine_in(*loop);
    if (!affine || affine->slope != run.bytes) break;
    // Two counts that are both negative would make a run out of nothing.
    Inequalities facts;
    facts.assume_reached(*loop);
    const Polynomial lower = Polynomial::of(loop->operands[0]);
    const Polynomial count = Polynomial::of(loop->operands[1]) - lower;
    if (!facts.imply(run.bytes) && !facts.imply(count)) break;
    start = affine->rest + affine->slope * lower;
    run = {loop, run.bytes * count};
  }
  const auto skipped = start.as_constant();
  if (!skipped || *skipped < 0 || (*skipped > 0 && !access.reads)) return std::nullopt;
  return Prefix{run.op, run.bytes + start};
}

}  // namespace

Polynomial size_of_object(const Op& allocation) {
  return allocation.is(Kind::Local) ? Polynomial(allocation.attributes.size) : Polynomial::of(allocation.operands[0]);
}

bool is_scratch(Value* root, const Op& loop, const Aliasing& aliasing, const Uses& uses) {
  const Op* allocation = root->op;
  if (allocation == nullptr || !(allocation->is(Kind::Local) || allocation->is(Kind::Allocate)) ||
      aliasing.is_kept(root))
    return false;
  std::vector<Access> accesses;
  collect(root, uses, accesses);

  const auto is_written_before = [&](const Access& read) {
    return llvm::any_of(accesses, [&](const Access& write) {
      const auto written = write.reads || !is_within(*write.op, loop) ? std::nullopt : prefix_of(write, loop);
      if (!written) return false;
      // The write is on every path to the read, in the same iteration of every loop round the write.
      const Op* holder = read.op;
      while (holder->parent->depth > written->op->parent->depth) holder = holder->parent->parent;
      if (holder->parent != written->op->parent) return false;
      if (holder == written->op)
        return read.op->is(Kind::Load) && read.address == write.address && precedes(write.op, read.op);
      const auto needed = prefix_of(read, loop);
      return precedes(written->op, holder) &&
             (written->bytes == size_of_object(*allocation) || (needed && needed->bytes == written->bytes));
    });
  };
  return llvm::all_of(accesses, [&](const Access& access) {
    if (!access.reads) return true;
    return is_within(*access.op, loop) ? is_written_before(access) : precedes(access.op, &loop);
  });
}

}  // namespace ebb::analysis
