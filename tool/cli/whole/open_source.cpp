#include "cli/whole/open_source.h"

#include <filesystem>

#include "clang/CodeGen/CodeGenAction.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "cli/failure.h"
#include "cli/files.h"
#include "cli/host.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/TargetSelect.h"

namespace ebb::cli {
namespace {

namespace fs = std::filesystem;

constexpr unsigned kParserStackBytes = 1U << 26U;
constexpr long kOldestStandard = 201703;

/// While it lives, the process is in another folder.
class InFolder {
 public:
  explicit InFolder(const std::string& folder) { fs::current_path(folder); }
  InFolder(const InFolder&) = delete;
  InFolder& operator=(const InFolder&) = delete;
  ~InFolder() {
    std::error_code ignored;
    fs::current_path(before_, ignored);
  }

 private:
  fs::path before_ = fs::current_path();
};

/// Leaves out the compiler's back end where the object would be the same as the first.
class UnlessUnchanged : public clang::MultiplexConsumer {
 public:
  UnlessUnchanged(std::vector<std::unique_ptr<clang::ASTConsumer>> consumers, const bool& has_changed)
      : MultiplexConsumer(std::move(consumers)), has_changed_(has_changed) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (has_changed_) MultiplexConsumer::HandleTranslationUnit(context);
  }

 private:
  const bool& has_changed_;
};

/// Compiles a source to an object, with its generated code, as the plugin would.
class CompileInPlace : public clang::EmitObjAction {
 public:
  CompileInPlace(const Options& options, const driver::Join& join, const bool& has_changed)
      : options_(options), join_(join), has_changed_(has_changed) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.setPredefines(preprocessor.getPredefines() + driver::define_flags(compiler.getLangOpts()));
    std::vector<std::unique_ptr<clang::ASTConsumer>> both;
    both.push_back(driver::make_consumer(compiler, options_, {[](const std::string&) {}}, join_));
    both.push_back(EmitObjAction::CreateASTConsumer(compiler, file));
    return both.back() ? std::make_unique<UnlessUnchanged>(std::move(both), has_changed_) : nullptr;
  }

 private:
  const Options& options_;
  const driver::Join& join_;
  const bool& has_changed_;
};

bool is_own_clang(const std::string& compiler, const Installation& installation) {
  const auto program = llvm::sys::findProgramByName(compiler);
  return program && llvm::sys::fs::equivalent(*program, installation.clang);
}

bool is_current(const std::string& object, const std::string& path, const Generated& generated) {
  const auto old = llvm::MemoryBuffer::getFile(path);
  if (!old || (*old)->getBuffer() != generated.text || !fs::exists(object)) return false;
  const auto is_older = [made = fs::last_write_time(object)](const std::string& file) {
    return fs::exists(file) && fs::last_write_time(file) < made;
  };
  return is_older(path) && llvm::all_of(generated.dependencies, is_older);
}

}  // namespace

// The name changes with the command, and two sources of one name have different ones.
OpenSource::OpenSource(Record record, const std::string& folder, const Installation& installation,
                       const Options& options)
    : record_(std::move(record)),
      stem_(llvm::formatv("{0}/{1}-{2}", folder, fs::path(record_.source).stem().string(), record_.identity())),
      installation_(installation),
      options_(options) {}

OpenSource::~OpenSource() {
  if (!thread_) return;
  if (file_ != nullptr) file_->sema().Diags.setSuppressAllDiagnostics(true);
  resume_.set_value();
  thread_->join();
}

llvm::Expected<Source> OpenSource::source() {
  Words& command = record_.command;
  if (!fs::exists(record_.source))
    return failure("'" + record_.source + "' is gone, and a whole program needs the sources of its objects");
  auto reading = Host(command).reading(installation_, record_.is_c);
  if (reading && !record_.is_c && reading->standard < kOldestStandard) {
    command.emplace_back("-std=gnu++17");
    reading = Host(command).reading(installation_, record_.is_c);
  }
  if (!reading) return reading.takeError();
  if (!record_.is_c) command.emplace_back("-fexceptions");
  options_.arguments_right_to_left = !reading->is_clang;
  options_.compiled_in_place = !record_.is_c && is_own_clang(command.front(), installation_);

  const Arguments arguments(llvm::ArrayRef(command).drop_front());
  Source read{record_.source, for_clang(command_for(record_.source, arguments, *reading), installation_)};
  if (!options_.compiled_in_place) return read;
  Words& line = read.command.CommandLine;
  llvm::append_range(line, arguments.select([](const llvm::opt::Arg& flag) {
    return is_any(flag, {flags::OPT_g_Group, flags::OPT_mtune_EQ});
  }));
  llvm::append_values(line, "-fno-lto", "-c", "-o", path(".o"));
  return read;
}

llvm::Error OpenSource::run(const Source& source, const driver::Join& join) {
  if (!options_.compiled_in_place)
    return generate(source, path(record_.is_c ? ".c" : ".cpp"), options_, /*may_go_stale=*/false, join)
        .moveInto(generated_);
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  return run_clang(
      source, [&] { return std::make_unique<CompileInPlace>(options_, join, has_generated_code_); }, nullptr,
      /*has_output=*/true);
}

llvm::Expected<driver::File*> OpenSource::open(frontend::Linker& linker) {
  if (!fs::is_directory(record_.directory))
    return failure("'" + record_.source + "' was compiled in '" + record_.directory + "', which is gone");
  const InFolder there(record_.directory);
  auto read = source();
  if (!read) return read.takeError();
  std::promise<void> parsed;
  const std::future<void> has_parsed = parsed.get_future();
  thread_.emplace(std::optional(kParserStackBytes), [this, read = *read, parsed = std::move(parsed)]() mutable {
    const auto wait = [&](driver::File& file) {
      file_ = &file;
      parsed.set_value();
      resume_.get_future().wait();
    };
    if (llvm::Error error = run(read, wait)) failure_ = llvm::toString(std::move(error));
    if (file_ == nullptr) parsed.set_value();
  });
  has_parsed.wait();
  if (file_ == nullptr || !file_->begin(linker)) return failure(failure_.value_or(""));
  return file_;
}

std::vector<frontend::Offer> OpenSource::offers(Manifest& manifest) {
  std::vector<frontend::Offer> found;
  manifest.add_file(record_.source);
  if (!fs::is_directory(record_.directory)) return found;
  const InFolder there(record_.directory);
  auto read = source();
  clang::IgnoringDiagConsumer silence;
  const auto survey = [&](clang::Sema& sema) {
    found = frontend::offers_of(sema.Context);
    manifest.add_files(sema.SourceMgr, record_.directory);
  };
  llvm::consumeError(read ? with_ast(*read, survey, &silence) : read.takeError());
  return found;
}

llvm::Error OpenSource::close() {
  const InFolder there(record_.directory);
  has_generated_code_ = file_->has_generated_code();
  resume_.set_value();
  thread_->join();
  thread_.reset();
  return failure_ ? failure(*failure_) : llvm::Error::success();
}

// A file that has gained no code is only preprocessed, for the checks of its #ifs.
llvm::Expected<std::string> OpenSource::compile() {
  const std::string object = has_generated_code_ ? path(".o") : "";
  const std::string text = path(record_.is_c ? ".c" : ".cpp");
  if (options_.compiled_in_place || (has_generated_code_ && is_current(object, text, generated_))) return object;
  if (llvm::Error error = write_all({{text, generated_.text}})) return error;
  Words command = record_.command;
  llvm::append_values(command, "-I" + installation_.include_path, "-w", "-fno-lto", has_generated_code_ ? "-c" : "-E",
                      record_.is_c ? "-xc" : "-xc++", text, "-o", has_generated_code_ ? object : "/dev/null");
  const InFolder there(record_.directory);
  auto status = execute(command);
  if (!status) return status.takeError();
  if (*status != 0) return reported();
  return object;
}

}  // namespace ebb::cli
