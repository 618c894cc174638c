#include "transform/transpose/transpose.h"

#include "compatibility.h"
#include "llvm/ADT/SetVector.h"
#include "transform/transpose/sweeps.h"

namespace ebb::transform {

using namespace ir;

namespace {

Types linear_types(llvm::ArrayRef<Type> types, bool linear) {
  return llvm::filter_to_vector<4>(types, [&](Type type) { return type.linear == linear; });
}

Sweeps declare_sweeps(Program& program, const Function& linearised, bool is_joint) {
  const auto declare = [&](llvm::StringRef which, Types parameters, Types results) {
    // The number is that of the convention between files.
    const std::string name =
        linearised.exported ? ("ebb1_" + which + "_" + linearised.name).str() : (linearised.name + "_" + which).str();
    return &program.add(
        Function{name, std::move(parameters), std::move(results), nullptr, nullptr, {}, linearised.exported});
  };
  Types results = linear_types(linearised.results, false);
  if (is_joint) return {declare("pullback", linear_types(linearised.parameters, false), results)};
  results.push_back(kPointer);
  Types seeds = linear_types(linearised.results, true);
  seeds.insert(seeds.begin(), kPointer);
  return {declare("forward", linear_types(linearised.parameters, false), results),
          declare("reverse", seeds, linear_types(linearised.parameters, true))};
}

void define_sweeps(Program& program, const Function& linearised, const Sweeps& sweeps, Transposition& context) {
  const Block& body = linearised.body();
  Builder forward(program, sweeps.forward->parameters);
  for (auto [original, copy] : llvm::zip_equal(linear_part(body.arguments, false), forward.parameters()))
    copy->extent = original->extent;
  ForwardSweep going_forward(forward, context);
  if (sweeps.reverse == nullptr) {
    sweeps.forward->definition = forward.finish(going_forward.joint(body, forward.parameters()));
    return;
  }
  Residuals residuals;
  Values results = going_forward.forward(body, forward.parameters(), residuals);
  const Record record(residuals);
  results.push_back(forward.block().diverges() ? forward.zero(kPointer) : record.save(forward, residuals));
  sweeps.forward->definition = forward.finish(results);

  Builder reverse(program, sweeps.reverse->parameters);
  reverse.parameters().front()->name = "record";
  for (Value* seed : reverse.parameters().drop_front()) seed->name = "d_result";
  ReverseSweep going_back(reverse, context, nullptr);
  going_back.restore(record.restore(reverse, reverse.parameters().front()));
  going_back.reverse(body, reverse.parameters().drop_front());
  sweeps.reverse->definition = reverse.finish(going_back.adjoints(linear_part(body.arguments)));
}

}  // namespace

Values linear_part(llvm::ArrayRef<Value*> values, bool linear) {
  return llvm::filter_to_vector<4>(values, [&](const Value* value) { return value->type.linear == linear; });
}

Values outer_linear_values(const Op& op) {
  llvm::SetVector<Value*, Values> values;
  for (const Block* block : op.blocks) insert_range(values, linear_part(free_values(*block)));
  return values.takeVector();
}

std::vector<Sweeps> transpose(const Module& module, llvm::ArrayRef<Function*> linearised, bool optimise) {
  Program& program = module.program();
  const Mode mode = module.mode;
  llvm::DenseMap<const Function*, Sweeps> declared;
  const auto sweeps_of = [&](const Function& function) {
    Sweeps& sweeps = declared[&function];
    if (sweeps.forward == nullptr)
      sweeps = declare_sweeps(program, function, mode == Mode::Joint && &function == linearised.front());
    return sweeps;
  };
  std::vector<Sweeps> all;
  for (const Function* function : linearised) {
    const Mode own_mode = function == linearised.front() ? mode : Mode::Split;
    const TapePlan plan(*function, own_mode, optimise);
    Transposition context{own_mode, optimise && !module.form.is_nested, plan, sweeps_of};
    all.push_back(sweeps_of(*function));
    define_sweeps(program, *function, all.back(), context);
  }
  return all;
}

}  // namespace ebb::transform
