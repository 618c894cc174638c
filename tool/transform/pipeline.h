// The order of the passes, from the front end's IR to sweeps that are ready to be written out.
#pragma once

#include "analysis/changes.h"
#include "analysis/problem.h"
#include "analysis/repeatable.h"
#include "ir/module.h"
#include "llvm/ADT/DenseSet.h"
#include "options.h"
#include "transform/check_finite.h"
#include "transform/constant_calls.h"
#include "transform/transpose.h"

namespace ebb::transform {

struct Request {
  const ir::Function* entry = nullptr;
  std::string name;  ///< What the sweeps are called after.
  ir::Mode mode = ir::Mode::Joint;
  std::vector<ir::Parameter> parameters;
  bool has_regions = false;
  bool check_only = false;
  ir::Form form = {};      ///< Its width is granted only where that is possible.
  bool is_traced = false;  ///< It also asks for a copy that traces dependence.
};

struct Derivative {
  std::vector<analysis::Problem> problems;
  bool depends_on_input = false;
  std::vector<ir::Program::Remark> remarks;
  /// Empty if there are problems, or if only a check was asked for. Forward mode has no reverse sweep.
  Sweeps sweeps;
  ir::Direction direction = ir::Direction::Reverse;
  std::int64_t width = 1;
  analysis::Changes changes = {};
  /// The copy of the last of the sweeps that traces dependence, if there is one, and the bits of its counts.
  const ir::Function* traced = nullptr;
  int traced_bits = 0;
  /// Whether a nested one, whose sweeps take the address of the runtime's Sweep first, needs its arguments' ranges.
  bool looks_up = false;
};

class Pipeline {
 public:
  Pipeline(ir::Program& program, const Options& options, DescribeSite describe)
      : program_(program), options_(options), describe_(std::move(describe)) {}

  Derivative differentiate(const Request& request);
  /// The same for all forms of one request.
  analysis::Repeatability repeatability(const Request& request);

  /// The function with its small callees inlined and its variables promoted. Made once, for all requests.
  const ir::Function& prepared(const ir::Function& function);

 private:
  void clean_up(ir::Function& function);
  const ir::Function& prepared_rule(const ir::Function& wrapper);
  bool inline_active_calls(ir::Module& module, const ir::Form& asked);
  void peel_recursion(ir::Module& module);
  void unfold_recursion(ir::Module& module, ir::Function& function);
  void keep_decisions(ir::Module& module) const;
  void reshape(ir::Module& module);
  void tune(ir::Function& sweep);
  ir::Module expand(const Request& request);
  std::vector<ir::Function*> linearised(ir::Module& module, const Request& request, Derivative& derivative);
  std::vector<ir::Function*> transposed(ir::Module& module, llvm::ArrayRef<ir::Function*> functions, Sweeps& entry);
  void trace(const ir::Form& form, llvm::ArrayRef<ir::Function*> functions, Derivative& derivative);
  void finish(const ir::Form& form, llvm::ArrayRef<ir::Function*> functions, Derivative& derivative);
  void after(llvm::StringRef pass, const ir::Function& function) const;

  ir::Program& program_;
  const Options& options_;
  DescribeSite describe_;
  llvm::DenseMap<const ir::Function*, const ir::Function*> prepared_;
  llvm::DenseSet<const ir::Function*> preparing_;
  ConstantCalls constant_calls_{program_};
};

}  // namespace ebb::transform
