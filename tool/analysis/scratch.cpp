#include "analysis/scratch.h"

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
    else if (use.op->is(Kind::Load) || (use.op->is(Kind::Copy) && use.index == 1))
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

std::optional<Prefix> prefix_of(const Access& access) {
  const Polynomial offset = Polynomial::offset_of(access.address);
  if (access.op->is(Kind::Copy) || access.op->is(Kind::Fill))
    return offset == Polynomial() ? std::optional(Prefix{access.op, Polynomial::of(access.op->operands[2])})
                                  : std::nullopt;
  const Op* loop = access.op->parent->parent;
  if (loop == nullptr || !loop->is(Kind::For)) return std::nullopt;
  const Polynomial size(accessed_type(*access.op).size());
  const auto lower = loop->operands[0]->as_integer();
  const bool is_whole =
      offset == Polynomial::of(loop->loop_index()) * size && lower && (access.reads ? *lower >= 0 : *lower == 0);
  return is_whole ? std::optional(Prefix{loop, Polynomial::of(loop->operands[1]) * size}) : std::nullopt;
}

}  // namespace

Polynomial size_of_object(const Op& allocation) {
  return allocation.is(Kind::Local) ? Polynomial(allocation.attributes.size) : Polynomial::of(allocation.operands[0]);
}

bool is_scratch(Value* root, const Op& loop, const Aliasing& aliasing, const Uses& uses) {
  const Op* allocation = root->op;
  if (allocation == nullptr || !(allocation->is(Kind::Local) || allocation->is(Kind::Allocate)) ||
      aliasing.escapes(root))
    return false;
  std::vector<Access> accesses;
  collect(root, uses, accesses);

  const auto is_written_before = [&](const Access& read) {
    return llvm::any_of(accesses, [&](const Access& write) {
      const auto written = write.reads || !is_within(*write.op, loop) ? std::nullopt : prefix_of(write);
      if (!written || written->op == &loop) return false;
      // The write is on every path to the read, in the same iteration of every loop round the write.
      const Op* holder = read.op;
      while (holder->parent->depth > written->op->parent->depth) holder = holder->parent->parent;
      if (holder->parent != written->op->parent) return false;
      if (holder == written->op)
        return read.address == write.address && read.op != write.op && precedes(write.op, read.op);
      const auto needed = prefix_of(read);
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
