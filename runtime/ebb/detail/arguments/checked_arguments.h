// How check_gradient holds the arguments. The derivative is taken of the caller's own objects, as the caller's operator
// would take it. The function is then called many times from the same start, on copies where those are as good.
#pragma once

#include <ebb/callable.h>
#include <ebb/in_place.h>

namespace ebb::detail {

/// Stands for an argument that is not differentiated. Each call is given a fresh copy of an object that it could
/// change.
template <class Parameter, class Argument>
class CheckedConstant {
  using Value = Bare<Argument>;
  static constexpr bool kIsCopied = std::is_copy_constructible_v<Value> && !std::is_array_v<Value> &&
                                    (kIsWritable<Parameter> || std::is_rvalue_reference_v<Parameter>);

 public:
  static constexpr bool kIsInput = false;

  explicit CheckedConstant(Argument& given) : given_(given) {}

  void reset() {
    if constexpr (kIsCopied) {
      current_ = std::addressof(given_);
      refer_to_copy(current_, copy_);
    }
  }

  decltype(auto) plain() {
    if constexpr (kIsCopied)
      return static_cast<std::conditional_t<kIsWritable<Parameter>, Value&, Value&&>>(*const_cast<Value*>(current_));
    else
      return given_;
  }
  decltype(auto) paired() { return plain(); }
  decltype(auto) selected() { return plain(); }

  static Range range() { return {}; }
  static bool settle(const Range* /*first*/, const Range* /*own*/, const Range* /*last*/) { return true; }
  static void keep_derivative() {}
  static void put_back() {}
  static void perturb() {}
  static long double weighted_outputs() { return 0; }
  template <class Visit>
  static void for_each_input(Visit /*visit*/) {}

 private:
  Argument& given_;
  std::conditional_t<kIsCopied, const Value*, bool> current_{};
  std::conditional_t<kIsCopied, std::unique_ptr<Value>, bool> copy_{};
};

/// Calls `visit(parameter)` for those of an array of objects.
template <class T, class Visit>
void for_each_in(T* objects, std::size_t count, Visit visit) {
  for (std::size_t i = 0; i < count; ++i) for_each_parameter(objects[i], visit);
}

template <class T>
std::vector<long double> flatten_all(const T* objects, std::size_t count) {
  std::vector<long double> flat;
  for_each_in(objects, count, [&](long double value) { flat.push_back(value); });
  return flat;
}

/// What some objects held, as far as they can be copied, and in any case their parameters.
template <class Value>
struct Original {
  static constexpr bool kIsCopied = std::is_copy_constructible_v<Value>;

  Original(const Value* objects, std::size_t size) : count(size), parameters(flatten_all(objects, size)) {
    if constexpr (kIsCopied) copies = Copies(objects, objects + count);
  }

  void restore(Value* objects) const {
    if constexpr (kIsCopied && std::is_copy_assignable_v<Value>) std::copy(copies.begin(), copies.end(), objects);
    std::size_t next = 0;
    for_each_in(objects, count, [&](auto& value) {
      if (next < parameters.size()) value = static_cast<Bare<decltype(value)>>(parameters[next++]);
    });
  }

  using Copies = std::conditional_t<kIsCopied, std::vector<Value>, bool>;

  std::size_t count;
  std::vector<long double> parameters;
  Copies copies{};
};

enum class Passing : std::uint8_t { ByValue, Object, Pointer, Region };

/// Stands for a differentiated argument. `T` is const unless the function may write to it.
template <class T, Passing How>
class CheckedInput {
  using Value = std::remove_const_t<T>;
  using Copies = typename Original<Value>::Copies;
  static constexpr bool kIsCopied = Original<Value>::kIsCopied;
  static_assert(How != Passing::Region || !std::is_const_v<T>, "ebb: check_gradient must be able to write to a region");

 public:
  static constexpr bool kIsInput = true;

  template <class Given>
  explicit CheckedInput(Given& given)
      : home_(hold(given)), values_(home_, 1), is_mutable_(!std::is_const_v<Given> || converted_) {}
  template <class Reference>
  explicit CheckedInput(ActiveArgument<Reference>& given) : CheckedInput(std::as_const(given)) {}
  template <class Reference>
  explicit CheckedInput(const ActiveArgument<Reference>& given)
      : home_(const_cast<Value*>(given.values)),
        shadows_(given.shadows),
        values_(given.values, given.count),
        weights_(std::in_place, given.shadows, given.count),
        is_mutable_(ActiveArgument<Reference>::kIsWritable) {}
  explicit CheckedInput(Region<T>& given) : CheckedInput(given.memory) {}

  CheckedInput(const CheckedInput&) = delete;
  CheckedInput& operator=(const CheckedInput&) = delete;
  ~CheckedInput() { put_back(); }  // NOLINT(*-exception-escape): it has been done before, in the same storage

  /// Of the caller's objects and their shadows.
  Range range() const {
    if constexpr (How == Passing::ByValue) return {};
    const Addresses values = Addresses::of(home_, values_.count);
    return {values.begin, values.end, reinterpret_cast<char*>(shadows_), 0, Range::Owner::Argument, {is_mutable_}};
  }

  /// Chooses where the differences are taken, given the ranges of all arguments. Gives false if they cannot be.
  bool settle(const Range* first, const Range* own, const Range* last) {
    // Arguments that share their values and their shadows are one input. If either can be written, so can both.
    for (const Range* other = first; other != last; ++other) {
      if (other == own || !Addresses{own->begin, own->end}.meets({other->begin, other->end}) ||
          address_of(own->shadow) - own->begin != address_of(other->shadow) - other->begin)
        continue;
      is_in_place_ = is_in_place_ || is_mutable_ || other->use.is_written;
      if (is_in_place_ && other < own) counted_before_.push_back(*other);
    }
    bool needs_original = How == Passing::Region || !kIsCopied;
    if constexpr (kIsCopied)
      needs_original = needs_original || (values_.count == 1 && is_sliced(values_.copies[0], *home_));
    is_in_place_ = is_in_place_ || (is_mutable_ && needs_original);
    return is_in_place_ || !needs_original;
  }

  auto selected() { return ebb::wrt(*static_cast<T*>(home_)); }

  auto paired() {
    Value* shadows = shadows_;
    if constexpr (kIsCopied) {
      if constexpr (How == Passing::ByValue) own_shadows_ = Copies(1, zero_like(*home_));
      if (How != Passing::ByValue && !is_in_place_) own_shadows_ = Copies(weights_->copies);
      if (!own_shadows_.empty()) shadows = own_shadows_.data();
    }
    derivatives_ = shadows;
    if constexpr (How == Passing::Pointer)
      return active(static_cast<T*>(home_), shadows, values_.count);
    else if constexpr (How == Passing::Region)
      return region(home_, shadows, values_.count);
    else
      return active(*static_cast<T*>(home_), *shadows);
  }

  void keep_derivative() { keep_derivative(derivatives_); }

  template <class Derivative>
  void keep_derivative(const Derivative* derivatives) {
    claimed_ = flatten_all(derivatives, values_.count);
    require_same_shape(claimed_.size() == values_.parameters.size());
  }

  /// Undoes what the derivative, or a call in place, has done to the caller's objects.
  void put_back() {
    if (is_in_place_ || !std::is_const_v<T>) values_.restore(home_);
    if (weights_ && derivatives_ == shadows_) weights_->restore(std::exchange(derivatives_, nullptr));
  }

  void reset() {
    if (is_in_place_) return put_back();
    if constexpr (kIsCopied) copies_ = Copies(values_.copies);
  }

  /// Comes after every argument's reset().
  void perturb() {
    if (!change_) return;
    std::size_t element = 0;
    for_each_in(const_cast<Value*>(current()), values_.count, [&](auto& value) {
      if (element++ == change_->first) value = static_cast<Bare<decltype(value)>>(change_->second);
    });
  }

  decltype(auto) plain() {
    if constexpr (How == Passing::Pointer)
      return current();
    else
      return *current();
  }

  /// The shadows that were given are the cotangents of the final contents, which are thus a part of the objective.
  long double weighted_outputs() {
    const auto is_zero = [](long double weight) { return weight == 0; };
    if (!weights_ || std::all_of(weights_->parameters.begin(), weights_->parameters.end(), is_zero)) return 0;
    long double sum = 0;
    std::size_t next = 0;
    for (std::size_t i = 0; i < values_.count; ++i) {
      const auto holds = [&](const Range& other) { return other.contains(address_of(home_ + i)); };
      const bool counts = std::none_of(counted_before_.begin(), counted_before_.end(), holds);
      for_each_parameter(std::as_const(current()[i]), [&](long double value) {
        require_same_shape(next < weights_->parameters.size());
        const long double weight = weights_->parameters[next++];
        sum += counts && weight != 0 ? weight * value : 0;
      });
    }
    return sum;
  }

  /// Calls `visit(element, value, derivative, set)`, where `set(x)` changes that input for the next perturb().
  template <class Visit>
  void for_each_input(Visit visit) {
    std::vector<std::size_t> sizes;
    reset();
    for_each_in(static_cast<const Value*>(current()), values_.count,
                [&](auto value) { sizes.push_back(sizeof value); });
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      const long double input = values_.parameters[i];
      const auto judge = [&](auto value) {
        visit(i, value, claimed_[i], [&](decltype(value) changed) { change_.emplace(i, changed); });
        change_.reset();
      };
      if (sizes[i] == sizeof(double))
        judge(static_cast<double>(input));
      else if (sizes[i] == sizeof(float))
        judge(static_cast<float>(input));
      else
        judge(static_cast<long double>(input));
    }
  }

 private:
  /// An object that the function would change, and that could not be put back, is converted too.
  template <class Given>
  Value* hold(Given& given) {
    if constexpr (std::is_same_v<Bare<Given>, Value> &&
                  (std::is_const_v<T> || (!std::is_const_v<Given> && std::is_copy_assignable_v<Value>)))
      return const_cast<Value*>(std::addressof(given));
    else
      return (converted_ = std::make_unique<Value>(given)).get();
  }

  T* current() {
    if constexpr (kIsCopied)
      if (!is_in_place_) return copies_.data();
    return home_;
  }

  std::unique_ptr<Value> converted_;
  Value* home_;
  Value* shadows_ = nullptr;
  Original<Value> values_;
  std::optional<Original<Value>> weights_;
  bool is_mutable_;
  bool is_in_place_ = false;
  Copies copies_{};
  Copies own_shadows_{};
  Value* derivatives_ = nullptr;
  std::vector<long double> claimed_;
  std::vector<Range> counted_before_;
  std::optional<std::pair<std::size_t, long double>> change_;
};

template <class T>
auto checked_input(const ActiveArgument<T>& /*given*/)
    -> CheckedInput<typename ActiveArgument<T>::Element, std::is_pointer_v<T> ? Passing::Pointer : Passing::Object>;
template <class T>
auto checked_input(const Region<T>& /*given*/) -> CheckedInput<T, Passing::Region>;

template <class Argument>
inline constexpr bool kIsPaired = kIsActive<Bare<Argument>> || kIsRegion<Bare<Argument>>;

template <auto F, std::size_t I, class Argument, bool Chooses>
auto choose_checked() {
  if constexpr (kIsPaired<Argument>) {
    return std::common_type<decltype(checked_input(std::declval<Argument>()))*>();
  } else {
    using Parameter = ParameterOf<F, I>;
    using Value = std::conditional_t<std::is_floating_point_v<Bare<Parameter>> || !kIsSelected<Bare<Argument>>,
                                     Bare<Parameter>, typename Unselected<Bare<Argument>>::Type>;
    using Object = Bare<Owning<Value, Parameter>>;
    if constexpr (Chooses ? kIsSelected<Bare<Argument>> : kIsDifferentiated<Bare<Parameter>>)
      return std::common_type<
          CheckedInput<std::conditional_t<kIsWritable<Parameter>, Object, const Object>, Passing::ByValue>*>();
    else
      return std::common_type<CheckedConstant<Parameter, std::remove_reference_t<Argument>>*>();
  }
}

template <class T>
T& unselected(T& argument) {
  return argument;  // NOLINT(bugprone-return-const-ref-from-parameter): it binds no temporary
}
template <class T>
T& unselected(Selected<T>& selected) {
  return selected.argument;
}

}  // namespace ebb::detail
