// The main program of a batch. Prints a line for each program: its number, its outcome, and what went wrong.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <span>

#include "trial.h"

namespace fuzz {
namespace {

constexpr rlimit kProcessorSeconds{3, 4};

template <class Kind>
std::map<int, Kind>& builds() {
  static std::map<int, Kind> all;
  return all;
}

void print(int program, const Verdict& verdict) {
  std::printf("%d %d %s\n", program, static_cast<int>(verdict.outcome), verdict.detail.c_str());
  std::fflush(stdout);
}

// The trials share one process, so each meets whatever the one before left in Ebb's workspace.
template <template <class> class Kind, class R>
Verdict check(int program, const Kind<R>& subject) {
  Outcome best = Outcome::Inconclusive;
  for (int trial = 0; trial < Kind<R>::kTrials; ++trial) {
    Verdict verdict = run_trial(trial, subject, builds<Kind<Dual>>().at(program));
    if (verdict.is_fault()) return verdict;
    if (verdict.outcome == Outcome::Right) best = Outcome::Right;
  }
  return {best, ""};
}

// Each program has a process of its own, so that a crash is laid at the right door.
template <class Kind>
void check_all(std::span<char*> untied) {
  for (const auto& [program, subject] : builds<Kind>()) {
    const pid_t child = fork();
    if (child == 0) {
      setrlimit(RLIMIT_CPU, &kProcessorSeconds);
      if (std::ranges::count(untied, std::to_string(program)) > 0) avoid_ties();
      print(program, check(program, subject));
      _exit(0);
    }
    int status = 1;
    if (child > 0) waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == kTooLong)
      print(program, {Outcome::Inconclusive, ""});
    else if (status != 0)
      print(program, {Outcome::Crash, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exits"});
  }
}

}  // namespace

template <class Kind>
bool enrol(int program, const Kind& build) {
  return builds<Kind>().emplace(program, build).second;
}

template bool enrol(int, const Build<float>&);
template bool enrol(int, const Build<double>&);
template bool enrol(int, const Build<Dual>&);
template bool enrol(int, const ModelBuild<float>&);
template bool enrol(int, const ModelBuild<double>&);
template bool enrol(int, const ModelBuild<Dual>&);

}  // namespace fuzz

// The arguments are the programs in which Ebb has said that it treats a tie otherwise than by its lone rules.
int main(int argc, char** argv) {
  const std::span<char*> untied(argv + 1, argv + argc);
  fuzz::check_all<fuzz::Build<float>>(untied);
  fuzz::check_all<fuzz::Build<double>>(untied);
  fuzz::check_all<fuzz::ModelBuild<float>>(untied);
  fuzz::check_all<fuzz::ModelBuild<double>>(untied);
}
