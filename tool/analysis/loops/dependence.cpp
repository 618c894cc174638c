#include "analysis/loops/dependence.h"

#include "analysis/loops/inequalities.h"
#include "analysis/memory/alias.h"

namespace ebb::analysis {
namespace {

using namespace ir;

/// Gives the values of a block new names, which stand for what they are in another run of it.
class OtherRun {
 public:
  explicit OtherRun(const Block* block) : block_(block) {}

  Polynomial operator()(const Polynomial& polynomial) {
    Polynomial renamed;
    for (const Polynomial::Term& term : polynomial.terms()) {
      Polynomial product(term.coefficient);
      for (Value* factor : term.factors) product = product * Polynomial::of(name_of(factor));
      renamed = renamed + product;
    }
    return renamed;
  }

 private:
  Value* name_of(Value* value) {
    if (block_ == nullptr || !block_->encloses(value)) return value;
    Value& copy = copies_.try_emplace(value, *value).first->second;
    copy.op = nullptr;
    copy.order = ~value->order;  // Later than any real value, so that it is eliminated first.
    return &copy;
  }

  const Block* block_;
  std::map<const Value*, Value> copies_;
};

// Whether the two are different fields of an array of records.
bool differ_in_field(const Polynomial& gap, std::int64_t read, std::int64_t written) {
  const std::int64_t constant =
      gap.terms().empty() || !gap.terms().back().factors.empty() ? 0 : gap.terms().back().coefficient;
  const std::int64_t stride = (gap - Polynomial(constant)).content();
  if (stride == 0) return false;
  const std::int64_t residue = (constant % stride + stride) % stride;
  return residue >= read && residue + written <= stride;
}

bool may_hit(const Op& writer, const Op& load, const Op* loop, Iterations which) {
  Value* root = root_of(load.operands[0]);
  if (!writer.is(Kind::Store) || root_of(writer.operands[0]) != root ||
      (loop != nullptr && loop->body().encloses(root)))
    return true;
  OtherRun in_writer(loop != nullptr ? &loop->body() : nullptr);
  const Polynomial gap = in_writer(Polynomial::offset_of(writer.operands[0])) - Polynomial::offset_of(load.operands[0]);
  const std::int64_t read = accessed_type(load).size();
  const std::int64_t written = accessed_type(writer).size();
  if (differ_in_field(gap, read, written)) return false;

  Inequalities facts;
  if (loop != nullptr && loop->is(Kind::For) && which == Iterations::Later) {
    const Polynomial index = Polynomial::of(loop->loop_index());
    facts.assume((in_writer(index) - index) * Polynomial(loop->attributes.descending ? -1 : 1) - Polynomial(1));
  }
  facts.assume_reached(load);
  facts.assume_reached(writer, in_writer);
  return !facts.imply(gap - Polynomial(read)) && !facts.imply(Polynomial(-written) - gap);
}

}  // namespace

bool may_hit_in_same_iteration(const Op& writer, const Op& load) {
  return may_hit(writer, load, nullptr, Iterations::Any);
}

bool may_hit_across(const Op& writer, const Op& load, const Op& loop, Iterations which) {
  return may_hit(writer, load, &loop, which);
}

}  // namespace ebb::analysis
