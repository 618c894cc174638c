#include "cli/host.h"

#include "cli/failure.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

namespace ebb::cli {
namespace {

bool chooses_toolchain(const llvm::opt::Arg& flag) {
  return llvm::any_of(std::array{flags::OPT_stdlib_EQ, flags::OPT__sysroot_EQ, flags::OPT_isysroot, flags::OPT_target,
                                 flags::OPT_gcc_toolchain, flags::OPT_gcc_install_dir_EQ, flags::OPT_nostdinc,
                                 flags::OPT_nostdincxx, flags::OPT_std_EQ},
                      [&](auto option) { return flag.getOption().matches(option); });
}

// From the value of __cplusplus. For a standard that is still a draft, that is a date after the last one's.
llvm::StringRef standard_of(long date) {
  return date > 202302 ? "2c" : date > 202002 ? "2b" : date > 201703 ? "20" : date > 201402 ? "17" : "14";
}

}  // namespace

llvm::Expected<int> execute(llvm::ArrayRef<std::string> command,
                            llvm::ArrayRef<std::optional<llvm::StringRef>> redirections) {
  const auto program = llvm::sys::findProgramByName(command.front());
  if (!program) return failure("cannot run '" + command.front() + "': " + program.getError().message());
  std::string why;
  const int status = llvm::sys::ExecuteAndWait(*program, llvm::to_vector_of<llvm::StringRef>(command), std::nullopt,
                                               redirections, 0, 0, &why);
  if (status < 0) return failure("'" + command.front() + "' did not finish: " + why);
  return status;
}

llvm::Expected<Host> inspect_host(llvm::ArrayRef<std::string> compiler, const Arguments& arguments) {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("ebb", "txt", path))
    return failure("cannot create a temporary file: " + error.message());
  const llvm::FileRemover remover(path);
  Words command = compiler.vec();
  llvm::append_range(command, arguments.select(chooses_toolchain));
  llvm::append_values(command, "-v", "-E", "-dM", "-xc++", "/dev/null");
  auto status = execute(command, {std::nullopt, path.str(), path.str()});
  if (!status) return status.takeError();
  const auto answer = llvm::MemoryBuffer::getFile(path);
  if (*status != 0 || !answer)
    return failure("'" + llvm::join(command, " ") + "' failed:\n" + (answer ? (*answer)->getBuffer() : ""));

  Host host;
  for (llvm::StringRef line : llvm::split((*answer)->getBuffer(), '\n')) {
    long date = 0;
    if (line.starts_with("#define __clang__ "))
      host.is_clang = true;
    else if (line.consume_front("#define __cplusplus ") && !line.consumeInteger(10, date) &&
             !arguments->hasArg(flags::OPT_std_EQ))
      host.flags.push_back(("-std=gnu++" + standard_of(date)).str());
    else if (line.consume_front("Target: "))
      host.flags.push_back(("--target=" + line).str());
    else if (line.consume_front(" ") && line.contains("/c++") && llvm::sys::fs::is_directory(line))
      llvm::append_values(host.flags, "-stdlib++-isystem", line.str());
  }
  return host;
}

}  // namespace ebb::cli
