#include "naive.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace ebb::testing {
namespace {

using Index = std::vector<std::int64_t>;

template <class Visit>
void for_each_index(const Index& shape, const Visit& visit) {
  if (std::count(shape.begin(), shape.end(), 0) != 0) return;
  Index index(shape.size());
  for (std::size_t axis = 1; axis != 0;) {
    visit(index);
    for (axis = shape.size(); axis != 0 && ++index[axis - 1] == shape[axis - 1]; --axis) index[axis - 1] = 0;
  }
}

/// Broadcasts: the index may have more axes than the tensor, and any value where an extent is 1.
double& at(Tensor<double>& x, const Index& index) {
  std::int64_t offset = 0;
  const std::int64_t* next = index.data() + (index.size() - x.rank());
  for (const std::int64_t extent : x.shape()) offset = (offset * extent) + (*next++ % extent);
  return x.data()[offset];
}

Index broadcast(Index a, Index b) {
  if (a.size() < b.size()) std::swap(a, b);
  std::transform(b.rbegin(), b.rend(), a.rbegin(), a.rbegin(), [](auto m, auto n) { return m == 1 ? n : m; });
  return a;
}

bool beats(double challenger, double holder, bool largest) {
  return !std::isnan(holder) && (std::isnan(challenger) || (largest ? challenger > holder : challenger < holder));
}

class Solver {
 public:
  Solver(Case& call, const Seed& seed) : call_(call), arguments_(call.arguments), seed_(seed) {
    for (const Tensor<double>& input : call.inputs) call.gradients.emplace_back(input.shape());
  }

  void solve() {
    const std::string& name = call_.operation;
    if (name == "sum" || name == "mean" || name == "min" || name == "max") return reduction();
    if (name == "max_pool" || name == "avg_pool") return pool();
    if (name == "conv") return convolution();
    if (name == "matmul") return matrix_product();
    if (name == "transpose") return transposition();
    if (name == "split_sizes") return splitting();
    elementwise();
  }

 private:
  void add_output(const Index& shape) {
    call_.outputs.emplace_back(shape);
    call_.cotangents.push_back(seed_(shape));
  }
  Index shape(std::size_t input) const { return call_.inputs[input].shape(); }
  double x(const Index& index, std::size_t input = 0) { return at(call_.inputs[input], index); }
  double& dx(const Index& index, std::size_t input = 0) { return at(call_.gradients[input], index); }
  double& y(const Index& index) { return at(call_.outputs.back(), index); }
  double dy(const Index& index) { return at(call_.cotangents.back(), index); }

  /// y[to] += weight * x[from]
  void add_term(const Index& to, const Index& from, double weight) {
    y(to) += weight * x(from);
    dx(from) += weight * dy(to);
  }

  /// y[to] += first input[a] * second input[b]
  void add_product(const Index& to, const Index& a, const Index& b) {
    add_term(to, a, x(b, 1));
    dx(b, 1) += x(a) * dy(to);
  }

  void elementwise() {
    const std::string& name = call_.operation;
    add_output(broadcast(shape(0), shape(1)));
    for_each_index(call_.outputs[0].shape(), [&](const Index& i) {
      if (name == "multiply") return add_product(i, i, i);
      if (name == "divide") {
        add_term(i, i, 1 / x(i, 1));
        dx(i, 1) -= dy(i) * y(i) / x(i, 1);
      } else if (name == "add" || name == "subtract") {
        const double sign = name == "add" ? 1 : -1;
        y(i) = sign * x(i, 1);
        dx(i, 1) += sign * dy(i);
        add_term(i, i, 1);
      } else {
        const std::size_t winner = beats(x(i, 1), x(i), name == "maximum") ? 1 : 0;
        y(i) = x(i, winner);
        dx(i, winner) += dy(i);
      }
    });
  }

  /// Always keeps the reduced axes.
  void reduction() {
    const std::string& name = call_.operation;
    Index kept = shape(0);
    double count = 1;
    for (const std::int64_t axis : arguments_.axes) count *= std::exchange(kept[(axis + kept.size()) % kept.size()], 1);
    add_output(kept);
    if (name == "sum" || name == "mean") {
      if (name == "mean" && count == 0) call_.outputs[0] = Tensor<double>(kept, NAN);
      return for_each_index(shape(0), [&](const Index& i) { add_term(i, i, name == "mean" ? 1 / count : 1); });
    }
    call_.outputs[0] = Tensor<double>(kept, name == "max" ? -HUGE_VAL : HUGE_VAL);
    Tensor<double> ties(kept);
    for_each_index(shape(0), [&](const Index& i) { y(i) = beats(x(i), y(i), name == "max") ? x(i) : y(i); });
    for_each_index(shape(0), [&](const Index& i) { at(ties, i) += x(i) == y(i) ? 1 : 0; });
    for_each_index(shape(0), [&](const Index& i) {
      if (x(i) == y(i)) dx(i) = dy(i) / at(ties, i);
      if (std::isnan(y(i)) && dy(i) != 0) dx(i) = NAN;
    });
  }

  Index slid_shape(const Index& window) const {
    Index output = shape(0);
    for (std::size_t axis = 0; axis < window.size(); ++axis) {
      const std::int64_t reach = arguments_.padding == Padding::same ? 1 : window[axis];
      output[axis + 1] = (output[axis + 1] - reach + arguments_.strides[axis]) / arguments_.strides[axis];
    }
    return output;
  }

  /// Calls `visit(index in the input, index in the window)` for the real cells under an output.
  template <class Visit>
  void for_each_cell(const Index& window, const Index& output, const Visit& visit) {
    const Shape& input_shape = call_.inputs[0].shape();
    Index cell = output;
    for_each_index(window, [&](const Index& tap) {
      for (std::size_t axis = 0; axis < window.size(); ++axis) {
        const std::int64_t stride = arguments_.strides[axis];
        const std::int64_t needed = ((call_.outputs[0].shape()[axis + 1] - 1) * stride) + window[axis];
        const std::int64_t padding = std::max<std::int64_t>(needed - input_shape[axis + 1], 0);
        cell[axis + 1] = (output[axis + 1] * stride) - (padding / 2) + tap[axis];
        if (cell[axis + 1] < 0 || cell[axis + 1] >= input_shape[axis + 1]) return;
      }
      visit(cell, tap);
    });
  }

  void pool() {
    const Index window = arguments_.window;
    add_output(slid_shape(window));
    for_each_index(call_.outputs[0].shape(), [&](const Index& output) {
      double count = 0;
      Index winner;
      for_each_cell(window, output, [&](const Index& cell, const Index& /*tap*/) {
        if (++count == 1 || beats(x(cell), x(winner), true)) winner = cell;
      });
      if (call_.operation == "max_pool") return add_term(output, winner, 1);
      for_each_cell(window, output,
                    [&](const Index& cell, const Index& /*tap*/) { add_term(output, cell, 1 / count); });
    });
  }

  void convolution() {
    const Index filter = shape(1);
    const Index window(filter.begin(), filter.end() - 2);
    Index output_shape = slid_shape(window);
    output_shape.back() = filter.back();
    add_output(output_shape);
    for_each_index(output_shape, [&](const Index& output) {
      for_each_cell(window, output, [&](Index cell, Index tap) {
        tap.insert(tap.end(), {0, output.back()});
        for (cell.back() = 0; cell.back() < filter[window.size()]; tap[window.size()] = ++cell.back()) {
          add_product(output, cell, tap);
        }
      });
    });
  }

  void matrix_product() {
    const Index a = shape(0);
    const Index b = shape(1);
    Index output_shape = broadcast(Index(a.begin(), a.end() - 2), Index(b.begin(), b.end() - 2));
    output_shape.insert(output_shape.end(), {a[a.size() - 2], b.back()});
    add_output(output_shape);
    for_each_index(output_shape, [&](const Index& output) {
      Index in_a = output;
      Index in_b = output;
      for (std::int64_t k = 0; k < a.back(); ++k) {
        in_a.back() = in_b[in_b.size() - 2] = k;
        add_product(output, in_a, in_b);
      }
    });
  }

  void transposition() {
    const auto permuted = [&](const Index& index) {
      Index result;
      for (const std::int64_t axis : arguments_.axes) result.push_back(index[(axis + index.size()) % index.size()]);
      return result;
    };
    add_output(permuted(shape(0)));
    for_each_index(shape(0), [&](const Index& i) { add_term(permuted(i), i, 1); });
  }

  void splitting() {
    std::int64_t start = 0;
    for (const std::int64_t size : arguments_.sizes) {
      Index piece = shape(0);
      piece[arguments_.axis] = size;
      add_output(piece);
      for_each_index(piece, [&](const Index& i) {
        Index in_whole = i;
        in_whole[arguments_.axis] += start;
        add_term(i, in_whole, 1);
      });
      start += size;
    }
  }

  Case& call_;
  const Arguments& arguments_;
  const Seed& seed_;
};

}  // namespace

void solve_naively(Case& call, const Seed& seed) { Solver(call, seed).solve(); }

}  // namespace ebb::testing
