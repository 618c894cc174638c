// Compiles and runs batches of programs. Many share one translation unit, which makes each of them cheap.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <vector>

#include "program_text.h"
#include "verdict.h"

namespace fuzz {

struct Configuration {
  std::string name;
  unsigned weight;  ///< Its share of the batches.
  std::string flags;
  bool through_cli = false;
};

const std::vector<Configuration>& configurations();

class Bench {
 public:
  /// `bin` holds ebb and ebb++. `work` is where the batches' files go.
  Bench(std::filesystem::path bin, std::filesystem::path work);

  /// One verdict for each program.
  std::vector<Verdict> judge(std::span<const Program> programs, const Configuration& configuration);

  /// Writes a file that shows one program's fault when Ebb compiles it, with the harness on the include path.
  static void save(const Program& program, const std::string& comment, const std::filesystem::path& path);

 private:
  struct Job;

  bool shell(const std::string& command) const;
  void require(const std::string& command) const;
  std::string header_flags(const std::string& name, const std::string& header, const std::string& flags);
  void compile_oracle(std::span<const Program> programs);
  bool compile_subjects(const Configuration& configuration);
  void judge_some(Job& job, std::vector<std::size_t> some);
  void run(Job& job, const std::vector<std::size_t>& compiled) const;

  std::filesystem::path bin_;
  std::filesystem::path work_;
  std::set<std::string> precompiled_;
  std::string oracle_source_;
};

}  // namespace fuzz
