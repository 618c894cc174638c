// Where the parameters of a user's type are: what the runtime's zip() needs to know, and has no reflection to find.
#pragma once

#include "frontend/diagnostics.h"
#include "frontend/lower/variants.h"
#include "frontend/speller.h"

namespace ebb::frontend {

/// The first part of the type through which floating values are shared and not owned, if there is one.
struct Borrowed {
  clang::QualType type;
  const clang::FieldDecl* field = nullptr;
};
std::optional<Borrowed> find_borrowed(clang::QualType type, bool skip_frozen);

/// Whether the class derives directly from ebb::detail::Whole, and so is differentiated as one value.
bool is_whole(clang::QualType type);

/// Whether the type is such a class, or a standard container of them.
bool holds_only_wholes(clang::QualType type);

/// Whether a copy of such an object may still lead to memory that it does not own, of whatever type.
bool holds_pointers(clang::QualType type);

/// Whether an object that is referred to as this type may be of a derived class that the runtime can tell.
bool is_extensible(clang::QualType type);

/// The classes of this file that such an object may then be of, and that have it once as a base.
std::vector<const clang::CXXRecordDecl*> derived_classes(clang::QualType type, Variants& variants);

class Structures {
 public:
  Structures(clang::ASTContext& context, Speller& speller, Diagnostics& diagnostics, Variants& variants)
      : context_(context), speller_(speller), diagnostics_(diagnostics), variants_(variants) {}

  /// The overloads of `answer` that walk the type and the classes within it, less those that have been written before.
  std::string describe(clang::QualType type, clang::SourceLocation request);
  bool is_described(clang::QualType type) const;

 private:
  /// Where a part is: an expression for each of the objects, and an offset from that.
  struct Position {
    std::string objects = "objects";
    std::int64_t offset = 0;
    bool frozen = false;
  };

  void require(clang::QualType type);
  std::optional<std::string> walk_class(clang::QualType type);
  bool walk_part(clang::QualType type, const Position& at, llvm::StringRef name, std::string& body);
  bool walk_fields(const clang::CXXRecordDecl& record, const Position& at, std::string& body);
  std::string walk_derived(clang::QualType type);
  bool leads_to_floats(clang::QualType pointer);

  clang::ASTContext& context_;
  Speller& speller_;
  Diagnostics& diagnostics_;
  Variants& variants_;
  llvm::DenseSet<const clang::Type*> described_;
  std::vector<clang::QualType> pending_;
};

}  // namespace ebb::frontend
