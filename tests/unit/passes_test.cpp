// Passes on small functions of the IR: that each fires, and does not where it must not.
#include <gtest/gtest.h>

#include "ir/access_check.h"
#include "ir/builder.h"
#include "ir/verifier.h"
#include "transform/hoist_checks.h"
#include "transform/trace_dependence.h"

namespace ebb::transform {
namespace {

using namespace ir;

constexpr Type kReal = Scalar::F64;
constexpr Type kTangent{Scalar::F64, true};

struct Pass : testing::Test {
  void check(Check kind, Value* offset) {
    const Values operands{p, offset, b.boolean(true), b.index(8), b.index(1), b.index(0), b.index(1), b.index(0), n, n};
    Function callee = *program.runtime_function("check()", types_of(operands), {});
    auto native = std::make_shared<Native>(*callee.native);
    native->check = kind;
    callee.native = native;
    b.call(program.add(callee), operands);
  }

  void loop(Value* upper, llvm::function_ref<void(Value*)> body) {
    b.counted(b.index(0), upper, {}, [&](llvm::ArrayRef<Value*> index) { return body(index[0]), Values(); });
  }

  std::vector<const Op*> hoisted() {
    function = {"f", parameters, {}, b.finish({}), nullptr};
    hoist_checks(program, function);
    EXPECT_EQ(llvm::toString(verify(function)), "");
    std::vector<const Op*> checks;
    walk(function.body(), [&](const Op& op) {
      if (is_check(op)) checks.push_back(&op);
    });
    return checks;
  }

  Value* times(std::int64_t factor, Value* index) { return b.mul(index, b.index(factor)); }

  Program program;
  Types parameters{kReal, kTangent, kTangent, kIndex, kPointer};
  Builder b{program, parameters};
  Value* x = b.parameters()[0];
  Value* dx = b.parameters()[1];
  Value* dy = b.parameters()[2];
  Value* n = b.parameters()[3];
  Value* p = b.parameters()[4];
  Function function;
};

TEST_F(Pass, ChecksARectangleOnce) {
  loop(n, [&](Value* i) {
    loop(b.index(3), [&](Value* j) { check(Check::AvoidsShadows, b.add(times(80, i), times(8, j))); });
  });
  const auto checks = hoisted();
  ASSERT_EQ(checks.size(), 1U);
  EXPECT_EQ(checks[0]->parent->depth, 0U);
  EXPECT_EQ(checks[0]->operands[kCheckedBytes]->as_integer(), 24);
  EXPECT_EQ(checks[0]->operands[kCheckedStrides], function.body().arguments[3]);
  EXPECT_EQ(checks[0]->operands[kCheckedStrides + 1]->as_integer(), 80);
}

TEST_F(Pass, ChecksATriangleByRowsAndAGatherOrABranchInPlace) {
  loop(n, [&](Value* i) {
    loop(i, [&](Value* j) {
      check(Check::InBounds, times(8, j));
      check(Check::InBounds, b.load(kIndex, p));
      b.when(b.compare(Kind::Lt, j, n), [&] { check(Check::InBounds, times(8, j)); });
    });
  });
  EXPECT_EQ(llvm::map_to_vector<3>(hoisted(), [](const Op* op) { return op->parent->depth; }),
            (llvm::SmallVector<unsigned, 3>{1, 2, 3}));
}

TEST_F(Pass, JoinsChecksOverAGapOnlyForBounds) {
  for (const Check kind : {Check::InBounds, Check::AvoidsShadows})
    for (const std::int64_t offset : {8, 0, 32}) check(kind, b.index(offset));
  EXPECT_EQ(llvm::map_to_vector<3>(hoisted(), [](const Op* op) { return *op->operands[kCheckedBytes]->as_integer(); }),
            (llvm::SmallVector<std::int64_t, 3>{40, 16, 8}));
}

TEST_F(Pass, TracesThroughPartialsAndGuardsButNotChoices) {
  Value* is_small = b.compare(Kind::Lt, x, b.number(kReal, 1));
  Value* guarded = b.make(Kind::Select, kTangent, {is_small, dx, b.zero(kTangent)}, {.exact = true});
  const Values results{b.neg(b.binary(Kind::Scale, guarded, x)), b.select(is_small, dx, dy), b.sub(dx, dy)};
  function = {"f", parameters, types_of(results), b.finish(results), nullptr};
  const Tracing tracing = trace_dependence(program, function, {});
  const Block& body = tracing.functions.front()->body();
  EXPECT_EQ(tracing.bits, 50);
  EXPECT_EQ(body.yields[0], body.arguments[1]);
  EXPECT_NE(body.yields[1]->defined_by(Kind::Select), nullptr);
  EXPECT_EQ(body.yields[2]->op->attributes.callee->name, "add_counts<50>($0, $1)");
}

}  // namespace
}  // namespace ebb::transform
