// Bodies for the functions that libc++ keeps in its compiled library, and that active values pass through. The tool
// includes this where libc++ is in use.
#pragma once

#include <ebb/attributes.h>

#include <algorithm>
#include <memory>

namespace ebb::libcxx {

struct Ascending {
  template <class T>
  bool operator()(const T& a, const T& b) const {
    return a < b;
  }
};

// With a comparison that it does not know, the library sorts in its headers.
template <class T, class Less>
[[ebb::stands_for("std::__sort")]] void sort(T* first, T* last, Less& /*less*/) {
  std::sort(first, last, Ascending());
}

using Counts = std::__shared_weak_count;

// An explicit instantiation ignores access.
template <auto Owners, auto WeakOwners, auto Deallocate>
struct PrivateMembers {
  friend long& owners(Counts& counts) { return ((std::__shared_count&)counts).*Owners; }  // NOLINT: a private base
  friend long& weak_owners(Counts& counts) { return counts.*WeakOwners; }
  friend void deallocate(Counts& counts) { (counts.*Deallocate)(); }
};
inline long& owners(Counts& counts);
inline long& weak_owners(Counts& counts);
inline void deallocate(Counts& counts);
template struct PrivateMembers<&std::__shared_count::__shared_owners_, &Counts::__shared_weak_owners_,
                               &Counts::__on_zero_shared_weak>;

// Each count is one less than the number of owners.
[[ebb::stands_for("std::__shared_weak_count::__release_weak")]] inline void release_weak(Counts& counts) {
  if (__atomic_add_fetch(&weak_owners(counts), -1, __ATOMIC_ACQ_REL) == -1) deallocate(counts);
}

[[ebb::stands_for("std::__shared_weak_count::lock")]] inline Counts* lock(Counts& counts) {
  for (long seen = __atomic_load_n(&owners(counts), __ATOMIC_SEQ_CST); seen != -1;)
    if (__atomic_compare_exchange_n(&owners(counts), &seen, seen + 1, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
      return &counts;
  return nullptr;
}

}  // namespace ebb::libcxx
