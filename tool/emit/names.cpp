#include "emit/names.h"

#include <array>

#include "emit/intrinsics.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace ebb::emit {
namespace {

// The runtime's functions that the emitter calls by itself, and words that some compiler or later standard reserves.
constexpr std::array kVocabulary{"raw",          "raw_address", "times",         "over",       "rounded_product",
                                 "multiply_add", "read_as",     "write_as",      "move_bytes", "fill_bytes",
                                 "from_bits",    "destroy",     "bytes_between", "exposed",    "blend",
                                 "each_lane",    "catching",    "terminating",   "Key",        "answer",
                                 "std",          "linux",       "unix",          "concept",    "requires",
                                 "typeof"};

// Library names begin with underscores, and operators have no identifier at all.
std::string stem_of(llvm::StringRef wanted) {
  wanted.consume_front("_M_");
  std::string stem;
  for (const char c : wanted) {
    const bool is_word = llvm::isAlnum(c) || !llvm::isASCII(c);
    if (is_word)
      stem += c;
    else if (!stem.empty() && stem.back() != '_')
      stem += '_';
  }
  if (!stem.empty() && stem.back() == '_') stem.pop_back();
  return stem.empty() || llvm::isDigit(stem.front()) ? "t" + stem : stem;
}

}  // namespace

std::string Names::take(llvm::StringRef wanted) {
  const std::string stem = stem_of(wanted);
  unsigned& suffix = suffixes_[stem];
  const unsigned previous = suffix;
  std::string name;
  do {
    name = suffix++ == 0 ? stem : stem + (llvm::isDigit(stem.back()) ? "_" : "") + std::to_string(suffix);
  } while (taken_.contains(name) || llvm::is_contained(kVocabulary, name) || is_used_by_intrinsics(name) ||
           is_reserved_(name));
  taken_.insert(name);
  order_.push_back({name, stem, previous});
  return name;
}

Names::Scope::~Scope() {
  for (; names_.order_.size() > size_; names_.order_.pop_back()) {
    const Taken& last = names_.order_.back();
    names_.taken_.erase(last.name);
    names_.suffixes_[last.stem] = last.previous_suffix;
  }
}

}  // namespace ebb::emit
