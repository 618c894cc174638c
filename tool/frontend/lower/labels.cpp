#include "frontend/lower/labels.h"

#include "frontend/directive_code.h"

namespace ebb::frontend {
namespace {

using namespace clang;

llvm::ArrayRef<Flow::Target> find(const llvm::DenseMap<const Stmt*, Flow::Targets>& table, const Stmt* statement) {
  const auto found = table.find(statement);
  return found != table.end() ? llvm::ArrayRef(found->second) : llvm::ArrayRef<Flow::Target>();
}

}  // namespace

Labels::Labels(const Stmt* body, Flow& flow) {
  scan(body, flow);
  for (const Path& from : goto_paths_)
    if (const auto to = label_paths_.find(cast<GotoStmt>(from.back())->getLabel()->getStmt()); to != label_paths_.end())
      add_if_backwards(from, to->second);
}

llvm::ArrayRef<Flow::Target> Labels::within(const Stmt* statement) const { return find(within_, statement); }
llvm::ArrayRef<Flow::Target> Labels::revisited(const Stmt* statement) const { return find(revisited_, statement); }

void Labels::scan(const Stmt* statement, Flow& flow) {
  if (statement == nullptr || isa<Expr>(statement)) return;
  path_.push_back(statement);
  if (isa<GotoStmt>(statement)) goto_paths_.push_back(path_);
  if (isa<LabelStmt>(statement)) label_paths_[statement] = path_;
  if (isa<LabelStmt, SwitchCase>(statement)) {
    const Flow::Target target = targets_[statement] = flow.new_target();
    for (const Stmt* enclosing : llvm::reverse(path_)) {
      if (isa<SwitchCase>(statement) && isa<SwitchStmt>(enclosing)) break;
      within_[enclosing].push_back(target);
    }
  }
  for (const Stmt* child : children_of(*statement)) scan(child, flow);
  path_.pop_back();
}

// The innermost block that holds both ends repeats from the statement that holds the label.
void Labels::add_if_backwards(const Path& from, const Path& to) {
  std::size_t shared = std::ranges::mismatch(from, to).in1 - from.begin();
  shared = std::min(shared, to.size() - 1);
  while (!isa<CompoundStmt>(to[shared - 1])) --shared;
  const auto statements = cast<CompoundStmt>(to[shared - 1])->body();
  if (llvm::find(statements, from[shared]) < llvm::find(statements, to[shared])) return;
  Flow::Targets& targets = revisited_[to[shared]];
  if (!llvm::is_contained(targets, target(to.back()))) targets.push_back(target(to.back()));
}

}  // namespace ebb::frontend
