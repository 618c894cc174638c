// When memory is written, which decides whether the reverse sweep can read it again in place of a saved copy.
#pragma once

#include "analysis/memory/alias.h"
#include "analysis/memory/mod_ref.h"

namespace ebb::analysis {

class Availability {
 public:
  Availability(ir::Module& module, const ModRef& mod_ref);

  /// Whether what a Load reads, or a bilinear call through an operand, is still there when the reverse sweep comes
  /// back.
  bool survives(const ir::Op& load, unsigned operand = 0) const;
  /// Whether anything in the loop, of the entry function, may change what the Load reads.
  bool changes_in(const ir::Op& load, const ir::Op& loop) const;
  /// Whether floating values are written to any memory that the caller may know by more than one name.
  bool writes_shared_floats() const { return writes_.contains(ModRef::kSharedFloats); }

 private:
  using Position = unsigned;
  struct Span {
    Position begin;
    Position end;
  };

  void number(const ir::Block& block);
  /// Says which writers to an object count. Without one, all do.
  using Hits = llvm::function_ref<bool(const ir::Op&)>;
  bool is_written(const ir::Op& load, Span span, Hits hits = nullptr, unsigned operand = 0) const;
  bool may_hit_later(const ir::Op& writer, const ir::Op& load, Span span) const;

  ir::Module& module_;
  const ModRef& mod_ref_;
  const PointsTo& points_to_;
  mutable Aliasing aliasing_;
  llvm::DenseMap<const ir::Op*, Span> spans_;  ///< Of the entry's operations, in program order.
  std::vector<const ir::Op*> ops_;
  llvm::DenseMap<unsigned, std::vector<Position>> writes_;  ///< By location.
};

/// Whether the reverse of the block runs in the same C++ scope as the block itself, right after it.
bool is_joint(const ir::Block& block, ir::Mode mode);

}  // namespace ebb::analysis
