// A plan's transform as a linear map, and its transpose, on any arrays of its layout. They have plans of their own, as
// the program's may be gone when a pullback runs.
//
// Along an axis, a transform is y(k) = sum of kernel(j, k) weight(j) x(j). The transposed kernel is that of a partner,
// so the transpose divides by the partner's weights, runs that, and multiplies by its own. The partner of a complex
// transform is its conjugate.
#pragma once

#include <ebb/derivatives/fftw/plans.h>

#include <mutex>

namespace ebb::fftw {

inline int partner_of(int kind) {
  constexpr int kPairs[][2] = {{FFTW_R2HC, FFTW_HC2R}, {FFTW_REDFT01, FFTW_REDFT10}, {FFTW_RODFT01, FFTW_RODFT10}};
  for (const auto& [one, other] : kPairs)
    if (kind == one || kind == other) return one + other - kind;
  return kind;
}

/// An axis of an array. Its elements have the `usual` weight, but for two that have the `rare` one.
template <class T>
struct Run {
  Index count;
  Index stride;
  T usual = 1;
  T rare = 1;
  Index ends[2] = {-1, -1};

  /// A kind that is its own partner needs no weights if they are all equal.
  void weigh_as(int kind, Index size) {
    if (kind == FFTW_HC2R || kind == FFTW_REDFT00 || partner_of(kind) != kind) usual = kind == FFTW_R2HC ? 1 : 2;
    if (kind == FFTW_HC2R || kind == FFTW_REDFT00 || kind == FFTW_REDFT01) ends[0] = 0;
    if (kind == FFTW_REDFT00 || kind == FFTW_RODFT01) ends[1] = size - 1;
    if (kind == FFTW_HC2R && size % 2 == 0) ends[1] = size / 2;
  }
};

/// The input or the output, with the weights that the transpose gives it.
template <class T>
class Side {
 public:
  Side(const Problem& problem, bool is_input)
      : is_complex_(problem.family == Family::Complex ||
                    problem.family == (is_input ? Family::ComplexToReal : Family::RealToComplex)) {
    for (const Axis& axis : problem.axes) {
      Run<T> run{is_complex_ && axis.kind >= 0 ? axis.size / 2 + 1 : axis.size,
                 is_input ? axis.in_stride : axis.out_stride};
      run.weigh_as(is_input ? axis.kind : partner_of(axis.kind), axis.size);
      if (!is_input) run.usual = 1 / run.usual;
      (run.stride < 0 ? begin_ : end_) += (run.count - 1) * run.stride;
      runs_.push_back(run);
    }
  }

  /// The offsets of the reals that it spans.
  Index begin() const { return begin_; }
  Index end() const { return end_ + parts(); }

  Index parts() const { return is_complex_ ? 2 : 1; }

  /// Of an axis, in elements, once the array is packed. For the axis before the first, it is the size.
  Index packed_stride(Index axis) const {
    Index stride = 1;
    for (auto run = runs_.begin() + (axis + 1); run != runs_.end(); ++run) stride *= run->count;
    return stride;
  }

  /// Calls `visit(real, packed real, weight)` for each real of the array. Imaginary parts have `sign` in their weights.
  template <class Visit>
  void for_each(T* array, T* packed, T sign, Visit visit) const {
    walk(0, array, packed, 1, sign, visit);
  }

 private:
  template <class Visit>
  T* walk(std::size_t axis, T* array, T* packed, T scale, T sign, Visit visit) const {
    const Run<T> run = runs_[axis];
    const auto weight = [&](Index j) { return scale * (j == run.ends[0] || j == run.ends[1] ? run.rare : run.usual); };
    if (axis + 1 < runs_.size()) {
      for (Index j = 0; j < run.count; ++j)
        packed = walk(axis + 1, array + j * run.stride, packed, weight(j), sign, visit);
    } else if (is_complex_) {
      for (Index j = 0; j < run.count; ++j) {
        visit(array[j * run.stride], *packed++, weight(j));
        visit(array[j * run.stride + 1], *packed++, sign * weight(j));
      }
    } else {
      for (Index j = 0; j < run.count; ++j) visit(array[j * run.stride], *packed++, weight(j));
    }
    return packed;
  }

  bool is_complex_;
  std::vector<Run<T>> runs_;
  Index begin_ = 0;
  Index end_ = 0;
};

/// It lasts as long as a sweep, all of whose equal plans share it.
template <class T>
class Transform {
 public:
  /// In the sweep of the rule that is running.
  static Transform& of(const Problem& problem) {
    detail::Sweep& sweep = detail::Declarations::sweep();
    const std::lock_guard lock(registry().mutex);
    for (Transform* known : registry().all)
      if (known->sweep_ == &sweep && known->problem_ == problem) return *known;
    return *registry().all.emplace_back(sweep.make<Transform>(sweep, problem));
  }

  Transform(detail::Sweep& sweep, Problem problem)
      : in(problem, true),
        out(problem, false),
        sweep_(&sweep),
        problem_(std::move(problem)),
        packed_in_(allocate(in)),
        packed_out_(allocate(out)) {}
  Transform(const Transform&) = delete;
  Transform& operator=(const Transform&) = delete;

  ~Transform() {
    const std::lock_guard lock(registry().mutex);
    auto& all = registry().all;
    all.erase(std::remove(all.begin(), all.end(), this), all.end());
    for (const Plan plan : plans_)
      if (plan != nullptr) Api<T>::kDestroy(plan);
  }

  const Problem& problem() const { return problem_; }

  /// y = transform(x)
  void apply(T* x, T* y) {
    const Plan own = plan(false);
    in.for_each(x, packed_in_, 1, [](T value, T& packed, T /*weight*/) { packed = value; });
    Api<T>::kExecute(own);
    out.for_each(y, packed_out_, 1, [](T& value, T packed, T /*weight*/) { value = packed; });
  }

  /// x += transpose(y), and y = 0 before that.
  void apply_transposed(T* x, T* y) {
    const Plan partner = plan(true);
    const T sign = problem_.family == Family::Complex ? -1 : 1;
    out.for_each(y, packed_out_, sign,
                 [](T& value, T& packed, T weight) { packed = weight * std::exchange(value, 0); });
    Api<T>::kExecute(partner);
    in.for_each(x, packed_in_, sign, [](T& value, T packed, T weight) { value += weight * packed; });
  }

  const Side<T> in;
  const Side<T> out;

 private:
  using Plan = typename Api<T>::Plan;

  /// The lock is also that of FFTW's planner, which is for one thread at a time.
  struct Registry {
    std::mutex mutex;
    std::vector<Transform*> all;
  };

  static Registry& registry() {
    static Registry* const kRegistry = new Registry;
    return *kRegistry;
  }

  T* allocate(const Side<T>& side) {
    const Index bytes = side.packed_stride(-1) * side.parts() * static_cast<Index>(sizeof(T));
    return reinterpret_cast<T*>(sweep_->allocate(bytes, detail::kCacheLine));
  }

  Plan plan(bool is_partner) {
    Plan& made = plans_[is_partner ? 1 : 0];
    if (made == nullptr) made = make_plan(is_partner);
    if (made == nullptr) refuse("where FFTW cannot plan the transpose");
    return made;
  }

  // An estimate takes up any wisdom that the program's own plan has left.
  Plan make_plan(bool is_partner) const {
    std::vector<fftw_iodim64> dimensions;
    std::vector<fftw_r2r_kind> kinds;
    for (const Axis& axis : problem_.axes) {
      const auto at = static_cast<Index>(dimensions.size());
      dimensions.push_back(
          {axis.size, (is_partner ? out : in).packed_stride(at), (is_partner ? in : out).packed_stride(at)});
      if (axis.kind != kBatch)
        kinds.push_back(static_cast<fftw_r2r_kind>(std::max(0, is_partner ? partner_of(axis.kind) : axis.kind)));
    }
    const auto rank = static_cast<int>(kinds.size());
    const int batches = static_cast<int>(dimensions.size()) - rank;
    const auto plan_by = [&](auto& planner, auto... rest) {
      const std::lock_guard lock(registry().mutex);
      return planner(rank, dimensions.data() + batches, batches, dimensions.data(), rest..., FFTW_ESTIMATE);
    };
    T* const from = is_partner ? packed_out_ : packed_in_;
    T* const to = is_partner ? packed_in_ : packed_out_;
    const auto complex = [](T* reals) { return reinterpret_cast<typename Api<T>::Complex*>(reals); };
    if (problem_.family == Family::Complex)
      return plan_by(Api<T>::kPlanComplex, complex(from), complex(to), problem_.sign);
    if (problem_.family == Family::Real) return plan_by(Api<T>::kPlanReal, from, to, kinds.data());
    return (problem_.family == Family::RealToComplex) != is_partner
               ? plan_by(Api<T>::kPlanRealToComplex, from, complex(to))
               : plan_by(Api<T>::kPlanComplexToReal, complex(from), to);
  }

  detail::Sweep* sweep_;
  Problem problem_;
  T* packed_in_;
  T* packed_out_;
  Plan plans_[2] = {};
};

}  // namespace ebb::fftw
