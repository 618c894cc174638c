#pragma once

#include <functional>
#include <string>

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace ebb::emit {

/// Hands out identifiers that are close to the user's own, but hide nothing that generated code needs.
class Names {
 public:
  /// Tells keywords and macros.
  using IsReserved = std::function<bool(llvm::StringRef)>;

  explicit Names(IsReserved is_reserved) : is_reserved_(std::move(is_reserved)) {}

  std::string take(llvm::StringRef wanted);

  /// Names taken while this lives are free again afterwards.
  class Scope {
   public:
    explicit Scope(Names& names) : names_(names), size_(names.order_.size()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Names& names_;
    std::size_t size_;
  };

 private:
  struct Taken {
    std::string name;
    std::string stem;
    unsigned previous_suffix;
  };

  IsReserved is_reserved_;
  llvm::StringSet<> taken_;
  llvm::StringMap<unsigned> suffixes_;
  std::vector<Taken> order_;
};

}  // namespace ebb::emit
