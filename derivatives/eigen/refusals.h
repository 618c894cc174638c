// Eigen's algorithms whose paths do not give their derivatives: they iterate until the values alone are right, or skip
// work on zeros. Each is an error only where it is active, and only where no stand-in fits.
#pragma once

#include <ebb/derivatives/eigen/engine.h>

namespace ebb::eigen {

[[ebb::refuses("use JacobiSVD of a real matrix", "Eigen::JacobiSVD::compute", "Eigen::JacobiSVD::compute_impl",
               "Eigen::BDCSVD::compute", "Eigen::BDCSVD::compute_impl")]] void
other_singular_values();

[[ebb::refuses("use the 'compute' of SelfAdjointEigenSolver or EigenSolver, on a real matrix",
               "Eigen::ComplexEigenSolver::compute", "Eigen::GeneralizedEigenSolver::compute",
               "Eigen::RealSchur::compute", "Eigen::RealSchur::computeFromHessenberg", "Eigen::ComplexSchur::compute",
               "Eigen::ComplexSchur::computeFromHessenberg", "Eigen::RealQZ::compute",
               "Eigen::SelfAdjointEigenSolver::compute", "Eigen::SelfAdjointEigenSolver::computeDirect",
               "Eigen::SelfAdjointEigenSolver::computeFromTridiagonal", "Eigen::JacobiRotation::makeJacobi")]] void
other_eigenproblems();

[[ebb::refuses("use HouseholderQR or ColPivHouseholderQR of a real matrix",
               "Eigen::CompleteOrthogonalDecomposition::computeInPlace",
               "Eigen::FullPivHouseholderQR::_solve_impl_transposed",
               "Eigen::internal::FullPivHouseholderQRMatrixQReturnType::evalTo", "Eigen::MatrixBase::makeHouseholder",
               "Eigen::MatrixBase::applyHouseholderOnTheLeft", "Eigen::MatrixBase::applyHouseholderOnTheRight",
               "Eigen::JacobiRotation::makeGivens", "Eigen::internal::apply_rotation_in_the_plane")]] void
other_reflections();

[[ebb::refuses("use LLT or PartialPivLU for a complex matrix", "Eigen::internal::ldlt_inplace::unblocked")]] void
other_ldl();

[[ebb::refuses("use the 'solve' of SimplicialLDLT, SparseLU, ConjugateGradient or BiCGSTAB, on a real SparseMatrix",
               "Eigen::SimplicialCholeskyBase::factorize_preordered", "Eigen::SparseLU::factorize",
               "Eigen::SparseQR::factorize", "Eigen::IterativeSolverBase::_solve_with_guess_impl",
               "Eigen::internal::sparse_solve_triangular_sparse_selector::run")]] void
sparse_solves();

[[ebb::refuses("use its 'solve', or the factors of SimplicialLDLT or of a dense LU", "Eigen::SparseLU::matrixL",
               "Eigen::SparseLU::matrixU", "Eigen::SparseLU::determinant", "Eigen::SparseLU::absDeterminant",
               "Eigen::SparseLU::logAbsDeterminant")]] void
sparse_lu_factors();

}  // namespace ebb::eigen
