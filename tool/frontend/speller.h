// Writes C++ that names a type, function or variable from the end of the file, whatever its access.
#pragma once

#include "frontend/clang.h"
#include "frontend/symbols.h"
#include "llvm/ADT/SetVector.h"

namespace ebb::frontend {

class Speller {
 public:
  using Text = std::optional<std::string>;

  /// With `may_alias`, anything that has no name, such as a closure's type, is given one in the AST. Such text compiles
  /// only in this compiler run. Without it, only that is named which an edit of the source can name too.
  Speller(clang::Sema& sema, SymbolTable& symbols, unsigned file, bool may_alias)
      : sema_(sema), symbols_(symbols), file_(file), may_alias_(may_alias) {}

  /// The file's number in its program.
  unsigned file() const { return file_; }
  /// Whether it is a C file, for which c_speller.h writes the text.
  bool is_c() const { return !sema_.getLangOpts().CPlusPlus; }
  /// As the IR keeps a position.
  std::uint64_t encode(clang::SourceLocation at) const { return std::uint64_t{file_} << 32U | at.getRawEncoding(); }

  /// For text that names something of this file.
  ir::Symbol symbol(Spelling spelling) { return symbols_.add(std::move(spelling), this); }
  /// For text that needs only Ebb's headers.
  ir::Symbol portable_symbol(std::string text) {
    return symbols_.add([text = std::move(text)] { return text; }, nullptr);
  }
  void make_portable(ir::Symbol symbol) { symbols_.make_portable(symbol); }

  Text type(clang::QualType type);
  /// For typeid: a type that has no name is stood for by another, which is its alone.
  std::string type_or_stand_in(clang::QualType type);
  /// The address of a function, or a pointer to a method.
  Text address(const clang::FunctionDecl* function);
  Text address(const clang::VarDecl* variable);
  /// Whether static_address() serves the variable.
  bool can_reach(const clang::VarDecl& variable) const;
  /// The address, as char*, of a static variable in a function. Taking it initialises the variable.
  Text static_address(const clang::VarDecl& variable);
  /// A call with exactly typed arguments. A method's object is the first.
  Text call(const clang::FunctionDecl* function, llvm::ArrayRef<std::string> arguments, bool dispatch = false);

  /// Makes text that another compiler is to read fail there, if that lays out a class of the user's differently.
  void require_layout(const clang::RecordDecl& record);
  /// The user's classes for which that has been asked.
  llvm::ArrayRef<const clang::RecordDecl*> laid_out() const { return laid_out_.getArrayRef(); }

  /// Adds a declaration that spelt text depends on.
  void declare(const std::string& declaration) { declarations_ += declaration + "\n"; }
  std::string fresh_name(llvm::StringRef stem) { return (stem + "_" + llvm::Twine(names_++)).str(); }
  /// The declarations added since the last call. They belong in namespace ebb::detail.
  std::string take_declarations() { return std::exchange(declarations_, {}); }
  /// Text that the source of a C file needs, by offset.
  const std::map<unsigned, std::string>& insertions() const { return insertions_; }

 private:
  // These write what they can, and note in failed_ and restricted_ what stands in the way.
  std::string write(clang::QualType type);
  std::string write_unqualified(const clang::Type& type);
  std::string write_function_type(const clang::FunctionProtoType& type);
  std::string write_tag(const clang::TagDecl& tag);
  std::string write_scope(const clang::NamedDecl& declaration);
  std::string write_name(const clang::FunctionDecl& function);
  std::string write_address(const clang::ValueDecl& declaration);
  std::string write(llvm::ArrayRef<clang::TemplateArgument> arguments);
  std::string write(const clang::TemplateArgument& argument);
  std::string alias(const clang::TagDecl& tag);

  /// Runs a writer. Text with private names is passed to `expose`, which makes it usable.
  Text finish(llvm::function_ref<std::string()> writer, llvm::function_ref<Text(const std::string&)> expose);
  Text expose_value(const std::string& text);
  std::string expose(const std::string& instance_of, const std::string& text);

  clang::Sema& sema_;
  SymbolTable& symbols_;
  unsigned file_;
  bool may_alias_;
  bool may_edit_ = true;
  bool failed_ = false;
  bool restricted_ = false;
  unsigned names_ = 0;
  std::string declarations_;
  llvm::StringMap<std::string> exposed_;
  llvm::DenseMap<const clang::Decl*, std::string> aliases_;
  llvm::DenseMap<const clang::Type*, unsigned> stand_ins_;
  llvm::SetVector<const clang::RecordDecl*> laid_out_;
  std::map<unsigned, std::string> insertions_;
};

/// Namespace ebb::detail, or null where <ebb/ebb.h> is not included.
clang::NamespaceDecl* runtime_namespace(clang::ASTContext& context);

/// Whether the file has any request of its own.
bool asks_for_derivatives(clang::ASTContext& context);

/// The entity of that name in namespace ebb::detail, or null where <ebb/ebb.h> is not included.
clang::NamedDecl* find_in_runtime(clang::ASTContext& context, llvm::StringRef name);

}  // namespace ebb::frontend
