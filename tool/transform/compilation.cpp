#include "transform/compilation.h"

namespace ebb::transform {

Compilation::Compilation(const Request& asked, Preparation& shared, ir::Module::Source source, DescribeSite describer)
    : request(asked),
      preparation(shared),
      describe(std::move(describer)),
      module(shared.program(), *asked.entry, std::move(source)),
      analyses(module, shared.options().optimise) {
  module.mode = request.mode;
  module.form = request.form;
  module.form.width = 1;  // Until the analyses allow more.
  module.parameters = request.parameters;
  module.has_regions = request.has_regions;
}

void Compilation::run(const Pass& pass, bool verifies) {
  const bool is_watched = verifies || options().print_ir;
  // Held, so that no new body can have the address of an old one.
  llvm::DenseMap<const ir::Function*, std::shared_ptr<const ir::Body>> before;
  if (is_watched)
    for (const ir::Function* function : functions()) before[function] = function->definition;
  pass.run(*this);
  analyses.invalidate();
  if (!is_watched) return;
  for (const ir::Function* function : functions())
    if (before.lookup(function) != function->definition) preparation.after(pass.name, *function);
}

}  // namespace ebb::transform
