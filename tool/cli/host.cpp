#include "cli/host.h"

#include <unistd.h>

#include <filesystem>

#include "cli/failure.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

namespace ebb::cli {
namespace {

namespace fs = std::filesystem;

// From the value of __cplusplus. For a standard that is still a draft, that is a date after the last one's.
llvm::StringRef standard_of(long date) {
  return date > 202302 ? "2c" : date > 202002 ? "2b" : date > 201703 ? "20" : date > 201402 ? "17" : "14";
}

std::string c_standard_of(long date) {
  return date > 201710 ? "gnu2x" : date > 201112 ? "gnu17" : date > 199901 ? "gnu11" : "gnu99";
}

// The arguments that the driver hands to the compiler proper, from what -### prints.
Words front_end_arguments(llvm::StringRef printed) {
  for (const llvm::StringRef line : llvm::split(printed, '\n')) {
    if (!line.starts_with(" ") || !(line.contains("cc1plus") || line.contains("cc1 ") || line.contains("cc1\"")))
      continue;
    llvm::BumpPtrAllocator allocator;
    llvm::StringSaver saver(allocator);
    llvm::SmallVector<const char*> words;
    llvm::cl::TokenizeGNUCommandLine(line, saver, words);
    return {words.begin() + 1, words.end()};
  }
  return {};
}

// Those of the front end's flags that decide what a source means. g++ hands on a driver's, and Clang has its own.
void add_flags(const Arguments& front_end, llvm::ArrayRef<std::string> given, Host::Reading& reading) {
  const bool names_machine = Arguments(given)->hasArg(flags::OPT_march_EQ, flags::OPT_mcpu_EQ);
  reading.last = front_end.select([&](const llvm::opt::Arg& flag) {
    return is_any(flag, {flags::OPT_D, flags::OPT_U, flags::OPT_std_EQ, flags::OPT_O_Group, flags::OPT_fopenmp,
                         flags::OPT_ffast_math, flags::OPT_fshort_enums, flags::OPT_fno_signed_char}) ||
           (!reading.is_clang && is_any(flag, {flags::OPT_f_Group})) ||
           (!reading.is_clang && !names_machine && is_any(flag, {flags::OPT_m_Group}));
  });
  llvm::append_range(reading.first, front_end.select([&](const llvm::opt::Arg& flag) {
    return is_any(flag, {flags::OPT_include, flags::OPT_imacros}) && llvm::none_of(given, [&](llvm::StringRef word) {
             return word == flag.getValue() || (word.starts_with("-") && word.ends_with(flag.getValue()));
           });
  }));
}

// The folder of a compiler's intrinsics, which no other compiler can read.
bool is_built_in(const fs::path& folder) {
  return folder.filename() == "include-fixed" || (fs::exists(folder / "stdarg.h") && !fs::exists(folder / "stdio.h"));
}

// From the search list that -v prints. That does not say which are system folders, so `marker` was given as the last
// -isystem: the rest follow it.
void add_folders(llvm::StringRef printed, const Arguments& front_end, const std::string& marker,
                 const Installation& installation, Words& line) {
  const llvm::StringRef list = printed.split("#include \"...\" search starts here:").second;
  if (list.empty()) return;
  const Words named = front_end->getAllArgValues(flags::OPT_isystem);
  llvm::StringRef flag = "-iquote";
  line.emplace_back("-nostdinc");
  for (llvm::StringRef folder : llvm::split(list.split("End of search list.").first, '\n')) {
    if (folder.starts_with("#include <")) flag = "-I";
    if (!folder.consume_front(" ")) continue;
    if (flag == "-I" && (folder == marker || llvm::is_contained(named, folder))) flag = "-isystem";
    if (flag == "-isystem" && is_built_in(folder.str()))
      llvm::append_values(line, "-isystem", installation.clang_resource_path + "/include", "-idirafter", folder.str());
    else if (folder != marker)
      llvm::append_values(line, flag.str(), folder.str());
  }
}

}  // namespace

llvm::Expected<Words> with_response_files(const Words& command) {
  llvm::BumpPtrAllocator allocator;
  auto words = llvm::map_to_vector(command, [](const std::string& word) { return word.c_str(); });
  if (llvm::Error error =
          llvm::cl::ExpansionContext(allocator, llvm::cl::TokenizeGNUCommandLine).expandResponseFiles(words))
    return error;
  return Words(words.begin(), words.end());
}

// The host gives its own warnings, so only Ebb's are wanted from Clang.
clang::tooling::CompileCommand command_for(const std::string& source, const Arguments& arguments,
                                           const Host::Reading& host) {
  Words line{host.is_c ? "clang" : "clang++", "-Wno-everything", "-Wuser-defined-warnings"};
  llvm::append_range(line, host.first);
  llvm::append_range(line, arguments.select([](const llvm::opt::Arg& flag) {
    const llvm::opt::Option option = flag.getOption();
    if (option.matches(flags::OPT_W_Group)) return flag.containsValue("no-user-defined-warnings");
    return !option.matches(flags::OPT_INPUT) && !option.matches(flags::OPT_x) &&
           !option.matches(flags::OPT_pedantic_Group);
  }));
  llvm::append_range(line, host.last);
  llvm::append_values(line, host.is_c ? "-xc" : "-xc++", source);
  return {fs::current_path().string(), source, std::move(line), ""};
}

llvm::Expected<int> execute(llvm::ArrayRef<std::string> command,
                            llvm::ArrayRef<std::optional<llvm::StringRef>> redirections,
                            std::optional<llvm::ArrayRef<llvm::StringRef>> environment) {
  const auto program = llvm::sys::findProgramByName(command.front());
  if (!program) return failure("cannot run '" + command.front() + "': " + program.getError().message());
  std::string why;
  const int status = llvm::sys::ExecuteAndWait(*program, llvm::to_vector_of<llvm::StringRef>(command), environment,
                                               redirections, 0, 0, &why);
  if (status < 0) return failure("'" + command.front() + "' did not finish: " + why);
  return status;
}

// What looks like an object may be the compiler, as in "ccache g++", or the value of a flag that Clang lacks.
Host::Host(llvm::ArrayRef<std::string> command) : command_{command.front()} {
  const Arguments arguments(command.drop_front());
  const std::vector<Arguments::Input> inputs = arguments.inputs();
  llvm::append_range(command_, arguments.select([&](const llvm::opt::Arg& flag) {
    const auto is_source = [&](const Arguments::Input& input) {
      return input.index == flag.getIndex() && input.type != clang::driver::types::TY_Object;
    };
    return llvm::none_of(inputs, is_source) &&
           !is_any(flag, {flags::OPT_x, flags::OPT_o, flags::OPT_c, flags::OPT_S, flags::OPT_fsyntax_only,
                          flags::OPT_M_Group, flags::OPT__DASH_DASH});
  }));
}

llvm::Expected<Host::Answer> Host::ask(const Words& question) const {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("ebb", "txt", path))
    return failure("cannot create a temporary file: " + error.message());
  const llvm::FileRemover remover(path);
  Words command = command_;
  llvm::append_values(command, "-w", "-E");
  llvm::append_range(command, question);
  // g++ would translate its answer.
  std::vector<llvm::StringRef> environment{"LC_ALL=C"};
  for (char* const* entry = environ; *entry != nullptr; ++entry)
    if (!llvm::StringRef(*entry).starts_with("LC_ALL=")) environment.emplace_back(*entry);
  auto status = execute(command, {"", path.str(), path.str()}, environment);
  if (!status) return status.takeError();
  const auto answer = llvm::MemoryBuffer::getFile(path);
  if (!answer) return failure("cannot read '" + path + "': " + answer.getError().message());
  return Answer{*status == 0, (*answer)->getBuffer().str()};
}

llvm::Expected<std::optional<bool>> Host::defines(llvm::StringRef macro, const std::string& source, bool as_cxx) const {
  auto answer = ask(as_cxx ? Words{"-dM", "-xc++", source} : Words{"-dM", source});
  if (!answer) return answer.takeError();
  const bool is_defined = llvm::StringRef(answer->text).contains(("#define " + macro).str());
  return is_defined || answer->succeeded ? std::optional(is_defined) : std::nullopt;
}

llvm::Expected<Host::Reading> Host::reading(const Installation& installation, bool as_c) const {
  const std::string language = as_c ? "-xc" : "-xc++";
  llvm::SmallString<128> marker;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("ebb", marker))
    return failure("cannot create a temporary folder: " + error.message());
  const llvm::FileRemover remover(marker);
  auto answer = ask({"-v", "-dM", "-isystem", marker.str().str(), language, "/dev/null"});
  if (!answer) return answer.takeError();
  if (!answer->succeeded) return failure("'" + llvm::join(command_, " ") + "' cannot preprocess:\n" + answer->text);
  auto steps = ask({"-###", language, "/dev/null"});
  if (!steps) return steps.takeError();

  Reading reading;
  reading.is_c = as_c;
  for (llvm::StringRef line : llvm::split(answer->text, '\n')) {
    if (line.starts_with("#define __clang__ "))
      reading.is_clang = true;
    else if (line.consume_front(as_c ? "#define __STDC_VERSION__ " : "#define __cplusplus ") &&
             !line.consumeInteger(10, reading.standard))
      reading.first.push_back(
          ("-std=" + (as_c ? c_standard_of(reading.standard) : "gnu++" + standard_of(reading.standard).str())));
    else if (line.consume_front("Target: "))
      reading.first.push_back(("--target=" + line).str());
  }
  const Words words = front_end_arguments(steps->text);
  const Arguments front_end(words);
  add_folders(answer->text, front_end, marker.str().str(), installation, reading.first);
  add_flags(front_end, llvm::ArrayRef(command_).drop_front(), reading);
  return reading;
}

}  // namespace ebb::cli
