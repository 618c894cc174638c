#include "cli/commands.h"

#include "frontend/clang.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Option/ArgList.h"

namespace ebb::cli {
namespace {

namespace flags = clang::options;
namespace tooling = clang::tooling;

// A build's warnings are for its own compiler to enforce. Of the flags that Clang lacks, g++'s for tuning are many,
// and any other is more likely a slip.
bool is_dropped(const llvm::opt::Arg& flag, llvm::StringRef text) {
  if (text.starts_with("-Werror") || text == "-pedantic-errors") return true;
  const bool is_lacking = flag.getOption().matches(flags::OPT_UNKNOWN) || flag.getOption().hasFlag(flags::Unsupported);
  return is_lacking && (text.starts_with("-f") || text.starts_with("-m") || text.starts_with("-g"));
}

std::vector<std::string> without_dropped(llvm::ArrayRef<std::string> line) {
  const auto words = llvm::map_to_vector(line.drop_front(), [](const std::string& word) { return word.c_str(); });
  unsigned missing_index = 0;
  unsigned missing_count = 0;
  const llvm::opt::InputArgList parsed = clang::getDriverOptTable().ParseArgs(
      words, missing_index, missing_count, llvm::opt::Visibility(flags::ClangOption));
  std::vector<std::string> kept = line.vec();
  for (const llvm::opt::Arg* flag : llvm::reverse(parsed))
    if (is_dropped(*flag, words[flag->getIndex()])) kept.erase(kept.begin() + 1 + flag->getIndex());
  return kept;
}

class Adjusted : public tooling::CompilationDatabase {
 public:
  Adjusted(std::unique_ptr<tooling::CompilationDatabase> commands, std::vector<std::string> last)
      : commands_(std::move(commands)), last_(std::move(last)) {
    llvm::append_values(last_, "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
                        "-Qunused-arguments");
  }

  std::vector<tooling::CompileCommand> getCompileCommands(llvm::StringRef file) const override {
    std::vector<tooling::CompileCommand> found = commands_->getCompileCommands(file);
    for (tooling::CompileCommand& command : found) {
      std::vector<std::string>& line = command.CommandLine;
      line.insert(llvm::find(line, "--"), last_.begin(), last_.end());
      line = without_dropped(line);
    }
    return found;
  }

 private:
  std::unique_ptr<tooling::CompilationDatabase> commands_;
  std::vector<std::string> last_;
};

}  // namespace

std::unique_ptr<tooling::CompilationDatabase> for_clang(std::unique_ptr<tooling::CompilationDatabase> commands,
                                                        std::vector<std::string> last) {
  return std::make_unique<Adjusted>(std::move(commands), std::move(last));
}

}  // namespace ebb::cli
