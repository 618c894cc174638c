// The ranges that a rule for a function of pointers declares, and the checks that they are long enough.
#pragma once

#include <ebb/detail/arguments/adjoints.h>
#include <ebb/detail/errors.h>
#include <ebb/detail/language/catching.h>
#include <ebb/detail/rules/decoys.h>

#include <string>

namespace ebb::detail {

/// How far a rule's declarations are checked against what its function does to memory.
enum class Watch : std::uint8_t {
  Nothing,     ///< The rule is Ebb's own.
  Reads,       ///< What is declared as read must not change.
  Neighbours,  ///< Nor must what follows a range: the function is handed nothing else that it could write.
};

/// What a closure is given for the shadows of a range.
enum class Lending : std::uint8_t {
  Buffer,   ///< A copy.
  InPlace,  ///< The sweep's own if they lie side by side, and otherwise a copy.
  Nothing,  ///< The range is known to be constant.
};

/// Lives on the tape.
class DeclaredRange {
 public:
  /// After the rule has run.
  virtual void find_written(Sweep& sweep) = 0;
  /// Before the pullback runs. Gives false if the range has no adjoint but zero.
  virtual bool take() = 0;
  /// After it has.
  virtual void give() = 0;
  /// After the differential has run.
  virtual void push() = 0;

  /// Among its values: see decoys.h.
  virtual bool holds_mark() const = 0;

  virtual long double get(std::size_t index) const = 0;
  virtual void set(std::size_t index, long double shadow) = 0;

  std::size_t size() const { return size_; }
  /// Also at its end, so that an empty range contains its start.
  bool contains(std::uintptr_t address) const { return address - begin <= end - begin; }

  [[noreturn, gnu::noinline]] void refuse(const char* fault) const {
    throw LogicError(std::string("ebb: the rule for '") + rule + "' declares " + fault);
  }
  [[noreturn]] void refuse_short() const {
    refuse("a range that is too short: its closure goes past the shadow's end");
  }

  [[noreturn]] void refuse_change() const {
    refuse("a range with ebb::reads, but the function changes it; use ebb::updates");
  }

  DeclaredRange* next = nullptr;
  const char* rule = nullptr;
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  bool is_read = false;
  bool is_written = false;
  bool insists = false;      ///< Counts as having a derivative that is not zero.
  bool has_tangent = false;  ///< Of forward mode: some value that is read has one that is not zero.

  std::uint64_t digest = 0;  ///< Of its values, before the rule ran.
  std::size_t watched = 0;   ///< Bytes after its end, of which `neighbours` is a copy.
  std::array<char, 32> neighbours = {};

 protected:
  explicit DeclaredRange(std::size_t size) : size_(size) {}
  ~DeclaredRange() = default;

 private:
  std::size_t size_;
};

/// A closure works in a buffer of its own, so ranges may overlap, and their shadows may lie anywhere.
///
/// Signalling NaNs follow the buffer: reading them spoils the result, and adding to them changes their bits. More room
/// follows those, so that a closure that overruns by much still leaves the tape fit to report it.
template <class T>
class RangeOf final : public DeclaredRange {
 public:
  RangeOf(Sweep& sweep, const T* values, std::size_t count, bool reads, bool writes, Watch watch, Lending lending)
      : DeclaredRange(count), values_(values) {
    begin = address_of(values);
    end = address_of(values + count);
    is_read = reads;
    is_written = writes;
    if (lending == Lending::InPlace) shadows_ = reinterpret_cast<T*>(sweep.find_run(values, count * sizeof(T)));
    has_buffer_ = lending != Lending::Nothing && shadows_ == nullptr;
    if (!has_buffer_) {
      has_tangent = sweep.is_forward() && is_any_lent();
      return;
    }
    const std::size_t room = count + kGuards + (watch != Watch::Nothing ? std::max(count, kLeastSlack) : 0);
    shadows_ = reinterpret_cast<T*>(sweep.allocate(static_cast<long>(room * sizeof(T)), alignof(T)));
    for (std::size_t i = 0; i < kGuards; ++i) std::memcpy(shadows_ + count + i, &kGuard, sizeof(T));
    if (reads) before_ = Adjoints::to_read(sweep, values, count);
    if (sweep.is_forward() && reads)
      has_tangent = before_.read<false>(shadows_, count);
    else if (sweep.is_forward())
      std::fill_n(shadows_, count, T{0});
  }

  T* shadows() const { return shadows_; }
  bool is_wanted() const { return has_buffer_ ? is_written || before_.has_any() : shadows_ != nullptr; }

  void find_written(Sweep& sweep) override {
    if (is_written && has_buffer_) after_ = Adjoints::to_write(sweep, values_, size());
  }

  bool take() override {
    if (insists) return true;
    if (!has_buffer_) return is_written && is_any_lent();
    std::fill_n(shadows_, size(), T{0});
    return is_written && after_.take(shadows_, size());
  }

  void give() override {
    if (!has_buffer_) return;
    check_guards();
    if (before_.has_any()) before_.add(shadows_, size());
  }

  void push() override {
    if (!has_buffer_) return;
    check_guards();
    if (is_written) after_.write(shadows_, size());
  }

  bool holds_mark() const override { return std::any_of(values_, values_ + size(), Decoys::is_marked<T>); }

  long double get(std::size_t index) const override { return shadows_[index]; }
  void set(std::size_t index, long double shadow) override { shadows_[index] = static_cast<T>(shadow); }

 private:
  friend class RuleBook;

  static constexpr std::size_t kGuards = 4;
  static constexpr std::size_t kLeastSlack = 32;
  static constexpr T kGuard = std::numeric_limits<T>::signaling_NaN();

  bool is_any_lent() const {
    return shadows_ != nullptr && std::any_of(shadows_, shadows_ + size(), [](T shadow) { return shadow != 0; });
  }

  void check_guards() const {
    const auto* guards = reinterpret_cast<const char*>(shadows_ + size());
    for (std::size_t i = 0; i < kGuards; ++i)
      if (std::memcmp(guards + i * sizeof(T), reinterpret_cast<const char*>(&kGuard), sizeof(T)) != 0) refuse_short();
  }

  const T* values_;
  T* shadows_ = nullptr;
  bool has_buffer_;
  Adjoints before_;
  Adjoints after_;
};

/// Collects the ranges that are declared on this thread while it lives.
class Declarations {
 public:
  Declarations(Sweep& sweep, const char* rule, Watch watch, bool lends = true)
      : sweep_(sweep), rule_(rule), watch_(watch), lends_(lends), outer_(std::exchange(current, this)) {}
  Declarations(const Declarations&) = delete;
  Declarations& operator=(const Declarations&) = delete;
  ~Declarations() { current = outer_; }

  DeclaredRange* first() const { return first_; }

  template <class Test>
  bool any(Test test) const {
    for (const DeclaredRange* range = first_; range != nullptr; range = range->next)
      if (test(*range)) return true;
    return false;
  }

  /// Of the rule that is running.
  static Sweep& sweep() { return current->sweep_; }

  /// The rule has been given these in place of some of its arguments.
  void use(Decoys* decoys) { decoys_ = decoys; }

  /// Whether a value that the function has written comes from a decoy's mark.
  bool has_written_mark() const {
    return any([](const DeclaredRange& range) { return range.is_written && range.holds_mark(); });
  }

  /// Notes a pointer argument that leads to no active value.
  void add_constant(const void* pointer) {
    if (constant_count_ < constants_.size()) constants_[constant_count_++] = pointer;
  }

  /// With `in_place`, the closures promise to use the shadow as derivatives/linear/operand.h says.
  template <class T, class Count>
  static const RangeOf<T>& add(const T* values, Count count, bool is_read, bool is_written, bool in_place = false) {
    static_assert(std::is_floating_point_v<T> && std::is_integral_v<Count>,
                  "ebb: a range is a pointer to floating-point values, and their number");
    if (current == nullptr) throw LogicError("ebb: only a rule that Ebb has called can declare a range");
    if (count > 0 ? values == nullptr : count != 0)
      throw InvalidArgument("ebb: a rule declares a range with a null pointer or a negative count");
    if (current->decoys_ != nullptr) values = current->decoys_->declare(values, static_cast<std::size_t>(count));
    Sweep& sweep = current->sweep_;
    const auto& constants = current->constants_;
    const bool is_constant = !is_written && std::find(constants.begin(), constants.end(), values) != constants.end();
    const Lending lending = !in_place || !current->lends_ ? Lending::Buffer
                            : is_constant                 ? Lending::Nothing
                                                          : Lending::InPlace;
    auto* range = sweep.make<RangeOf<T>>(sweep, values, static_cast<std::size_t>(count), is_read, is_written,
                                         current->watch_, lending);
    current->link(*range);
    return *range;
  }

  /// Has its closure called even where all the derivatives that it is given are zero.
  static void insist() {
    add(static_cast<const double*>(nullptr), 0, false, false);
    current->first_->insists = current->first_->has_tangent = true;
  }

  /// Calls the rule. If that throws, a handler can take over only where nothing has been written.
  template <class Rule>
  auto run(Rule rule) {
    try {
      return rule();
    } catch (...) {
      if (any([&](const DeclaredRange& range) { return may_have_changed(range); }))
        obstacle_to_handlers =
            "ebb: a handler would catch what a rule throws after it has changed a range, whose new values have no "
            "derivative; throw before writing, or have the function return a status";
      throw;
    }
  }

  /// Throws if the rule is seen to have written what it has not declared as written.
  void check_writes() const {
    if (watch_ == Watch::Nothing) return;
    for (const DeclaredRange* range = first_; range != nullptr; range = range->next) {
      if (!is_written(range->begin, range->end) && !range->is_written && range->digest != digest_of(*range))
        range->refuse_change();
      for (std::size_t i = 0; i < range->watched; ++i)
        if (bytes_at(range->end)[i] != range->neighbours[i] && !is_written(range->end + i, range->end + i + 1))
          range->refuse("a range that is too short: the function writes past its end");
    }
  }

  [[noreturn, gnu::noinline]] void refuse_omission() const {
    throw LogicError(std::string("ebb: the rule for '") + rule_ +
                     "' declares no range for one of its pointers; use ebb::reads, ebb::writes or ebb::updates");
  }

 private:
  static const char* bytes_at(std::uintptr_t address) {
    return reinterpret_cast<const char*>(address);  // NOLINT(*-int-to-ptr)
  }

  static std::uint64_t digest_of(const DeclaredRange& range) {
    std::uint64_t sum = 0;
    std::uint64_t sum_of_sums = 0;
    for (std::uintptr_t at = range.begin; at < range.end; at += sizeof(std::uint32_t))
      sum_of_sums += sum += read_as<std::uint32_t>(bytes_at(at));
    return sum + (sum_of_sums << 20U);
  }

  bool may_have_changed(const DeclaredRange& range) const {
    return watch_ == Watch::Nothing ? range.is_written : range.digest != digest_of(range);
  }

  bool is_written(std::uintptr_t begin, std::uintptr_t end) const {
    return any([&](const DeclaredRange& range) { return range.is_written && range.begin < end && begin < range.end; });
  }

  void link(DeclaredRange& range) {
    range.next = std::exchange(first_, &range);
    range.rule = rule_;
    if (watch_ != Watch::Nothing) range.digest = digest_of(range);
    if (watch_ != Watch::Neighbours) return;
    // Only what is known to be in the same object can be read.
    const std::size_t known = sweep_.bytes_after(bytes_at(range.begin));
    range.watched = std::min(known - std::min(known, range.end - range.begin), range.neighbours.size());
    std::copy_n(bytes_at(range.end), range.watched, range.neighbours.begin());
  }

  static inline thread_local Declarations* current = nullptr;
  Sweep& sweep_;
  const char* rule_;
  Watch watch_;
  bool lends_;  ///< Whether a closure may be given the sweep's own shadows.
  Declarations* outer_;
  DeclaredRange* first_ = nullptr;
  Decoys* decoys_ = nullptr;
  std::array<const void*, 2> constants_ = {};
  std::size_t constant_count_ = 0;
};

}  // namespace ebb::detail
