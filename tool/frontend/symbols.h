// How the IR's symbols are written in C++.
#pragma once

#include <deque>
#include <functional>

#include "ir/symbol.h"

namespace ebb::frontend {

class Speller;

/// Text that is worked out only if the generated code needs it. Empty where no text can name the thing.
using Spelling = std::function<std::optional<std::string>()>;

class SymbolTable {
 public:
  /// The text has a meaning only at the end of its `owner`'s file. With no owner, it has one after any.
  ir::Symbol add(Spelling spelling, Speller* owner) {
    entries_.push_back({std::move(spelling), owner});
    return {static_cast<std::uint32_t>(entries_.size() - 1)};
  }

  /// Each spelling is worked out once.
  const std::optional<std::string>& spell(ir::Symbol symbol) {
    Entry& entry = entries_[symbol.number];
    if (const Spelling pending = std::exchange(entry.pending, nullptr)) entry.text = pending();
    return entry.text;
  }

  Speller* owner(ir::Symbol symbol) const { return entries_[symbol.number].owner; }
  void make_portable(ir::Symbol symbol) { entries_[symbol.number].owner = nullptr; }

 private:
  struct Entry {
    Spelling pending = nullptr;
    Speller* owner = nullptr;
    std::optional<std::string> text = std::nullopt;
  };

  std::deque<Entry> entries_{1};
};

}  // namespace ebb::frontend
