// The builder's folding, the printer, the verifier and polynomials.
#include <gtest/gtest.h>

#include "ir/builder.h"
#include "ir/polynomial.h"
#include "ir/printer.h"
#include "ir/verifier.h"

namespace ebb::ir {
namespace {

constexpr Type kReal = Scalar::F64;
constexpr Type kTangent{Scalar::F64, true};

struct Ir : testing::Test {
  Function finish(Value* result) { return {"f", parameters, {result->type}, b.finish({result}), nullptr}; }
  std::string fault_in(Value* result) { return llvm::toString(verify(finish(result))); }

  Program program;
  Types parameters{kReal, kTangent, kIndex, kPointer};
  Builder b{program, parameters, /*hoist=*/true};
  Value* x = b.parameters()[0];
  Value* dx = b.parameters()[1];
  Value* n = b.parameters()[2];
  Value* p = b.parameters()[3];
};

TEST_F(Ir, FoldsConstantsAndIdentities) {
  EXPECT_EQ(b.mul(b.index(6), b.index(7)), b.index(42));
  EXPECT_EQ(b.sub(b.add(n, b.index(3)), b.index(3)), n);
  EXPECT_EQ(b.mul(b.number(kReal, 1), x), x);
  EXPECT_EQ(b.neg(b.neg(x)), x);
  EXPECT_EQ(b.add(dx, b.zero(kTangent)), dx);
  EXPECT_EQ(b.binary(Kind::Scale, b.zero(kTangent), x), b.zero(kTangent));
}

TEST_F(Ir, LeavesWhatNaNOrASignedZeroCouldChange) {
  EXPECT_NE(b.add(x, b.zero(kReal)), x);
  EXPECT_FALSE(b.mul(x, b.zero(kReal))->is_constant());
  EXPECT_FALSE(b.sub(x, x)->is_constant());
  EXPECT_FALSE(b.compare(Kind::Eq, x, x)->is_constant());
}

TEST_F(Ir, SharesPureOperationsButNotLoads) {
  Value* const square = b.mul(x, x);
  EXPECT_EQ(b.add(square, x), b.add(b.mul(x, x), x));
  EXPECT_NE(b.load(kReal, p), b.load(kReal, p));
}

TEST_F(Ir, HoistsOnlyWhatCannotTrap) {
  b.counted(b.index(0), n, {}, [&](llvm::ArrayRef<Value*> /*index*/) {
    EXPECT_EQ(b.mul(x, x)->block->depth, 0U);
    EXPECT_EQ(b.binary(Kind::Div, b.index(1), n)->block->depth, 1U);
    return Values();
  });
}

TEST_F(Ir, PrintsTypesNamesAndBlocks) {
  x->name = "x";
  const Values sum = b.counted(b.index(0), n, {dx}, [&](llvm::ArrayRef<Value*> carried) {
    return Values{b.binary(Kind::Scale, carried[1], x)};
  });
  std::string text;
  llvm::raw_string_ostream out(text);
  const Function function = finish(sum[0]);
  print(out, {&function});
  EXPECT_EQ(text,
            R"(function @f(f64, linear f64, i64, ptr) -> (linear f64) { %x.0: f64, %1: linear f64, %2: i64, %3: ptr ->
  %4: linear f64 = For 0, %2, %1 { %5: i64, %6: linear f64 ->
    %7: linear f64 = Scale %6, %x.0
    yield %7
  }
  yield %4
}
)");
}

TEST_F(Ir, AcceptsLinearUse) { EXPECT_EQ(fault_in(b.sub(b.binary(Kind::Scale, dx, x), dx)), ""); }
TEST_F(Ir, RejectsAProductOfTangents) { EXPECT_EQ(fault_in(b.mul(dx, dx)), "in f: Mul has the wrong types"); }
TEST_F(Ir, RejectsAnAffineSum) { EXPECT_EQ(fault_in(b.add(dx, x)), "in f: Add has the wrong types"); }

TEST_F(Ir, RejectsAValueOutOfScope) {
  Value* inner = nullptr;
  b.when(b.compare(Kind::Lt, n, b.index(5)), [&] { inner = b.load(kReal, p); });
  b.store(p, inner);
  EXPECT_EQ(fault_in(x), "in f: Store uses a value that is out of scope");
}

TEST_F(Ir, PolynomialsHaveOneForm) {
  Value* const one = b.index(1);
  const Polynomial product = Polynomial::of(b.mul(b.add(n, one), b.sub(n, one)));
  EXPECT_EQ((product - Polynomial::of(b.mul(n, n))).as_constant(), -1);
  EXPECT_EQ(Polynomial::of(product.build(b)), product);
  EXPECT_EQ(Polynomial::offset_of(b.offset(b.offset(p, n, 8), 12)).content(), 4);
}

TEST_F(Ir, PolynomialsAreAffineOnlyWithInvariantParts) {
  Polynomial row;
  Polynomial square;
  b.counted(b.index(0), n, {}, [&](llvm::ArrayRef<Value*> index) {
    row = Polynomial::of(b.add(b.mul(index[0], n), b.index(2)));
    square = Polynomial::of(b.mul(index[0], index[0]));
    b.store(p, index[0]);
    return Values();
  });
  const Op& loop = *b.block().ops.back();
  const auto affine = row.affine_in(loop);
  ASSERT_TRUE(affine);
  EXPECT_EQ(affine->slope, Polynomial::of(n));
  EXPECT_EQ(affine->rest, Polynomial(2));
  EXPECT_FALSE(square.affine_in(loop));
}

}  // namespace
}  // namespace ebb::ir
