// What is active: the values and objects that depend on an input and can reach the result. Only they get derivatives,
// and only an operation on them can be an error.
#pragma once

#include "analysis/memory/points_to.h"
#include "analysis/memory/precedence.h"
#include "analysis/problem.h"
#include "llvm/ADT/BitVector.h"

namespace ebb::analysis {

class Activity {
 public:
  Activity(ir::Module& module, const PointsTo& points_to);

  bool is_active(const ir::Value* value) const { return value->type.is_floating() && is_active_node(value); }
  /// Whether it is a floating value that depends on an input, whether or not it reaches the result.
  bool is_varied(const ir::Value* value) const;
  bool is_active(ObjectId object) const;
  bool is_any_active(const Objects& objects) const;
  /// Of a call to a function that another file, or the runtime, differentiates.
  bool is_active(const ir::Op& call) const { return is_active_node(&call); }
  /// Of a call that is refused at run time: whether it is active, even if no other such call hands it anything.
  bool must_throw(const ir::Op& call) const {
    return is_active(call) && varied_at_first_hand_.test(nodes_.lookup(&call));
  }

  /// Whether anything that the entry gives back depends on an input, other than through a [[no_derivative]] field.
  bool has_dependent_output() const;
  /// The active operations that have no derivative.
  std::vector<Problem> problems() const;

 private:
  using Node = unsigned;
  /// Each object has a node for each of these.
  enum class Facet : std::uint8_t {
    Floats,  ///< What can be loaded from it as a floating value.
    Stored,  ///< What the function has stored there as one.
    Bits,    ///< Its integers, which may be made from the bits of floating values.
    Bytes,   ///< Floating values that have been copied there as bytes. Only lowered code can follow those.
  };
  static constexpr unsigned kFacets = 4;
  /// An operation that is an error if its node is active.
  struct Suspect {
    Node node;
    const ir::Op* op;
    std::string reason;
    std::uint64_t declaration = 0;
  };

  static Node node(ObjectId object, Facet facet) { return kFacets * object + static_cast<unsigned>(facet); }
  Node node(const void* key);
  Node new_node();
  void link(Node from, Node to);
  void link(const ir::Value* from, Node to);
  Node suspect(const ir::Op& op, std::string reason, std::uint64_t declaration = 0);
  bool is_active_node(const void* key) const;

  void seed();
  void visit(const ir::Op& op);
  void visit_load(const ir::Op& op);
  void visit_store(const ir::Op& op);
  void visit_copy(const ir::Op& op);
  void visit_custom(const ir::Op& op);
  void visit_opaque(const ir::Op& call);
  void visit_bytes(const ir::Op& call, Node bytes);
  void visit_scalar_rule(const ir::Op& call);
  void visit_tracked(const ir::Op& call);
  void visit_unmarked(const ir::Op& call, Node self);
  void visit_buffer_holder(const ir::Op& call, Node self);
  void visit_communicating(const ir::Op& call, Node self);
  /// Links what the call could find in the object to its node.
  void hand(const ir::Op& call, ObjectId object, bool writable, Node self);
  void link_kept_objects();
  Node node_of_call(const ir::Op& call);
  void write(Node from, const Targets& to);
  void read(const ir::Op& op, const Targets& from, Node to);
  /// A barrier may be reached, but is not passed.
  llvm::BitVector reachable(llvm::ArrayRef<Node> start, const std::vector<llvm::SmallVector<Node, 2>>& edges,
                            llvm::ArrayRef<Node> barriers = {}) const;

  ir::Module& module_;
  const PointsTo& points_to_;
  llvm::DenseMap<const void*, Node> nodes_;
  std::vector<llvm::SmallVector<Node, 2>> successors_;
  std::vector<llvm::SmallVector<Node, 2>> predecessors_;
  std::vector<Node> sources_;
  std::vector<Node> sinks_;
  std::vector<Node> outputs_;
  std::vector<Node> detached_writes_;
  std::vector<Node> throwers_;  ///< Calls that throw if they are active, so that no derivative passes through them.
  Node hidden_state_;           ///< What the functions of other files keep between calls.
  Node unknown_reads_;          ///< What lowered code may find in their globals.
  Node buffered_reads_;         ///< What it may find in a plain argument that one of them has been lent.
  Node streams_;                ///< The bytes that files, strings and other streams hold.
  Node messages_;               ///< What is sent to single ranks, whose receivers they may be.
  Objects behind_globals_;      ///< The objects of known extent that their code can find by itself.
  Objects behind_statics_;      ///< Those, and what it can find by calling this file's functions.

  // An object that is handed to one of them is seen as it is at the time, by that call and by all the others.
  Precedence precedence_;
  const ir::Op* visited_ = nullptr;
  llvm::DenseMap<ObjectId, std::vector<std::pair<const ir::Op*, Node>>> stores_;
  llvm::MapVector<ObjectId, bool> kept_;  ///< Whether it may be written.
  std::vector<std::pair<const ir::Op*, Node>> unmarked_calls_;

  std::vector<Suspect> suspects_;
  llvm::BitVector varied_;
  llvm::BitVector varied_at_first_hand_;  ///< Not by way of one of the throwers.
  llvm::BitVector useful_;
};

}  // namespace ebb::analysis
