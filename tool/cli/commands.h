// The commands of a build, and how Clang is run on them.
#pragma once

#include "clang/Frontend/FrontendAction.h"
#include "clang/Tooling/CompilationDatabase.h"
#include "cli/arguments.h"
#include "cli/installation.h"

namespace ebb::cli {

/// A file, and how to parse it.
struct Source {
  std::string path;  ///< Absolute.
  clang::tooling::CompileCommand command;
  /// Text that is read in place of files', by their absolute paths.
  std::map<std::string, std::string> overlay = {};
};

/// The command, which may be g++'s, as Clang can run it. `last` goes at its end.
clang::tooling::CompileCommand for_clang(clang::tooling::CompileCommand command, const Installation& installation,
                                         llvm::ArrayRef<std::string> last = {});

bool is_cuda(llvm::StringRef path);

/// The files, with their commands from the compile_commands.json that `build` names, unless that is empty.
llvm::Expected<std::vector<Source>> find_sources(llvm::ArrayRef<std::string> files, const std::string& build,
                                                 const Installation& installation, llvm::ArrayRef<std::string> last);

/// Fails if two of the sources have one output.
llvm::Error require_distinct(llvm::ArrayRef<Source> sources, llvm::function_ref<std::string(const Source&)> output_of);

/// Fails if there are errors, which are reported unless a consumer is given for them. With `has_output`, the command's
/// -c and -o count.
llvm::Error run_clang(const Source& source, llvm::function_ref<std::unique_ptr<clang::FrontendAction>()> make_action,
                      clang::DiagnosticConsumer* diagnostics = nullptr, bool has_output = false);

/// Parses the source, and hands on its AST if it has no errors.
llvm::Error with_ast(const Source& source, llvm::function_ref<void(clang::Sema&)> use,
                     clang::DiagnosticConsumer* diagnostics = nullptr);

/// The source, followed by the headers that the generator would add: Ebb's rules for the libraries that it includes.
llvm::Expected<Source> with_library_rules(const Source& source);

/// Preprocesses the source under the callbacks, as far as errors allow, and reports none.
void preprocess(const Source& source,
                llvm::function_ref<std::unique_ptr<clang::PPCallbacks>(clang::Preprocessor&)> make_callbacks);

}  // namespace ebb::cli
