#include "case.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>

namespace ebb::testing {
namespace {

void expect_all_near(const char* what, const Values& actual, const Values& expected, double tolerance) {
  SCOPED_TRACE(what);
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) expect_near(actual[i], expected[i], tolerance);
}

template <class T>
void check_in(const char* precision, const Case& call, double tolerance) {
  SCOPED_TRACE(call.name + " in " + precision);
  if (call.refused) {
    EXPECT_THROW(run<T>(call), ShapeError);
    return;
  }
  const Outcome outcome = run<T>(call);
  expect_all_near("outputs", outcome.outputs, call.outputs, tolerance);
  expect_all_near("gradients", outcome.gradients, call.gradients, tolerance);
  expect_all_near("outputs without the rule", outcome.plain_outputs, outcome.outputs, 0);
  expect_all_near("gradients from a second call", outcome.gradients_again, outcome.gradients, 0);
}

}  // namespace

void expect_near(const Tensor<double>& actual, const Tensor<double>& expected, double tolerance) {
  ASSERT_EQ(actual.shape(), expected.shape());
  const double* got = actual.data();
  const double* wanted = expected.data();
  for (std::size_t i = 0, size = actual.size(); i < size; ++i) {
    if (got[i] == wanted[i] || (std::isnan(got[i]) && std::isnan(wanted[i]))) continue;
    ASSERT_TRUE(std::isfinite(wanted[i]) && std::abs(got[i] - wanted[i]) <= tolerance * (1 + std::abs(wanted[i])))
        << "element " << i << " of " << actual.shape() << " is " << got[i] << ", not " << wanted[i];
  }
}

void check(const Case& call) {
  check_in<double>("double", call, 1e-12);
  check_in<float>("float", call, 1e-5);
}

void for_each_instruction_set(const std::function<void()>& test) {
  const std::int64_t supported = hwy::SupportedTargets();
  for (const std::int64_t target : {HWY_AVX3, HWY_AVX2, HWY_NEON, HWY_STATIC_TARGET}) {
    if ((supported & target) == 0) continue;
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace ebb::testing
