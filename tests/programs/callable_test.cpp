// The by-value operators on objects that can be called.
#include <ebb/ebb.h>
#include <gtest/gtest.h>

namespace {

struct Parabola {
  double curvature;
  double operator()(double x) const { return curvature * x * x; }
};

TEST(Callable, ArgumentsConvertAsForTheCallOperator) { EXPECT_EQ(ebb::gradient(Parabola{2}, 3), 12); }

}  // namespace
