// ebb: writes derivatives to source files, for any compiler.
#include <filesystem>
#include <list>

#include "cli/compile.h"
#include "cli/export/export.h"
#include "cli/failure.h"
#include "cli/generate.h"
#include "cli/registry.h"
#include "cli/translate.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"
#include "switches.h"

namespace {

namespace cl = llvm::cl;
using namespace ebb::cli;

enum class Compiler : std::uint8_t { Gcc, Clang };

// NOLINTBEGIN(*-non-const-global-variables, *-throwing-static-initialization): how LLVM's options are declared
cl::OptionCategory category("Options");
cl::opt<bool> plugin_path("plugin-path", cl::desc("Print the path of the Clang plugin"), cl::cat(category));
cl::opt<bool> include_path("include-path", cl::desc("Print the folder that holds <ebb/ebb.h>"), cl::cat(category));
cl::opt<bool> library_path("library-path", cl::desc("Print the folder that holds libebb_tensor"), cl::cat(category));

cl::SubCommand generating("generate", "Write FOLDER/name.ebb.cpp for each name.cpp, to be compiled in its place");
cl::SubCommand compiling("compile",
                         "Run the compiler's command that follows --, on generated files in place of its sources");
cl::SubCommand exporting("export", "Write derivatives as plain functions, in files that build without Ebb");
cl::SubCommand explaining("explain", "Say how each loop is differentiated, and write nothing");
cl::SubCommand listing("rules", "List the functions that have rules: Ebb's own, or all that the sources see");
cl::SubCommandGroup reading{&generating, &exporting, &explaining, &listing};
cl::SubCommandGroup translating{&generating, &exporting, &explaining};
cl::SubCommandGroup writing{&generating, &exporting};
cl::SubCommandGroup differentiating{&generating, &compiling, &exporting, &explaining};

cl::list<std::string> files(cl::Positional, cl::desc("<source>... [-- <compiler flags>]"), cl::sub(reading),
                            cl::cat(category));
cl::opt<std::string> build("p", cl::desc("Take each source's flags from compile_commands.json in this folder"),
                           cl::value_desc("folder"), cl::sub(reading), cl::cat(category));
cl::opt<std::string> output("o", cl::desc("Where to write"), cl::value_desc("folder"), cl::sub(writing),
                            cl::cat(category));
cl::opt<Compiler> argument_order("argument-order", cl::desc("Evaluate the arguments of a call in the order of"),
                                 cl::values(clEnumValN(Compiler::Gcc, "gcc", "g++: last first (the default)"),
                                            clEnumValN(Compiler::Clang, "clang", "Clang: first first")),
                                 cl::init(Compiler::Gcc), cl::sub(translating), cl::cat(category));
cl::opt<std::string> depfile("depfile", cl::desc("Also write what the files depend on, for Make or Ninja"),
                             cl::value_desc("file"), cl::sub(generating), cl::cat(category));
cl::list<std::string> launcher("launcher", cl::desc("A word, such as ccache, to put before the compiler"),
                               cl::value_desc("word"), cl::sub(compiling), cl::cat(category));
cl::opt<bool> whole_program(
    "whole-program", cl::desc("Differentiate when the program is linked, through all the sources compiled this way"),
    cl::sub(compiling), cl::cat(category));
cl::list<std::string> functions("function",
                                cl::desc("Export this function's derivative, and not the marked functions'. 'f(a, b)' "
                                         "takes it for those parameters alone"),
                                cl::value_desc("name"), cl::sub(exporting), cl::cat(category));
cl::list<std::string> declared("declare", cl::desc("Export this function as it is; it may use any of Ebb's operators"),
                               cl::value_desc("name"), cl::sub(exporting), cl::cat(category));
cl::opt<bool> check("check", cl::desc("Write nothing, and fail if the files in the folder are stale"),
                    cl::sub(exporting), cl::cat(category));
cl::extrahelp more(
    "\nCompiler flags follow --, as in: ebb generate model.cpp -o gen -- -std=c++20 -Iinclude\n"
    "The exit status is 0 on success and 1 on failure, but 'ebb compile' gives that of its compiler.\n");
// NOLINTEND(*-non-const-global-variables, *-throwing-static-initialization)

class Switches {
 public:
  Switches() {
    for (const ebb::Switch& entry : ebb::kSwitches)
      given_.emplace_back(llvm::StringRef(entry.name), cl::desc(entry.help), cl::sub(differentiating),
                          cl::cat(category));
  }

  ebb::Options options() const {
    ebb::Options options{.arguments_right_to_left = argument_order == Compiler::Gcc,
                         .compiled_in_place = false,
                         .explain = static_cast<bool>(explaining)};
    for (const auto [entry, is_given] : llvm::zip_equal(ebb::kSwitches, given_))
      if (is_given) options.*entry.option = entry.value;
    return options;
  }

 private:
  std::list<cl::opt<bool>> given_;
};

llvm::Error print_paths(const Installation& installation) {
  if (plugin_path) llvm::outs() << installation.plugin_path << "\n";
  if (include_path) llvm::outs() << installation.include_path << "\n";
  if (library_path) llvm::outs() << installation.library_path << "\n";
  return plugin_path || include_path || library_path ? llvm::Error::success()
                                                     : failure("nothing to do; see 'ebb --help'");
}

llvm::Error run(const Installation& installation, const Words& flags, const ebb::Options& options) {
  if (!generating && !exporting && !explaining && !listing) return print_paths(installation);
  if (files.empty() && !listing) return failure("no source is given; see 'ebb --help'");
  if (output.empty() && (generating || exporting)) return failure("no folder is given to write to; add -o <folder>");
  auto sources = find_sources(files.empty() ? own_registry(installation) : Words(files), build, installation, flags);
  if (!sources) return sources.takeError();
  if (generating) return generate_all(*sources, output, depfile, options);
  if (exporting) return export_all(*sources, {output, functions, declared, check}, installation, options);
  if (listing) return list_rules(*sources, installation);
  for (const Source& source : *sources)
    if (llvm::Error error = translate(source, "", options).takeError()) return error;
  return llvm::Error::success();
}

int status_of(llvm::Error error) {
  if (!error) return 0;
  if (const std::string message = llvm::toString(std::move(error)); !message.empty())
    llvm::WithColor::error(llvm::errs(), "ebb") << message << "\n";
  return 1;
}

}  // namespace

int main(int argc, char** argv) try {
  const llvm::InitLLVM init(argc, argv);
  llvm::setBugReportMsg("This is a fault in Ebb. The option --no-optimise may avoid it.\n");
  char** const end = argv + argc;
  char** const separator = std::find(argv, end, llvm::StringRef("--"));
  const Switches switches;
  cl::HideUnrelatedOptions(category);
  cl::SetVersionPrinter(
      [](llvm::raw_ostream& out) { out << "ebb " EBB_VERSION_TEXT ", on Clang " LLVM_VERSION_STRING "\n"; });
  cl::ParseCommandLineOptions(static_cast<int>(separator - argv), argv, "Automatic differentiation for C++\n");

  const Installation installation(argv[0]);
  const Words rest(separator == end ? end : separator + 1, end);
  if (!compiling) return status_of(run(installation, rest, switches.options()));
  auto status = compile(rest, launcher, installation, switches.options(), whole_program);
  return status ? *status : status_of(status.takeError());
} catch (const std::filesystem::filesystem_error& error) {
  return status_of(failure(error.what()));
}
