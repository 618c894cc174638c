#include "opt/tokens.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ebb::opt {

llvm::StringRef Tokens::peek() {
  rest_ = rest_.ltrim(" \t\r");
  if (rest_.starts_with("//")) rest_ = rest_.drop_until([](char c) { return c == '\n'; });
  if (rest_.starts_with("->")) return rest_.take_front(2);
  if (rest_.starts_with("\"")) return rest_.take_front(std::min(rest_.find('"', 1), rest_.size()) + 1);
  const auto is_word = [](char c) { return llvm::isAlnum(c) || llvm::StringRef("_.%@!+-").contains(c); };
  return rest_.take_front(std::max<std::size_t>(rest_.take_while(is_word).size(), 1));
}

llvm::StringRef Tokens::take() {
  const llvm::StringRef token = peek();
  rest_ = rest_.drop_front(token.size());
  return token;
}

bool Tokens::accept(llvm::StringRef token) { return peek() == token && !take().empty(); }

void Tokens::expect(llvm::StringRef token) {
  if (!accept(token)) fail(token == "\n" ? "expected the end of the line" : "expected '" + token.str() + "'");
}

bool Tokens::accept_key(llvm::StringRef key) {
  if (peek() != key || !rest_.drop_front(key.size()).starts_with("=")) return false;
  rest_ = rest_.drop_front(key.size() + 1);
  return true;
}

void Tokens::skip_lines() {
  while (accept("\n")) {
  }
}

std::int64_t Tokens::number() {
  std::int64_t value = 0;
  if (peek().getAsInteger(10, value)) fail("expected a whole number");
  take();
  return value;
}

std::string Tokens::string() {
  llvm::StringRef token = peek();
  if (!token.consume_front("\"") || !token.consume_back("\"")) fail("expected a string");
  take();
  std::string value;
  while (!token.empty()) {
    const bool is_code = token.size() > 2 && token[0] == '\\' && token[1] != '\\';
    value += is_code ? static_cast<char>(llvm::hexFromNibbles(token[1], token[2])) : token[0];
    token = token.substr(is_code ? 3 : token[0] == '\\' ? 2 : 1);
  }
  return value;
}

void Tokens::list(llvm::StringRef end, llvm::function_ref<void()> item) {
  if (accept(end)) return;
  do item();
  while (accept(","));
  expect(end);
}

void Tokens::fail(const llvm::Twine& message) {
  const llvm::StringRef before = text_.drop_back(rest_.size());
  if (error_.empty())
    error_ = llvm::formatv("{0}:{1}: {2}", before.count('\n') + 1, before.size() - before.rfind('\n'), message.str());
  rest_ = {};
}

}  // namespace ebb::opt
