// ebb-opt: reads IR, runs the named passes on it, and prints what is left. It is for testing them one at a time.
#include "ir/printer.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"
#include "opt/parser.h"
#include "transform/pipeline.h"

namespace ebb::opt {
namespace {

// As between the outputs of --print-ir.
constexpr llvm::StringLiteral kSeparator = "// -----";

llvm::Error run(llvm::StringRef text, llvm::ArrayRef<std::string> names) {
  ir::Program program;
  auto parsed = parse(program, text);
  if (!parsed) return parsed.takeError();
  if (names.empty() || parsed->functions.empty())
    return ir::print(llvm::outs(), parsed->functions), llvm::Error::success();

  const Options options;
  transform::Preparation preparation(program, options);
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the program owns every function
  const auto as_it_is = [](const ir::Function& function) -> const ir::Function& { return function; };
  transform::Compilation compilation(parsed->request, preparation, as_it_is,
                                     [](const ir::Site&) { return std::string(); });
  for (const std::string& name : names) {
    const transform::Pass* pass = transform::find_pass(name);
    if (pass == nullptr) return llvm::createStringError("there is no pass named '" + name + "'");
    if (compilation.derivative.problems.empty()) compilation.run(*pass, /*verifies=*/true);
  }
  for (const analysis::Problem& problem : compilation.derivative.problems)
    llvm::outs() << "// Not differentiable: " << problem.reason << "\n";
  auto made = llvm::to_vector_of<const ir::Function*>(compilation.functions());
  if (compilation.derivative.traced != nullptr) made.push_back(compilation.derivative.traced);
  ir::print(llvm::outs(), made);
  return llvm::Error::success();
}

}  // namespace
}  // namespace ebb::opt

int main(int argc, char** argv) {
  namespace cl = llvm::cl;
  const llvm::InitLLVM llvm(argc, argv);
  cl::OptionCategory own("Options");
  const cl::opt<std::string> path(cl::Positional, cl::desc("FILE"), cl::init("-"), cl::cat(own));
  const cl::list<std::string> passes("run", cl::desc("The passes to run, in order"), cl::CommaSeparated, cl::cat(own));
  const cl::opt<bool> lists("list", cl::desc("Print the names of the passes"), cl::cat(own));
  cl::HideUnrelatedOptions(own);
  cl::ParseCommandLineOptions(argc, argv,
                              "Runs Ebb's passes on its IR. A line that starts '// -----' begins a new program.\n");
  if (lists) {
    for (const ebb::transform::Pass& pass : ebb::transform::all_passes()) llvm::outs() << pass.name << "\n";
    return 0;
  }
  const llvm::ExitOnError or_exit("ebb-opt: " + path + ": ");
  const auto file = or_exit(llvm::errorOrToExpected(llvm::MemoryBuffer::getFileOrSTDIN(path)));
  std::size_t lines = 0;
  for (llvm::StringRef rest = file->getBuffer(); !rest.empty();) {
    const llvm::StringRef part = rest.take_front(rest.find(ebb::opt::kSeparator, 1));
    if (part.starts_with(ebb::opt::kSeparator)) llvm::outs() << part.split('\n').first << "\n";
    // Blank lines keep the numbers of an error's line right.
    or_exit(ebb::opt::run(std::string(std::exchange(lines, lines + part.count('\n')), '\n') + part.str(), passes));
    rest = rest.drop_front(part.size());
  }
}
