// Armadillo as it is installed, at general matrices and at those for which it has short cuts.
// Clang 22 warns of a deprecated function inside the std::stable_sort of libstdc++ 12.
// flags: -Wno-deprecated-declarations
// libraries: -larmadillo
#include <armadillo>

#include "../eigen/cases.h"

namespace {

using arma::mat;
using arma::vec;

enum Structure : std::uint8_t { kGeneral, kDiagonal, kSymmetric };

arma::uword size = 0;
Structure structure = kGeneral;

// A small matrix is within its object, and Armadillo looks for symmetry from 16 rows and for a band from 32.
void expect_at_each_matrix(const cases::Derivatives& f) {
  for (const arma::uword rows : {3, 33}) {
    for (const Structure each : {kGeneral, kDiagonal, kSymmetric}) {
      size = rows;
      structure = each;
      SCOPED_TRACE(std::to_string(rows) + " rows, structure " + std::to_string(each));
      cases::expect_differences(f, {0.7, 0, 1.3}, 1e-4, 1e-6);
    }
  }
}

/// It has its structure where x[1] is zero.
mat dominant(const double* x) {
  mat a(size, size);
  for (arma::uword j = 0; j < size; ++j) {
    for (arma::uword i = 0; i < size; ++i) {
      const double other = std::sin(static_cast<double>(structure == kGeneral ? 1 + i * i + 3 * j : 1 + i * j));
      a(i, j) = x[1] * std::cos(static_cast<double>(i + 2 * j)) + (structure == kDiagonal ? 0 : 0.02 * x[2] * other);
    }
    a(j, j) += 1 + x[0] * static_cast<double>(j) / 20;
  }
  return a;
}

double weigh(const mat& m) {
  double sum = 0;
  for (arma::uword i = 0; i < m.n_elem; ++i) sum += m[i] * std::cos(static_cast<double>(i));
  return sum;
}

CASE_WITH(solves, expect_at_each_matrix(f)) {
  const mat a = dominant(x);
  const vec b = a.t() * a.col(0) + x[2];
  return weigh(arma::solve(a, b)) + weigh(arma::solve(a.cols(0, 1), b)) + weigh(arma::inv(a)) + arma::det(a) +
         (a.is_diagmat() == (structure == kDiagonal && x[1] == 0) ? 0 : 1);
}

CASE_WITH(factors, expect_at_each_matrix(f)) {
  const mat a = dominant(x);
  const mat gram = a.t() * a;
  mat u, v, vectors;
  vec singular, values;
  arma::svd(u, singular, v, a);
  arma::eig_sym(values, vectors, gram);
  return weigh(arma::chol(gram)) + weigh(u * v.t()) + arma::norm(singular) +
         weigh(vectors * arma::diagmat(arma::log(values)) * vectors.t());
}

CASE_WITH(singular_system, cases::expect_undefined(f, {1})) {
  const mat a{{x[0], 1}, {1, 1}};
  return arma::accu(arma::solve(a, vec{1, 2}));
}

double energy(const mat& a, const vec& x) { return arma::dot(x, a * x); }

TEST(Armadillo, HasDerivativesOfItsOwnTypes) {
  for (const arma::uword rows : {2, 20}) {
    const mat a = arma::reshape(arma::linspace(1, 2, rows * rows), rows, rows);
    const vec x = arma::linspace(-1, 3, rows);
    const auto [da, dx] = ebb::gradient<energy>(a, x);
    EXPECT_TRUE(arma::approx_equal(da, x * x.t(), "absdiff", 1e-12));
    EXPECT_TRUE(arma::approx_equal(dx, (a + a.t()) * x, "absdiff", 1e-12));
  }
}

}  // namespace
