#include "analysis/loops/replay_plan.h"

#include "analysis/derivative/outside.h"
#include "analysis/loops/scratch.h"
#include "analysis/loops/sums.h"
#include "analysis/memory/availability.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"

namespace ebb::analysis {
namespace {

using namespace ir;
using Ops = llvm::SetVector<const Op*>;

bool is_effect(const Op& op) { return op.is(Kind::Call) && !op.is_pure() && !calls_body(op); }
bool writes(const Op& op) { return op.is(Kind::Store) || op.is(Kind::Copy) || op.is(Kind::Fill); }

// A block that ends by throwing is never replayed, and nothing follows it.
void collect(const Block& block, Ops& ops) {
  if (block.diverges()) return;
  for (const Op* op : block.ops) {
    ops.insert(op);
    if (op->is(Kind::If) || op->is_loop())
      for (const Block* nested : op->blocks) collect(*nested, ops);
  }
}

bool ends_with_block(const Op& allocation) {
  return allocation.is(Kind::Local) || llvm::any_of(allocation.parent->ops, [&](const Op* op) {
           return op->is(Kind::Free) && op->operands[0] == allocation.result();
         });
}

}  // namespace

class ReplayPlanner {
 public:
  ReplayPlanner(ReplayPlan& plan, Module& module, const ModRef& mod_ref, const Homes& homes)
      : plan_(plan), module_(module), mod_ref_(mod_ref), points_to_(mod_ref.points_to()), homes_(homes) {
    for (const auto [id, object] : llvm::enumerate(points_to_.all())) {
      if (object.kind == Object::Kind::Own) own_.set(id);
      if (object.role == Role::Active) arguments_.set(id);
    }
    collect(module.entry().body(), entry_);
  }

  void run(std::vector<const Op*> loops) {
    if (loops.empty()) return;
    find_later(loops);
    find_logged();
    llvm::erase_if(loops, [&](const Op* loop) {
      const llvm::StringRef reason = obstacle(*loop);
      if (!reason.empty()) module_.program().remark(*loop, "it takes no checkpoints: " + reason);
      return !reason.empty();
    });
    if (loops.empty()) return;
    for (const Op* loop : loops) note_steps(*loop);
    find_announced();
    find_kept(loops);
    const bool has_blocks = why_cells(module_, mod_ref_, homes_).empty();
    for (const Op* loop : loops) plan_.flags_[loop] = flags_of(*loop, has_blocks);
  }

 private:
  /// All that a step may run.
  Ops steps_of(const Op& loop) const {
    Ops ops;
    collect(loop.body(), ops);
    return with_callees(std::move(ops));
  }

  Ops with_callees(Ops ops) const {
    llvm::DenseSet<const Function*> seen;
    for (std::size_t i = 0; i < ops.size(); ++i)  // NOLINT(modernize-loop-convert): the list grows
      if (calls_body(*ops[i]) && seen.insert(ops[i]->attributes.callee).second)
        collect(module_.version(*ops[i]->attributes.callee).body(), ops);
    return ops;
  }

  // All that may run after a first checkpoint.
  void find_later(llvm::ArrayRef<const Op*> loops) {
    const Op* first =
        llvm::all_of(loops, [&](const Op* loop) { return entry_.contains(loop); }) ? loops.front() : nullptr;
    for (const Op* outer = first; outer != nullptr; outer = outer->parent->parent)
      if (outer->is_loop()) first = outer;
    later_ = with_callees(Ops(first != nullptr ? llvm::find(entry_, first) : entry_.begin(), entry_.end()));
  }

  void log_writes_of(const Op& call) {
    const bool is_unseen = writes_of(call) == Writes::Anything;
    for (const auto [i, reach] : llvm::enumerate(call.attributes.callee->native->parameters)) {
      Contents written = mod_ref_.through(call, i).written;
      // A stream or a file of the caller's, whose insides only the library reads.
      if (!is_unseen && reach.pointers && !reach.reads_floats) written.others &= own_;
      logged_.add(written);
      for (const ObjectId id : written.objects())
        if (is_unseen && own_.test(id) && points_to_[id].allocation->is(Kind::Allocate)) lost_.set(id);
    }
    if (!is_unseen) return;
    calls_strangers_ = true;
    logged_.add(Contents::all_of(mod_ref_.escaped()));
    lost_ |= points_to_.behind_globals();
    for (const ObjectId id : {kGlobals, kStatics}) lost_.set(id);
  }

  void find_logged() {
    lost_.set(kForeign);
    // When a pullback runs, only what the function has kept to itself is sure to be there.
    if (module_.mode != Mode::Joint) {
      Targets outside;
      for (const ObjectId id : llvm::seq<ObjectId>(points_to_.all().size()))
        if (!own_.test(id) && id != kConstants) outside.attached.set(id);
      for (const Value* result : module_.entry().body().yields) outside.add(points_to_.targets(result));
      lost_ |= points_to_.closure(outside).all();
    }
    for (const Op* op : later_)
      if (is_effect(*op) && is_opaque_call(*op)) log_writes_of(*op);
    lost_.reset(kConstants);
    logged_.add({lost_, lost_});
    logged_.floats.reset(kConstants);
    logged_.others.reset(kConstants);
    // A write that is skipped might have been to any of its targets.
    for (bool changed = true; std::exchange(changed, false);)
      for (const Op* op : later_)
        if (writes(*op) && is_logged(*op)) changed |= logged_.add(mod_ref_.at(*op));
  }

  bool is_logged(const Op& op) const {
    if (!op.is(Kind::Load) && !writes(op)) return false;
    const auto is_unknown = [&](unsigned i) {
      const Contents touched = mod_ref_.at(op, i);
      return touched.objects().empty() || touched.floats.intersects(logged_.floats) ||
             touched.others.intersects(logged_.others);
    };
    return op.attributes.is_volatile || is_unknown(0) || (op.is(Kind::Copy) && is_unknown(1));
  }

  bool is_keyed(const Op& op) const {
    if (!op.is(Kind::Load) && !writes(op)) return false;
    return homes_.route(op) == Route::Keyed || (op.is(Kind::Copy) && homes_.route(op, 1) == Route::Keyed);
  }

  llvm::StringRef obstacle(const Op& loop) const {
    const Ops steps = steps_of(loop);
    if (steps.contains(&loop)) return "it is part of a recursion";
    for (const Op* op : steps) {
      if (is_opaque_call(*op) && !op->is_pure() && homes_.is_active(*op))
        return "it calls a function of another file, or one whose rule is not for scalars";
      if (op->is(Kind::Free) && op->operands.size() > 1 && !op->operands[1]->is_constant())
        return "it frees memory whose alignment is not a constant";
      if (!is_logged(*op)) continue;
      const Op* inner = op->parent->parent;
      while (inner != nullptr && !inner->is_loop()) inner = inner->parent->parent;
      // A log of each element would be as large as the tape, and would keep the inner loop out of SIMD lanes.
      const bool is_element =
          inner != nullptr && inner != &loop && !contains(inner->body(), [](const Op& other) {
            return other.is_loop() || (other.is(Kind::Call) && !other.is_pure() && !other.parent->diverges());
          });
      if (is_element || is_keyed(*op))
        return module_.mode != Mode::Joint ? "it uses arrays of its caller's, which may be gone when the pullback runs"
                                           : "it uses arrays that a function which Ebb cannot see may change";
    }
    return {};
  }

  void note_steps(const Op& loop) {
    const Ops steps = steps_of(loop);
    for (const Op* op : steps) {
      stepped_.insert(op);
      if (is_effect(*op) || is_logged(*op)) {
        plan_.once_.insert(op);
        // A logged pointer must still be right in the replay.
        for (const Value* result : op->results) remembered_ |= points_to_.objects(result);
        continue;
      }
      if (op->is(Kind::Allocate) && !ends_with_block(*op)) changed_.set(points_to_.made_by(*op));
      Contents used;
      if (op->is(Kind::Load) || op->is(Kind::Free) || writes(*op)) used = mod_ref_.at(*op);
      if (op->is(Kind::Copy)) used.add(mod_ref_.at(*op, 1));
      if (op->is(Kind::Allocate)) used.others.set(points_to_.made_by(*op));
      if (!op->is(Kind::Free)) accessed_.add(used);
      for (const ObjectId id : used.objects()) {
        const Op* allocation = points_to_[id].allocation;
        if (allocation == nullptr || !steps.contains(allocation) || !ends_with_block(*allocation)) lasting_.set(id);
      }
    }
  }

  void find_announced() {
    for (const Op* op : later_) {
      if (!writes(*op) || plan_.is_once(*op)) continue;
      const Contents written = mod_ref_.at(*op);
      changed_ |= written.objects();
      const Contents unbounded{written.floats - own_, written.others - own_};
      if (!mod_ref_.may_overlap(unbounded, accessed_)) continue;
      if (unbounded.others.empty() && arguments_.contains(unbounded.floats)) {
        writes_arguments_ = true;
        continue;
      }
      plan_.announced_.insert(op);
      // What is announced is restored later, so it must still be there.
      lasting_ |= written.objects();
    }
  }

  // A joint block ends, and frees its objects, only after its reverse.
  bool outlasts_reverse(const Op& op) const { return entry_.contains(&op) && is_joint(*op.parent, module_.mode); }

  // What each step writes before it reads need not be in a checkpoint.
  Objects scratch_of(llvm::ArrayRef<const Op*> loops) const {
    Objects scratch;
    if (loops.size() != 1 || !entry_.contains(loops.front())) return scratch;
    const Op& loop = *loops.front();
    for (const Op* outer = loop.parent->parent; outer != nullptr; outer = outer->parent->parent)
      if (outer->is_loop()) return scratch;
    const Aliasing aliasing(module_.entry().body());
    const Uses uses(module_.entry().body());
    for (const ObjectId id : lasting_ & changed_ & own_) {
      const Op* allocation = points_to_[id].allocation;
      if (entry_.contains(allocation) && !stepped_.contains(allocation) &&
          as_scratch(allocation->result(), loop, aliasing, uses) != Scratch::No)
        scratch.set(id);
    }
    return scratch;
  }

  void find_kept(llvm::ArrayRef<const Op*> loops) {
    lasting_ |= remembered_ & accessed_.objects();
    Objects ended;
    Objects mixed = logged_.objects();
    const Ops all = with_callees(entry_);
    for (const Op* op : all) {
      if (op->is(Kind::Local) && !outlasts_reverse(*op)) ended.set(points_to_.made_by(*op));
      if (op->is(Kind::Free) && !outlasts_reverse(*op)) ended |= points_to_.objects(op->operands[0]);
      if (op->is(Kind::Load) || writes(*op)) mixed |= mod_ref_.at(*op).others;
    }
    Objects kept = (lasting_ & (changed_ | ended)) - lost_;
    const Objects state = changed_ - scratch_of(loops);
    for (const ObjectId id : kept& own_) {
      const bool is_state = state.test(id) || stepped_.contains(points_to_[id].allocation);
      plan_.kept_[points_to_[id].allocation] = !is_state ? Kept::Alive : mixed.test(id) ? Kept::State : Kept::Compared;
    }
    for (const Op* op : all) {
      if (op->is(Kind::Allocate) && stepped_.contains(op) && lost_.test(points_to_.made_by(*op)))
        plan_.once_.insert(op);
      if (!op->is(Kind::Free)) continue;
      const Objects objects = points_to_.objects(op->operands[0]);
      const Op* allocation = op->operands[0]->defined_by(Kind::Allocate);
      if (objects.intersects(kept))
        plan_.kept_[op] = Kept::State;
      else if (stepped_.contains(op) && (allocation == nullptr || objects.intersects(lost_)))
        plan_.once_.insert(op);
    }
  }

  unsigned flags_of(const Op& loop, bool has_blocks) const {
    // A checkpoint is copied by one thread, while a team waits.
    const auto is_slow = [&](const Op* op) {
      const auto is_outside = [&](unsigned i) { return is_outside_access(*op, i, points_to_, homes_); };
      if (has_blocks && llvm::any_of(llvm::seq(addresses_in(*op)), is_outside)) return false;
      return (plan_.is_once(*op) && is_opaque_call(*op)) || plan_.is_announced(*op) || is_keyed(*op) ||
             op->attributes.team;
    };
    const bool is_cheap = loop.is(Kind::For) && contains(loop.body(), [](const Op& op) { return op.is_loop(); }) &&
                          llvm::none_of(steps_of(loop), is_slow);
    return (writes_arguments_ ? detail::kWritesArguments : 0) | (is_cheap ? detail::kReplaysCheaply : 0) |
           (calls_strangers_ && accessed_.objects().test(kPlain) ? detail::kCallsStrangers : 0);
  }

  ReplayPlan& plan_;
  Module& module_;
  const ModRef& mod_ref_;
  const PointsTo& points_to_;
  const Homes& homes_;
  Objects own_;
  Objects arguments_;
  Ops entry_;
  Ops later_;
  llvm::DenseSet<const Op*> stepped_;

  Contents logged_;
  Objects lost_;        ///< Logged whole, as opaque code may even free them.
  Contents accessed_;   ///< By a replay.
  Objects lasting_;     ///< Used by a replay, and not made and ended within one step.
  Objects changed_;     ///< After a first checkpoint.
  Objects remembered_;  ///< Pointed to from the log.
  bool calls_strangers_ = false;
  bool writes_arguments_ = false;
};

ReplayPlan::ReplayPlan(Module& module, const ModRef& mod_ref, const Homes& homes, std::vector<const Op*> loops) {
  ReplayPlanner(*this, module, mod_ref, homes).run(std::move(loops));
}

std::optional<unsigned> ReplayPlan::flags(const Op& loop) const {
  const auto found = flags_.find(&loop);
  return found != flags_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace ebb::analysis
