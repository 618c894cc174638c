#include "cli/compile.h"

#include <filesystem>

#include "cli/failure.h"
#include "cli/files.h"
#include "cli/generate.h"
#include "cli/host.h"
#include "cli/whole/build.h"

namespace ebb::cli {
namespace {

namespace fs = std::filesystem;
namespace types = clang::driver::types;

// g++ compiles a ".c" as C++.
bool is_source(const Arguments::Input& input) { return input.type == types::TY_CXX || input.type == types::TY_C; }

/// One command, and the files that are generated for it.
class Compilation {
 public:
  explicit Compilation(const Words& command) : command_(command), arguments_(llvm::ArrayRef(command).drop_front()) {}

  llvm::Expected<int> run(llvm::ArrayRef<std::string> launcher, const Installation& installation, Options options) {
    Words command = command_;
    const std::vector<Arguments::Input> inputs = arguments_.inputs();
    const auto is_header = [](const Arguments::Input& input) { return input.is_header(); };
    if (llvm::any_of(inputs, is_source) || llvm::any_of(inputs, is_header)) {
      // The macro is defined here too, for a header that is precompiled or that -include names.
      llvm::append_values(command, "-I" + installation.include_path, "-DEBB_GENERATED=1");
    }
    const Host host(command);
    for (const Arguments::Input& input : inputs) {
      if (arguments_->hasArg(flags::OPT_E, flags::OPT_M, flags::OPT_MM)) break;
      auto is_needed = needs_generating(input, host);
      if (!is_needed) return is_needed.takeError();
      if (!*is_needed) continue;
      if (llvm::Error error = replace(command[input.index + 1], host, installation, options)) return error;
    }
    if (!files_.empty() && makes_object() && !arguments_->hasArg(flags::OPT_o)) {
      if (llvm::count_if(inputs, is_source) > 1) return failure("with -c, give one source at a time");
      llvm::append_values(command, "-o", output());
    }
    if (llvm::Error error = write_all(files_)) return error;

    command.insert(command.begin(), launcher.begin(), launcher.end());
    auto status = execute(command);
    if (!status || *status != 0) return status;
    llvm::for_each(skipped_, warn);
    if (!files_.empty())
      if (llvm::Error error = mend_depfile(installation)) return error;
    return status;
  }

 private:
  bool makes_object() const { return arguments_->hasArg(flags::OPT_c, flags::OPT_S); }

  std::string output() const {
    if (arguments_->hasArg(flags::OPT_o)) return arguments_->getLastArgValue(flags::OPT_o).str();
    if (!makes_object()) return "a.out";
    return fs::path(first_source_)
        .filename()
        .replace_extension(arguments_->hasArg(flags::OPT_S) ? ".s" : ".o")
        .string();
  }

  // A source that has nothing to do with Ebb is spared a parse, which Clang might fail where its own compiler does not.
  llvm::Expected<bool> needs_generating(const Arguments::Input& input, const Host& host) {
    const std::string& word = command_[input.index + 1];
    if (input.is_header() || !(types::isCXX(input.type) || is_source(input))) return false;
    // The compiler says so if the file is not there.
    if (word != "-" && !fs::exists(word)) return false;
    if (!is_source(input) || !fs::is_regular_file(word)) {
      skipped_.push_back("'" + word + "' is not differentiated, as it is not a plain C++ file; use 'ebb generate'");
      return false;
    }
    auto includes_ebb = host.defines("EBB_HOST_DEVICE", word, input.type == types::TY_CXX);
    if (!includes_ebb) return includes_ebb.takeError();
    if (!*includes_ebb) skipped_.push_back("'" + word + "' is not differentiated, as its compiler fails on it with -E");
    return includes_ebb->value_or(false);
  }

  llvm::Error replace(std::string& word, const Host& host, const Installation& installation, Options options) {
    auto reading = host.reading(installation);
    if (!reading) return reading.takeError();
    const std::string absolute = fs::absolute(word).string();
    const Source source{absolute, for_clang(command_for(absolute, arguments_, *reading), installation)};

    if (first_source_.empty()) first_source_ = word;
    const bool is_discarded = fs::exists(output()) && !fs::is_regular_file(output());
    const std::string path =
        is_discarded ? generated_path("", word)
                     : generated_path(fs::path(output()).parent_path().string(), makes_object() ? output() : word);
    if (files_.contains(path))
      return failure("two sources would both be written to '" + path + "'; compile each with -c");
    options.arguments_right_to_left = !reading->is_clang;
    auto generated = generate(source, path, options);
    if (!generated) return generated.takeError();
    files_[path] = std::move(generated->text);
    llvm::append_range(dependencies_, generated->dependencies);
    word = path;
    return llvm::Error::success();
  }

  // The compiler has listed the generated file. What the object depends on is what that was made from.
  llvm::Error mend_depfile(const Installation& installation) {
    if (!arguments_->hasArg(flags::OPT_MD, flags::OPT_MMD)) return llvm::Error::success();
    const std::string beside_output = fs::path(output()).replace_extension(".d").string();
    const std::string path = arguments_->getLastArgValue(flags::OPT_MF, beside_output).str();
    const auto written = llvm::MemoryBuffer::getFile(path);
    if (!written) return failure("cannot read '" + path + "': " + written.getError().message());
    std::string text = (*written)->getBuffer().str();
    dependencies_.push_back(installation.program);
    for (const auto& [generated, contents] : files_) {
      const std::string word = as_make_words(llvm::sys::path::remove_leading_dotslash(generated).str());
      if (const std::size_t at = text.find(word); at != std::string::npos)
        text.replace(at, word.size(), as_make_words(dependencies_));
    }
    if (arguments_->hasArg(flags::OPT_MP)) text += empty_rules(llvm::ArrayRef(dependencies_).drop_front());
    return write_all({{path, text}});
  }

  const Words& command_;
  Arguments arguments_;
  std::string first_source_;
  Files files_;
  std::vector<std::string> dependencies_;
  std::vector<std::string> skipped_;  ///< Why, for each source that may have needed it.
};

}  // namespace

llvm::Expected<int> compile(const Words& command, llvm::ArrayRef<std::string> launcher,
                            const Installation& installation, Options options, bool is_whole_program) {
  if (command.empty()) return failure("the compiler's command must follow '--'");
  auto expanded = with_response_files(command);
  if (!expanded) return expanded.takeError();
  if (is_whole_program) return build_whole_program(*expanded, launcher, installation, options);
  return Compilation(*expanded).run(launcher, installation, options);
}

}  // namespace ebb::cli
