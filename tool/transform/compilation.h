// One request on its way through the passes.
#pragma once

#include "analysis/analyses.h"
#include "transform/forms/check_finite.h"
#include "transform/prepare/preparation.h"
#include "transform/request.h"

namespace ebb::transform {

class Compilation;

struct Pass {
  llvm::StringLiteral name;
  void (*run)(Compilation&);
};

/// In passes.cpp.
llvm::ArrayRef<Pass> all_passes();
const Pass* find_pass(llvm::StringRef name);

class Compilation {
 public:
  Compilation(const Request& asked, Preparation& shared, ir::Module::Source source, DescribeSite describer);
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation() = default;

  /// The functions that it changes are verified with `verifies`, and always if they are printed.
  void run(const Pass& pass, bool verifies);

  /// What passes work on: the module's functions, and after linearisation the derivative's.
  std::vector<ir::Function*> functions() { return sweeps.empty() ? module.functions() : sweeps; }
  ir::Program& program() const { return preparation.program(); }
  const Options& options() const { return preparation.options(); }

  const Request& request;
  Preparation& preparation;
  DescribeSite describe;
  ir::Module module;
  /// Of the module, so they serve only until linearisation.
  analysis::Analyses analyses;
  std::vector<ir::Function*> sweeps;
  Derivative derivative;
  bool can_trace = false;
};

}  // namespace ebb::transform
