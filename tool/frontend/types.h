// What C++ types mean to the IR: which are scalars, and where the floating values are in the rest.
#pragma once

#include "frontend/clang.h"
#include "ir/ir.h"

namespace ebb::frontend {

/// The IR type of a value that is held in a register. References are pointers. Empty for aggregates and void.
std::optional<ir::Type> scalar_type(const clang::ASTContext& context, clang::QualType type);

inline bool is_byte(clang::QualType type) { return type->isCharType() || type->isStdByteType(); }

/// A complex number, or a pointer to a method.
bool is_pair(clang::QualType type);

/// Whether C++ sees another type than the IR does, so that a typed access would break the aliasing rules.
bool is_punned(clang::QualType type);

std::int64_t size_of(const clang::ASTContext& context, clang::QualType type);
std::int64_t offset_of(const clang::ASTContext& context, const clang::FieldDecl* field);

/// A struct of C's has none.
llvm::ArrayRef<clang::CXXBaseSpecifier> bases_of(const clang::RecordDecl& record);

/// Where a base, or the class itself, is in a complete object. Empty unless it is there exactly once.
std::optional<std::int64_t> offset_of_base(const clang::CXXRecordDecl& complete, const clang::CXXRecordDecl& base);

/// Whether the base, or the class itself, is there once and not by way of a virtual base.
bool is_at_fixed_offset(const clang::CXXRecordDecl& derived, const clang::CXXRecordDecl& base);

/// Whether the object holds a pointer to a field, whose null value is not all zeros.
bool holds_field_pointer(clang::QualType type);

/// A run of equal scalars in an object.
struct Leaf {
  std::int64_t offset;
  clang::QualType type;
  std::int64_t count;
  bool is_overlaid = false;  ///< These are the words of a union of integers, which has no one type.
};

/// All the scalars in an object. Empty where that is not known, as in a union of unlike members, or where there are
/// very many runs.
std::optional<std::vector<Leaf>> leaves_of(const clang::ASTContext& context, clang::QualType type);

/// The floating values in an array of the type. Empty where they are not known.
std::optional<ir::Layout> layout_of(const clang::ASTContext& context, clang::QualType type);

/// Whether a floating value may be in an object of the type, or behind it.
bool reaches_floats(clang::QualType type);
/// Likewise, but not counting what a `void*` or a derived class may hold.
bool reaches_known_floats(clang::QualType type);

/// Whether a std::deque may be in an object of the type, or behind it.
bool reaches_deque(clang::QualType type);
/// Likewise for a polymorphic class of the user's.
bool reaches_open_class(clang::QualType type);

/// A variable with static storage that holds, or leads to, a floating value which the program is able to change.
bool is_state(const clang::VarDecl& variable);

/// Whether an object of the type may have a pointer in it, other than one that a string or a stream owns.
bool holds_address(clang::QualType type);

/// What an opaque function could do through a parameter of the type.
ir::ParameterModRef mod_ref_of(clang::QualType parameter);

/// Strings, streams, locales and standard exceptions, through which no derivative passes.
bool is_text_type(clang::QualType type);

/// The specialisation, if the type is one of the standard template of that name.
const clang::ClassTemplateSpecializationDecl* as_standard(clang::QualType type, llvm::StringRef name);

bool is_in_ebb(const clang::Decl* declaration);

/// Whether the function is an instance of Ebb's own template of that name.
bool is_runtime_template(const clang::FunctionDecl& function, llvm::StringRef name);

/// Declared in a system header. Ebb's own headers never count, wherever they are installed.
bool is_in_library(const clang::Decl* declaration);

}  // namespace ebb::frontend
