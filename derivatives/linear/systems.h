// The rule for a library's solver of sparse equations. Its derivative is another solve, and touches only the elements
// that the matrix stores. A `System` is a copy of all that a solver knows, since that may be gone when a pullback runs:
//   using Solver                                          the library's class
//   static bool run(const Solver&, Input<T> b, View<T> x)  its own solve, from a guess in x; false if that has failed
//   explicit System(const Solver&)
//   bool is_of(const Solver&) const                       whether the copy would be the same
//   bool solve(bool transposed, View<T> x) const          in place
//   std::vector<Entry> entries
#pragma once

#include <ebb/derivatives/linear/operand.h>
#include <ebb/ebb.h>

#include <array>
#include <limits>
#include <memory>
#include <vector>

namespace ebb::linear {

/// Says that the stored value at a position is a term of one element of the matrix.
struct Entry {
  Index position;
  Index row;
  Index col;
};

/// A stored value of a symmetric matrix is also its mirror image.
inline void add_with_mirror(std::vector<Entry>& entries, Entry entry) {
  entries.push_back(entry);
  if (entry.row != entry.col) entries.push_back({entry.position, entry.col, entry.row});
}

/// Successive solves share one copy, even if a few solvers take turns.
template <class System>
std::shared_ptr<const System> copy_of(const typename System::Solver& solver) {
  static thread_local std::array<std::weak_ptr<const System>, 4> recent;
  auto place = recent.begin();
  std::shared_ptr<const System> copy;
  for (; place != recent.end(); ++place)
    if (copy = place->lock(); copy != nullptr && copy->is_of(solver)) break;
  if (place == recent.end()) *--place = copy = std::make_shared<const System>(solver);
  std::rotate(recent.begin(), place, place + 1);
  return copy;
}

/// x = a^-1 b, where `a` are the values that the solver was given. The solver has no type here, as its own numbers
/// have no derivatives.
template <class System, class T>
void solve_system(const void* solver, const T* /*a*/, Index /*count*/, const T* b, T* x, Shape shape) {
  System::run(*static_cast<const typename System::Solver*>(solver), {b, shape}, {x, shape});
}

// forward:  x = a^-1 b
// tangent:  dx = a^-1 (db - da x)
// reverse:  y = a^-T dx;  db += y;  da -= y x^T
template <class System, class T>
[[derivative_of(solve_system)]] auto solve_system_derivative(const void* solver, const T* a, Index count, const T* b,
                                                             T* x, Shape shape) {
  const auto matrix = Operand<T>::unkept(a, Shape::by_columns(count, 1, count));
  const auto given = Operand<T>::unkept(b, shape);
  auto solution = Operand<T>::updated(x, shape);
  const auto& own = *static_cast<const typename System::Solver*>(solver);
  const auto system = System::run(own, {b, shape}, {x, shape}) ? copy_of<System>(own) : nullptr;
  solution.keep();

  const auto solve = [=](bool transposed) {
    const View<T> d = solution.derivatives();
    if (system == nullptr || !system->solve(transposed, d))
      std::fill_n(d.data, d.span(), std::numeric_limits<T>::quiet_NaN());
  };
  const auto differential = [=] {
    const View<T> dx = solution.derivatives();
    for_each_element(shape, [&](Index i, Index j) { dx(i, j) = given.is_active() ? given.derivatives()(i, j) : 0; });
    for (Index j = 0; j < shape.cols && matrix.is_active() && system != nullptr; ++j)
      for (const Entry& entry : system->entries)
        dx(entry.row, j) -= matrix.derivatives()(entry.position) * solution.values()(entry.col, j);
    solve(false);
  };
  return with_derivatives(differential, [=] {
    solve(true);
    const View<T> y = solution.derivatives();
    if (matrix.is_active() && system == nullptr) {
      std::fill_n(matrix.derivatives().data, count, std::numeric_limits<T>::quiet_NaN());
    } else if (matrix.is_active()) {
      for (Index j = 0; j < shape.cols; ++j)
        for (const Entry& entry : system->entries)
          matrix.derivatives()(entry.position) -= y(entry.row, j) * solution.values()(entry.col, j);
    }
    for_each_element(shape, [&](Index i, Index j) {
      if (given.is_active()) given.derivatives()(i, j) += y(i, j);
      y(i, j) = 0;
    });
  });
}

}  // namespace ebb::linear
