// What a plan of FFTW computes, and on which arrays. A plan may have been made anywhere, by any of the interfaces, and
// none of them says. So this reads the records of FFTW 3.3 itself, and throws for any other library of that name.
#pragma once

#include <ebb/derivatives/linear/view.h>
#include <ebb/detail/errors.h>
#include <ebb/ebb.h>

#include <cstring>
#include <tuple>
#include <vector>

namespace ebb::fftw {

using linear::Index;

template <class T>
struct Api;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a prefix
#define EBB_FFTW_API(T, prefix)                                              \
  template <>                                                                \
  struct Api<T> {                                                            \
    using Plan = prefix##plan;                                               \
    using Complex = prefix##complex;                                         \
    static const char* version() { return prefix##version; }                 \
    static constexpr auto& kPlanComplex = prefix##plan_guru64_dft;           \
    static constexpr auto& kPlanRealToComplex = prefix##plan_guru64_dft_r2c; \
    static constexpr auto& kPlanComplexToReal = prefix##plan_guru64_dft_c2r; \
    static constexpr auto& kPlanReal = prefix##plan_guru64_r2r;              \
    static constexpr auto& kExecute = prefix##execute;                       \
    static constexpr auto& kExecuteComplex = prefix##execute_dft;            \
    static constexpr auto& kExecuteRealToComplex = prefix##execute_dft_r2c;  \
    static constexpr auto& kExecuteComplexToReal = prefix##execute_dft_c2r;  \
    static constexpr auto& kExecuteReal = prefix##execute_r2r;               \
    static constexpr auto& kDestroy = prefix##destroy_plan;                  \
  };
// NOLINTEND(bugprone-macro-parentheses)

EBB_FFTW_API(double, fftw_)
EBB_FFTW_API(float, fftwf_)

#undef EBB_FFTW_API

enum class Family : std::uint8_t { Complex, RealToComplex, ComplexToReal, Real };

/// The kinds of axis beside FFTW's own. The last axis of a transform between reals and complex numbers has the kind
/// FFTW_R2HC or FFTW_HC2R.
inline constexpr int kBatch = -1, kComplex = -2;

/// Strides count reals.
struct Axis {
  Index size;
  Index in_stride;
  Index out_stride;
  int kind;

  auto fields() const { return std::tie(size, in_stride, out_stride, kind); }
  bool operator==(const Axis& other) const { return fields() == other.fields(); }
};

struct Problem {
  Family family;
  int sign;
  std::vector<Axis> axes;  ///< The batches come first.

  auto fields() const { return std::tie(family, sign, axes); }
  bool operator==(const Problem& other) const { return fields() == other.fields(); }
};

// ---- FFTW's records ----

struct TensorRecord {
  int rank;
  fftw_iodim64 first;  ///< The others follow.
};

enum ProblemKind : std::uint8_t { kDft = 1, kRdft = 2, kRdft2 = 3 };

template <class T>
struct ProblemRecord {
  const int* kind;
  const TensorRecord* sizes;
  const TensorRecord* batches;
  /// Of a dft, the real and imaginary parts of the input and then of the output. Of an rdft2, the even and odd reals
  /// and then the parts of the complex array, followed by its kind. Of an rdft, only the input and the output, followed
  /// by the kind of each axis.
  T* arrays[4];
};

template <class T>
struct PlanRecord {
  const void* algorithm;
  const ProblemRecord<T>* problem;
};

[[noreturn, no_derivative]] inline void refuse(const char* why) {
  throw detail::InvalidArgument(std::string("ebb: 'fftw_execute' has no derivative ") + why);
}

/// Where a plan's arrays are: at this many bytes from these places in its record.
struct Places {
  int in;
  int out;
  Index in_shift;
  Index out_shift;
};

template <class T>
class Reader {
 public:
  explicit Reader(const void* plan) {
    static const bool kIsKnown = std::strncmp(Api<T>::version(), "fftw-3.3", std::strlen("fftw-3.3")) == 0;
    if (!kIsKnown) refuse("in this library; use FFTW 3.3");
    if (plan == nullptr) refuse("for a null plan");
    record_ = static_cast<const PlanRecord<T>*>(plan)->problem;
    if (*record_->kind < kDft || *record_->kind > kRdft2) refuse("for a plan of this kind");
  }

  Family family() const {
    if (*record_->kind != kRdft2) return *record_->kind == kDft ? Family::Complex : Family::Real;
    return kinds_after(4)[0] == 0 ? Family::RealToComplex : Family::ComplexToReal;
  }

  Places places() const {
    const Family own = family();
    const auto at = [&](int in, int out) { return Places{in, out, -flags(in), -flags(out)}; };
    if (own == Family::Real) return at(0, 1);
    // A backward transform is a forward one with the parts exchanged.
    const Index apart = array(3) - array(2);
    if (own == Family::Complex ? std::abs(apart) != 1 || array(1) - array(0) != apart : apart != 1)
      refuse("for split arrays; interleave the real and imaginary parts");
    if (own == Family::Complex) return apart == 1 ? at(0, 2) : at(1, 3);
    return own == Family::RealToComplex ? at(0, 2) : at(2, 0);
  }

  Problem problem() const {
    Problem found{family(), places().in == 1 ? FFTW_BACKWARD : FFTW_FORWARD, {}};
    add_axes(*record_->batches, found.axes, [](int /*axis*/) { return kBatch; });
    add_axes(*record_->sizes, found.axes,
             [&](int axis) { return found.family == Family::Real ? public_kind(kinds_after(2)[axis]) : kComplex; });
    // FFTW drops the axes that do nothing.
    if (record_->sizes->rank == 0) found.axes.push_back({1, 0, 0, found.family == Family::Real ? FFTW_DHT : kComplex});
    if (*record_->kind != kRdft2) return found;
    // The stride of the reals is that from one even element to the next.
    Axis& last = found.axes.back();
    last.kind = found.family == Family::RealToComplex ? FFTW_R2HC : FFTW_HC2R;
    (last.kind == FFTW_R2HC ? last.in_stride : last.out_stride) /= 2;
    return found;
  }

 private:
  static constexpr int kMostAxes = 64;

  /// FFTW_UNALIGNED is noted in a pointer's low bits.
  Index flags(int place) const { return static_cast<Index>(detail::address_of(record_->arrays[place]) & 3U); }
  const T* array(int place) const {
    return reinterpret_cast<const T*>(reinterpret_cast<const char*>(record_->arrays[place]) - flags(place));
  }
  const int* kinds_after(int arrays) const { return reinterpret_cast<const int*>(record_->arrays + arrays); }

  /// Within FFTW, there are four kinds each of R2HC and HC2R. The rest follow in the public order.
  static int public_kind(int own) { return own < 8 ? own / 4 : own - 8 + FFTW_DHT; }

  template <class Kind>
  static void add_axes(const TensorRecord& tensor, std::vector<Axis>& axes, Kind kind) {
    if (tensor.rank < 0 || tensor.rank > kMostAxes) refuse("for a plan of no transforms");
    const fftw_iodim64* dimensions = &tensor.first;
    for (int i = 0; i < tensor.rank; ++i)
      axes.push_back({dimensions[i].n, dimensions[i].is, dimensions[i].os, kind(i)});
  }

  const ProblemRecord<T>* record_;
};

template <class T>
[[no_derivative]] Places places_of(const void* plan) {
  return Reader<T>(plan).places();
}

/// Ebb sees this read the pointer, and so knows what it may point to.
template <class T>
T* array_at(const void* plan, int place, Index shift) {
  return reinterpret_cast<T*>(reinterpret_cast<char*>(static_cast<const PlanRecord<T>*>(plan)->problem->arrays[place]) +
                              shift);
}

}  // namespace ebb::fftw
