// Answers what a translation unit asks of Ebb, as C++ text. Both drivers run this, and so produce the same text.
#pragma once

#include "driver/nesting.h"
#include "emit/emitter.h"
#include "frontend/importer.h"
#include "frontend/structure.h"
#include "transform/pipeline.h"

namespace ebb::driver {

class Generator {
 public:
  Generator(clang::Sema& sema, Linker& linker, const Options& options);

  void check_rules();
  /// Checks the marked functions that have been defined since the last call. Gives the sweeps that other files may
  /// call.
  std::string check_marked();
  /// How to walk the classes that have been asked about since the last call. A nested operator needs that compiled.
  std::string describe_structures();
  /// The answers to the other requests made since the last call. Compiling them may make more.
  std::string answer_requests();
  /// The thunks that other files have asked of this one since the last call.
  std::string define_thunks() { return finish(linker_.thunks.take_definitions(speller_)); }
  /// The definition of `late` that leads to those answers. Empty if there were no requests.
  std::string bind_requests() const;

  /// The specialisations of `late` that the program uses.
  std::vector<clang::FunctionDecl*> requests() const;
  Importer& importer() { return importer_; }

 private:
  std::string check(const clang::FunctionDecl& function);
  std::string answer(const clang::FunctionDecl& request);
  std::string export_derivative(transform::Request request, const clang::FunctionDecl& function);
  std::string write_answers(const Asked& asked, const transform::Derivative& derivative, const std::string& key,
                            const std::string& checks, const clang::ClassTemplateSpecializationDecl* device_key);
  /// Gives the execution spaces of the derivative that it has made, or nothing if it is one for the host alone.
  llvm::StringRef differentiate_for_device(const Asked& asked, clang::SourceLocation at,
                                           transform::Derivative& derivative);
  /// Reports the problems, if there are any, and otherwise gives the text.
  std::optional<std::string> write(transform::Derivative& derivative, const std::string& title,
                                   clang::SourceLocation at, const llvm::Twine& note, llvm::StringRef spaces = {});
  std::string finish(const std::string& text);

  clang::Sema& sema_;
  Options options_;
  std::vector<MarkedFunction> marked_;
  Linker& linker_;
  Diagnostics diagnostics_;
  RequestSites request_sites_;
  Speller speller_;
  Rules rules_;
  Importer importer_;
  Structures structures_;
  transform::Pipeline pipeline_;
  Requests asked_;
  Nesting nesting_;
  emit::Emitter emitter_;
  llvm::DenseSet<const clang::Decl*> done_;
};

}  // namespace ebb::driver
