// Brings the functions and variables of one file into the IR, each once, with all that they call.
#pragma once

#include "frontend/escapes.h"
#include "frontend/externals.h"
#include "frontend/linker.h"
#include "frontend/lower/variants.h"
#include "frontend/native.h"
#include "frontend/rules.h"
#include "frontend/stand_ins.h"
#include "frontend/supplier.h"
#include "options.h"

namespace ebb::frontend {

class Importer {
 public:
  Importer(clang::Sema& sema, Linker& linker, Speller& speller, Rules& rules, Supplier& supplier,
           const Options& options)
      : sema_(sema),
        linker_(linker),
        program_(linker.program),
        speller_(speller),
        rules_(rules),
        supplier_(supplier),
        options_(options) {}

  /// The function with its body, and those of all that it may call.
  const ir::Function& import(const clang::FunctionDecl& declaration);

  /// As import(), for a function that is differentiated on its own: one that calls it, so that a rule or a refusal
  /// applies just as it does to any callee.
  const ir::Function& import_entry(const clang::FunctionDecl& declaration);

  // ---- For lowering. Bodies follow before import() returns. ----
  const ir::Function& function(const clang::FunctionDecl& declaration);
  /// For a function with a scalar rule: a version that takes and returns scalars where it has const references.
  const ir::Function& by_value(const clang::FunctionDecl& declaration, const Rule& rule);
  /// A bodiless version for one call, whose arguments say more than the declaration does.
  const ir::Function& opaque(const clang::FunctionDecl& declaration, const Signature& signature, bool dispatch = false);
  const ir::Function& add(const std::string& name, const Signature& signature, ir::Native native,
                          std::optional<ir::Refusal> refusal = std::nullopt);
  const ir::Global* global(const clang::VarDecl& variable);
  /// Whether the file may give a constant to ebb::region. It then has a derivative, and is read like any variable.
  bool may_be_region(const clang::VarDecl& variable);
  /// What the functions that this file differentiates mention.
  Mentions& differentiated();
  /// Whether a derivative's code may change the rounding mode, or may look at errno or the exception flags.
  bool follows_environment() { return linker_.follows_environment(); }
  /// As far as this file's part of it shows.
  bool uses_environment();
  /// The file to ask about the function in place of this one, as the members here do. Empty if there is none.
  Linked elsewhere(const clang::FunctionDecl& declaration);
  /// Null if no file has one.
  const Rule* rule_for(const clang::FunctionDecl& declaration);
  const Externals& externals() {
    return externals_ ? *externals_ : externals_.emplace(variants_.survey(sema_.Context));
  }
  /// Whether function() will have a body, or a reason why not.
  bool is_visible(const clang::FunctionDecl& declaration);
  /// The rule that serves an imported function, if one does.
  const Rule* rule_of(const ir::Function& function) const {
    return rules_of_.lookup(variants_.catching.original(&function));
  }
  /// The definitions that have been read.
  llvm::ArrayRef<const clang::FunctionDecl*> lowered() const { return lowered_; }

  clang::Sema& sema() const { return sema_; }
  Linker& linker() const { return linker_; }
  ir::Program& program() const { return program_; }
  Speller& speller() const { return speller_; }
  Rules& rules() const { return rules_; }
  StandIns& stand_ins() { return stand_ins_; }
  const Options& options() const { return options_; }
  Variants& variants() { return variants_; }

 private:
  ir::Function& declare(const std::string& name, const Signature& signature, ir::Native native);
  bool writes_state(const clang::FunctionDecl& declaration);
  void lower_later(const clang::FunctionDecl& definition, ir::Function& function);

  clang::Sema& sema_;
  Linker& linker_;
  ir::Program& program_;
  Speller& speller_;
  Rules& rules_;
  Supplier& supplier_;
  const Options& options_;
  llvm::DenseMap<const clang::FunctionDecl*, const ir::Function*> functions_;
  llvm::DenseMap<const clang::FunctionDecl*, const ir::Function*> by_value_;
  llvm::DenseMap<const ir::Function*, const Rule*> rules_of_;
  llvm::DenseMap<const clang::VarDecl*, const ir::Global*> globals_;
  llvm::DenseMap<const clang::FunctionDecl*, Linked> elsewhere_;
  std::vector<const clang::FunctionDecl*> lowered_;
  std::optional<Mentions> differentiated_;
  std::optional<Escapes> escapes_;
  std::optional<Externals> externals_;
  std::optional<bool> uses_environment_;
  Variants variants_{linker_.catching};
  StandIns stand_ins_{sema_, marked_functions(sema_.Context)};
};

/// The signature of Importer::by_value().
Signature by_value_signature(const clang::FunctionDecl& declaration);

}  // namespace ebb::frontend
