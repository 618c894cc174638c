// Virtual tables, as the Itanium C++ ABI has them.
#pragma once

#include "frontend/speller.h"

namespace ebb::frontend {

struct VirtualPointer {
  std::int64_t in_object;
  std::int64_t in_table;  ///< Where it points.
};

/// Those of a complete object of the class, in order.
std::vector<VirtualPointer> virtual_pointers(const clang::CXXRecordDecl& record);

/// The table's symbol, or nothing where that depends on the order in which the host compiler meets unnamed types.
std::optional<std::string> vtable_symbol(const clang::CXXRecordDecl& record);

/// Where a table has the distance from an object to the one that is taken for complete.
inline constexpr std::int64_t kOffsetToTop = -16;

enum class Table : std::uint8_t {
  Required,
  /// Its address may be zero: the program may be linked without the class, or another compiler may find no use for it.
  Optional,
  /// The VTT, which lists the construction tables of the class's bases. It is optional too.
  OfTables
};

/// The table's address, as an integer, for a constructor or destructor to store. It sees that the host compiler emits
/// the table. Where that has no symbol, the class must not be abstract, and the text compiles only in this run of
/// Clang.
std::string write_vtable_address(clang::Sema& sema, Speller& speller, const clang::CXXRecordDecl& record,
                                 const clang::CXXMethodDecl& structor, Table table, bool is_compiled_in_place);

/// What the runtime's place_among() knows the class by. That needs no symbol from another file, which the program may
/// be linked without. The class must have a name.
std::string write_dynamic_class(Speller& speller, const clang::CXXRecordDecl& record);

/// Whether a method may do something with its object that depends on the object's dynamic type.
bool may_observe_dynamic_type(const clang::CXXMethodDecl& method);

/// Whether the file calls a constructor of the class, or defines one for other files.
bool is_constructed(const clang::CXXRecordDecl& record);

}  // namespace ebb::frontend
