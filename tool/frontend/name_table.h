// How derivatives/ names a library's declarations: with their classes and namespaces, but with no template arguments
// and no inline namespace. A name with a * in it is a pattern, as in a shell.
#pragma once

#include "frontend/clang.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/GlobPattern.h"

namespace ebb::frontend {

inline std::string name_of(const clang::NamedDecl& declaration) {
  std::string name = declaration.getNameAsString();
  for (const clang::DeclContext* scope = declaration.getDeclContext(); scope != nullptr; scope = scope->getParent())
    if (const auto* named = llvm::dyn_cast<clang::NamedDecl>(scope); named != nullptr && !scope->isInlineNamespace())
      name.insert(0, named->getNameAsString() + "::");
  return name;
}

/// A whole name wins, and then the first pattern that fits. The text of the names must outlive the table.
template <class Value>
class NameTable {
 public:
  void add(llvm::StringRef name, const Value& value) {
    const llvm::StringRef last = name.substr(name.rfind(':') + 1);
    ends_openly_ |= last.contains('*');
    last_parts_.insert(last);
    if (auto pattern = name.contains('*') ? llvm::expectedToOptional(llvm::GlobPattern::create(name)) : std::nullopt)
      patterns_.emplace_back(std::move(*pattern), value);
    else
      named_.insert_or_assign(name, value);
  }

  /// Spaces separate the names.
  void add_all(llvm::StringRef names, const Value& value) {
    for (const llvm::StringRef name : llvm::split(names, ' ')) add(name, value);
  }

  const Value* find(llvm::StringRef name) const {
    if (const auto found = named_.find(name); found != named_.end()) return &found->second;
    for (const auto& [pattern, value] : patterns_)
      if (pattern.match(name)) return &value;
    return nullptr;
  }

  const Value* find(const clang::NamedDecl& declaration) const {
    // Most are ruled out before their whole names are spelt.
    if (!ends_openly_ && declaration.getIdentifier() != nullptr && !last_parts_.contains(declaration.getName()))
      return nullptr;
    return find(name_of(declaration));
  }

 private:
  llvm::StringMap<Value> named_;
  std::vector<std::pair<llvm::GlobPattern, Value>> patterns_;
  llvm::StringSet<> last_parts_;
  bool ends_openly_ = false;
};

}  // namespace ebb::frontend
