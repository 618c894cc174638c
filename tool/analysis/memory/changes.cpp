#include "analysis/memory/changes.h"

namespace ebb::analysis {
namespace {

using ir::Kind;

// A vector grows by moving the pointer to its end.
bool may_write_pointer(const ir::Op& op) {
  if (op.is(Kind::Store)) return accessed_type(op).is_pointer() || op.attributes.raw_bits;
  return op.attributes.layout == nullptr || op.attributes.layout->holds_pointers;
}

}  // namespace

Changes::Changes(ir::Module& module, const ModRef& mod_ref) {
  const PointsTo& points_to = mod_ref.points_to();
  // The result stands for the regions.
  std::uint64_t plain = 1;
  for (const auto [i, parameter] : llvm::enumerate(module.parameters))
    if (parameter.role == ir::Role::Plain) plain |= std::uint64_t{1} << detail::place_of_changes(i);
  for (const ir::Function* function : module.functions()) {
    ir::walk_forward(function->body(), [&](const ir::Op& op) {
      if (ir::calls_body(op)) return;
      const Contents written = mod_ref.of(op).written;
      for (const ObjectId id : written.objects()) {
        const std::uint64_t change = written.others.test(id) && may_write_pointer(op)
                                         ? detail::kIsWritten | detail::kIsResized
                                     : written.floats.test(id) ? detail::kIsWritten
                                                               : 0;
        if (points_to[id].role == ir::Role::Active)
          bits_ |= change << detail::place_of_changes(points_to[id].parameter);
        if (points_to[id].is_unbounded() && change != 0) bits_ |= plain;
      }
    });
  }
}

}  // namespace ebb::analysis
