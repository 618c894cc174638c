// A problem for Ipopt, from functions that compute only their values. Ebb supplies the gradient, the sparse Jacobian of
// the constraints and the sparse Hessian of the Lagrangian.
#pragma once

#include <ebb/sparse.h>

#include <IpTNLP.hpp>
#include <limits>
#include <vector>

namespace ebb {

/// An infinite bound is none.
struct Bounds {
  explicit Bounds(std::size_t count, double least = -std::numeric_limits<double>::infinity(),
                  double most = std::numeric_limits<double>::infinity())
      : lower(count, least), upper(count, most) {}

  std::vector<double> lower;
  std::vector<double> upper;
};

namespace detail {

/// A sparse matrix as Ipopt has it: the places of its entries are given once, and its values many times.
class Triplets {
 public:
  SparseMatrix<double> matrix;

  /// Adds the places of the matrix's present entries.
  void include(bool is_lower) {
    is_lower_ = is_lower;
    for_each([&](Place place, double /*value*/) { places_.push_back(place); });
    std::sort(places_.begin(), places_.end());
    places_.erase(std::unique(places_.begin(), places_.end()), places_.end());
  }

  int size() const { return as_index(places_.size()); }

  void give_places(int* rows, int* columns) const {
    for (const auto& [row, column] : places_) {
      *rows++ = row;
      *columns++ = column;
    }
  }

  void give_values(double* values) const {
    std::fill_n(values, places_.size(), 0.0);
    auto next = places_.begin();
    for_each([&](Place place, double value) {
      while (next != places_.end() && *next < place) ++next;
      if (next != places_.end() && *next == place)
        values[next - places_.begin()] = value;
      else if (value != 0)
        throw DomainError(
            "ebb::IpoptProblem: a derivative has an entry that it had not at the start; add a point that has it to "
            "'samples'");
    });
  }

 private:
  using Place = std::pair<int, int>;

  template <class Visit>
  void for_each(Visit visit) const {
    for (int row = 0; row < static_cast<int>(matrix.rows()); ++row)
      for (int entry = matrix.row_starts()[row]; entry < matrix.row_starts()[row + 1]; ++entry)
        if (const int column = matrix.column_indices()[entry]; !is_lower_ || column <= row)
          visit(Place(row, column), matrix.values()[entry]);
  }

  bool is_lower_ = false;
  std::vector<Place> places_;  ///< They ascend.
};

// The pattern follows the program and not its values, so a multiplier of zero leaves it whole.
template <auto Objective, auto Constraints, class... Data>
static double lagrangian(const double* x, double factor, const double* multipliers, std::size_t count,
                         const Data&... data) {
  std::vector<double> values(count);
  Constraints(x, values.data(), data...);
  double sum = factor * Objective(x, data...);
  for (std::size_t i = 0; i < count; ++i) sum += multipliers[i] * values[i];
  return sum;
}

}  // namespace detail

namespace {  // NOLINT(*-anonymous-namespace-in-header, google-build-namespaces)

/// Minimises `double Objective(const double* x, const Data&...)` within bounds on x, and on what
/// `void Constraints(const double* x, double* values, const Data&...)` gives.
template <auto Objective, auto Constraints, class... Data>
class IpoptProblem : public Ipopt::TNLP {
 public:
  IpoptProblem(std::vector<double> start, Bounds of_x, Bounds of_constraints, Data... data)
      : x(std::move(start)),
        of_x_(std::move(of_x)),
        of_constraints_(std::move(of_constraints)),
        data_(std::move(data)...) {
    if (of_x_.lower.size() != x.size() || of_x_.upper.size() != x.size() || of_constraints_.upper.size() != count())
      throw detail::InvalidArgument("ebb::IpoptProblem: the bounds and what they bound differ in size");
  }

  std::vector<double> x;            ///< The start, and then the solution.
  std::vector<double> multipliers;  ///< Of the constraints, at the solution.
  double objective = 0;
  /// More points at which to look for the derivatives' entries, where branches hide some at the start.
  std::vector<std::vector<double>> samples;

  bool get_nlp_info(int& n, int& m, int& jacobian_entries, int& hessian_entries, IndexStyleEnum& style) override {
    n = detail::as_index(x.size());
    m = detail::as_index(count());
    const std::vector<double> ones(count(), 1);
    jacobian_ = hessian_ = {};
    for (std::size_t i = 0; i <= samples.size(); ++i) {
      const std::vector<double>& point = i < samples.size() ? samples[i] : x;
      if (point.size() != x.size()) throw detail::InvalidArgument("ebb::IpoptProblem: a sample has the wrong size");
      find_jacobian(point.data());
      find_hessian(point.data(), 1, ones.data());
      jacobian_.include(false);
      hessian_.include(true);
    }
    jacobian_entries = jacobian_.size();
    hessian_entries = hessian_.size();
    style = C_STYLE;
    return true;
  }

  bool get_bounds_info(int /*n*/, double* least_x, double* most_x, int /*m*/, double* least, double* most) override {
    std::copy(of_x_.lower.begin(), of_x_.lower.end(), least_x);
    std::copy(of_x_.upper.begin(), of_x_.upper.end(), most_x);
    std::copy(of_constraints_.lower.begin(), of_constraints_.lower.end(), least);
    std::copy(of_constraints_.upper.begin(), of_constraints_.upper.end(), most);
    return true;
  }

  bool get_starting_point(int /*n*/, bool wants_x, double* start, bool wants_bound_multipliers, double* /*lower*/,
                          double* /*upper*/, int /*m*/, bool wants_multipliers, double* /*multipliers*/) override {
    if (wants_x) std::copy(x.begin(), x.end(), start);
    return !wants_bound_multipliers && !wants_multipliers;
  }

  bool eval_f(int /*n*/, const double* at, bool /*is_new*/, double& value) override {
    value = std::apply([&](const Data&... data) { return Objective(at, data...); }, data_);
    return true;
  }

  bool eval_grad_f(int n, const double* at, bool /*is_new*/, double* gradient) override {
    std::fill_n(gradient, n, 0.0);
    std::apply([&](const Data&... data) { ebb::reverse<Objective>(ebb::active(at, gradient, n), data...); }, data_);
    return true;
  }

  bool eval_g(int /*n*/, const double* at, bool /*is_new*/, int m, double* values) override {
    std::fill_n(values, m, 0.0);
    std::apply([&](const Data&... data) { Constraints(at, values, data...); }, data_);
    return true;
  }

  bool eval_jac_g(int /*n*/, const double* at, bool /*is_new*/, int /*m*/, int /*entries*/, int* rows, int* columns,
                  double* values) override {
    if (values == nullptr) return jacobian_.give_places(rows, columns), true;
    find_jacobian(at);
    jacobian_.give_values(values);
    return true;
  }

  bool eval_h(int /*n*/, const double* at, bool /*is_new*/, double factor, int /*m*/, const double* weights,
              bool /*are_new*/, int /*entries*/, int* rows, int* columns, double* values) override {
    if (values == nullptr) return hessian_.give_places(rows, columns), true;
    find_hessian(at, factor, weights);
    hessian_.give_values(values);
    return true;
  }

  void finalize_solution(Ipopt::SolverReturn /*status*/, int n, const double* at, const double* /*lower*/,
                         const double* /*upper*/, int m, const double* /*values*/, const double* weights, double value,
                         const Ipopt::IpoptData* /*data*/, Ipopt::IpoptCalculatedQuantities* /*quantities*/) override {
    x.assign(at, at + n);
    multipliers.assign(weights, weights + m);
    objective = value;
  }

 private:
  std::size_t count() const { return of_constraints_.lower.size(); }

  void find_jacobian(const double* at) {
    std::vector<double> values(count());
    std::apply(
        [&](const Data&... data) {
          ebb::sparse_jacobian<Constraints>(ebb::into(jacobian_.matrix), ebb::wrt(at, x.size()),
                                            ebb::output(values.data(), count()), data...);
        },
        data_);
  }

  void find_hessian(const double* at, double factor, const double* weights) {
    std::apply(
        [&](const Data&... data) {
          ebb::sparse_hessian<detail::lagrangian<Objective, Constraints, Data...>>(
              ebb::into(hessian_.matrix), ebb::wrt(at, x.size()), factor, weights, count(), data...);
        },
        data_);
  }

  Bounds of_x_;
  Bounds of_constraints_;
  std::tuple<Data...> data_;
  detail::Triplets jacobian_;
  detail::Triplets hessian_;
};

}  // namespace
}  // namespace ebb
