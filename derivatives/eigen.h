// What Ebb knows of Eigen. The tool includes this at the end of a file that uses Eigen, so it has no guard: it then
// covers each module that the file has included, in whatever order.
//
// Eigen's expressions are lowered like any other code. Stand-ins replace the few functions through which they all
// reach SIMD types, and those whose short cuts at special values would lose a derivative.

#include <Eigen/Core>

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
#include <ebb/derivatives/eigen/spectrum.h>
#endif
#ifdef EIGEN_GEOMETRY_MODULE_H
#include <ebb/derivatives/eigen/geometry.h>
#endif
