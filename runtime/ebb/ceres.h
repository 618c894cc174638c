// A cost function for Ceres Solver, from a residual that is written in plain doubles.
#pragma once

#include <ceres/sized_cost_function.h>
#include <ebb/ebb.h>

#include <algorithm>
#include <array>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

namespace ebb {
namespace {  // NOLINT(*-anonymous-namespace-in-header, google-build-namespaces): each file answers its own requests.

/// Takes the place of ceres::AutoDiffCostFunction, with the same arguments. The functor has
///   bool operator()(const double* block, ..., double* residuals) const
/// which may also be a template of the scalar type, or return nothing if it cannot fail.
template <class Functor, int Residuals, int... Blocks>
class CeresCost final : public ceres::SizedCostFunction<Residuals, Blocks...> {
 public:
  explicit CeresCost(Functor functor) : CeresCost(new Functor(std::move(functor))) {}

  /// Takes ownership of the functor.
  explicit CeresCost(Functor* functor) : functor_(functor) {
    static_assert(Residuals != ceres::DYNAMIC, "ebb: with ceres::DYNAMIC, also pass the number of residuals");
  }

  CeresCost(Functor* functor, int residuals) : functor_(functor) {
    static_assert(Residuals == ceres::DYNAMIC, "ebb: the number of residuals is already a template argument");
    this->set_num_residuals(residuals);
  }

  bool Evaluate(const double* const* blocks, double* residuals, double** jacobians) const override {
    return evaluate(blocks, residuals, jacobians, std::make_index_sequence<sizeof...(Blocks)>());
  }

 private:
  template <int>
  using Block = const double*;

  static bool call(const Functor& functor, Block<Blocks>... blocks, double* residuals) {
    if constexpr (std::is_void_v<decltype(functor(blocks..., residuals))>)
      return functor(blocks..., residuals), true;
    else
      return functor(blocks..., residuals);
  }

  static double call_for_one(const Functor& functor, Block<Blocks>... blocks, bool& succeeded) {
    double residual = 0;
    succeeded = call(functor, blocks..., &residual);
    return residual;
  }

  template <std::size_t... I>
  bool evaluate(const double* const* blocks, double* residuals, double** jacobians,
                std::index_sequence<I...> /*indices*/) const {
    if (jacobians == nullptr) return call(*functor_, blocks[I]..., residuals);
    const Functor& functor = *functor_;
    if constexpr (Residuals == 1) {
      // One row is a gradient, which costs less to ask for.
      std::tuple<std::array<double, Blocks>...> rows{};
      bool succeeded = false;
      *residuals =
          ebb::reverse<call_for_one>(functor, ebb::active(blocks[I], std::get<I>(rows).data(), Blocks)..., succeeded);
      ((jacobians[I] != nullptr ? std::copy_n(std::get<I>(rows).data(), Blocks, jacobians[I]) : nullptr), ...);
      return succeeded;
    } else {
      const int rows = Residuals == ceres::DYNAMIC ? this->num_residuals() : Residuals;
      return ebb::jacobian<call>(ebb::into(ebb::buffer(jacobians[I], rows * Blocks)...), functor,
                                 ebb::wrt(blocks[I], Blocks)..., ebb::output(residuals, rows));
    }
  }

  std::unique_ptr<Functor> functor_;
};

}  // namespace
}  // namespace ebb
