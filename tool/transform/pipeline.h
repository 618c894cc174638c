// The order of the passes, from the front end's IR to sweeps that are ready to be written out.
#pragma once

#include "analysis/memory/repeatable.h"
#include "transform/compilation.h"

namespace ebb::transform {

class Pipeline {
 public:
  Pipeline(ir::Program& program, const Options& options, DescribeSite describe)
      : preparation_(program, options), describe_(std::move(describe)) {}

  Derivative differentiate(const Request& request);
  /// The same for all forms of one request.
  analysis::Repeatability repeatability(const Request& request);

  const ir::Function& prepared(const ir::Function& function) { return preparation_.prepared(function); }

 private:
  Compilation start(const Request& request);

  Preparation preparation_;
  DescribeSite describe_;
};

}  // namespace ebb::transform
