// What Eigen's sparse solvers share. They run as compiled code, and each solve is the rule of linear/systems.h.
#pragma once

#include <ebb/derivatives/eigen/engine.h>
#include <ebb/derivatives/linear/systems.h>

namespace ebb::eigen {

using linear::Entry;

template <class T>
using Columns = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

template <class T>
auto columns(const View<T>& x) {
  using Plain = Columns<std::remove_const_t<T>>;
  return Eigen::Map<std::conditional_t<std::is_const_v<T>, const Plain, Plain>>(x.data, x.rows, x.cols);
}

/// Calls `visit(entry)` for each value that is stored.
template <class Sparse, class Visit>
void for_each_entry(const Sparse& a, Visit visit) {
  for (Index outer = 0; outer < a.outerSize(); ++outer)
    for (typename Sparse::InnerIterator it(a, outer); it; ++it)
      visit(Entry{&it.value() - a.valuePtr(), it.row(), it.col()});
}

/// The positions that a matrix has for values, whether or not it is compressed.
template <class Sparse>
Index capacity_of(const Sparse& a) {
  return a.outerIndexPtr()[a.outerSize()];
}

/// A sparse matrix, exactly as it was laid out.
template <class T>
class StoredMatrix {
 public:
  template <class Sparse>
  explicit StoredMatrix(const Sparse& a) : size_(a.rows()) {
    for_each_entry(a, [&](Entry entry) { elements_.push_back({entry, a.valuePtr()[entry.position]}); });
  }

  template <class Sparse>
  bool equals(const Sparse& a) const {
    if (a.rows() != size_ || static_cast<std::size_t>(a.nonZeros()) != elements_.size()) return false;
    bool is_same = true;
    auto kept = elements_.begin();
    for_each_entry(a, [&](Entry entry) {
      const auto& [place, value] = *kept++;
      is_same = is_same && entry.position == place.position && entry.row == place.row && entry.col == place.col &&
                a.valuePtr()[entry.position] == value;
    });
    return is_same;
  }

 private:
  Index size_;
  std::vector<std::pair<Entry, T>> elements_;
};

/// Calls `Step::run(solver, matrix)` as compiled code. All that it leaves in the solver is constant, so any active
/// values must have been taken out.
template <class Step>
void run_compiled(void* solver, const void* matrix) {
  Step::run(*static_cast<typename Step::Solver*>(solver), *static_cast<const typename Step::Matrix*>(matrix));
}

template <class Step>
[[derivative_of(run_compiled)]] auto run_compiled_derivative(void* solver, const void* matrix) {
  reads(static_cast<const double*>(nullptr), 0);
  run_compiled<Step>(solver, matrix);
  return with_derivatives([] {}, [] {});
}

template <class Order, class Given>
struct MinimumDegree {
  using Solver = Order;
  using Matrix = Given;
  static void run(Order& order, const Given& a) { Eigen::AMDOrdering<typename Order::StorageIndex>()(a, order); }
};

// It needs only the pattern, but works in a copy of the values too.
template <class Matrix, class Ordering, class Order>
[[ebb::stands_for("Eigen::AMDOrdering::operator()")]] void order_by_degree(Ordering& /*ordering*/, const Matrix& a,
                                                                           Order& order) {
  run_compiled<MinimumDegree<Order, Matrix>>(&order, &a);
}

/// x = a^-1 b, where x has its size, and holds a guess if the solver takes one.
template <class System, class T, class B, class X>
void solve_by(const typename System::Solver& solver, const T* a, Index count, const B& b, X& x,
              bool has_guess = false) {
  const Columns<T> given(b);
  Columns<T> solution = Columns<T>::Zero(given.rows(), given.cols());
  if (has_guess) solution = x;
  linear::solve_system<System>(&solver, a, count, given.data(), solution.data(), view(solution));
  x = solution;
}

}  // namespace ebb::eigen
