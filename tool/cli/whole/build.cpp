#include "cli/whole/build.h"

#include <filesystem>

#include "cli/host.h"
#include "cli/whole/record.h"

namespace ebb::cli {
namespace {

namespace fs = std::filesystem;
namespace types = clang::driver::types;
using llvm::opt::Arg;

bool is_source(const Arguments::Input& input) { return input.type == types::TY_CXX || input.type == types::TY_C; }

bool is_for_linker(const Arg& flag) {
  return flag.getOption().hasFlag(flags::LinkerInput) ||
         is_any(flag,
                {flags::OPT_L, flags::OPT_Link_Group, flags::OPT_shared, flags::OPT_static, flags::OPT_fuse_ld_EQ});
}

class Build {
 public:
  Build(const Words& command, llvm::ArrayRef<std::string> launcher, const Installation& installation)
      : command_(command),
        arguments_(llvm::ArrayRef(command).drop_front()),
        launcher_(launcher),
        installation_(installation) {}

  llvm::Expected<int> run(const Options& options) {
    const std::vector<Arguments::Input> inputs = arguments_.inputs();
    if (arguments_->hasArg(flags::OPT_c) && llvm::any_of(inputs, is_source) &&
        (llvm::all_of(inputs, is_source) || llvm::count_if(inputs, is_source) == 1))
      return compile_each(inputs);
    if (arguments_->hasArg(flags::OPT_c, flags::OPT_S, flags::OPT_E, flags::OPT_M, flags::OPT_MM,
                           flags::OPT_fsyntax_only) ||
        llvm::all_of(inputs, [](const Arguments::Input& input) { return input.is_header(); }))
      return launch(with_headers(command_));
    return link(inputs, options);
  }

 private:
  Words with_headers(Words command) const {
    llvm::append_values(command, "-I" + installation_.include_path, "-DEBB_WHOLE_PROGRAM=1");
    return command;
  }

  llvm::Expected<int> launch(Words command) const {
    command.insert(command.begin(), launcher_.begin(), launcher_.end());
    return execute(command);
  }

  Words without(llvm::function_ref<bool(const Arg&)> is_dropped) const {
    Words kept = arguments_.select([&](const Arg& flag) { return !is_dropped(flag); });
    kept.insert(kept.begin(), command_.front());
    return kept;
  }

  // The symbols of an object that is only bitcode could not be read.
  llvm::Expected<int> compile(Words command, const Arguments::Input& source) const {
    const Record record{fs::current_path().string(), without([](const Arg& flag) {
                          return is_for_linker(flag) || is_any(flag, {flags::OPT_INPUT, flags::OPT_x, flags::OPT_o,
                                                                      flags::OPT_c, flags::OPT_M_Group});
                        }),
                        fs::absolute(command_[source.index + 1]).string()};
    llvm::append_range(command, record.flags_to_keep(installation_.include_path));
    command.emplace_back("-fno-lto");
    return launch(with_headers(std::move(command)));
  }

  llvm::Expected<int> compile_each(llvm::ArrayRef<Arguments::Input> inputs) const {
    for (const Arguments::Input& source : llvm::make_filter_range(inputs, is_source)) {
      const auto is_another = [&](const Arg& flag) {
        return llvm::any_of(inputs, [&](const Arguments::Input& other) {
          return is_source(other) && other.index != source.index && other.index == flag.getIndex();
        });
      };
      auto status = compile(without(is_another), source);
      if (!status || *status != 0) return status;
    }
    return 0;
  }

  llvm::Expected<int> link(llvm::ArrayRef<Arguments::Input> inputs, const Options& options) const {
    const std::string folder = fs::absolute(arguments_->getLastArgValue(flags::OPT_o, "a.out").str() + ".ebb").string();
    Words words = command_;
    for (const Arguments::Input& source : llvm::make_filter_range(inputs, is_source)) {
      std::string& word = words[source.index + 1];
      word = llvm::formatv("{0}/{1}-{2}.o", folder, source.index, fs::path(word).filename().string());
      fs::create_directories(folder);
      Words command = without([&](const Arg& flag) {
        return is_for_linker(flag) || is_any(flag, {flags::OPT_o}) ||
               (is_any(flag, {flags::OPT_INPUT}) && flag.getIndex() != source.index) ||
               (is_any(flag, {flags::OPT_x}) && flag.getIndex() > source.index);
      });
      llvm::append_values(command, "-c", "-o", word);
      auto status = compile(std::move(command), source);
      if (!status || *status != 0) return status;
    }
    // The objects are in no language.
    Words command = Arguments(llvm::ArrayRef(words).drop_front()).select([&](const Arg& flag) {
      return words == command_ || !is_any(flag, {flags::OPT_x});
    });
    command.insert(command.begin(), words.front());
    if (llvm::Error error = differentiate_program(command, folder, installation_, options)) return error;
    return launch(std::move(command));
  }

  const Words& command_;
  Arguments arguments_;
  llvm::ArrayRef<std::string> launcher_;
  const Installation& installation_;
};

}  // namespace

llvm::Expected<int> build_whole_program(const Words& command, llvm::ArrayRef<std::string> launcher,
                                        const Installation& installation, const Options& options) {
  return Build(command, launcher, installation).run(options);
}

}  // namespace ebb::cli
