// The tokens of the IR's text. After the first error, each further request fails too, so a parser need only test at its
// end.
#pragma once

#include <optional>

#include "ir/text.h"

namespace ebb::opt {

class Tokens {
 public:
  explicit Tokens(llvm::StringRef text) : text_(text), rest_(text) {}

  /// The next token, which is empty at the end. The end of a line is one.
  llvm::StringRef peek();
  llvm::StringRef take();
  bool accept(llvm::StringRef token);
  void expect(llvm::StringRef token);
  /// Takes `key` and the `=` after it.
  bool accept_key(llvm::StringRef key);
  void skip_lines();

  std::int64_t number();
  std::string string();

  template <class Enum>
  std::optional<Enum> accept_word() {
    const ir::text::Words words = ir::text::words_for(Enum{});
    const auto* found = llvm::find(words, peek());
    if (found == words.end()) return std::nullopt;
    take();
    return static_cast<Enum>(found - words.begin());
  }

  template <class Enum>
  Enum word(llvm::StringRef what) {
    const auto found = accept_word<Enum>();
    if (!found) fail("expected " + what);
    return found.value_or(Enum{});
  }

  template <class Enum>
  bool accept_option(llvm::StringRef key, Enum& value) {
    if (!accept_key(key)) return false;
    value = word<Enum>("a value for '" + key.str() + "'");
    return true;
  }

  /// Sets the flag that comes next, and gives it. Null if it is none of these.
  template <class Holder>
  const ir::text::Flag<Holder>* accept_flag(Holder& holder, llvm::ArrayRef<ir::text::Flag<Holder>> flags) {
    for (const ir::text::Flag<Holder>& flag : flags)
      if (accept(flag.word)) return holder.*flag.member = true, &flag;
    return nullptr;
  }

  /// Calls `item` for each of a list with commas between, and takes the token that ends it.
  void list(llvm::StringRef end, llvm::function_ref<void()> item);

  void fail(const llvm::Twine& message);
  const std::string& error() const { return error_; }

 private:
  llvm::StringRef text_;
  llvm::StringRef rest_;
  std::string error_;
};

}  // namespace ebb::opt
