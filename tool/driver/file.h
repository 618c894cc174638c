// A source that has been parsed to its end, and whose compiler waits there to be given generated text.
#pragma once

#include "driver/consumer.h"
#include "driver/generator.h"

namespace ebb::driver {

class File {
 public:
  File(clang::CompilerInstance& compiler, clang::Sema& sema, const Options& options, Listing listing)
      : compiler_(compiler), sema_(sema), options_(options), listing_(std::move(listing)) {}

  /// Whether Ebb can work on it. If not, it has an error.
  bool check();
  /// Adds it to the linker, with the rules that it needs. Gives whether that has gone without error.
  bool begin(Linker& linker);
  /// Compiles the answers to what has been asked of it since the last call. Gives whether there were any.
  bool advance();
  void end();

  /// Whether it has been given more than rules.
  bool has_generated_code() const { return has_generated_code_; }
  Importer& importer() { return generator_->importer(); }
  clang::Sema& sema() const { return sema_; }
  /// The specialisations of `late` that end() has defined.
  llvm::ArrayRef<clang::FunctionDecl*> answered() const { return answered_; }

 private:
  bool has_errors() const;
  bool has_work() const;
  bool check_version();
  bool check_target();
  void instantiate_all();
  bool compile(std::string text);

  clang::CompilerInstance& compiler_;
  clang::Sema& sema_;
  Options options_;
  Listing listing_;
  const Linker* linker_ = nullptr;
  std::optional<Generator> generator_;
  std::vector<clang::FunctionDecl*> answered_;
  std::size_t lines_ = 0;
  bool has_generated_code_ = false;
};

/// Answers the requests of the files, which have begun. The list grows as the linker opens others.
void generate(Linker& linker, const std::vector<File*>& files);

/// Runs the work on a stack that is deep enough for that.
void with_deep_stack(llvm::function_ref<void()> work);

}  // namespace ebb::driver
