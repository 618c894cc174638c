// Copies code so that it runs with no effect, to see what it would give. Whatever cannot safely be done, or has no
// finite derivative, makes the run fail.
#pragma once

#include "analysis/ties/probes.h"
#include "ir/cloner.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace ebb::transform {

/// Copies a part of a function beside the copy that another Cloner is making, which gives the values from outside it.
class Excerpt : public ir::Cloner {
 public:
  Excerpt(ir::Builder& builder, const Cloner& outer) : Cloner(builder), outer_(outer) {}

  ir::Value* copy_of(const ir::Value* value);
  ir::Values copies_of(llvm::ArrayRef<ir::Value*> values);
  /// From now on, a comparison's outcome is this, and the comparison is not made.
  void force(const ir::Value* outcome, ir::Value* copy);
  /// From now on, a value from outside is another.
  void assume(const ir::Value* value, ir::Value* copy) { bind(value, copy); }
  /// Gives the yields.
  ir::Values run(const ir::Block& block, llvm::ArrayRef<ir::Value*> arguments = {});
  void run(const ir::Op& op);

 protected:
  void visit(const ir::Op& op) final;
  /// Its operands are bound.
  virtual void copy(const ir::Op& op) { Cloner::visit(op); }
  /// Binds a value from outside.
  virtual void take_in(const ir::Value* value) { bind(value, outer_[value]); }

  llvm::SmallPtrSet<const ir::Op*, 2> forced_;

 private:
  const Cloner& outer_;
};

class DryRun : public Excerpt {
 public:
  enum class Stores : std::uint8_t {
    Unchanged,  ///< One that would change memory makes the run fail.
    Held,       ///< They go to the cells that hold() has made.
    Recorded,   ///< The runtime's Trial keeps them.
  };

  DryRun(ir::Builder& builder, const Cloner& outer, ir::Module& module, const analysis::Activity& activity,
         Stores stores)
      : Excerpt(builder, outer), module_(module), activity_(activity), stores_(stores), ok_(builder.boolean(true)) {}

  /// Whether the run has not failed so far.
  ir::Value* ok() const { return ok_; }
  /// Starts again, in a loop that the caller is building.
  void resume(ir::Value* ok) { ok_ = ok; }
  void require(ir::Value* condition) { ok_ = b_.binary(ir::Kind::And, ok_, condition); }
  /// Gives a variable to the scalar that a Store of the original writes, unless it has one. No loop may come between.
  void hold(const ir::Op& store);
  /// Fails unless two runs, which hold the same cells, leave the same values in them.
  void require_same_cells(const DryRun& other);
  /// On that condition, each floating value that is stored from now on is nudged.
  void nudge_stores(ir::Value* condition) { nudges_ = condition; }
  /// From now on these are nudged, and so is what has been computed from them.
  void probe(const analysis::Probes& probes);
  /// From now on, a store of an integer or a bool is left out, and that of a pointer fails, unless it is to an object
  /// that the run has made.
  void pass_over_flags() { passes_over_flags_ = true; }
  /// Fails unless the partial derivatives of a Custom are finite.
  void require_finite_slopes(const ir::Op& rule);
  /// Goes on from the end of a block, as the operation that owns it would.
  void leave(const ir::Block& block);

  /// Whether two values are equal, or differ only as two ways of computing one number do.
  ir::Value* agree(ir::Value* a, ir::Value* b);
  ir::Value* magnitude(ir::Value* value);
  /// A little larger.
  ir::Value* nudged(ir::Value* value);
  ir::Value* is_finite(ir::Value* value);

 private:
  /// Its members but the first are the addresses of variables.
  struct Cell {
    const ir::Op* store;
    ir::Value* is_written;
    ir::Value* value;
    ir::Value* before;
  };

  const Cell* cell_of(const ir::Op& access) const;
  void use_cell(const Cell& cell, const ir::Op& access, ir::Value* held);
  void copy(const ir::Op& op) override;
  void take_in(const ir::Value* value) override;
  void fail(const ir::Op& op);
  ir::Values branch(ir::Value* condition, ir::Builder::Arm yes, ir::Builder::Arm no);
  ir::Values loop(const ir::Op& op, ir::Values initial);
  void call(const ir::Op& op);
  void arithmetic(const ir::Op& op);
  ir::Value* is_within_object(ir::Value* original, ir::Value* pointer, ir::Value* bytes);
  bool follows_input(const ir::Value* value);
  ir::Value* as_number(ir::Value* value);
  ir::Value* nudged_at(ir::Value* pointer, ir::Value* value);
  // `original` is the address in the original, or the start of its array.
  ir::Value* held_at(ir::Type type, ir::Value* original, ir::Value* pointer, const ir::Attributes& attributes,
                     ir::Value* condition);
  ir::Value* read(ir::Type type, ir::Value* original, ir::Value* pointer, const ir::Attributes& attributes,
                  ir::Value* condition);
  void write(ir::Value* original, ir::Value* pointer, ir::Value* value, ir::Attributes attributes);
  void move(const ir::Op& op);

  ir::Module& module_;
  const analysis::Activity& activity_;
  Stores stores_;
  ir::Value* ok_;
  ir::Value* nudges_ = nullptr;
  const analysis::Probes* probes_ = nullptr;
  bool passes_over_flags_ = false;
  ir::Values spared_;
  std::vector<Cell> cells_;
  std::size_t inlined_ = 0;
  llvm::SmallPtrSet<const ir::Function*, 4> callers_;
  llvm::DenseMap<const ir::Value*, bool> follows_input_;
  llvm::DenseMap<const ir::Value*, ir::Value*> sizes_;  ///< Of the objects that the run has made.
};

/// The address of a new variable, which starts as zero.
ir::Value* new_variable(ir::Builder& builder, ir::Type type);

}  // namespace ebb::transform
