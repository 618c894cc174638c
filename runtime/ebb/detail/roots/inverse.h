// The inverse of a constant matrix, of which only solves are known. It is linear, so its derivatives are more solves.
#pragma once

#include <ebb/rule.h>
#include <ebb/shadow.h>

#include <functional>
#include <memory>

namespace ebb::detail {

/// Its copies share one solver. It holds that by a number, so that Ebb need not ask what the solver can reach.
template <class T>
class Inverse {
 public:
  /// solver(x, transposed) works in place.
  using Solver = std::function<void(T*, bool)>;

  explicit Inverse(Solver solver) : owner_(address_of(new Owner(std::make_shared<const Solver>(std::move(solver))))) {}
  Inverse(const Inverse& other) : owner_(share(other.owner_)) {}
  Inverse& operator=(const Inverse&) = delete;
  ~Inverse() { release(owner_); }

  void solve(T* x, bool transposed) const { (**owner_at(owner_))(x, transposed); }

 private:
  using Owner = std::shared_ptr<const Solver>;

  static Owner* owner_at(std::uintptr_t address) { return reinterpret_cast<Owner*>(address); }  // NOLINT(*-int-to-ptr)
  [[no_derivative]] static std::uintptr_t share(std::uintptr_t owner) {
    return address_of(new Owner(*owner_at(owner)));
  }
  [[no_derivative]] static void release(std::uintptr_t owner) noexcept { delete owner_at(owner); }

  std::uintptr_t owner_;
};

template <class T>
void apply_inverse(const Inverse<T>& inverse, bool transposed, T* x, std::size_t size) {
  if (std::any_of(x, x + size, [](T value) { return value != 0; })) inverse.solve(x, transposed);
}

template <class T>
[[derivative_of(apply_inverse)]] auto apply_inverse_derivative(const Inverse<T>& inverse, bool transposed, T* x,
                                                               std::size_t size) {
  const Shadow<T> dx = updates(x, size);
  apply_inverse(inverse, transposed, x, size);
  const auto closure = [&](bool turns) {
    return [inverse = inverse, turns, dx] { apply_inverse(inverse, turns, dx.data(), dx.size()); };
  };
  return with_derivatives(closure(transposed), closure(!transposed));
}

}  // namespace ebb::detail
