// The varied keys that a derivative has entered in the program's caches. An entry has the right derivative only for the
// variable that it was computed from, and not for another that is equal to it.
#pragma once

#include <ebb/lost.h>

#include <set>
#include <utility>

namespace ebb::detail {

class Keys {
 public:
  static void forget() { entered().clear(); }

  /// `origin` is a hash of how the key was computed, or zero where that is not known.
  static void note(long double key, unsigned long origin) {
    if (origin != 0 && !__builtin_isnan(key)) entered().emplace(key, origin);
  }

  static void require(long double key, unsigned long origin, const char* place) {
    if (entered().count({key, origin}) == 0) report_lost("a cache is hit by a key that is only equal", place);
  }

 private:
  static std::set<std::pair<long double, unsigned long>>& entered() {
    thread_local std::set<std::pair<long double, unsigned long>> keys;
    return keys;
  }
};

}  // namespace ebb::detail
