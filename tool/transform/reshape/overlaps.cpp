#include "transform/reshape/overlaps.h"

#include "analysis/loops/extents.h"
#include "analysis/loops/reuse.h"
#include "analysis/loops/sums.h"
#include "analysis/memory/availability.h"
#include "transform/reshape/versioner.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::Extent;

// For one loop.
constexpr std::size_t kMostWriters = 64;
constexpr std::size_t kMostTests = 16;

struct Span {
  const Op* access;
  Extent extent;
};

/// What must be apart for one load to be steady.
struct Test {
  Span read;
  std::vector<Span> written;
};

using Tests = llvm::DenseMap<const Op*, std::vector<Test>>;

// The part of an offset that says which array is meant, where several share a root.
Polynomial base_of(const Op& access, const Op& loop) {
  Polynomial base;
  const Polynomial offset = Polynomial::offset_of(access.operands[0]);
  for (const Polynomial::Term& term : offset.terms())
    if (!term.factors.empty() && llvm::none_of(term.factors, [&](const Value* x) { return loop.body().encloses(x); }))
      base.add(term);
  return base;
}

class Planner {
 public:
  Planner(Module& module, const analysis::ModRef& mod_ref, const analysis::Activity& activity)
      : mode_(module.mode),
        mod_ref_(mod_ref),
        activity_(activity),
        availability_(module, mod_ref),
        aliasing_(module.entry().body()),
        uses_(module.entry().body()) {}

  void consider(const Op& load) {
    if (is_fallback(load) || !is_multiplied(load.result()) || availability_.survives(load)) return;
    const auto is_steady = [&](const Op& read, const Op& loop) {
      return !analysis::is_joint(loop.body(), mode_) &&
             (!availability_.changes_in(read, loop) || (&read == &load && test_for(load, loop)));
    };
    const auto reuse = analysis::find_reuse(load, [&](const Op& loop) { return is_steady(load, loop); });
    const auto table = analysis::find_table(load, is_steady);
    const Op* loop = table ? table->loops.back() : reuse ? reuse->outer.back() : nullptr;
    if (reuse && reuse->outer.back()->parent->depth < loop->parent->depth) loop = reuse->outer.back();
    if (loop == nullptr || tests.lookup(loop).size() == kMostTests || !availability_.changes_in(load, *loop)) return;
    if (auto test = test_for(load, *loop)) tests[loop].push_back(std::move(*test));
  }

  Tests tests;

 private:
  // Only then does the reverse sweep plainly need the value.
  bool is_multiplied(const Value* value) const {
    return llvm::any_of(uses_.of(value), [&](const analysis::Uses::Use& use) {
      if (use.op == nullptr || use.block != nullptr) return false;
      if (use.op->is(Kind::Cast) || use.op->is(Kind::Detach)) return is_multiplied(use.op->result());
      return use.op->is(Kind::Mul) && activity_.is_active(use.op->operands[1 - use.index]);
    });
  }

  llvm::ArrayRef<const Op*> writers_in(const Op& loop) {
    const auto [entry, is_new] = writers_.try_emplace(&loop);
    if (is_new)
      walk_forward(loop.body(), [&writers = entry->second](const Op& op) {
        if (writes_of(op) != Writes::Nothing && !op.parent->diverges()) writers.push_back(&op);
      });
    return entry->second;
  }

  std::optional<Test> test_for(const Op& load, const Op& loop) {
    Test test{{&load, Extent(loop)}, {}};
    if (writers_in(loop).size() > kMostWriters || !test.read.extent.add(load)) return std::nullopt;
    for (const Op* writer : writers_in(loop)) {
      if (!aliasing_.may_clobber(*writer, load) ||
          !mod_ref_.may_overlap(mod_ref_.of(*writer).written, mod_ref_.at(load)))
        continue;
      Value* address = written_address(*writer);
      if (address == nullptr ||
          (root_of(address) == root_of(load.operands[0]) && base_of(*writer, loop) == base_of(load, loop)) ||
          !test.written.emplace_back(Span{writer, Extent(loop)}).extent.add(*writer))
        return std::nullopt;
    }
    return test;
  }

  Mode mode_;
  const analysis::ModRef& mod_ref_;
  const analysis::Activity& activity_;
  analysis::Availability availability_;
  analysis::Aliasing aliasing_;
  analysis::Uses uses_;
  llvm::DenseMap<const Op*, std::vector<const Op*>> writers_;
};

class Tester : public Versioner {
 public:
  Tester(Builder& builder, const Tests& tests) : Versioner(builder), tests_(tests) {}

 private:
  void visit_preferred(const Op& op) override {
    if (const auto tests = tests_.find(&op); tests != tests_.end()) return test(op, tests->second);
    Op marked = op;
    if (const Op* outermost = steady_.lookup(&op))
      for (const Op* outer = &op; outer != outermost; marked.attributes.size += outer->is_loop() ? 1 : 0)
        outer = outer->parent->parent;
    bind(op.results, clone(marked));
  }

  void test(const Op& loop, llvm::ArrayRef<Test> tests) {
    Value* are_apart = b_.boolean(true);
    const auto require = [&](Value* condition) { are_apart = b_.binary(Kind::And, are_apart, condition); };
    const auto root = [&](const Span& span) { return (*this)[root_of(span.access->operands[0])]; };
    const auto bounds = [&](const Span& span) {
      const Extent::Bounds found = span.extent.build(b_, [&](Value* factor) { return (*this)[factor]; });
      require(found.holds);
      return found;
    };
    for (const Test& test : tests) {
      const Extent::Bounds read = bounds(test.read);
      for (const Span& span : test.written) {
        const Extent::Bounds written = bounds(span);
        Value* distance = b_.make(Kind::Distance, kIndex, {root(span), root(test.read)});
        require(b_.binary(Kind::Or, b_.compare(Kind::Le, read.end, b_.add(distance, written.begin)),
                          b_.compare(Kind::Le, b_.add(distance, written.end), read.begin)));
      }
      steady_[test.read.access] = &loop;
    }
    version(loop, are_apart, [&] { return clone(loop); });
  }

  const Tests& tests_;
  llvm::DenseMap<const Op*, const Op*> steady_;  ///< For a load, the outermost loop that leaves its elements alone.
};

}  // namespace

void rule_out_overlaps(Module& module, const analysis::ModRef& mod_ref, const analysis::Activity& activity) {
  std::optional<Planner> planner;
  walk_forward(module.entry().body(), [&](const Op& op) {
    if (!op.is(Kind::Load) || !op.result()->type.is_floating() || op.parent->depth < 2 ||
        !mod_ref.locations(mod_ref.at(op)).test(analysis::ModRef::kSharedFloats))
      return;
    if (!planner) planner.emplace(module, mod_ref, activity);
    planner->consider(op);
  });
  if (planner && !planner->tests.empty())
    rewrite<Tester>(module.program(), module.entry(), /*hoist=*/false, planner->tests);
}

}  // namespace ebb::transform
