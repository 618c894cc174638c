#include "transform/reshape/carry_offsets.h"

#include <numeric>

#include "analysis/memory/provenance.h"
#include "ir/cloner.h"
#include "ir/polynomial.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::Provenance;

/// The size of an element, for each provenance that is to become subscripts.
using Strides = llvm::DenseMap<const Provenance*, std::int64_t>;

class Subscripter : public Cloner {
 public:
  Subscripter(Builder& builder, const analysis::Provenances& provenances, const Strides& strides)
      : Cloner(builder), provenances_(provenances), strides_(strides) {}

 private:
  /// Converts each value whose counterpart in `model` is of a chosen provenance.
  Values convert(llvm::ArrayRef<Value*> values, llvm::ArrayRef<Value*> model, bool to_pointer) {
    Values converted(values);
    for (auto [value, original] : llvm::zip(llvm::reverse(converted), llvm::reverse(model))) {
      const Provenance* provenance = original->type.is_pointer() ? &provenances_.of(original) : nullptr;
      const std::int64_t stride = strides_.lookup(provenance);
      if (stride == 0) continue;
      Value* start = (*this)[provenance->origins.front()];
      if (to_pointer)
        value = b_.offset(start, value, stride);
      else if (value->is_constant())  // After a call that does not return.
        value = b_.index(0);
      else
        value = b_.make(Kind::Div, kIndex, {b_.make(Kind::Distance, kIndex, {value, start}), b_.index(stride)},
                        {.exact = true});
    }
    return converted;
  }

  void visit(const Op& op) override {
    const auto subscripts = [&](llvm::ArrayRef<Value*> values) { return convert(values, op.results, false); };
    const auto pointers = [&](llvm::ArrayRef<Value*> values) { return convert(values, op.results, true); };
    Values results;
    if (op.is(Kind::Select)) {
      const Values operands = (*this)[op.operands];
      results = {b_.select(operands[0], subscripts(operands[1]).front(), subscripts(operands[2]).front())};
    } else if (op.is(Kind::If)) {
      results = rebuild_branch(op, [&](const Block& arm) { return subscripts(clone_block(arm)); });
    } else if (op.is_loop()) {
      results = rebuild_loop(op, subscripts((*this)[op.initial()]), [&](llvm::ArrayRef<Value*> given) {
        return subscripts(clone_block(op.body(), pointers(given)));
      });
    } else {
      return Cloner::visit(op);
    }
    bind(op.results, pointers(results));
  }

  const analysis::Provenances& provenances_;
  const Strides& strides_;
};

/// For each carried pointer that stays an offset from another, as a vector's end does from its start, that other.
using Starts = llvm::SmallDenseMap<unsigned, unsigned>;

Starts find_starts(const Op& loop) {
  Starts starts;
  for (const auto [end, initial] : llvm::enumerate(loop.initial())) {
    const auto* start = llvm::find(loop.initial(), root_of(initial));
    if (initial->defined_by(Kind::Offset) != nullptr && start != loop.initial().end())
      starts[end] = start - loop.initial().begin();
  }
  const auto stays = [&](unsigned end, unsigned start) {
    Value* next = root_of(loop.next()[end]);
    const auto other = starts.find(llvm::find(loop.carried(), next) - loop.carried().begin());
    return (other != starts.end() ? loop.carried()[other->second] : next) == root_of(loop.next()[start]);
  };
  for (bool changed = true; std::exchange(changed, false);)
    for (const auto& [end, start] : Starts(starts))
      if (!stays(end, start)) changed = starts.erase(end);
  return starts;
}

class Measurer : public Cloner {
 public:
  using Cloner::Cloner;

 private:
  void visit(const Op& op) override {
    const Starts starts = op.is_loop() ? find_starts(op) : Starts();
    if (starts.empty()) return Cloner::visit(op);
    const auto convert = [&](llvm::ArrayRef<Value*> values, bool to_pointer) {
      Values converted(values);
      Value** carried = converted.end() - op.results.size();
      for (unsigned end = 0; end < op.results.size(); ++end) {
        if (!starts.contains(end)) continue;
        Value* start = carried[starts.lookup(end)];
        carried[end] =
            to_pointer ? b_.offset(start, carried[end], 1) : b_.make(Kind::Distance, kIndex, {carried[end], start});
      }
      return converted;
    };
    const auto body = [&](llvm::ArrayRef<Value*> given) {
      return convert(clone_block(op.body(), convert(given, true)), false);
    };
    bind(op.results, convert(rebuild_loop(op, convert((*this)[op.initial()], false), body), true));
  }
};

bool carry_lengths(Program& program, Function& function) {
  const bool has_ends =
      contains(function.body(), [](const Op& op) { return op.is_loop() && !find_starts(op).empty(); });
  if (has_ends) rewrite<Measurer>(program, function, /*hoist=*/false);
  return has_ends;
}

bool carry_subscripts(Program& program, Function& function) {
  const Function original = function;
  const analysis::Provenances provenances(original.body());
  Strides strides;
  walk(original.body(), [&](const Op& op) {
    if (!op.is(Kind::Offset)) return;
    const Provenance& provenance = provenances.of(op.result());
    const Value* origin = provenance.origins.size() == 1 && !provenance.has_null && !provenance.is_stored
                              ? provenance.origins.front()
                              : nullptr;
    if (origin == nullptr || origin->is_constant() || origin->defined_by(Kind::Detach) != nullptr) return;
    // A choice between the fields of a variable becomes a branch, which lets the variable be promoted.
    if (provenance.is_carried || (provenance.is_chosen && origin->defined_by(Kind::Local) == nullptr))
      strides[&provenance] = std::gcd(strides.lookup(&provenance), Polynomial::offset_of(op.result()).content());
  });
  if (!strides.empty()) rewrite<Subscripter>(program, function, /*hoist=*/false, provenances, strides);
  return !strides.empty();
}

}  // namespace

bool carry_offsets(Program& program, Function& function) {
  const bool changed = carry_subscripts(program, function);
  return carry_lengths(program, function) || changed;
}

}  // namespace ebb::transform
