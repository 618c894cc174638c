#include "emit/parts.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace ebb::emit {
namespace {

using namespace ir;

// In operations.
constexpr std::size_t kLargestFunction = 3000;
constexpr std::size_t kUsualPart = 300;
constexpr std::size_t kSmallestPart = 50;

std::size_t size_with_blocks(const Op& op) {
  std::size_t size = 1;
  for (const Block* block : op.blocks) size += size_of(*block);
  return size;
}

// A part holds both ends of a cleanup, or neither. An operation with a large block is cut up in its turn.
Part first_part(llvm::ArrayRef<Op*> ops) {
  llvm::SmallPtrSet<const Value*, 4> armed;
  Part part{ops.take_front(), false};
  std::size_t size = 0;
  for (const auto [i, op] : llvm::enumerate(ops)) {
    size += size_with_blocks(*op);
    if (size > kLargestFunction || (op->is(Kind::Local) && !Parts::is_declared_first(*op))) break;
    if (op->is(Kind::Dismiss) && !armed.erase(op->operands[0])) break;
    if (op->is(Kind::OnUnwind)) armed.insert(op->result());
    if (!armed.empty()) continue;
    part = {ops.take_front(i + 1), size >= kSmallestPart};
    if (size >= kUsualPart) break;
  }
  return part;
}

}  // namespace

bool is_large(const Block& block) { return size_of(block) > kLargestFunction; }

Parts::Parts(const Block& block, const Expressions& expressions) {
  for (llvm::ArrayRef<Op*> rest = block.ops; !rest.empty(); rest = rest.drop_front(parts_.back().ops.size()))
    parts_.push_back(first_part(rest));

  Expressions::Variables used_later;
  expressions.find_variables(block.yields, used_later);
  for (const Part& part : llvm::reverse(parts_)) {
    for (const Op* op : llvm::reverse(part.ops))
      for (const Value* result : op->results)
        if (part.is_apart && used_later.contains(result) && !op->is(Kind::Local)) passed_on_.push_back(result);
    for (const Op* op : part.ops)
      if (op->results.empty() || !expressions.is_inline(op->result())) expressions.find_variables(*op, used_later);
  }
  std::ranges::reverse(passed_on_);
}

}  // namespace ebb::emit
