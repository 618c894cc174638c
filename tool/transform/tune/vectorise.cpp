#include "transform/tune/vectorise.h"

#include "analysis/vectors/vector_costs.h"
#include "transform/tune/loop_vectoriser.h"

namespace ebb::transform {
namespace {

using namespace ir;

class LoopSplitter : public Cloner {
 public:
  LoopSplitter(Builder& builder, const analysis::VectorChoices& choices, bool vector_math)
      : Cloner(builder), choices_(choices), vector_math_(vector_math) {}

 private:
  void visit(const Op& op) override {
    Op scalar = op;
    scalar.attributes.as_written = true;
    const analysis::VectorChoice* choice = choices_.find(op);
    if (choice == nullptr) return Cloner::visit(choices_.only_moves(op) ? scalar : op);
    const auto rest = [&](Value* lower, Value* upper, llvm::ArrayRef<Value*> sums) {
      b_.site = op.site;
      const auto body = [&](llvm::ArrayRef<Value*> arguments) { return clone_block(op.body(), arguments); };
      return b_.counted(lower, upper, sums, body, scalar.attributes);
    };
    bind(op.results, vectorise_loop(b_, *choice->plan, choice->parts, *this, vector_math_, rest));
  }

  const analysis::VectorChoices& choices_;
  bool vector_math_;
};

void explain(Program& program, const Block& block, const analysis::VectorChoices& choices) {
  for (const Op* op : block.ops) {
    const char* sweep = op->attributes.reversing ? "its reverse" : "it";
    if (choices.find(*op) != nullptr) {
      program.remark(*op, llvm::Twine(sweep) + " runs in SIMD lanes");
      continue;
    }
    if (op->is_loop() && !op->attributes.as_written)
      program.remark(*op, llvm::Twine(sweep) + " does not run in SIMD lanes: " +
                              (op->is(Kind::For) ? choices.obstacle(*op) : "its trip count is not known on entry"));
    if (op->is(Kind::If) || op->is_loop())
      for (const Block* nested : op->blocks) explain(program, *nested, choices);
  }
}

}  // namespace

void vectorise(Program& program, Function& function, bool vector_math) {
  const Function original = function;
  const analysis::VectorChoices choices(original, vector_math);
  explain(program, original.body(), choices);
  rewrite<LoopSplitter>(program, function, /*hoist=*/true, choices, vector_math);
}

}  // namespace ebb::transform
