// Lets a rule's closure stand in for its missing twin. A linear map is known by what it makes of each unit vector, so
// the closure is called once for each value that it takes.
#pragma once

#include <ebb/detail/errors.h>
#include <ebb/detail/ieee.h>
#include <ebb/detail/rules/declared_range.h>
#include <ebb/detail/rules/rule_closures.h>
#include <ebb/parameters.h>

#include <cmath>

EBB_BEGIN_IEEE
namespace ebb::detail {

using Flat = std::vector<long double>;

/// The inputs or the outputs of a rule: a tuple of objects, then the ranges that it reads or writes.
template <class Objects>
class RuleSide {
 public:
  RuleSide(Objects shapes, DeclaredRange* ranges, bool is_output)
      : zeros_(std::move(shapes)), ranges_(ranges), is_output_(is_output) {
    std::apply([](auto&... object) { (set_to_zero(object, /*symbolic=*/false), ...); }, zeros_);
  }

  const Objects& zeros() const { return zeros_; }
  std::size_t size() const { return pack(zeros_).size(); }

  Flat pack(const Objects& objects) const {
    Flat flat;
    append(flat, objects, std::make_index_sequence<std::tuple_size_v<Objects>>());
    for (const DeclaredRange* range = ranges_; range != nullptr; range = range->next)
      for (std::size_t i = 0; holds(*range) && i < range->size(); ++i) flat.push_back(range->get(i));
    return flat;
  }

  /// Also clears the ranges of the other side.
  Objects unpack(const Flat& flat) const {
    Objects objects = zeros_;
    auto next = flat.begin();
    [[maybe_unused]] const auto set = [&](auto& value) { value = static_cast<std::decay_t<decltype(value)>>(*next++); };
    std::apply([&](auto&... object) { (for_each_parameter(object, set), ...); }, objects);
    for (DeclaredRange* range = ranges_; range != nullptr; range = range->next)
      for (std::size_t i = 0; i < range->size(); ++i) range->set(i, holds(*range) ? *next++ : 0);
    return objects;
  }

 private:
  bool holds(const DeclaredRange& range) const { return is_output_ ? range.is_written : range.is_read; }

  template <std::size_t... I>
  void append(Flat& flat, [[maybe_unused]] const Objects& objects, std::index_sequence<I...> /*indices*/) const {
    // Adding to zeros gives a symbolic zero its elements.
    [[maybe_unused]] const auto add = [&](auto dense, const auto& object) {
      update(dense, object, 1);
      for_each_parameter(std::as_const(dense), [&](auto value) { flat.push_back(value); });
    };
    (add(std::get<I>(zeros_), std::get<I>(objects)), ...);
  }

  Objects zeros_;
  DeclaredRange* ranges_;
  bool is_output_;
};

/// The transpose of a closure that maps `From` to `To`.
template <class Closure, class From, class To>
struct TransposedClosure {
  From operator()(const To& given) const {
    const Flat weights = to.pack(given);
    Flat unit(from.size());
    Flat result(unit.size());
    Flat sum(weights.size());
    long double magnitude = 0;
    for (std::size_t k = 0; k < unit.size(); ++k) {
      unit[k] = 1;
      const Flat image = apply(unit);
      unit[k] = 0;
      for (std::size_t j = 0; j < image.size(); ++j) {
        // A zero contributes nothing even to an infinity; but it is not skipped, as it may have a derivative itself.
        const long double term = image[j] * weights[j];
        if (!__builtin_isnan(term) || (image[j] != 0 && weights[j] != 0)) result[k] += term;
        if (__builtin_isfinite(image[j])) magnitude = std::max(magnitude, std::fabs(image[j]));
        sum[j] += image[j];
      }
    }
    require_linear(sum, magnitude, unit.size());
    return from.unpack(result);
  }

  Flat apply(const Flat& flat) const { return to.pack(apply_closure<To>(closure, Wanted(), from.unpack(flat))); }

  // A closure that clips, or that is otherwise not linear, treats a large negative vector differently.
  void require_linear(const Flat& sum, long double magnitude, std::size_t size) const {
    constexpr long double kFactor = -65536;
    const Flat scaled = apply(Flat(size, kFactor));
    const long double allowed = 1e-4L * magnitude * static_cast<long double>(size) + std::numeric_limits<float>::min();
    for (std::size_t j = 0; j < sum.size(); ++j)
      if (__builtin_isfinite(scaled[j]) && std::fabs(scaled[j] / kFactor - sum[j]) > allowed)
        throw LogicError(std::string("ebb: the closure of the rule for '") + rule +
                         "' is not linear, so it cannot serve this mode; write its twin with ebb::" + twin);
  }

  Closure closure;
  RuleSide<From> from;
  RuleSide<To> to;
  const char* rule;
  const char* twin;
};

}  // namespace ebb::detail
EBB_END_IEEE
