// Lowers one OpenMP directive. A parallel region becomes a team For, with an iteration for each thread's share of the
// work. Barriers and critical sections become calls, which transform/prepare/synchronisation resolves.
#pragma once

#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/StmtOpenMP.h"
#include "frontend/lower/lowering.h"

namespace ebb::frontend {

/// Null if the expression is more than the name of a variable.
const clang::VarDecl* variable_in(const clang::Expr* expression);

/// Whether a clause that names variables is one that Directive can lower. Empty for any other clause.
std::optional<bool> is_supported_sharing(const clang::OMPClause& clause);

class Lowering::Directive {
 public:
  Directive(Lowering& lowering, const clang::OMPExecutableDirective& directive)
      : in_(lowering), b_(lowering.b_), directive_(directive) {}

  void lower();

 private:
  using Body = llvm::function_ref<void()>;

  /// A variable whose private copies are combined at the end.
  struct Outcome {
    const Expr* item;
    const clang::VarDecl* copy;
    /// Of a reduction: `left = left op right`.
    const Expr* combiner = nullptr;
    const clang::VarDecl* left = nullptr;
    const clang::VarDecl* right = nullptr;
    const clang::OMPDeclareReductionDecl* declared = nullptr;
    Value* original = nullptr;  ///< The address, of the first element if it is an array.
    Value* own = nullptr;       ///< Likewise of the copy.
    Value* elements = nullptr;  ///< Of an array that is reduced.
    Value* skipped = nullptr;   ///< The bytes of that array before them.
    Value* total = nullptr;     ///< Of a sum that runs through the team, and is added to the original after it.
  };

  /// A variable that is `start + iteration * step` as each iteration begins.
  struct Induction {
    const Expr* variable;
    Value* start;
    Value* step;
  };

  // ---- openmp.cpp ----
  bool makes_team() const { return clang::isOpenMPParallelDirective(directive_.getDirectiveKind()); }
  bool is_only_simd() const { return clang::isa<clang::OMPSimdDirective>(directive_); }
  void prepare(const clang::Stmt* statements);
  Value* number(const Expr* expression);
  void count_shares();
  /// The body is given private copies, and is built once for all the shares.
  void in_each_share(Body body);
  void in_share(Value* share, Body body);
  void structured_block();
  void sections();
  void barrier() { b_.call(ir::Intrinsic::Barrier, {}); }
  void critical(bool excludes_other_teams, Body body);

  // ---- openmp_loops.cpp ----
  void loop();
  void choose_pieces(const clang::OMPScheduleClause& schedule);
  void share_of_loop();
  void iterations(Value* begin, Value* end);
  void advance(const Induction& induction, Value* iteration);
  bool is_counter(const Expr* item) const;
  /// What leaves the loops' counters as a serial loop would.
  llvm::SmallVector<const Expr*, 2> last_values() const;
  const clang::OMPLoopDirective& as_loop() const { return clang::cast<clang::OMPLoopDirective>(directive_); }

  // ---- openmp_variables.cpp ----
  void find_outcomes();
  void find_elements(Outcome& outcome);
  void hide(const clang::VarDecl& original, Value* copy);
  void privatise(const Expr* item, const clang::VarDecl& copy);
  void privatise_array(Outcome& outcome);
  void privatise_as_declared(const Outcome& outcome);
  void make_copies();
  void for_each_element(const Outcome& outcome, llvm::function_ref<void(Value* bytes)> visit);
  void combine(const Outcome& outcome, Value* left, Value* right);
  void combine_copies();

  Lowering& in_;
  ir::Builder& b_;
  const clang::OMPExecutableDirective& directive_;
  std::vector<Outcome> outcomes_;
  std::vector<Induction> inductions_;
  Value* share_ = nullptr;
  Value* shares_ = nullptr;
  Value* last_share_ = nullptr;  ///< The one that has the last iteration or section.
  llvm::SmallVector<const clang::Stmt*, 2> loops_;
  Value* count_ = nullptr;
  Value* piece_ = nullptr;  ///< The iterations that a thread takes at a time. Null if it takes its share at once.
};

}  // namespace ebb::frontend
