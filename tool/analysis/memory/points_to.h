// Which objects each pointer of a module may point into. Flow-, context- and field-insensitive: inlining and the
// promotion of locals supply the precision.
#pragma once

#include <unordered_map>

#include "ir/module.h"
#include "llvm/ADT/SparseBitVector.h"

namespace ebb::analysis {

using ObjectId = unsigned;
using Objects = llvm::SparseBitVector<64>;

struct HashOfObjects {
  std::size_t operator()(const Objects& objects) const {
    return llvm::hash_combine(objects.count(), objects.find_first(), objects.find_last());
  }
};

/// In a large program, thousands of pointers have one and the same large set of objects. What takes a step for each of
/// those is done once, and kept in such a table.
template <class T>
using ByObjects = std::unordered_map<Objects, T, HashOfObjects>;

inline bool are_many(const Objects& objects) { return objects.count() > 8; }

struct Object {
  enum class Kind : std::uint8_t {
    // Memory of unknown extent. These may overlap one another.
    Plain,    ///< Reached from a plain argument.
    Globals,  ///< Reached from a global that other files can name, or handed out by their functions.
    Statics,  ///< Reached from a global of this file.
    Foreign,  ///< Allocated by a function that is not visible.

    Constants,  ///< Globals that never change.
    Own,        ///< A Local, or an Allocate.
    Returned,   ///< The storage of the containers that one tracked call gives.
    Hidden,     ///< What one call that is refused at run time may allocate. It throws if that is active.
    Parameter,  ///< What a parameter of the entry points to.
    Behind,     ///< The storage of the containers in an active parameter.
  };

  Kind kind;
  const ir::Op* allocation = nullptr;  ///< Of Own.
  ir::Role role = ir::Role::Plain;     ///< Of Parameter and Behind.
  unsigned parameter = 0;              ///< Likewise.

  bool is_unbounded() const { return kind <= Kind::Foreign; }
  /// The caller may have given it other names.
  bool is_shared() const { return is_unbounded() || kind == Kind::Hidden || role == ir::Role::Active; }
};

inline constexpr ObjectId kPlain = 0;
inline constexpr ObjectId kGlobals = 1;
inline constexpr ObjectId kStatics = 2;
inline constexpr ObjectId kForeign = 3;
inline constexpr ObjectId kConstants = 4;

/// Objects, and those of them that are seen through a Detach, whose contents read as constants.
struct Targets {
  Objects attached;
  Objects detached;

  Objects all() const { return attached | detached; }
  /// Gives whether this grew.
  bool add(const Targets& other);
};

class PointsTo {
 public:
  explicit PointsTo(ir::Module& module);

  const Targets& targets(const ir::Value* pointer) const;
  Objects objects(const ir::Value* pointer) const { return targets(pointer).all(); }
  /// The objects, and all that pointers stored in them lead to.
  Targets closure(Targets targets) const;
  /// The objects of known extent whose addresses may have been stored in a global, or in a library's handle.
  Objects behind_globals() const;
  /// Those of them that other files can find by themselves, and not only through this file's statics.
  Objects behind_visible_globals() const;
  /// The objects of known extent that unseen code has been handed to write, and so may write again at any later call.
  Objects kept_by_unseen_code() const;
  /// What a call to a bodiless function can reach through one argument.
  Targets reached(const ir::Op& call, unsigned argument) const;

  /// What the sweeps of nested derivatives allocate, and free when they end.
  const Objects& inner_memory() const { return inner_memory_; }

  llvm::ArrayRef<Object> all() const { return objects_; }
  const Object& operator[](ObjectId id) const { return objects_[id]; }
  /// The object that a Local or an Allocate makes.
  ObjectId made_by(const ir::Op& op) const { return targets(op.result()).attached.find_first(); }

 private:
  ObjectId add_object(Object object);
  /// The one object of that kind that stands for all that the call allocates.
  ObjectId allocated_by(const ir::Op& call, Object::Kind kind);
  void seed_parameters();
  void visit(const ir::Op& op);
  void visit_opaque(const ir::Op& call);
  void visit_tracked(const ir::Op& call);
  void visit_inner(const ir::Op& call);
  void flow(const Targets& from, const ir::Value* to);
  void flow_into(const Targets& from, const Objects& holders);
  void add_contents(const Targets& from, const Objects& holders);
  Targets loaded_from(const Targets& holders) const;
  Targets contents_of(const Objects& holders) const;

  ir::Module& module_;
  std::vector<Object> objects_;
  std::vector<Targets> contents_;
  llvm::DenseMap<const ir::Value*, Targets> targets_;
  llvm::DenseMap<const ir::Op*, ObjectId> allocated_;
  Targets
      in_outer_memory_;    ///< What is stored in any of kPlain, kGlobals and kStatics, and so may be read through each.
  Targets exposed_;        ///< Objects whose addresses have been integers.
  Targets lent_;           ///< Those whose addresses a library keeps in its handles.
  Targets kept_;           ///< Those that unseen code has been handed to write.
  Targets inner_shadows_;  ///< Those that the sweeps of nested derivatives can find.
  Objects inner_memory_;
  // For many holders. Both lag by a round, which makes no difference in the last one.
  mutable ByObjects<Targets> loaded_;
  ByObjects<Targets> stored_;
  bool changed_ = false;
};

}  // namespace ebb::analysis
