// ebb_fuzz: checks Ebb's derivatives of random programs against dual numbers.
#include <algorithm>
#include <iostream>
#include <map>

#include "generate.h"
#include "shrink.h"

namespace fuzz {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUsage = R"(usage: ebb_fuzz [OPTION VALUE]...

  --seed N           the first program; the others follow it (0)
  --count N          how many programs (10000)
  --batch N          how many share a translation unit (100)
  --rule NAME        where the grammar starts: program, general, kernel or stepping (program)
  --only NAME        one configuration for every batch: plugin, unoptimised, sanitised, native, wide or cli
  --also NAME        what to check of every program besides its gradient: none, forward, forward-forward,
                     forward-reverse, reverse-forward or reverse-reverse (by default, each for some programs)
  --shrink N         how many faults to shrink (3)
  --bin FOLDER       where ebb and ebb++ are
  --work FOLDER      where to compile, and to leave the programs that fail
)";

using Options = std::map<std::string, std::string>;

std::optional<Options> parse(std::span<char*> arguments) {
  Options options{{"--seed", "0"}, {"--count", "10000"}, {"--batch", "100"},      {"--rule", "program"},
                  {"--only", ""},  {"--shrink", "3"},    {"--bin", EBB_FUZZ_BIN}, {"--work", EBB_FUZZ_WORK},
                  {"--also", ""}};
  for (std::size_t i = 0; i < arguments.size(); i += 2) {
    if (!options.contains(arguments[i]) || i + 1 == arguments.size()) return std::nullopt;
    options[arguments[i]] = arguments[i + 1];
  }
  const auto is_chosen = [&](const Configuration& known) { return known.name == options["--only"]; };
  if (!options["--only"].empty() && std::ranges::none_of(configurations(), is_chosen)) return std::nullopt;
  if (!options["--also"].empty() && std::ranges::count(kCheckNames, options["--also"]) == 0) return std::nullopt;
  return options;
}

/// One program in four also goes through forward mode, and one in eight has its second derivatives taken.
Program with_check(Program program, const std::string& name) {
  if (!name.empty())
    program.check = static_cast<Check>(std::ranges::find(kCheckNames, name) - kCheckNames.begin());
  else if (program.seed % 4 == 1)
    program.check = Check::Forward;
  else if (program.seed % 8 == 2)
    program.check = static_cast<Check>(static_cast<std::uint64_t>(Check::ForwardOverForward) + program.seed / 8 % 4);
  // The bounds on second derivatives are too wide for single precision.
  program.is_float = program.is_float && program.check <= Check::Forward;
  return program;
}

const char* describe(Outcome outcome) {
  switch (outcome) {
    case Outcome::Right: return "right";
    case Outcome::Inconclusive: return "inconclusive";
    case Outcome::Mismatch: return "mismatch";
    case Outcome::Exception: return "exception";
    case Outcome::Crash: return "crash";
    case Outcome::CompileError: return "compile error";
    case Outcome::CompilerCrash: return "compiler crash";
  }
  return "";
}

class Campaign {
 public:
  explicit Campaign(const Options& options)
      : work_(fs::absolute(options.at("--work"))),
        bench_(fs::absolute(options.at("--bin")), work_),
        shrinks_left_(std::stoul(options.at("--shrink"))) {}

  void check(const std::vector<Program>& programs, const Configuration& configuration) {
    const std::vector<Verdict> verdicts = bench_.judge(programs, configuration);
    for (std::size_t i = 0; i < programs.size(); ++i) {
      ++counts_[configuration.name][verdicts[i].outcome];
      if (verdicts[i].is_fault() && failed_.insert(programs[i].seed).second)
        report({programs[i], verdicts[i]}, configuration);
    }
  }

  void print_counts() const {
    for (const auto& [name, counts] : counts_) {
      std::cout << "  " << name << ":";
      for (const auto& [outcome, count] : counts) std::cout << " " << count << " " << describe(outcome) << ";";
    }
    std::cout << '\n' << std::flush;
  }

  bool passed() const { return failed_.empty(); }

 private:
  void report(Fault fault, const Configuration& configuration) {
    if (shrinks_left_ > 0) {
      --shrinks_left_;
      fault = shrink(fault, bench_, configuration);
    }
    const std::string seed = std::to_string(fault.program.seed);
    const std::string summary = "--seed " + seed + " --only " + configuration.name + " --also " +
                                kCheckNames.at(static_cast<std::size_t>(fault.program.check)) + ": " +
                                describe(fault.verdict.outcome) + ": " + fault.verdict.detail;
    const fs::path path = work_ / ("fault_" + seed + ".cpp");
    Bench::save(fault.program, summary, path);
    std::cout << "FAIL " << summary << "\n  " << path.string() << '\n' << std::flush;
  }

  fs::path work_;
  Bench bench_;
  std::size_t shrinks_left_;
  std::map<std::string, std::map<Outcome, std::size_t>> counts_;
  std::set<std::uint64_t> failed_;
};

bool run(const Options& options) {
  const Grammar grammar = read_grammar(EBB_FUZZ_SOURCES "/grammars");
  const std::uint64_t first = std::stoull(options.at("--seed"));
  const std::uint64_t count = std::stoull(options.at("--count"));
  const std::uint64_t batch_size = std::max(1ULL, std::stoull(options.at("--batch")));
  const std::string& only = options.at("--only");
  Campaign campaign(options);
  for (std::uint64_t done = 0, batch = 1; done < count; ++batch) {
    std::vector<Program> programs;
    while (done < count && programs.size() < batch_size)
      programs.push_back(with_check(generate(grammar, options.at("--rule"), first + done++), options.at("--also")));
    for (const Configuration& configuration : configurations())
      if (only.empty() ? batch % configuration.period == 0 : only == configuration.name)
        campaign.check(programs, configuration);
    std::cout << done << " programs.";
    campaign.print_counts();
  }
  return campaign.passed();
}

}  // namespace
}  // namespace fuzz

int main(int argc, char** argv) try {
  const std::optional<fuzz::Options> options = fuzz::parse({argv + 1, argv + argc});
  if (options) return fuzz::run(*options) ? 0 : 1;
  std::cerr << fuzz::kUsage;
  return 2;
} catch (const std::exception& error) {
  std::cerr << "ebb_fuzz: " << error.what() << '\n';
  return 2;
}
