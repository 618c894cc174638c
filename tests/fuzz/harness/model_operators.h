// Each of Ebb's operators, on a program over models.
#pragma once

#include <ebb/sparse.h>
#include <ebb/tensor.h>

#include "models.h"
#include "operators.h"

namespace fuzz {

template <>
struct TensorOf<float> {
  using Type = ebb::Tensor<float>;
};
template <>
struct TensorOf<double> {
  using Type = ebb::Tensor<double>;
};

template <auto F, class R, class Model, int Orders>
Outputs<R> implicit_root(const Model& a, const Model& b, R t) {
  return ebb::implicit<residual<F, R, Model>, Orders>(root<F, R, Model>(a, b, t), a, b, t);
}

/// The low bits of `Variant` choose between an operator's forms, and the mode of each level of a nesting. The high ones
/// may put another operator innermost.
template <auto F, class R, class Model, class First, unsigned Variant>
class Operators {
  using Call = ModelCall<R>;
  using All = Arguments<R, Model>;
  enum Innermost : std::uint8_t { ByPullback, ByDifferential, ByJacobian, ByHessian, ByProduct };
  static constexpr bool kGoesInto = Variant % 2 == 1;
  static constexpr unsigned kInnermost = Variant >> kHighestOrder;

 public:
  static R scalar(First a, const Model& b, R t) {
    const Outputs<R> y = F(a, b, t);
    return R(kOutputWeights[0]) * y[0] + R(kOutputWeights[1]) * y[1] + R(kOutputWeights[2]) * y[2];
  }

  /// The derivative of that order along `v`, which has a number for each column.
  template <int Order>
  static R directional(const All& z, const R* v) {
    if constexpr (Order == 0) {
      return scalar(z.first.first, z.first.second, z.second);
    } else if constexpr (Order == 1 && kInnermost == ByPullback) {
      return dot(ebb::value_with_pullback<directional<0>>(ebb::wrt(z), v).second(R(1)), v);
    } else if constexpr (Order == 1 && kInnermost == ByDifferential) {
      return ebb::value_with_differential<directional<0>>(ebb::wrt(z), v).second(shaped(z, v));
    } else if constexpr (Order == 1 && kInnermost == ByJacobian) {
      const ebb::Matrix<R> row = ebb::jacobian<directional<0>>(ebb::wrt(z), v);
      return std::inner_product(v, v + row.columns(), row.data(), R(0));
    } else if constexpr (Order == 2 && kInnermost == ByHessian) {
      const ebb::Matrix<R> h = ebb::hessian<directional<0>>(ebb::wrt(z), v);
      R sum = 0;
      for (std::size_t i = 0; i < h.rows(); ++i) sum += v[i] * std::inner_product(v, v + h.columns(), &h(i, 0), R(0));
      return sum;
    } else if constexpr (Order == 2 && kInnermost == ByProduct) {
      return dot(ebb::hessian_vector_product<directional<0>>(ebb::active(z, shaped(z, v)), v), v);
    } else if constexpr (is_forward(Order)) {
      return ebb::forward<directional<Order - 1>>(ebb::active(z, shaped(z, v)), v).second;
    } else {
      return dot(ebb::gradient<directional<Order - 1>>(ebb::wrt(z), v), v);
    }
  }

  static All shaped(All like, const R* numbers) {
    for_each_leaf(like, [&](R& element) { element = *numbers++; });
    return like;
  }

  static R dot(const All& slopes, const R* v) {
    R sum = 0;
    for_each_leaf(slopes, [&](R slope) { sum += slope * *v++; });
    return sum;
  }

  static Answer gradient(const Call& call) {
    return by_value(call, {Answer::ByColumn}, [](Answer& answer, Model& a, Model& b, R& t) {
      add_columns(answer, ebb::gradient<scalar>(ebb::wrt(a), ebb::wrt(b), ebb::wrt(t)));
    });
  }

  static Answer value_and_gradient(const Call& call) {
    return by_value(call, {Answer::ByColumn}, [](Answer& answer, Model& a, Model& b, R& t) {
      const auto [value, slopes] = ebb::value_and_gradient<scalar>(ebb::wrt(a), ebb::wrt(b), ebb::wrt(t));
      append(answer.values, value);
      add_columns(answer, slopes);
    });
  }

  static Answer value_with_pullback(const Call& call) {
    return by_value(call, {Answer::ByColumn, 1, false}, [](Answer& answer, Model& a, Model& b, R& t) {
      const auto [value, pullback] = ebb::value_with_pullback<F>(ebb::wrt(a), ebb::wrt(b), ebb::wrt(t));
      append(answer.values, value);
      for (const Outputs<R>& row : {Outputs<R>{1, 0, 0}, Outputs<R>{0, 1, 0}, Outputs<R>{0, 0, 1}})
        add_columns(answer, pullback(row));
    });
  }

  static Answer value_with_differential(const Call& call) {
    return by_value(call, {Answer::Along, 1, false}, [&](Answer& answer, Model& a, Model& b, R& t) {
      const All v = shadows(call, call.direction);
      const auto [value, differential] = ebb::value_with_differential<F>(ebb::wrt(a), ebb::wrt(b), ebb::wrt(t));
      append(answer.values, value);
      append(answer.derivatives, differential(v.first.first, v.first.second, v.second));
    });
  }

  template <bool HasRegion>
  static Answer reverse(const Call& call) {
    return with_arguments(
        call, {Answer::ByColumn, 1, true, true, HasRegion}, [&](Answer& answer, Model& a, Model& b, R& t) {
          All d = shadows(call, call.cotangent);
          std::array<R, kTableLength> d_table{};
          const auto run = [&](auto... regions) {
            return ebb::reverse<scalar>(ebb::seed(call.seed), ebb::active(a, d.first.first),
                                        ebb::active(b, call.second(d.first)), ebb::active(t, d.second), regions...);
          };
          if constexpr (HasRegion)
            append(answer.values, run(ebb::region(call.table, d_table.data(), kTableLength)));
          else
            append(answer.values, run());
          append(answer.derivatives, d);
          if (HasRegion) append(answer.derivatives, d_table);
        });
  }

  static Answer forward(const Call& call) {
    return with_arguments(call, {Answer::Along, 1, false, true}, [&](Answer& answer, Model& a, Model& b, R& t) {
      All d = shadows(call, call.direction);
      const auto [value, tangent] = ebb::forward<F>(ebb::active(a, d.first.first), ebb::active(b, call.second(d.first)),
                                                    ebb::active(t, d.second));
      append(answer.values, value);
      append(answer.derivatives, tangent);
      append(answer.derivatives, d.first.first);
    });
  }

  static Answer jacobian(const Call& call) {
    return with_arguments(call, {Answer::ByColumn, 1, false}, [](Answer& answer, Model& a, Model& b, R& t) {
      if constexpr (kGoesInto) {
        std::vector<R> matrix(std::tuple_size_v<Outputs<R>> * columns(a));
        append(answer.values, ebb::jacobian<F>(ebb::into(matrix), ebb::wrt(a), ebb::wrt(b), ebb::wrt(t)));
        append(answer.derivatives, matrix);
      } else {
        const auto [value, matrix] = ebb::value_and_jacobian<F>(ebb::wrt(a), ebb::wrt(b), ebb::wrt(t));
        append(answer.values, value);
        add_matrix(answer, matrix);
      }
    });
  }

  static Answer hessian(const Call& call) {
    return with_arguments(call, {Answer::ByTwoColumns, 2}, [](Answer& answer, Model& a, Model& b, R& t) {
      if constexpr (kGoesInto) {
        std::vector<R> matrix(columns(a) * columns(a));
        append(answer.values, ebb::hessian<scalar>(ebb::into(matrix), ebb::wrt(a), ebb::wrt(b), ebb::wrt(t)));
        append(answer.derivatives, matrix);
      } else {
        add_matrix(answer, ebb::hessian<scalar>(ebb::wrt(a), ebb::wrt(b), ebb::wrt(t)));
      }
    });
  }

  static Answer hessian_vector_product(const Call& call) {
    return with_arguments(call, {Answer::ByColumn, 2}, [&](Answer& answer, Model& a, Model& b, R& t) {
      All v = shadows(call, call.direction);
      const auto run = [&](auto... into) {
        return ebb::hessian_vector_product<scalar>(into..., ebb::active(a, v.first.first),
                                                   ebb::active(b, call.second(v.first)), ebb::active(t, v.second));
      };
      if constexpr (kGoesInto) {
        All product = shadows(call, call.point);
        run(ebb::into(product.first.first, product.first.second, product.second));
        append(answer.derivatives, product);
      } else {
        add_columns(answer, run());
      }
    });
  }

  // Each trial meets the pattern that the last one has left.
  static Answer sparse_jacobian(const Call& call) {
    static ebb::SparseMatrix<R> matrix;
    return with_arguments(call, {Answer::ByColumn, 1, false}, [](Answer& answer, Model& a, Model& b, R& t) {
      append(answer.values, ebb::sparse_jacobian<F>(ebb::into(matrix), ebb::wrt(a), ebb::wrt(b), ebb::wrt(t)));
      add_matrix(answer, matrix);
    });
  }

  static Answer sparse_hessian(const Call& call) {
    static ebb::SparseMatrix<R> matrix;
    return with_arguments(call, {Answer::ByTwoColumns, 2}, [](Answer& answer, Model& a, Model& b, R& t) {
      append(answer.values, ebb::sparse_hessian<scalar>(ebb::into(matrix), ebb::wrt(a), ebb::wrt(b), ebb::wrt(t)));
      add_matrix(answer, matrix);
    });
  }

  static Answer check_gradient(const Call& call) {
    return with_arguments(call, {Answer::Nothing}, [](Answer& answer, Model& a, Model& b, R& t) {
      const ebb::GradientCheck check = ebb::check_gradient<scalar>(ebb::wrt(a), ebb::wrt(b), ebb::wrt(t));
      if (!check) answer.complaint = check.message;
    });
  }

  template <int Order>
  static Answer nested(const Call& call) {
    const All z = call.template build<Model>(call.point, call.spare);
    call.aim_view(z.first.first);
    std::vector<R> v;
    append(v, shadows(call, call.direction));
    Answer answer{is_forward(Order) ? Answer::Along : Answer::ByColumn, Order};
    if constexpr (is_forward(Order))
      append(answer.derivatives, directional<Order>(z, v.data()));
    else
      append(answer.derivatives, ebb::gradient<directional<Order - 1>>(ebb::wrt(z), std::as_const(v).data()));
    append(answer.finals, z.first.first);
    return answer;
  }

 private:
  static constexpr bool is_forward(int level) { return (Variant >> (level - 1) & 1U) != 0; }

  static All shadows(const Call& call, const R* numbers) {
    return call.template build<Model>(numbers, call.spare_of_shadows);
  }

  template <class Operator>
  static Answer with_arguments(const Call& call, Answer answer, Operator apply) {
    All z = call.template build<Model>(call.point, call.spare);
    call.aim_view(z.first.first);
    apply(answer, z.first.first, call.second(z.first), z.second);
    append(answer.finals, z.first.first);
    return answer;
  }

  // These operators copy a scalar that the function cannot write.
  template <class Operator>
  static Answer by_value(const Call& call, Answer answer, Operator apply) {
    answer.copies_first = kIsScalar<Model> && !std::is_same_v<First, Model&>;
    return with_arguments(call, std::move(answer), apply);
  }

  static std::size_t columns(const Model& a) {
    std::vector<double> numbers;
    append(numbers, a);
    return 2 * numbers.size() + 1;
  }

  static void add_columns(Answer& answer, const std::tuple<Model, Model, R>& slopes) {
    append(answer.derivatives, std::get<0>(slopes));
    append(answer.derivatives, std::get<1>(slopes));
    append(answer.derivatives, std::get<2>(slopes));
  }

  template <class Matrix>
  static void add_matrix(Answer& answer, const Matrix& matrix) {
    for (std::size_t i = 0; i < matrix.rows(); ++i)
      for (std::size_t j = 0; j < matrix.columns(); ++j) answer.derivatives.push_back(matrix(i, j));
  }
};

}  // namespace fuzz
