#include "transform/reshape/prepare_to_vectorise.h"

#include "analysis/vectors/vector_plan.h"
#include "ir/cloner.h"
#include "ir/polynomial.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ebb::transform {
namespace {

using namespace ir;

// The type of all that the Copy moves, if that is one floating type.
std::optional<Type> element_of(const Op& copy) {
  const Layout* layout = copy.attributes.layout;
  if (layout == nullptr || layout->runs.size() != 1) return std::nullopt;
  const Layout::Run& run = layout->runs.front();
  return run.count * run.type.size() == layout->stride ? std::optional(run.type) : std::nullopt;
}

class Preparer : public Cloner {
 public:
  Preparer(Builder& builder, const Function& function) : Cloner(builder), aliasing_(function.body()) {}

 private:
  void visit(const Op& op) override {
    const bool is_candidate = op.is(Kind::For) && op.attributes.fused && !contains(op.body(), ir::has_effects);
    const llvm::SaveAndRestore nested(in_candidate_, in_candidate_ || is_candidate);
    if (in_candidate_ && op.is(Kind::Loop) && !op.attributes.fused) return idle_at_end(op);
    if (in_candidate_ && op.is(Kind::Copy)) return copy(op);
    Cloner::visit(op);
  }

  void idle_at_end(const Op& loop) {
    Values initial = (*this)[loop.initial()];
    initial.insert(initial.begin(), b_.boolean(true));
    const Values results = rebuild_loop(loop, initial, [&](llvm::ArrayRef<Value*> given) {
      given.front()->name = "running";
      Values next = b_.branch(
          given.front(), [&] { return clone_block(loop.body(), given.drop_front()); }, [&] { return Values(given); });
      next.insert(next.begin(), b_.call(Intrinsic::AnyLane, {next.front()}));
      return next;
    });
    bind(loop.results, llvm::ArrayRef(results).drop_front());
  }

  void copy(const Op& op) {
    const auto type = element_of(op);
    if (!type || aliasing_.may_share(op.operands[0], op.operands[1]) ||
        Polynomial::of(op.operands[2]).content() % type->size() != 0)
      return Cloner::visit(op);
    const Values operands = (*this)[op.operands];
    Value* count = b_.make(Kind::Div, kIndex, {operands[2], b_.index(type->size())}, {.exact = true});
    b_.counted(b_.index(0), count, {}, [&](llvm::ArrayRef<Value*> index) {
      const auto at = [&](Value* array) { return b_.offset(array, index.front(), type->size()); };
      b_.store(at(operands[0]), b_.load(*type, at(operands[1])));
      return Values{};
    });
  }

  analysis::Aliasing aliasing_;
  bool in_candidate_ = false;
};

}  // namespace

void prepare_to_vectorise(Program& program, Function& function) {
  const Function original = function;
  rewrite<Preparer>(program, function, /*hoist=*/false, original);
}

}  // namespace ebb::transform
