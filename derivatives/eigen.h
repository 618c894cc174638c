// What Ebb knows of Eigen. The tool includes this at the end of a file that uses Eigen, so it has no guard: it then
// covers each module that the file has included, in whatever order. Nothing here includes Eigen, which the file may
// have found by any path.
//
// Eigen's expressions are lowered like any other code. Stand-ins replace the few functions through which they all
// reach SIMD types, and those whose short cuts at special values would lose a derivative.

// The first of Eigen's three numbers is always 3, and 3.4.90 was the work towards 5.0.
#if !(EIGEN_MAJOR_VERSION == 4 && EIGEN_MINOR_VERSION < 90) && !(EIGEN_MAJOR_VERSION == 5 && EIGEN_MINOR_VERSION == 0)

// Its short cuts may be in other places, and would go unnoticed.
#include <ebb/attributes.h>

namespace ebb::eigen {
[[ebb::refuses("this version of Eigen is unknown to it, so use 3.4 or 5.0", "Eigen::*")]] void other_versions();
}

#else

#include <ebb/derivatives/eigen/coefficients.h>
#include <ebb/derivatives/eigen/products.h>
#include <ebb/derivatives/eigen/refusals.h>
#include <ebb/derivatives/eigen/storage.h>

#ifdef EIGEN_CHOLESKY_MODULE_H
#include <ebb/derivatives/eigen/cholesky.h>
#endif
#ifdef EIGEN_LU_MODULE_H
#include <ebb/derivatives/eigen/lu.h>
#endif
#ifdef EIGEN_JACOBI_MODULE_H
#include <ebb/derivatives/eigen/givens.h>
#endif
#ifdef EIGEN_HOUSEHOLDER_MODULE_H
#include <ebb/derivatives/eigen/householder.h>
#endif
#ifdef EIGEN_QR_MODULE_H
#include <ebb/derivatives/eigen/qr.h>
#endif
#ifdef EIGEN_EIGENVALUES_MODULE_H
#include <ebb/derivatives/eigen/eigenvalues.h>
#include <ebb/derivatives/eigen/spectrum.h>
#endif
#ifdef EIGEN_SVD_MODULE_H
#include <ebb/derivatives/eigen/singular.h>
#endif
#ifdef EIGEN_GEOMETRY_MODULE_H
#include <ebb/derivatives/eigen/geometry.h>
#endif
#ifdef EIGEN_SPARSECORE_MODULE_H
#include <ebb/derivatives/eigen/sparse.h>
#endif
#ifdef EIGEN_SPARSECHOLESKY_MODULE_H
#include <ebb/derivatives/eigen/sparse_cholesky.h>
#endif
#ifdef EIGEN_SPARSELU_MODULE_H
#include <ebb/derivatives/eigen/sparse_lu.h>
#endif
#ifdef EIGEN_ITERATIVELINEARSOLVERS_MODULE_H
#include <ebb/derivatives/eigen/iterative.h>
#endif

#endif
