// Eigen's and Armadillo's types as arguments and results. They are known by their members, so that no headers are
// needed.
#pragma once

#include <ebb/detail/arguments/structure.h>
#include <ebb/detail/errors.h>

#include <algorithm>

namespace ebb::detail {

template <class T, class Mark>
using ScalarIf = std::enable_if_t<std::is_class_v<Mark> && std::is_floating_point_v<typename T::Scalar>>;

/// Whether the type is a matrix, a rotation or a transform of floating values.
template <class T, class = void>
inline constexpr bool kIsFloatingMatrix = false;
template <class T>
inline constexpr bool kIsFloatingMatrix<T, ScalarIf<T, typename T::PlainObject::TransposeReturnType>> = true;
template <class T>
inline constexpr bool kIsFloatingMatrix<T, ScalarIf<T, typename T::RotationMatrixType>> = true;
template <class T>
inline constexpr bool kIsFloatingMatrix<T, ScalarIf<T, typename T::AffinePart>> = true;

template <class T, class = void>
inline constexpr bool kIsFloatingArmadillo = false;
template <class T>
inline constexpr bool kIsFloatingArmadillo<T, std::void_t<decltype(T::vec_state), typename T::elem_type>> =
    std::is_floating_point_v<typename T::elem_type>;

/// The type of the derivative by value of an `Object`. A view or an expression has none of its own, so where the
/// parameter can take a matrix, it is a matrix.
template <class Object, class Parameter, class = void>
struct OwningOf {
  using Type = Object;
};
template <class Object, class Parameter>
struct OwningOf<
    Object, Parameter,
    std::enable_if_t<kIsFloatingMatrix<Object> && !std::is_base_of_v<typename Object::PlainObject, Object> &&
                     std::is_convertible_v<const typename Object::PlainObject&, Parameter>>> {
  using Type = typename Object::PlainObject;
};

template <class Object, class Parameter>
using Owning = typename OwningOf<Object, Parameter>::Type;

template <class T, class... Others>
void require_same_size(const T& object, const Others&... others) {
  static_cast<void>(object);
  require_same_shape(((object.rows() == others.rows() && object.cols() == others.cols()) && ...));
}

template <class Visit, class T, class... Others>
void zip_matrix(Visit& visit, const T& object, const Others&... others) {
  visit.reshape_matrix(object.rows(), object.cols(), *writable(&others)...);
  require_same_size(object, others...);
  const auto count = static_cast<std::size_t>(object.size());
  [[maybe_unused]] const auto entered = visit.enter();
  if constexpr (T::MaxSizeAtCompileTime < 0 && kMayHoldFloats<typename T::Scalar>)
    visit.storage(count, writable(object.data()), writable(others.data())...);
  // Some visitors remember only the lengths of runs, so the first column is one of its own.
  const bool has_free_shape = T::RowsAtCompileTime < 0 && T::ColsAtCompileTime < 0;
  const auto first = has_free_shape && count > 0 ? static_cast<std::size_t>(object.innerSize()) : 0;
  if (first > 0) zip_array(visit, first, object.data(), others.data()...);
  zip_array(visit, count - first, object.data() + first, others.data() + first...);
}

/// A small matrix keeps its elements within itself, where they have the shadow of the whole object.
template <class Visit, class T, class... Others>
void zip_armadillo(Visit& visit, const T& object, const Others&... others) {
  constexpr int kFixed = 3;
  const auto is_within = [](const T& x) { return address_of(x.mem) - address_of(&x) < sizeof(T); };
  visit.reshape_matrix(object.n_rows, object.n_cols, *writable(&others)...);
  require_same_shape(((object.n_rows == others.n_rows && object.n_cols == others.n_cols) && ...));
  if (object.mem_state == kFixed || (is_within(object) && !(is_within(others) && ...)))
    throw InvalidArgument(
        "ebb: an argument or its shadow has a fixed size or borrowed memory; copy it to an arma::Mat");
  [[maybe_unused]] const auto entered = visit.enter();
  if constexpr (kMayHoldFloats<typename T::elem_type>)
    if (!is_within(object)) visit.storage(object.n_elem, writable(object.mem), writable(others.mem)...);
  zip_array(visit, object.n_elem, object.mem, others.mem...);
}

/// A Map or a Ref. The gaps between its elements are no part of it.
template <class Visit, class T, class... Others>
void zip_view(Visit& visit, const T& object, const Others&... others) {
  require_same_size(object, others...);
  const auto inner = object.innerStride();
  const auto outer = object.outerSize() > 1 ? object.outerStride() : object.innerSize() * inner;
  if (((others.innerStride() != inner || (object.outerSize() > 1 && others.outerStride() != outer)) || ...))
    throw InvalidArgument("ebb: a Map or a Ref and its shadow differ in their strides");
  const auto run = [&](auto count, auto offset) {
    zip_block(visit, static_cast<std::size_t>(count), object.data() + offset, others.data() + offset...);
  };
  if (inner == 1 && outer == object.innerSize()) return run(object.size(), 0);
  for (std::ptrdiff_t j = 0; j < object.outerSize(); ++j) {
    if (inner == 1)
      run(object.innerSize(), j * outer);
    else
      for (std::ptrdiff_t i = 0; i < object.innerSize(); ++i) run(1, j * outer + i * inner);
  }
}

/// The derivative of a sparse matrix is with respect to the elements that it stores.
template <class Visit, class T, class... Others>
void zip_sparse(Visit& visit, const T& object, const Others&... others) {
  require_same_size(object, others...);
  const auto count_in = [](const T& x, std::ptrdiff_t j) {
    return x.isCompressed() ? x.outerIndexPtr()[j + 1] - x.outerIndexPtr()[j] : x.innerNonZeroPtr()[j];
  };
  [[maybe_unused]] const auto rows_in = [](const T& x, std::ptrdiff_t j) {
    return x.innerIndexPtr() + x.outerIndexPtr()[j];
  };
  for (std::ptrdiff_t j = 0; sizeof...(Others) > 0 && j < object.outerSize(); ++j)
    require_same_shape(
        ((count_in(object, j) == count_in(others, j) &&
          std::equal(rows_in(object, j), rows_in(object, j) + count_in(object, j), rows_in(others, j))) &&
         ...));
  if ((object.isCompressed() && ... && others.isCompressed()))
    return zip_block(visit, static_cast<std::size_t>(object.nonZeros()), object.valuePtr(), others.valuePtr()...);
  for (std::ptrdiff_t j = 0; j < object.outerSize(); ++j)
    zip_block(visit, static_cast<std::size_t>(count_in(object, j)), object.valuePtr() + object.outerIndexPtr()[j],
              others.valuePtr() + others.outerIndexPtr()[j]...);
}

}  // namespace ebb::detail
