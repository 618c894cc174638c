#include "bench.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <regex>
#include <sstream>
#include <stdexcept>

namespace fuzz {
namespace {

namespace fs = std::filesystem;

const std::string kSanitizers = " -fsanitize=address,undefined -fno-sanitize-recover=all";

std::string quote(const fs::path& path) {
  return "'" + std::regex_replace(path.string(), std::regex("'"), "'\\''") + "'";
}

// With so small a tape, short loops take checkpoints.
const std::string kCommonFlags =
    " -std=c++17 -w -DEBB_CACHED_TAPE_BYTES=4000 -I" + quote(EBB_FUZZ_SOURCES "/harness") + " ";

std::string read(const fs::path& path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }

// It fills exactly one line, so the line of an error tells the program.
std::string wrap(const Program& program, std::size_t number, bool is_oracle) {
  const std::string real = program.is_float ? "float" : "double";
  std::ostringstream text;
  text << "namespace " << (is_oracle ? "oracle" : "program") << number << " { using namespace fuzz::math; "
       << "using R = " << (is_oracle ? "fuzz::Dual" : real) << "; using Wide = " << (is_oracle ? "R" : "double") << "; "
       << "constexpr unsigned kVariant = " << program.variant << "; " << program.source()
       << " const bool enrolled = fuzz::enrol(" << number << ", "
       << (is_oracle ? program.check->oracle : program.check->subject) << "); }\n";
  return text.str();
}

const std::string kSubjectsHeading = "#include \"model_operators.h\"\n";
constexpr std::string_view kSubjects = "subjects.cpp:";
constexpr std::string_view kTieRemark = "remark: at a tie";
constexpr std::size_t kFirstProgramLine = 2;
constexpr const char* kDocumentedLimit = "a derivative of a derivative cannot go through a copy of raw bytes";

std::string first_error(const std::string& log) {
  std::smatch match;
  return std::regex_search(log, match, std::regex("(error|ERROR): .*(\n.*){0,6}")) ? match.str() : log.substr(0, 400);
}

}  // namespace

const std::vector<Configuration>& configurations() {
  static const std::vector<Configuration> all = {
      {"plugin", 6, "-O0"},
      {"sanitised", 2, "-O0" + kSanitizers},
      {"unoptimised", 3, "-O0 -fplugin-arg-ebb-no-optimise"},
      {"vectors", 3, "-O0 -march=native"},
      {"native", 1, "-O2 -march=native"},
      {"cli", 1, "-O1", true},
  };
  return all;
}

struct Bench::Job {
  std::span<const Program> programs;
  const Configuration& configuration;
  std::vector<Verdict> verdicts;
};

Bench::Bench(fs::path bin, fs::path work) : bin_(std::move(bin)), work_(std::move(work)) {
  fs::create_directories(work_);
}

bool Bench::shell(const std::string& command) const {
  const std::string line = "cd " + quote(work_) + " && (" + command + ") >log 2>&1";
  return std::system(line.c_str()) == 0;  // NOLINT(bugprone-command-processor): every path in it is quoted
}

void Bench::require(const std::string& command) const {
  if (!shell(command)) throw std::runtime_error("in " + work_.string() + ", " + command + "\n" + read(work_ / "log"));
}

// Parsing the headers would take longer than all the rest of a small batch, and shrinking compiles many of those.
std::string Bench::header_flags(const std::string& name, const std::string& header, const std::string& flags) {
  if (precompiled_.insert(name).second)
    require(quote(bin_ / "ebb++") + kCommonFlags + flags + " -fpch-instantiate-templates -c -xc++-header " +
            quote(EBB_FUZZ_SOURCES "/harness/" + header) + " -o " + name + ".pch");
  return kCommonFlags + flags + " -include-pch " + name + ".pch ";
}

void Bench::compile_oracle(std::span<const Program> programs) {
  std::string source;
  for (std::size_t i = 0; i < programs.size(); ++i) source += wrap(programs[i], i, true);
  if (source == oracle_source_) return;
  oracle_source_ = source;
  std::ofstream(work_ / "oracles.cpp") << source;
  require(quote(bin_ / "ebb++") + header_flags("oracle", "models.h", "-O0") + "-c oracles.cpp");
}

bool Bench::compile_subjects(const Configuration& configuration) {
  const std::string limit = "timeout 600 ";
  if (!configuration.through_cli)
    return shell(limit + quote(bin_ / "ebb++") +
                 header_flags(configuration.name, "model_operators.h", configuration.flags) +
                 "-fplugin-arg-ebb-explain -fno-crash-diagnostics -fno-caret-diagnostics -c subjects.cpp");
  const std::string ebb = quote(bin_ / "ebb");
  const std::string flags = kCommonFlags + configuration.flags;
  return shell(limit + ebb + " generate --explain subjects.cpp -o . --" + flags + " -fno-caret-diagnostics && g++" +
               flags + " -I\"$(" + ebb + " --include-path)\" -c subjects.ebb.cpp -o subjects.o");
}

void Bench::run(Job& job, const std::vector<std::size_t>& compiled) const {
  std::string untied;
  std::ifstream log(work_ / "log");
  for (std::string line; std::getline(log, line);)
    if (const std::size_t file = line.find(kSubjects);
        file != std::string::npos && line.find(kTieRemark) != std::string::npos)
      untied += " " + std::to_string(compiled.at(std::stoul(line.substr(file + kSubjects.size())) - kFirstProgramLine));
  const std::string linker = job.configuration.through_cli ? "g++ " : quote(bin_ / "ebb++") + " -w -fuse-ld=lld ";
  const std::string libraries = "\"$(" + quote(bin_ / "ebb") + " --library-path)\"";
  require(linker + job.configuration.flags + " subjects.o oracles.o " + quote(EBB_FUZZ_HARNESS) + " -L" + libraries +
          " -Wl,-rpath," + libraries + " -lebb_tensor -o batch");
  require("ASAN_OPTIONS=symbolize=0 ./batch" + untied + " >verdicts");
  std::ifstream lines(work_ / "verdicts");
  std::size_t program = 0;
  int outcome = 0;
  for (std::string detail; lines >> program >> outcome && lines.ignore() && std::getline(lines, detail);)
    job.verdicts.at(program) = {static_cast<Outcome>(outcome), detail};
}

// A program that does not compile is found by the line of its error, or failing that by bisection.
void Bench::judge_some(Job& job, std::vector<std::size_t> some) {
  if (some.empty()) return;
  std::string source = kSubjectsHeading;
  for (const std::size_t i : some) source += wrap(job.programs[i], i, false);
  std::ofstream(work_ / "subjects.cpp") << source;
  if (compile_subjects(job.configuration)) return run(job, some);

  const std::string log = read(work_ / "log");
  const std::regex located(R"(subjects\.cpp:(\d+):\d+: error: .*\n.*)");
  for (std::sregex_iterator error(log.begin(), log.end(), located), end; error != end; ++error)
    job.verdicts[some.at(std::stoul(error->str(1)) - kFirstProgramLine)] = {Outcome::CompileError, error->str()};
  const auto is_refused = [&](std::size_t i) {
    Verdict& verdict = job.verdicts[i];
    if (!verdict.is_fault()) return false;
    if (verdict.detail.find(kDocumentedLimit) != std::string::npos) verdict = {};
    return true;
  };
  if (std::erase_if(some, is_refused) > 0) return judge_some(job, some);

  if (some.size() == 1) {
    const bool is_crash = log.find("Stack dump") != std::string::npos || log.find("error") == std::string::npos;
    job.verdicts[some.front()] = {is_crash ? Outcome::CompilerCrash : Outcome::CompileError, first_error(log)};
    return;
  }
  const auto middle = some.begin() + std::ssize(some) / 2;
  judge_some(job, {some.begin(), middle});
  judge_some(job, {middle, some.end()});
}

std::vector<Verdict> Bench::judge(std::span<const Program> programs, const Configuration& configuration) {
  compile_oracle(programs);
  Job job{programs, configuration, std::vector<Verdict>(programs.size())};
  std::vector<std::size_t> all(programs.size());
  std::iota(all.begin(), all.end(), 0);
  judge_some(job, all);
  return job.verdicts;
}

void Bench::save(const Program& program, const std::string& comment, const fs::path& path) {
  std::ofstream(path) << "// " << std::regex_replace(comment, std::regex("\n"), "\n// ") << "\n"
                      << kSubjectsHeading << wrap(program, 0, false);
}

}  // namespace fuzz
