// For the short and rare moments in which the threads of a parallel loop need their sweep.
#pragma once

#include <atomic>

namespace ebb::detail {

class SpinLock {
 public:
  class Held {
   public:
    explicit Held(SpinLock& lock) : lock_(lock) {
      while (lock_.is_held_.exchange(true, std::memory_order_acquire)) {
      }
    }
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held() { lock_.is_held_.store(false, std::memory_order_release); }

   private:
    SpinLock& lock_;
  };

 private:
  std::atomic<bool> is_held_{false};
};

}  // namespace ebb::detail
