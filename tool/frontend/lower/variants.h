// Functions that lowering makes for itself, and that no declaration stands for.
#pragma once

#include "frontend/lower/catching.h"
#include "frontend/survey.h"

namespace ebb::frontend {

class Variants {
 public:
  enum class Kind : std::uint8_t {
    Address,
    Dispatcher,
    Deleter,
    BaseObject,
    NamedParameters,
    OwnBody,
    DynamicDestructor,
    VirtualTable,
    OptionalVirtualTable
  };
  /// What the function is made from: a declaration or a type, and for some kinds a class and an offset.
  struct Key {
    Kind kind;
    const void* source;
    const void* record = nullptr;
    std::int64_t offset = 0;
    friend auto operator<=>(const Key&, const Key&) = default;
  };

  explicit Variants(Catching& shared) : catching(shared) {}

  /// Null until it is set.
  const ir::Function*& operator[](const Key& key) { return made_[key]; }
  const Survey& survey(clang::ASTContext& context) { return survey_ ? *survey_ : survey_.emplace(context); }

  Catching& catching;

 private:
  std::map<Key, const ir::Function*> made_;
  std::optional<Survey> survey_;
};

}  // namespace ebb::frontend
