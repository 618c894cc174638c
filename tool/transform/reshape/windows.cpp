#include "transform/reshape/windows.h"

#include "analysis/loops/extents.h"
#include "compatibility.h"
#include "llvm/Support/FormatVariadic.h"
#include "transform/reshape/versioner.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::Extent;

// A copy or a fill up to this size is made element by element.
constexpr std::int64_t kLargestScattered = 128;
// For a loop whose count is not known in advance.
constexpr int kLikelyTrips = 1024;
// From the start of a vector to the end of its storage.
constexpr std::int64_t kEndOfStorage = 2 * sizeof(void*);

struct Window {
  std::optional<Extent> extent;  ///< Without one, it is the whole object.
  const Op* deepest;             ///< Of its accesses.
  bool is_written = false;
};

/// By their roots.
using Windows = llvm::MapVector<Value*, Window>;

bool is_vector(const Value* root) {
  return root->defined_by(Kind::Load) != nullptr && root->op->attributes.bounded && !root->op->attributes.is_volatile;
}

std::int64_t size_of_global(const Value* root) {
  const Global* global = root->op != nullptr ? root->op->attributes.global : nullptr;
  return global != nullptr ? global->size : 0;
}

const Op* loop_round(const Op& op) {
  const Op* outer = op.parent->parent;
  while (outer != nullptr && !outer->is_loop()) outer = outer->parent->parent;
  return outer;
}

std::string name_of_array(const Value* root) {
  const llvm::StringRef name = root->op != nullptr && root->op->attributes.global != nullptr
                                   ? root->op->attributes.global->name
                                   : root->name.ltrim('_');
  return name.empty() ? "an array" : "'" + name.str() + "'";
}

class Planner {
 public:
  Planner(Module& module, const analysis::ModRef& mod_ref, const analysis::Homes& homes)
      : program_(module.program()), mod_ref_(mod_ref), homes_(homes) {}

  void plan(const Block& block) {
    for (const Op* op : block.ops) {
      const bool is_long = (op->is(Kind::Copy) || op->is(Kind::Fill)) &&
                           op->operands[2]->as_integer().value_or(INT64_MAX) > kLargestScattered;
      if ((is_long || op->is_loop()) && plan_nest(*op)) continue;
      for_each_access(*op, [&](unsigned operand) { remark_on_lookup(*op, operand, kUnbounded); });
      if (op->is(Kind::If) || op->is_loop())
        for (const Block* nested : op->blocks) plan(*nested);
    }
  }

  void for_each_access(const Op& op, llvm::function_ref<void(unsigned)> visit) const {
    for (unsigned i = 0; i < analysis::addresses_in(op); ++i)
      if (analysis::is_outside_access(op, i, mod_ref_.points_to(), homes_)) visit(i);
  }

  void remark_on_lookup(const Op& access, unsigned operand, llvm::StringRef reason) const {
    if (const Op* loop = loop_round(access))
      program_.remark(*loop, llvm::formatv("it looks up the derivative of each element of {0}, which is slow: {1}. "
                                           "Make that array a local variable, or pass it with ebb::active",
                                           name_of_array(root_of(access.operands[operand])), reason));
  }

  llvm::DenseMap<const Op*, Windows> nests;
  llvm::DenseSet<const Value*> roots;

 private:
  static constexpr const char* kUnbounded = "the elements that the loop uses are not known when it starts";

  // A callee may open windows of its own, which would move these.
  bool is_obstacle(const Op& op) const {
    if (!calls_body(op)) return false;
    const analysis::Effects effects = mod_ref_.of(op);
    return analysis::has_outside(effects.read.floats | effects.written.floats);
  }

  bool plan_nest(const Op& nest) {
    bool has_obstacle = nest.attributes.deferred || is_obstacle(nest);
    llvm::SmallVector<std::pair<const Op*, unsigned>> accesses;
    const auto collect = [&](const Op& op) {
      has_obstacle = has_obstacle || is_obstacle(op);
      for_each_access(op, [&](unsigned i) { accesses.emplace_back(&op, i); });
    };
    nest.is_loop() ? walk_forward(nest.body(), collect) : collect(nest);
    if (has_obstacle) return false;

    Windows windows;
    for (const auto [access, operand] : accesses) {
      Window& window = windows.insert({root_of(access->operands[operand]), {Extent(nest), access}}).first->second;
      if (window.extent && !window.extent->add(*access, operand)) window.extent.reset();
      if (access->parent->depth > window.deepest->parent->depth) window.deepest = access;
      window.is_written |= operand == 0 && !access->is(Kind::Load);
    }
    windows.remove_if([&](const auto& entry) {
      const auto& [root, window] = entry;
      return root->is_constant() || analysis::varies_within(root, nest) ||
             (!window.extent && !is_vector(root) && size_of_global(root) == 0);
    });
    // A write elsewhere might be to what a window takes for constants. An inner loop may do better by itself.
    llvm::erase_if(accesses, [&](const auto& at) { return windows.contains(root_of(at.first->operands[at.second])); });
    const auto spoils = [&](const auto& at) { return !at.first->is(Kind::Load) || loop_round(*at.first) != &nest; };
    if (windows.empty() || llvm::any_of(accesses, spoils)) return false;

    for (const auto [access, operand] : accesses) remark_on_lookup(*access, operand, kUnbounded);
    insert_range(roots, llvm::make_first_range(windows));
    nests[&nest] = std::move(windows);
    return true;
  }

  Program& program_;
  const analysis::ModRef& mod_ref_;
  const analysis::Homes& homes_;
};

class Opener : public Versioner {
 public:
  Opener(Builder& builder, const Planner& plan, bool is_reverse, bool may_move)
      : Versioner(builder), plan_(plan), is_reverse_(is_reverse), may_move_(may_move) {}

 private:
  void visit_preferred(const Op& op) override {
    if (const auto nest = plan_.nests.find(&op); nest != plan_.nests.end()) return open(op, nest->second);
    bind(op.results, clone(op));
    if (!op.is(Kind::Load) || !plan_.roots.contains(op.result()) || !is_vector(op.result())) return;
    // It is read now, as the vector may later hand its storage to another.
    Value* end = b_.load(kPointer, b_.offset((*this)[op.operands[0]], kEndOfStorage), {},
                         op.operands.size() > 1 ? (*this)[op.operands[1]] : nullptr);
    capacities_[op.result()] = b_.make(Kind::Distance, kIndex, {end, (*this)[op.result()]});
  }

  // The reverse of what is fused comes early, and would part blocks that are still in use as one.
  bool may_move(const Op& nest) const {
    for (const Op* outer = nest.parent->parent; outer != nullptr; outer = outer->parent->parent)
      if (outer->attributes.fused) return false;
    return may_move_;
  }

  Extent::Bounds bounds(const Value* root, const Window& window) {
    Value* size = size_of_global(root) > 0 ? b_.index(size_of_global(root)) : capacities_.lookup(root);
    if (!window.extent) return {b_.index(0), size, b_.boolean(true)};
    Extent::Bounds found = window.extent->build(b_, [&](Value* factor) { return (*this)[factor]; });
    if (size != nullptr) {
      found.begin = b_.select(b_.compare(Kind::Lt, found.begin, b_.index(0)), b_.index(0), found.begin);
      found.end = b_.select(b_.compare(Kind::Lt, size, found.end), size, found.end);
    }
    found.end = b_.select(found.holds, found.end, found.begin);
    return found;
  }

  Value* visits(const Op& access, const Op& nest) {
    const auto is_known = [&](const Value* value) { return !analysis::varies_within(value, nest); };
    const auto count = [&](bool known, llvm::function_ref<Value*()> exact) {
      return b_.cast(known ? exact() : b_.index(kLikelyTrips), Scalar::F64);
    };
    Value* product = is_scalar_access(access)
                         ? b_.number(Scalar::F64, 1)
                         : count(is_known(access.operands[2]), [&] { return (*this)[access.operands[2]]; });
    for (const Op* loop = &access; loop != &nest;) {
      loop = loop_round(*loop);
      const bool is_counted = loop->is(Kind::For) && is_known(loop->operands[0]) && is_known(loop->operands[1]);
      product = b_.mul(product, count(is_counted, [&] {
                         return b_.trip_count((*this)[loop->operands[0]], (*this)[loop->operands[1]]);
                       }));
    }
    return product;
  }

  void open(const Op& nest, const Windows& windows) {
    llvm::SmallVector<Values> spans;
    Value* is_covered = b_.boolean(true);
    bool moves = false;
    for (const bool writes : {true, false}) {
      for (const auto& [root, window] : windows) {
        if (window.is_written != writes) continue;
        const auto [begin, end, holds] = bounds(root, window);
        spans.push_back({(*this)[root], begin, end});
        const Intrinsic cover = writes           ? Intrinsic::CoverToWrite
                                : may_move(nest) ? Intrinsic::CoverToRead
                                                 : Intrinsic::ProbeCover;
        moves |= cover != Intrinsic::ProbeCover;
        Value* has_shadow = b_.call(cover, {(*this)[root], begin, end, visits(*window.deepest, nest)});
        is_covered = b_.binary(Kind::And, is_covered, b_.binary(Kind::And, holds, has_shadow));
      }
    }
    if (moves && is_reverse_) b_.append(Kind::Recorded, {}, {b_.call(Intrinsic::TakeRecord, {})});
    version(nest, is_covered, [&] {
      for (const Values& span : spans) b_.call(Intrinsic::Window, span);
      return clone(nest);
    });
  }

  const Planner& plan_;
  bool is_reverse_;
  bool may_move_;
  llvm::DenseMap<const Value*, Value*> capacities_;
};

}  // namespace

void open_windows(Module& module, const analysis::ModRef& mod_ref, const analysis::Homes& homes) {
  Planner planner(module, mod_ref, homes);
  const std::vector<Function*> functions = module.functions();
  llvm::SmallVector<std::pair<const Op*, unsigned>> accesses;
  for (const Function* function : functions)
    walk_forward(function->body(), [&](const Op& op) {
      planner.for_each_access(op, [&](unsigned i) { accesses.emplace_back(&op, i); });
    });
  if (accesses.empty()) return;
  if (const llvm::StringRef reason = analysis::why_cells(module, mod_ref, homes); !reason.empty()) {
    for (const auto [access, operand] : accesses) planner.remark_on_lookup(*access, operand, reason);
    return;
  }
  module.has_blocks = true;
  for (const Function* function : functions) planner.plan(function->body());
  if (planner.nests.empty()) return;

  // A deferred loop looks for its shadows during the reverse sweep, and a fused one may call any function.
  const bool defers = contains(module.entry().body(), [](const Op& op) { return op.attributes.deferred; });
  const bool fuses = contains(module.entry().body(), [](const Op& op) { return op.attributes.fused; });
  for (Function* function : functions)
    rewrite<Opener>(module.program(), *function, /*hoist=*/false, planner, module.form.direction == Direction::Reverse,
                    !defers && (!fuses || function == &module.entry()));
}

}  // namespace ebb::transform
