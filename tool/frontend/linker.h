// Joins the files of one program, each with its own AST and importer, into one IR. It finds the file that has a
// callee's body or rule, and the files that have targets for a call that is bound at run time. A build that goes file
// by file has one file in each linker.
#pragma once

#include "frontend/diagnostics.h"
#include "frontend/lower/catching.h"
#include "frontend/thunks.h"
#include "llvm/ADT/StringSet.h"

namespace ebb::frontend {

class Importer;

/// A virtual call, or one through a pointer, that any file may have targets for. It is a chain of dispatchers, one from
/// each file that has some, which ends in the real call.
struct OpenCall {
  enum class Kind : std::uint8_t { Pointer, Virtual, Delete };

  Kind kind = Kind::Pointer;
  std::string family;       ///< As in Offer.
  std::string method = {};  ///< Its symbol.
  /// Files that nothing else needs are opened for their targets. That is too costly for a library's own bookkeeping.
  bool searches_program = true;

  const ir::Function* head = nullptr;
  ir::Function* rest = nullptr;  ///< The end of the chain.
  llvm::StringSet<> served = {};
  std::size_t files_asked = 0;

  /// Whether no earlier file has had the function or class as a target.
  bool is_new(const std::string& target) const { return target.empty() || !served.contains(target); }
};

/// The files of a whole program that have not been read yet. Opening one adds it to the linker.
class Sources {
 public:
  Sources() = default;
  Sources(const Sources&) = delete;
  Sources& operator=(const Sources&) = delete;

  /// The file whose definition of the symbol the program has. Null if no source of the program gives it.
  virtual Importer* open_definer(llvm::StringRef symbol) = 0;
  /// Opens one more file that has a new target for the call. Gives whether there is one.
  virtual bool open_offering(const OpenCall& call) = 0;

 protected:
  ~Sources() = default;
};

/// A function as one file declares it.
struct Linked {
  Importer* importer = nullptr;
  const clang::FunctionDecl* function = nullptr;

  explicit operator bool() const { return importer != nullptr; }
};

class Linker {
 public:
  explicit Linker(Sources* sources = nullptr);
  Linker(const Linker&) = delete;
  Linker& operator=(const Linker&) = delete;
  ~Linker() = default;

  bool is_whole_program() const { return sources_ != nullptr; }
  /// A file's number is its place here.
  const std::vector<Importer*>& files() const { return files_; }
  const std::vector<Diagnostics*>& diagnostics() const { return diagnostics_; }
  void add(Importer& importer, Diagnostics& diagnostics);
  bool has_errors() const;

  /// The other file that has the function's rule, its mark or its body. Empty if the one that calls it knows as much.
  Linked find(Importer& caller, const clang::FunctionDecl& function);
  /// The one Global for a variable that several files may name. Null until it is set.
  const ir::Global*& shared_global(const clang::VarDecl& variable);
  /// The call of that kind, family and method. Its head is null the first time.
  OpenCall& open_call(const OpenCall& wanted);

  /// Extends what each file's derivatives mention into the files that they call. It comes before any lowering.
  void follow_mentions();
  /// Of any file: see Importer.
  bool follows_environment() const;
  bool views_bytes() const;
  bool has_regions() const;

  void lower_later(std::function<void()> lower) { unlowered_.push_back(std::move(lower)); }
  /// Gives bodies to all the functions that have been declared, and to all that those lead to.
  void lower_pending();

  /// What the emitter of a file writes for the symbols of any. Each is empty if the thing cannot be named.
  Speller::Text spell_call(const Speller& file, const ir::Function& function);
  Speller::Text spell_address(const Speller& file, const ir::Op& address);

  ir::Program program;
  SymbolTable symbols;
  Catching catching{program};
  Thunks thunks;

 private:
  Linked find_claim(llvm::StringRef symbol) const;
  bool extend_one_call();

  Sources* sources_;
  std::vector<Importer*> files_;
  std::vector<Diagnostics*> diagnostics_;
  /// The functions that a file has a rule or a mark for.
  llvm::StringMap<llvm::SmallVector<Linked, 1>> claims_;
  llvm::StringMap<const ir::Global*> globals_;
  std::deque<OpenCall> open_calls_;
  std::vector<std::function<void()>> unlowered_;
  std::vector<const ir::Function*> extended_;
};

}  // namespace ebb::frontend
