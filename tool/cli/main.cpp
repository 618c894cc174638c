// ebb: writes derivatives to source files, for any compiler.
#include <filesystem>
#include <map>

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "cli/commands.h"
#include "cli/generate.h"
#include "cli/installation.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

namespace {

namespace cl = llvm::cl;
namespace fs = std::filesystem;
namespace tooling = clang::tooling;

enum class Compiler : std::uint8_t { Gcc, Clang };

// NOLINTBEGIN(*-non-const-global-variables, *-throwing-static-initialization): how LLVM's options are declared
cl::OptionCategory category("Options");
cl::opt<bool> plugin_path("plugin-path", cl::desc("Print the path of the Clang plugin"), cl::cat(category));
cl::opt<bool> include_path("include-path", cl::desc("Print the folder that holds <ebb/ebb.h>"), cl::cat(category));
cl::opt<bool> library_path("library-path", cl::desc("Print the folder that holds libebb_tensor"), cl::cat(category));

cl::SubCommand generate(
    "generate", "Write FOLDER/name.ebb.cpp for each name.cpp, to be compiled in its place. Compiler flags follow --");
cl::SubCommand explain("explain", "Say how each loop is differentiated, and write nothing. Compiler flags follow --");
cl::SubCommandGroup both{&generate, &explain};
cl::list<std::string> sources(cl::Positional, cl::OneOrMore, cl::desc("<source>... [-- <compiler flags>]"),
                              cl::sub(both), cl::cat(category));
cl::opt<std::string> output("o", cl::Required, cl::desc("Where to write"), cl::value_desc("folder"), cl::sub(generate),
                            cl::cat(category));
cl::opt<std::string> build("p", cl::desc("Take each source's flags from compile_commands.json in this folder"),
                           cl::value_desc("folder"), cl::sub(both), cl::cat(category));
cl::opt<Compiler> argument_order("argument-order", cl::desc("Evaluate the arguments of a call in the order of"),
                                 cl::values(clEnumValN(Compiler::Gcc, "gcc", "g++: last first (the default)"),
                                            clEnumValN(Compiler::Clang, "clang", "Clang: first first")),
                                 cl::init(Compiler::Gcc), cl::sub(both), cl::cat(category));
cl::opt<bool> exact_order("exact-order", cl::desc("Regroup none of the function's own sums"), cl::sub(both),
                          cl::cat(category));
cl::opt<bool> no_optimise("no-optimise", cl::desc("Run only the passes that differentiation needs"), cl::sub(both),
                          cl::cat(category));
cl::opt<bool> print_ir("print-ir", cl::desc("Print Ebb's IR after each pass"), cl::sub(both), cl::cat(category));
// NOLINTEND(*-non-const-global-variables, *-throwing-static-initialization)

int fail(const llvm::Twine& message) {
  llvm::WithColor::error(llvm::errs(), "ebb") << message << "\n";
  return 1;
}

std::unique_ptr<tooling::CompilationDatabase> load_commands() {
  if (build.empty()) return std::make_unique<tooling::FixedCompilationDatabase>(".", std::vector<std::string>());
  const fs::path path = fs::is_regular_file(build.getValue()) ? fs::path(build.getValue())
                                                              : fs::path(build.getValue()) / "compile_commands.json";
  std::string error;
  auto commands =
      tooling::JSONCompilationDatabase::loadFromFile(path.string(), error, tooling::JSONCommandLineSyntax::AutoDetect);
  if (commands) return tooling::expandResponseFiles(std::move(commands), llvm::vfs::getRealFileSystem());
  fail("cannot read '" + path.string() + "': " + error);
  return nullptr;
}

// Nothing is written unless every source succeeds, and each file is replaced whole.
int run(const ebb::cli::Installation& installation, std::vector<std::string> flags) {
  auto commands = load_commands();
  if (!commands) return 1;
  flags.insert(flags.begin(), {"-I" + installation.include_path, "-resource-dir=" EBB_CLANG_RESOURCE_DIR});
  commands = ebb::cli::for_clang(std::move(commands), std::move(flags));
  const ebb::Options options{.optimise = !no_optimise,
                             .exact_order = exact_order,
                             .arguments_right_to_left = argument_order == Compiler::Gcc,
                             .compiled_in_place = false,
                             .explain = static_cast<bool>(explain),
                             .print_ir = print_ir};

  const fs::path folder = explain ? fs::current_path() : fs::absolute(output.getValue());
  std::map<std::string, std::string> files;
  for (const std::string& source : sources) {
    if (!fs::is_regular_file(source)) return fail("no such file: '" + source + "'");
    if (commands->getCompileCommands(fs::absolute(source).lexically_normal().string()).empty())
      return fail("'" + source + "' is not in the compile_commands.json of '" + build + "'");
    const std::string path = (folder / fs::path(source).filename().replace_extension(".ebb.cpp")).string();
    if (files.contains(path)) return fail("two sources would both be written to '" + path + "'; use a folder for each");
    auto text =
        ebb::cli::generate(*commands, fs::absolute(source).lexically_normal().string(), folder.string(), options);
    if (!text) return 1;
    if (generate) files[path] = std::move(*text);
  }
  if (explain) return 0;
  if (const std::error_code error = llvm::sys::fs::create_directories(folder.string()))
    return fail("cannot create '" + output + "': " + error.message());
  for (const auto& [path, text] : files) {
    llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream& out) {
      out << text;
      return llvm::Error::success();
    });
    if (error) return fail("cannot write " + llvm::toString(std::move(error)));
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  const llvm::InitLLVM init(argc, argv);
  char** const end = argv + argc;
  char** const separator = std::find(argv, end, llvm::StringRef("--"));
  cl::HideUnrelatedOptions(category);
  cl::SetVersionPrinter(
      [](llvm::raw_ostream& out) { out << "ebb " EBB_VERSION_TEXT ", on Clang " LLVM_VERSION_STRING "\n"; });
  cl::ParseCommandLineOptions(static_cast<int>(separator - argv), argv, "Automatic differentiation for C++\n");

  const ebb::cli::Installation installation(argv[0]);
  if (generate || explain) return run(installation, {separator == end ? end : separator + 1, end});
  if (plugin_path) llvm::outs() << installation.plugin_path << "\n";
  if (include_path) llvm::outs() << installation.include_path << "\n";
  if (library_path) llvm::outs() << installation.library_path << "\n";
  return plugin_path || include_path || library_path ? 0 : fail("nothing to do; see 'ebb --help'");
} catch (const fs::filesystem_error& error) {
  return fail(error.what());
}
