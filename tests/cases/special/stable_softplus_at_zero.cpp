// The stable softplus is smooth at zero, as its max and its abs take one side.
// at: 0
// value: 0.69314718055994531
// gradient: 0.5
#include <algorithm>
#include <cmath>
double probe(const double* x) { return std::max(x[0], 0.0) + std::log1p(std::exp(-std::fabs(x[0]))); }
