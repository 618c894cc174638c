// The derivative of a flat function at one point, as products with several vectors at a time.
//
// A function that is repeatable is run again for each product, in either mode. Any other is run once, and its pullback
// is called for each. So its effects happen once either way.
//
// The sizes of a residual's blocks are constants at the call. They stay so if the compiler can keep a map in registers,
// so the unguarded product is inlined, and hands out no address within the map.
#pragma once

#include <ebb/detail/jacobians/flat_function.h>
#include <ebb/detail/jacobians/mirror.h>
#include <ebb/detail/vectors/lanes.h>

namespace ebb::detail {
namespace {  // NOLINT(*-anonymous-namespace-in-header, google-build-namespaces)

/// With `IsTraced`, it can also count the paths by which each output depends on the inputs: see path_counts.h.
template <auto F, class T, bool IsHessian, class Ports, bool IsTraced = false,
          class Indices = std::make_index_sequence<std::tuple_size_v<Ports>>>
class LinearMap;

template <auto F, class T, bool IsHessian, bool IsTraced, class... Ports, std::size_t... I>
class LinearMap<F, T, IsHessian, std::tuple<Ports...>, IsTraced, std::index_sequence<I...>> {
  using Traits = FlatTraits<F, T, Ports...>;
  static constexpr bool kIsDirect = Traits::kIsDirect;
  static constexpr std::size_t kPorts = sizeof...(Ports);

  static constexpr auto flat() {
    if constexpr (IsHessian)
      return &flat_gradient<F, T, Ports...>;
    else
      return &flat_call<F, T, Ports...>;
  }
  static constexpr auto kFlat = flat();
  using Returned = typename Traits::Returned;

 public:
  using Element = T;
  using Result = ResultOf<F>;
  /// Otherwise rows() is known only after measure().
  static constexpr bool kIsSized = Traits::kIsSized;
  static constexpr bool kIsSymmetric = IsHessian;
  static constexpr std::size_t kInputs = Traits::kInputs;
  /// The shadows of a result of unknown size can be seeded only after the forward sweep.
  static constexpr bool kHasUnguarded = kIsDirect && kIsSized && !IsHessian;

  EBB_INLINE LinearMap(std::tuple<Ports...>& ports, Scratch<T>& scratch) : ports_(ports), scratch_(scratch) {
    (place(std::get<I>(ports), shares_[I]), ...);
    if constexpr (IsHessian)
      rows_ = shares_[kPorts].rows = columns_;
    else if constexpr (Traits::kRowsAreResult && kIsSized)
      rows_ = shares_[kPorts].rows = count_parameters(Result());
    T* next = scratch.take((columns_ + rows_) * kDirections + (kHasResults ? rows_ : 0));
    column_shadows_ = next;
    row_shadows_ = next + columns_ * kDirections;
    if constexpr (kHasResults) results_ = row_shadows_ + rows_ * kDirections;
    (save<I>(std::get<I>(ports)), ...);
  }

  LinearMap(const LinearMap&) = delete;
  LinearMap& operator=(const LinearMap&) = delete;
  ~LinearMap() { discard(); }

  std::size_t columns() const { return columns_; }
  std::size_t rows() const { return rows_; }

  /// The columns of each input.
  std::array<Share, kInputs> inputs() const {
    std::array<Share, kInputs> found;
    std::size_t next = 0;
    ((Ports::kIsInput ? void(found[next++] = shares_[I]) : void()), ...);
    return found;
  }

  /// Whether any of these bytes are the function's inputs or outputs.
  bool overlaps(Addresses other) const { return (std::get<I>(ports_).overlaps(other) || ...); }

  /// Names the buffers that the products go to, which the function must not touch. They must outlive the map's use.
  void avoid(const Addresses* buffers, std::size_t count) { buffers_ = {buffers, count}; }

  /// The vectors that one product takes. There is no forward product if that is zero.
  static std::size_t forward_width() { return width_of<Mode::Forward, kForwardOptions>(); }
  static std::size_t reverse_width() { return width_of<Mode::Split, kSplitOptions>(); }
  static std::size_t unguarded_width() { return width_of<Mode::Joint, kUnguardedOptions>(); }

  /// Of the counts of paths, in each mode. Zero where they cannot be counted.
  static int forward_bits() {
    return late<int>(static_cast<TracedBits<Key<Mode::Forward, kForwardOptions>>*>(nullptr));
  }
  static int reverse_bits() { return late<int>(static_cast<TracedBits<Key<Mode::Split, kSplitOptions>>*>(nullptr)); }

  // Both hold the vectors of a product side by side: element i of vector k is at [i * width + k].
  T* column_shadows() const { return column_shadows_; }
  T* row_shadows() const { return row_shadows_; }

  void measure() {
    if constexpr (!kIsSized) {
      forward_width() == 0 ? record() : call_plainly();
    }
  }

  /// Row shadows = derivative * column shadows, which are lost.
  template <bool Traces = false>
  void push() {
    const std::size_t width = forward_width();
    if constexpr (kIsDirect && !Traits::kRowsAreResult) std::fill_n(row_shadows_, rows_ * width, T{0});
    Sweep sweep(Flow::Forward);
    run_flat<Mode::Forward, kForwardOptions, Traces>(sweep, width, shares_);
    for (std::size_t i = 0; !kIsSized && i < rows_; ++i) {
      const T* found = shadow_of_row(sweep, width, i);
      for (std::size_t k = 0; k < width; ++k) row_shadows_[i * width + k] = found != nullptr ? found[k] : 0;
    }
    (exchange_state<I>(width, /*to_rows=*/true), ...);
  }

  /// Column shadows = transposed derivative * row shadows, which are lost.
  template <bool Traces = false>
  [[gnu::noinline]] void pull() {
    const std::size_t width = reverse_width();
    prepare_to_pull(width);
    if (recording_ == nullptr) record();
    // A forward product may have left its tangents there.
    std::fill_n(result_shadow_, sizeof result_shadow_, char{0});
    for (std::size_t i = 0; !kIsSized && i < rows_; ++i)
      if (recorded_rows_[i] != nullptr) std::copy_n(row_shadows_ + i * width, width, recorded_rows_[i]);
    if constexpr (!kIsDirect) (clear_mirror<I>(), ...);
    pull_back<Key<Mode::Split, kSplitOptions>, Traces>(*recording_, records_);
    if constexpr (!kIsDirect) (read_mirror<I>(width), ...);
  }

  /// As pull(), but faster, and with NaN where a zero adjoint meets a partial derivative that is not finite.
  EBB_INLINE void pull_unguarded() {
    prepare_to_pull(unguarded_width());
    const Shares shares = shares_;
    Sweep sweep;
    run_flat<Mode::Joint, kUnguardedOptions>(sweep, unguarded_width(), shares);
  }

  /// Leaves the arguments as they were before any product.
  EBB_INLINE void undo() {
    if (has_run_) (restore<I>(std::get<I>(ports_)), ...);
    discard();
  }

  /// Gives the function's result, and leaves its outputs as one call does. It runs now if it has not yet.
  Result finish() {
    if (!has_run_) call_plainly();
    return finish_after_product();
  }

  EBB_INLINE Result finish_after_product() {
    if constexpr (!kIsSized)
      return std::move(returned().value);
    else if constexpr (!std::is_void_v<Result>)
      return std::move(returned());
  }

 private:
  static constexpr unsigned kOptions = kVectorMode | (IsTraced ? kTraced : 0);
  // A Hessian is square, so it needs only one mode.
  static constexpr unsigned kForwardOptions = kOptions | kIfRepeatable | (IsHessian ? 0 : kIfDifferentiable);
  static constexpr unsigned kSplitOptions = kOptions | (IsHessian ? kUnlessRepeatable : 0);
  static constexpr unsigned kUnguardedOptions = kVectorMode | kIfRepeatable | kUnguarded;
  static constexpr bool kHasResults = kIsSized && (Traits::kRowsAreResult || !kIsDirect);
  static constexpr bool kReadsShares = !kIsDirect || Traits::kRowsAreResult;
  using Shares = std::array<Share, kPorts + 1>;
  using Stored = std::conditional_t<std::is_void_v<Returned>, char, Returned>;

  template <std::size_t K>
  using PortAt = std::tuple_element_t<K, std::tuple<Ports...>>;
  template <class Port>
  static constexpr bool kIsShadowed = Port::kIsInput || Port::kIsOutput;
  using Results = ActiveArgument<T*, /*ByValue=*/true, /*IsRestored=*/true>;

  template <std::size_t K, Mode M, class Port>
  auto pass(Port& port, [[maybe_unused]] std::size_t width) {
    if constexpr (!kIsShadowed<Port>) {
      return port.lend();
    } else if constexpr (kIsDirect) {
      T* shadows = Port::kIsInput ? columns_of(K, width) : row_shadows_ + shares_[K].first_row * width;
      return ActiveArgument<typename Port::Type, true, Port::kIsRestored>{port.values, shadows, port.count()};
    } else {
      return MirroredArgument<typename Port::Type, T, Port::kIsInput, Port::kIsRestored>(
          port.objects().data(), port.objects().size(), mirrors_[M == Mode::Split ? 1 : 0][K], scratch_, width,
          M == Mode::Forward ? columns_of(K, width) : nullptr);
    }
  }

  T* columns_of(std::size_t port, std::size_t width) const {
    return column_shadows_ + shares_[port].first_column * width;
  }

  template <std::size_t K>
  void clear_mirror() const {
    if constexpr (kIsShadowed<PortAt<K>>) mirrors_[1][K].clear();
  }

  template <std::size_t K>
  void read_mirror([[maybe_unused]] std::size_t width) const {
    if constexpr (PortAt<K>::kIsInput) mirrors_[1][K].read(columns_of(K, width));
  }

  template <class Argument>
  static typename Argument::Pass::Type held(Argument&& argument) {
    using Type = typename Argument::Pass::Type;
    if constexpr (std::is_pointer_v<Type>)
      return static_cast<Type>(argument.slot().value);
    else
      return static_cast<Type>(*static_cast<std::remove_reference_t<Type>*>(argument.slot().value));
  }

  template <class Port>
  static auto pass_of() {
    if constexpr (kIsShadowed<Port>)
      return Pass<Role::Active, typename Port::Type, true, Port::kIsRestored>();
    else
      return typename Port::Lent::Pass();
  }
  template <Mode M, unsigned Options>
  using Key = Request<M, kFlat, Options, typename Results::Pass, Pass<Role::Plain, const Share*>,
                      decltype(pass_of<Ports>())...>;

  template <Mode M, unsigned Options>
  static std::size_t width_of() {
    return static_cast<std::size_t>(late<int>(static_cast<Width<Key<M, Options>>*>(nullptr)));
  }

  template <class Port>
  void place(const Port& port, Share& share) {
    share = {columns_, Port::kIsInput ? port.count() : 0, rows_, Port::kIsOutput ? port.count() : 0};
    columns_ += share.columns;
    rows_ += share.rows;
  }

  template <std::size_t K, class Port>
  void save([[maybe_unused]] Port& port) {
    if constexpr (Port::kIsRestored) {
      const auto values = port.floats();
      auto* saved = scratch_.template take_as<Bare<decltype(*values.data())>>(values.size());
      saved_[K] = saved;
      std::copy_n(values.data(), values.size(), saved);
    }
  }

  template <std::size_t K, class Port>
  void restore([[maybe_unused]] Port& port) {
    if constexpr (Port::kIsRestored) {
      const auto values = port.floats();
      std::copy_n(static_cast<decltype(values.data())>(saved_[K]), values.size(), values.data());
    }
  }

  // What is both an input and an output has its shadow among the columns.
  template <std::size_t K>
  void exchange_state([[maybe_unused]] std::size_t width, [[maybe_unused]] bool to_rows) {
    if constexpr (kIsDirect && PortAt<K>::kIsInput && PortAt<K>::kIsOutput) {
      T* columns = columns_of(K, width);
      T* rows = row_shadows_ + shares_[K].first_row * width;
      std::copy_n(to_rows ? columns : rows, shares_[K].rows * width, to_rows ? rows : columns);
    }
  }

  template <Mode M, unsigned Options, bool Traces = false>
  EBB_INLINE Records run_flat(Sweep& sweep, std::size_t width, const Shares& all_shares) {
    undo();
    std::fill_n(result_shadow_, sizeof result_shadow_, char{0});
    sweep.avoid(buffers_.data(), buffers_.size());
    Results results{results_, row_shadows_, kHasResults ? rows_ : 0};
    PlainArgument<const Share*, const Share*> shares(kReadsShares ? all_shares.data() : nullptr);
    const Records records = run_with<M, Options, Traces>(sweep, {result_, result_shadow_}, results, shares,
                                                         pass<I, M>(std::get<I>(ports_), width)...);
    end_run();
    return records;
  }

  template <Mode M, unsigned Options, bool Traces, class... Arguments>
  EBB_INLINE static Records run_with(Sweep& sweep, Slot result, Arguments&&... arguments) {
    std::tuple<> regions;
    return run<M, kFlat, Options, Traces>(sweep, result, regions, arguments...);
  }

  EBB_INLINE void prepare_to_pull(std::size_t width) {
    std::fill_n(column_shadows_, columns_ * width, T{0});
    (exchange_state<I>(width, /*to_rows=*/false), ...);
  }

  [[gnu::noinline]] void call_plainly() {
    const auto call = [&] {
      return kFlat(results_, shares_.data(), held(pass<I, Mode::Joint>(std::get<I>(ports_), 1))...);
    };
    if constexpr (std::is_void_v<Returned>)
      call();
    else
      ::new (static_cast<void*>(result_)) Stored(call());
    end_run();
  }

  void record() {
    recording_ = &scratch_.recording();
    records_ = run_flat<Mode::Split, kSplitOptions>(*recording_, reverse_width(), shares_);
    if constexpr (!kIsSized) {
      recorded_rows_ = scratch_.template take_as<T*>(rows_);
      for (std::size_t i = 0; i < rows_; ++i) recorded_rows_[i] = shadow_of_row(*recording_, reverse_width(), i);
    }
  }

  void end_run() {
    has_run_ = has_result_ = true;
    if constexpr (!kIsSized) {
      if (std::exchange(rows_, returned().flat.size()) != rows_) row_shadows_ = scratch_.take(rows_ * kDirections);
    }
  }

  Stored& returned() { return *std::launder(reinterpret_cast<Stored*>(result_)); }

  void discard() {
    if (std::exchange(has_result_, false) && !std::is_void_v<Returned>) returned().~Stored();
  }

  /// Where the sweep that has just run keeps the shadows of a row of an unsized result. Null for a constant.
  T* shadow_of_row([[maybe_unused]] Sweep& sweep, [[maybe_unused]] std::size_t width,
                   [[maybe_unused]] std::size_t row) {
    if constexpr (!kIsSized) {
      T* value = returned().flat.data() + row;
      return reinterpret_cast<T*>(width == 1 ? sweep.adjoint_of(value, sizeof(T))
                                             : sweep.find(value, static_cast<long>(width)));
    }
    return nullptr;
  }

  std::tuple<Ports...>& ports_;
  Scratch<T>& scratch_;
  Shares shares_;
  Block<const Addresses> buffers_;
  std::size_t columns_ = 0;
  std::size_t rows_ = 0;
  T* results_ = nullptr;
  T* column_shadows_ = nullptr;
  T* row_shadows_ = nullptr;
  void* saved_[kPorts] = {};
  /// Those of the recording stay as they are while the function runs again.
  std::array<Mirror, kIsDirect ? 0 : kPorts> mirrors_[2];
  alignas(Stored) char result_[sizeof(Stored)];
  alignas(Stored) char result_shadow_[kDirections * sizeof(Stored)];
  bool has_run_ = false;
  bool has_result_ = false;
  Sweep* recording_ = nullptr;
  Records records_;
  T** recorded_rows_ = nullptr;  ///< They outlast the result, which a forward product replaces.
};

}  // namespace
}  // namespace ebb::detail
