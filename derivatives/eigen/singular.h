// JacobiSVD and BDCSVD. As with eigenvalues, the derivative comes from the vectors and not from the path, so they are
// computed even where the program has not asked for them.
#pragma once

#include <ebb/derivatives/eigen/engine.h>
#include <ebb/derivatives/linear/singular.h>

namespace ebb::eigen {

struct SvdRequest : linear::SvdRequest {
  int switch_size;  ///< That of BDCSVD.
};

/// A type of matrix whose decomposition can have any choice of vectors.
template <class X, int Size = X::RowsAtCompileTime == X::ColsAtCompileTime ? X::RowsAtCompileTime : Eigen::Dynamic>
using Decomposable = Eigen::Matrix<typename X::Scalar, Size, Size>;

/// Its `Type` is the same algorithm for such a matrix, and so gives vectors of the same signs.
template <class Svd, class = bool>
struct Algorithm {};

template <class X, int Options>
struct Algorithm<Eigen::JacobiSVD<X, Options>> {
#if EIGEN_MAJOR_VERSION >= 5
  static constexpr int kPreconditioner = Options & internal::QRPreconditionerBits;
#else
  static constexpr int kPreconditioner = Options;
#endif
  using Type = Eigen::JacobiSVD<Decomposable<X>, kPreconditioner>;
  static constexpr bool kHasThinVectors = kPreconditioner != Eigen::FullPivHouseholderQRPreconditioner;

  static int switch_size(const Eigen::JacobiSVD<X, Options>& /*svd*/) { return 0; }
  static void configure(Type& /*svd*/, const SvdRequest& /*request*/) {}
};

template <class Svd>
struct DivideAndConquer : Svd {
  using Type = Eigen::BDCSVD<Decomposable<typename Svd::MatrixType>>;
  static constexpr bool kHasThinVectors = true;

  static int switch_size(const Svd& svd) { return svd.*&DivideAndConquer::m_algoswap; }
  static void configure(Type& svd, const SvdRequest& request) { svd.setSwitchSize(request.switch_size); }
};

#if EIGEN_MAJOR_VERSION >= 5
template <class X, int Options>
struct Algorithm<Eigen::BDCSVD<X, Options>, If<(Options & internal::QRPreconditionerBits) == 0>>
    : DivideAndConquer<Eigen::BDCSVD<X, Options>> {};
#else
template <class X>
struct Algorithm<Eigen::BDCSVD<X>> : DivideAndConquer<Eigen::BDCSVD<X>> {};
#endif

/// All four arrays are column-major, and have no gaps. After a failure the results are NaN.
template <class Svd, class T>
Eigen::ComputationInfo singular_values(SvdRequest request, const T* a, T* values, T* u, T* v) {
  using X = typename Svd::MatrixType;
  const Index rows = request.rows;
  const Index cols = request.cols;
  const bool is_thin = Algorithm<Svd>::kHasThinVectors && request.u_cols == request.v_cols && rows != cols;
  Svd svd;
  Algorithm<Svd>::configure(svd, request);
  const X matrix = Eigen::Map<const X>(a, rows, cols);
  // Eigen 5 would rather have the choice in the type, which would compile the algorithm twice.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  svd.compute(matrix, is_thin ? Eigen::ComputeThinU | Eigen::ComputeThinV : Eigen::ComputeFullU | Eigen::ComputeFullV);
#pragma GCC diagnostic pop
  const auto give = [&](const auto& from, Index count, T* to) {
    if (svd.info() == Eigen::Success)
      std::copy_n(from.data(), count, to);
    else
      std::fill_n(to, count, std::numeric_limits<T>::quiet_NaN());
  };
  give(svd.singularValues(), std::min(rows, cols), values);
  give(svd.matrixU(), rows * request.u_cols, u);
  give(svd.matrixV(), cols * request.v_cols, v);
  return svd.info();
}

template <class Svd, class T>
[[derivative_of(singular_values)]] auto singular_values_derivative(SvdRequest request, const T* a, T* values, T* u,
                                                                   T* v) {
  using Chosen = std::conditional_t<kMayFactoriseByRule<typename Svd::MatrixType>, Engine, linear::Loops>;
  return linear::singular_rule<Chosen>(request, a, values, u, v,
                                       [&] { return singular_values<Svd>(request, a, values, u, v); });
}

/// Reaches the decomposition's protected members.
template <class Svd>
struct Decomposition : Eigen::SVDBase<Svd> {
  using Plain = typename Algorithm<Svd>::Type;
  using X = typename Plain::MatrixType;

  static unsigned options_of(const Svd& svd) { return svd.*&Decomposition::m_computationOptions; }

  static void run(Svd& svd, const X& a, unsigned options) {
    // Only the results are given room, so a later call of Eigen's own must not take its workspace for granted.
    svd.*& Decomposition::m_isAllocated = false;
    (svd.*&Decomposition::allocate)(a.rows(), a.cols(), options);
    svd.*& Decomposition::m_isAllocated = false;
    auto& values = svd.*&Decomposition::m_singularValues;
    X u;
    X v;
    u.resize(a.rows(), svd.*&Decomposition::m_computeFullU ? a.rows() : values.size());
    v.resize(a.cols(), svd.*&Decomposition::m_computeFullV ? a.cols() : values.size());
    const SvdRequest request{{a.rows(), a.cols(), u.cols(), v.cols(), svd.computeU() || svd.computeV()},
                             Algorithm<Svd>::switch_size(svd)};
    svd.*& Decomposition::m_info = singular_values<Plain>(request, a.data(), values.data(), u.data(), v.data());
    if (svd.computeU()) svd.*& Decomposition::m_matrixU = u;
    if (svd.computeV()) svd.*& Decomposition::m_matrixV = v;
    Index nonzeros = 0;
    while (nonzeros < values.size() && values(nonzeros) > 0) ++nonzeros;
    svd.*& Decomposition::m_nonzeroSingularValues = nonzeros;
    svd.*& Decomposition::m_isInitialized = true;
  }
};

template <class Svd, class Given, class X = typename Algorithm<Svd>::Type::MatrixType, IfReal<X> = true>
[[ebb::stands_for("Eigen::JacobiSVD::compute", "Eigen::BDCSVD::compute", "Eigen::JacobiSVD::compute_impl",
                  "Eigen::BDCSVD::compute_impl")]] Svd&
compute_singular_values(Svd& svd, const Given& given, unsigned options) {
  Decomposition<Svd>::run(svd, X(given.derived()), options);
  return svd;
}

/// With the options that it has.
template <class Svd, class Given, class X = typename Algorithm<Svd>::Type::MatrixType, IfReal<X> = true>
[[ebb::stands_for("Eigen::JacobiSVD::compute", "Eigen::BDCSVD::compute")]] Svd& compute_again(Svd& svd,
                                                                                              const Given& given) {
  return compute_singular_values(svd, given, Decomposition<Svd>::options_of(svd));
}

}  // namespace ebb::eigen
