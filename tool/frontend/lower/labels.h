// Where a function's labels and cases are, and which gotos go backwards.
#pragma once

#include "frontend/clang.h"
#include "frontend/lower/flow.h"

namespace ebb::frontend {

class Labels {
 public:
  Labels(const clang::Stmt* body, Flow& flow);

  /// Of a label or a case.
  Flow::Target target(const clang::Stmt* label) const { return targets_.lookup(label); }
  /// The labels and cases in a statement to which a jump may come from outside it.
  llvm::ArrayRef<Flow::Target> within(const clang::Stmt* statement) const;
  /// The labels in a statement of a block to which a goto comes from it or from a later statement of that block.
  llvm::ArrayRef<Flow::Target> revisited(const clang::Stmt* statement) const;

 private:
  using Path = llvm::SmallVector<const clang::Stmt*, 8>;

  void scan(const clang::Stmt* statement, Flow& flow);
  void add_if_backwards(const Path& from, const Path& to);

  Path path_;
  llvm::DenseMap<const clang::Stmt*, Path> label_paths_;
  std::vector<Path> goto_paths_;
  llvm::DenseMap<const clang::Stmt*, Flow::Target> targets_;
  llvm::DenseMap<const clang::Stmt*, Flow::Targets> within_;
  llvm::DenseMap<const clang::Stmt*, Flow::Targets> revisited_;
};

}  // namespace ebb::frontend
