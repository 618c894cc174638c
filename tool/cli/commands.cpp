#include "cli/commands.h"

#include <filesystem>

#include "clang/Frontend/FrontendActions.h"
#include "clang/Tooling/JSONCompilationDatabase.h"
#include "clang/Tooling/Tooling.h"
#include "cli/failure.h"
#include "cli/files.h"
#include "cli/host.h"
#include "frontend/libraries.h"
#include "llvm/Support/JSON.h"

namespace ebb::cli {
namespace {

using namespace clang;
namespace fs = std::filesystem;

// A build's warnings are for its own compiler to enforce. Of the flags that Clang lacks, g++'s for tuning are many,
// and any other is more likely a slip.
bool is_dropped(const llvm::opt::Arg& flag) {
  const llvm::StringRef text = flag.getOption().matches(flags::OPT_UNKNOWN) ? flag.getValue() : flag.getSpelling();
  if (flag.getOption().matches(flags::OPT_W_Joined)) return llvm::StringRef(flag.getValue()).starts_with("error");
  const bool is_lacking = flag.getOption().matches(flags::OPT_UNKNOWN) || flag.getOption().hasFlag(flags::Unsupported);
  // Clang has these, but not all of g++'s values for them. None changes what the source means.
  return is_any(flag, {flags::OPT_pedantic_errors, flags::OPT_mtune_EQ, flags::OPT_mfpmath_EQ, flags::OPT_flto_EQ,
                       flags::OPT_fdiagnostics_format_EQ, flags::OPT_fprofile_use, flags::OPT_fprofile_use_EQ,
                       flags::OPT_specs, flags::OPT_g_Group}) ||
         (is_lacking && (text.starts_with("-f") || text.starts_with("-m") || text.starts_with("-g")));
}

// A precompiled header is of no use to another compiler than the one that made it, so its source is read.
void read_headers_as_text(Words& line) {
  const std::array<std::string, 3> precompiled{"-Xclang", "-include-pch", "-Xclang"};
  const auto found = std::ranges::search(line, precompiled);
  if (found.end() != line.end()) line.erase(found.begin(), found.end() + 1);
  // Given -include, the driver would look for one beside the header.
  for (std::size_t i = 1; i + 1 < line.size(); ++i) {
    if (line[i] != "-include" || line[i - 1] == "-Xclang") continue;
    line[i] = "-Xclang";
    line.insert(line.begin() + static_cast<std::ptrdiff_t>(i) + 1, {"-include", "-Xclang"});
  }
}

// Of nvcc's flags, only those that decide what the source means are kept.
void read_as_host_side(Words& line, const std::string& source) {
  Words kept{"clang++", "-xcuda", "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version"};
  for (std::size_t i = 1; i < line.size(); ++i) {
    const llvm::StringRef word = line[i];
    if (llvm::is_contained({"-I", "-D", "-U", "-isystem", "-include"}, word) && i + 1 < line.size())
      kept.insert(kept.end(), {line[i], line[i + 1]});
    else if (word.starts_with("-isystem="))
      kept.insert(kept.end(), {"-isystem", word.split('=').second.str()});
    else if (llvm::any_of(std::array{"-I", "-D", "-U", "-std=", "--std=", "--cuda-path="},
                          [&](const char* flag) { return word.starts_with(flag); }))
      kept.push_back(line[i]);
  }
  kept.push_back(source);
  line = std::move(kept);
}

llvm::Expected<std::unique_ptr<tooling::CompilationDatabase>> load_database(const std::string& build) {
  if (build.empty()) return std::make_unique<tooling::FixedCompilationDatabase>(".", Words());
  const fs::path path = fs::is_regular_file(build) ? fs::path(build) : fs::path(build) / "compile_commands.json";
  const auto unreadable = [&](const llvm::Twine& why) {
    return failure("cannot read '" + path.string() + "': " + why);
  };
  const auto text = llvm::MemoryBuffer::getFile(path.string());
  if (!text) return unreadable(text.getError().message());
  // Clang reads it as YAML, and would take the first entries of a file that is cut short.
  const llvm::StringRef json = without_byte_order_mark((*text)->getBuffer());
  if (llvm::Error error = llvm::json::parse(json).takeError()) return unreadable(llvm::toString(std::move(error)));
  std::string error;
  auto commands = tooling::JSONCompilationDatabase::loadFromBuffer(json, error, tooling::JSONCommandLineSyntax::Gnu);
  if (!commands) return unreadable(error);
  return tooling::expandResponseFiles(std::move(commands), llvm::vfs::getRealFileSystem());
}

// A build's compiler may not be on this machine. Its command is then taken as it stands.
void add_compilers_own(tooling::CompileCommand& command, const Installation& installation,
                       llvm::ArrayRef<std::string> last) {
  Words& line = command.CommandLine;
  Words asked(line.begin(), llvm::find(line, "--"));
  asked.push_back("-I" + installation.include_path);
  llvm::append_range(asked, last);
  const fs::path here = fs::current_path();
  fs::current_path(command.Directory);
  auto reading = Host(asked).reading(installation);
  fs::current_path(here);
  if (!reading)
    return warn("the include folders and macros that '" + line.front() +
                "' adds are not known: " + llvm::toString(reading.takeError()));
  line.insert(llvm::find(line, "--"), reading->last.begin(), reading->last.end());
  line.insert(line.begin() + 1, reading->first.begin(), reading->first.end());
}

class OneCommand : public tooling::CompilationDatabase {
 public:
  explicit OneCommand(const tooling::CompileCommand& command) : command_(command) {}
  std::vector<tooling::CompileCommand> getCompileCommands(llvm::StringRef /*file*/) const override {
    return {command_};
  }

 private:
  const tooling::CompileCommand& command_;
};

}  // namespace

bool is_cuda(llvm::StringRef path) { return path.ends_with(".cu"); }

tooling::CompileCommand for_clang(tooling::CompileCommand command, const Installation& installation,
                                  llvm::ArrayRef<std::string> last) {
  Words added{"-I" + installation.include_path, "-resource-dir=" + installation.clang_resource_path};
  llvm::append_range(added, last);
  llvm::append_values(added, "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
                      "-Wno-pragma-once-outside-header", "-Qunused-arguments");
  Words& line = command.CommandLine;
  line.insert(llvm::find(line, "--"), added.begin(), added.end());
  Words kept = Arguments(llvm::ArrayRef(line).drop_front()).select(std::not_fn(is_dropped));
  kept.insert(kept.begin(), line.front());
  read_headers_as_text(kept);
  line = std::move(kept);
  return command;
}

llvm::Expected<std::vector<Source>> find_sources(llvm::ArrayRef<std::string> files, const std::string& build,
                                                 const Installation& installation, llvm::ArrayRef<std::string> last) {
  auto database = load_database(build);
  if (!database) return database.takeError();
  std::vector<Source> sources;
  for (const std::string& file : files) {
    if (const auto text = llvm::MemoryBuffer::getFile(file); !text)
      return failure("cannot read '" + file + "': " + text.getError().message());
    const std::string path = fs::absolute(file).lexically_normal().string();
    // Of several commands for one file, as for several configurations, Clang's tools take the first.
    const std::vector<tooling::CompileCommand> commands = (*database)->getCompileCommands(path);
    if (commands.empty())
      return failure("'" + llvm::Twine(file) + "' is not in the compile_commands.json of '" + build + "'");
    tooling::CompileCommand command = commands.front();
    if (command.CommandLine.empty())
      return failure("the command for '" + llvm::Twine(file) + "' in '" + build + "' is empty");
    if (!fs::is_directory(command.Directory))
      return failure("the command for '" + file + "' runs in '" + command.Directory + "', which is not a folder");
    if (!build.empty() && !is_cuda(path)) add_compilers_own(command, installation, last);
    if (is_header(path)) command.CommandLine.insert(command.CommandLine.begin() + 1, "-xc++");
    if (is_cuda(path)) {
      llvm::append_range(command.CommandLine, last);
      read_as_host_side(command.CommandLine, path);
    }
    sources.push_back({path, for_clang(command, installation, is_cuda(path) ? llvm::ArrayRef<std::string>() : last)});
  }
  return sources;
}

llvm::Error require_distinct(llvm::ArrayRef<Source> sources, llvm::function_ref<std::string(const Source&)> output_of) {
  std::map<std::string, std::string> writers;
  for (const Source& source : sources)
    if (const auto [first, is_new] = writers.try_emplace(output_of(source), source.path); !is_new)
      return failure("'" + first->second + "' and '" + source.path + "' would both be written to '" + first->first +
                     "'; use a folder for each");
  return llvm::Error::success();
}

llvm::Error run_clang(const Source& source, llvm::function_ref<std::unique_ptr<FrontendAction>()> make_action,
                      DiagnosticConsumer* diagnostics, bool has_output) {
  struct Factory : tooling::FrontendActionFactory {
    std::unique_ptr<FrontendAction> create() override { return make(); }
    llvm::function_ref<std::unique_ptr<FrontendAction>()> make;
  } factory;
  factory.make = make_action;

  const OneCommand commands(source.command);
  tooling::ClangTool tool(commands, {source.path});
  for (const auto& [path, text] : source.overlay) tool.mapVirtualFile(path, text);
  if (has_output) tool.clearArgumentsAdjusters();
  tool.setPrintErrorMessage(false);
  tool.setDiagnosticConsumer(diagnostics);
  return tool.run(&factory) == 0 ? llvm::Error::success() : reported();
}

llvm::Error with_ast(const Source& source, llvm::function_ref<void(Sema&)> use, DiagnosticConsumer* diagnostics) {
  struct Action : SyntaxOnlyAction {
    explicit Action(llvm::function_ref<void(Sema&)> given) : use(given) {}
    // Parsed as the start of a file, the source is not faulted for the derivatives that it asks for and lacks.
    TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }
    bool BeginInvocation(CompilerInstance& compiler) override {
      compiler.getLangOpts().PCHInstantiateTemplates = true;
      return true;
    }
    void EndSourceFileAction() override {
      if (!getCompilerInstance().getDiagnostics().hasErrorOccurred()) use(getCompilerInstance().getSema());
    }
    llvm::function_ref<void(Sema&)> use;
  };
  return run_clang(source, [&] { return std::make_unique<Action>(use); }, diagnostics);
}

llvm::Expected<Source> with_library_rules(const Source& source) {
  Source whole = source;
  const auto append = [&](Sema& sema) {
    if (const std::string includes = frontend::include_derivatives_of_libraries(sema); !includes.empty())
      whole.overlay[source.path] =
          sema.SourceMgr.getBufferData(sema.SourceMgr.getMainFileID()).str() + "\n\n" + includes;
  };
  if (llvm::Error error = with_ast(source, append)) return error;
  return whole;
}

void preprocess(const Source& source, llvm::function_ref<std::unique_ptr<PPCallbacks>(Preprocessor&)> make_callbacks) {
  struct Action : PreprocessOnlyAction {
    explicit Action(decltype(make_callbacks) given) : make(given) {}
    bool BeginSourceFileAction(CompilerInstance& compiler) override {
      compiler.getPreprocessor().addPPCallbacks(make(compiler.getPreprocessor()));
      return true;
    }
    decltype(make_callbacks) make;
  };
  IgnoringDiagConsumer silence;
  llvm::consumeError(run_clang(source, [&] { return std::make_unique<Action>(make_callbacks); }, &silence));
}

}  // namespace ebb::cli
