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
  --only NAME        one configuration for every batch: plugin, unoptimised, sanitised, native, vectors or cli
  --check NAME       one check for every program, of those below
  --rule NAME        where the grammar starts, in place of the check's rule: for arrays, general, kernel or stepping
  --shrink N         how many faults to shrink (3)
  --bin FOLDER       where ebb and ebb++ are, which may be in the build of another version
  --work FOLDER      where to compile, and to leave the programs that fail
)";

using Options = std::map<std::string, std::string>;

std::optional<Options> parse(std::span<char*> arguments) {
  Options options{{"--seed", "0"},   {"--count", "10000"},    {"--batch", "100"},        {"--rule", ""}, {"--only", ""},
                  {"--shrink", "3"}, {"--bin", EBB_FUZZ_BIN}, {"--work", EBB_FUZZ_WORK}, {"--check", ""}};
  for (std::size_t i = 0; i < arguments.size(); i += 2) {
    if (!options.contains(arguments[i]) || i + 1 == arguments.size()) return std::nullopt;
    options[arguments[i]] = arguments[i + 1];
  }
  return options;
}

/// The entry of that name; or with no name, one by weight. Multiples of the golden ratio spread evenly, so any run of
/// numbers gets each entry about as often as it should.
template <class Entry>
const Entry& choose(const std::vector<Entry>& entries, const std::string& name, std::uint64_t number) {
  if (!name.empty()) {
    const auto named = std::ranges::find(entries, name, &Entry::name);
    if (named == entries.end()) throw std::runtime_error("there is no '" + name + "'; see --help");
    return *named;
  }
  std::uint64_t total = 0;
  for (const Entry& entry : entries) total += entry.weight;
  std::uint64_t place = (number * 0x9e3779b97f4a7c15 >> 32U) * total >> 32U;
  auto entry = entries.begin();
  for (; place >= entry->weight; ++entry) place -= entry->weight;
  return *entry;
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
    const std::string summary = "--seed " + seed + " --only " + configuration.name + " --check " +
                                fault.program.check->name + ": " + describe(fault.verdict.outcome) + ": " +
                                fault.verdict.detail;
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
  Campaign campaign(options);
  for (std::uint64_t done = 0; done < count;) {
    const Configuration& configuration = choose(configurations(), options.at("--only"), (first + done) / batch_size);
    std::vector<Program> programs;
    for (; done < count && programs.size() < batch_size; ++done) {
      const Check& check = choose(checks(), options.at("--check"), first + done);
      const std::string& rule = options.at("--rule").empty() ? check.rule : options.at("--rule");
      programs.push_back(generate(grammar, rule, check, first + done));
    }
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
  std::cerr << fuzz::kUsage << "\nThe checks are:\n";
  for (const fuzz::Check& check : fuzz::checks()) std::cerr << "  " << check.name << '\n';
  return 2;
} catch (const std::exception& error) {
  std::cerr << "ebb_fuzz: " << error.what() << '\n';
  return 2;
}
