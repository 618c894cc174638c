#include "transform/prepare/constant_calls.h"

#include "ir/cloner.h"
#include "ir/effects.h"

namespace ebb::transform {
namespace {

using namespace ir;

// Memory is reached only from a parameter or from a global.
class Detacher : public Cloner {
 public:
  Detacher(Builder& builder, ConstantCalls& calls) : Cloner(builder), calls_(calls) {}

  std::shared_ptr<const Body> run(const Function& function) {
    const auto given = llvm::map_to_vector<4>(b_.parameters(), [&](Value* parameter) { return detached(parameter); });
    return b_.finish(clone_block(function.body(), given));
  }

 private:
  Value* detached(Value* value) { return b_.make(Kind::Detach, value->type, {value}); }

  void visit(const Op& op) override {
    if (op.is(Kind::Address) && op.attributes.global != nullptr) return bind(op.result(), detached(clone(op).front()));
    if (!op.is(Kind::Call)) return Cloner::visit(op);
    Op constant = op;
    constant.attributes.callee = &calls_.version_of(*op.attributes.callee);
    Cloner::visit(constant);
  }

  ConstantCalls& calls_;
};

}  // namespace

void ConstantCalls::detach(Function& function) {
  Builder builder(program_, function.parameters);
  function.definition = Detacher(builder, *this).run(function);
}

const Function& ConstantCalls::version_of(const Function& function) {
  const bool is_unseen = !function.has_body() && function.tracked() == nullptr && !function.native->pure &&
                         llvm::is_contained({Origin::Unseen, Origin::Exported}, origin_of(function));
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the program owns every function
  if (function.is_constant || (!function.has_body() && !is_unseen)) return function;
  const Function*& known = versions_[&function];
  if (known != nullptr) return *known;
  Function& copy = program_.add(function);
  copy.is_constant = function.has_body();
  if (is_unseen) {
    auto native = std::make_shared<Native>(*function.native);
    native->origin = Origin::NoDerivative;
    copy.native = std::move(native);
    if (copy.refusal() != nullptr) copy.treatment = {};
  }
  return *(known = &copy);
}

}  // namespace ebb::transform
