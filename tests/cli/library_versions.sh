#!/usr/bin/env bash
# A library that Ebb does not know is refused where it is active, and disturbs no other derivative.
source "$(dirname "${BASH_SOURCE[0]}")/setup.bash"

# write_eigen GUARD MAJOR MINOR: as little as looks like that version, with a short cut that would lose a derivative.
write_eigen() {
  cat >eigen.h <<END
#define $1
#define EIGEN_WORLD_VERSION 3
#define EIGEN_MAJOR_VERSION $2
#define EIGEN_MINOR_VERSION $3
namespace Eigen {
template <class T> T times(T a, T b) { return a == 0 ? 0 : a * b; }
template <class T> struct Diagonal { using Scalar = typename T::Scalar; };
template <class T> typename Diagonal<T>::Scalar times(Diagonal<T> a, int b);
}
END
}

write_model constant.cpp 'Eigen::times(1.0, 2.0)' '#include "eigen.h"'
write_model active.cpp 'Eigen::times(x, y)' '#include "eigen.h"'

write_eigen EIGEN_CORE_H 3 9
expect_model 2 ebb++ constant.cpp
expect_model 2 ebb compile -- g++ constant.cpp
for version in 'EIGEN_CORE_H 3 9' 'EIGEN_CORE_MODULE_H 4 90' 'EIGEN_CORE_MODULE_H 6 0'; do
  # shellcheck disable=SC2086 # It is three words.
  write_eigen $version
  expect_failure ebb++ -fsyntax-only active.cpp
  expect_message 'active.cpp:7'
  expect_message 'use 3.4 or 5.0'
done

# The rules of another library are no sign of Eigen's.
write_eigen SOME_OTHER_GUARD 7 0
expect_failure ebb++ -fsyntax-only -include cblas.h active.cpp
expect_message "Ebb's rules for Eigen are missing"

# A project's own header for the one routine that it calls.
printf '%s\n' '#define CBLAS_H' 'extern "C" double cblas_ddot(int, const double*, int, const double*, int);' >own_cblas.h
write_model blas.cpp 1 '#include "own_cblas.h"'
expect_model 1 ebb++ blas.cpp

# Eigen's own folder need not be on the include path.
write_model path.cpp 'Eigen::Vector2d(x, 1)(1)' '#include <eigen3/Eigen/Core>'
expect_model 1 ebb++ path.cpp
