// Which memory operations of one function may touch the same bytes, judged by their types and the origins of their
// pointers. Cheap enough to run in every simplification; points_to.h is the whole-program counterpart.
#pragma once

#include "analysis/memory/provenance.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::analysis {

/// Whether the pointer is the start of an object made by the function itself, or is a global.
bool is_identified(const ir::Value* root);

/// Whether the bytes can be read wherever the pointer is in scope.
bool is_dereferenceable(ir::Value* pointer, unsigned bytes);

class Aliasing {
 public:
  explicit Aliasing(const ir::Block& body);

  /// Whether `writer`, or anything nested in it, may change what the Load, Store or Accumulate `access` touches.
  bool may_clobber(const ir::Op& writer, const ir::Op& access);
  /// Whether two scalar accesses may touch the same bytes, at any of their subscripts.
  bool may_overlap(const ir::Op& a, const ir::Op& b) const;
  /// Whether the two pointers may point into one object.
  bool may_share(ir::Value* a, ir::Value* b) const;
  /// Whether the object's address is used for anything but reading, writing, comparing, freeing and bilinear calls.
  bool escapes(const ir::Value* root) const { return escaped_.contains(root); }
  /// As escapes(), but a call that only borrows the object does not count, and a bilinear one does.
  bool is_kept(const ir::Value* root) const { return kept_.contains(root); }

 private:
  /// Whether the two pointers may point into one object at any time, as in different iterations.
  bool may_ever_share(ir::Value* a, ir::Value* b) const;
  bool clobbers_alone(const ir::Op& writer, const ir::Op& access) const;
  bool are_swapped_buffers(const ir::Value* a, const ir::Value* b) const;
  bool is_private(ir::Value* pointer) const;
  llvm::ArrayRef<const ir::Op*> writers_in(const ir::Op& op);

  Provenances provenances_;
  llvm::DenseSet<const ir::Value*> escaped_;
  llvm::DenseSet<const ir::Value*> kept_;
  llvm::DenseMap<const ir::Op*, std::vector<const ir::Op*>> writers_;
};

}  // namespace ebb::analysis
