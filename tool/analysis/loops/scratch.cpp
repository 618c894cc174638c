#include "analysis/loops/scratch.h"

#include "analysis/loops/inequalities.h"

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

// Whether the first is on every path to the second, in the same iteration of every loop round the first.
bool dominates(const Op& first, const Op& second) {
  const Op* holder = &second;
  while (holder->parent->depth > first.parent->depth) holder = holder->parent->parent;
  return holder->parent == first.parent && precedes(&first, holder);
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

bool is_written_before(const Access& read, llvm::ArrayRef<Access> accesses, const Op& loop, const Polynomial& size) {
  return llvm::any_of(accesses, [&](const Access& write) {
    const auto written = write.reads ? std::nullopt : prefix_of(write, loop);
    if (!written || !dominates(*written->op, *read.op)) return false;
    const auto needed = prefix_of(read, loop);
    return written->bytes == size || (needed && needed->bytes == written->bytes);
  });
}

// Whether it is to an element that a store has just written.
bool follows_store(const Access& access, llvm::ArrayRef<Access> accesses) {
  return (access.op->is(Kind::Load) || access.op->is(Kind::Store)) && llvm::any_of(accesses, [&](const Access& first) {
           return first.op->is(Kind::Store) && first.address == access.address &&
                  accessed_type(*first.op) == accessed_type(*access.op) && dominates(*first.op, *access.op);
         });
}

// The operation of the loop's body that holds the store, if it writes the same elements in every iteration.
const Op* steady_nest_of(const Access& write, const Op& loop) {
  if (!write.op->is(Kind::Store)) return nullptr;
  const auto is_steady = [&](const Polynomial& polynomial) {
    return llvm::all_of(polynomial.terms(), [&](const Polynomial::Term& term) {
      return llvm::all_of(term.factors, [&](const Value* factor) {
        const Op* owner = factor->op == nullptr ? factor->block->parent : nullptr;
        return !loop.body().encloses(factor) || (owner != nullptr && owner != &loop && factor == owner->loop_index());
      });
    });
  };
  const Op* nest = write.op;
  while (nest->parent != &loop.body()) {
    nest = nest->parent->parent;
    if (!nest->is(Kind::For) || !is_steady(Polynomial::of(nest->operands[0])) ||
        !is_steady(Polynomial::of(nest->operands[1])))
      return nullptr;
  }
  return is_steady(Polynomial::offset_of(write.address)) ? nest : nullptr;
}

bool is_rewritten_alike(llvm::ArrayRef<Access> accesses, const Op& loop) {
  const auto first_uses =
      llvm::filter_to_vector(accesses, [&](const Access& access) { return !follows_store(access, accesses); });
  return llvm::all_of(first_uses, [&](const Access& write) {
    const Op* nest = write.reads ? nullptr : steady_nest_of(write, loop);
    const auto comes_later = [&](const Access& read) { return !read.reads || dominates(*nest, *read.op); };
    return write.reads || (nest != nullptr && llvm::all_of(first_uses, comes_later));
  });
}

}  // namespace

Polynomial size_of_object(const Op& allocation) {
  return allocation.is(Kind::Local) ? Polynomial(allocation.attributes.size) : Polynomial::of(allocation.operands[0]);
}

Scratch as_scratch(Value* root, const Op& loop, const Aliasing& aliasing, const Uses& uses) {
  const Op* allocation = root->op;
  if (allocation == nullptr || !(allocation->is(Kind::Local) || allocation->is(Kind::Allocate)) ||
      aliasing.is_kept(root))
    return Scratch::No;
  std::vector<Access> inside;
  collect(root, uses, inside);
  const auto is_outside = [&](const Access& access) { return !is_within(*access.op, loop); };
  const auto outside = llvm::filter_to_vector(inside, is_outside);
  llvm::erase_if(inside, is_outside);
  if (llvm::any_of(outside, [&](const Access& access) { return access.reads && !precedes(access.op, &loop); }))
    return Scratch::No;

  const auto is_fresh = [&](const Access& access) {
    return !access.reads || follows_store(access, inside) ||
           is_written_before(access, inside, loop, size_of_object(*allocation));
  };
  if (llvm::all_of(inside, is_fresh)) return Scratch::Written;
  if (!is_rewritten_alike(inside, loop)) return Scratch::No;
  // What was never written may as well be zero.
  const auto only_zeroes = [](const Access& access) {
    return access.reads || (access.op->is(Kind::Fill) && access.op->operands[1]->is_zero());
  };
  if (llvm::all_of(outside, only_zeroes)) return Scratch::Zeroed;
  const auto comes_first = [&](const Access& access) { return precedes(access.op, &loop); };
  return llvm::all_of(outside, comes_first) ? Scratch::Bordered : Scratch::No;
}

}  // namespace ebb::analysis
