#include "transform/prepare/raise_refusals.h"

#include <set>

#include "ir/cloner.h"
#include "llvm/ADT/StringExtras.h"

namespace ebb::transform {
namespace {

using namespace ir;

bool is_refused(const Op& op, const analysis::Activity& activity) {
  return ir::is_opaque_call(op) && op.attributes.callee->refusal() != nullptr &&
         op.attributes.callee->refusal()->at_run_time && activity.must_throw(op);
}

using Lines = std::set<std::string>;

// What has no line of the user's, as in a dispatcher that is not inlined, has those of the calls that lead to it.
void add_lines(Module& module, const DescribeSite& describe, const Function& function, const Op& op, Lines& lines,
               llvm::DenseSet<const Function*>& seen) {
  if (const std::string line = line_of(describe, op, /*shows_code=*/false); !line.empty())
    return (void)lines.insert(line);
  if (!seen.insert(&function).second) return;
  for (const Function* caller : module.functions())
    walk_forward(caller->body(), [&](const Op& call) {
      if (calls_body(call) && &module.version(*call.attributes.callee) == &function)
        add_lines(module, describe, *caller, call, lines, seen);
    });
}

/// How the message of each refused call begins.
using Messages = llvm::DenseMap<const Op*, std::string>;

class Raiser : public Cloner {
 public:
  Raiser(Builder& builder, const Messages& messages) : Cloner(builder), messages_(messages) {}

 private:
  void visit(const Op& op) override {
    const auto start = messages_.find(&op);
    if (start == messages_.end()) return Cloner::visit(op);
    const Function& callee = *op.attributes.callee;
    const std::string& reason = callee.refusal()->reason;
    for (const auto [operand, reach] : llvm::zip(op.operands, callee.native->parameters))
      if (reach.is_dispatched)
        return (void)b_.call({Intrinsic::RaiseNamingClass,
                              {start->second + "'" + callee.name + "' is called on an object of ", ": " + reason}},
                             {b_.load(Scalar::U64, (*this)[operand], {.punned = true})});
    b_.call({Intrinsic::RaiseWith, {std::string("LogicError"), start->second + reason}}, {});
  }

  const Messages& messages_;
};

}  // namespace

std::vector<analysis::Problem> find_certain_refusals(const Function& entry, const analysis::Activity& activity) {
  std::vector<analysis::Problem> problems;
  for (const Op* op : entry.body().ops)
    if (is_refused(*op, activity))
      problems.emplace_back(analysis::Problem{{}, op->attributes.callee->refusal()->reason}).add(op->site);
  return problems;
}

std::vector<Function*> raise_refusals(Module& module, const analysis::Activity& activity,
                                      const DescribeSite& describe) {
  llvm::MapVector<Function*, Messages> refused;
  for (Function* function : module.functions())
    walk_forward(function->body(), [&](const Op& op) {
      if (!is_refused(op, activity)) return;
      Lines lines;
      llvm::DenseSet<const Function*> seen;
      add_lines(module, describe, *function, op, lines, seen);
      refused[function][&op] = "ebb: " + llvm::join(lines, " or ") + (lines.empty() ? "" : ": ");
    });
  for (const auto& [function, messages] : refused)
    rewrite<Raiser>(module.program(), *function, /*hoist=*/false, messages);
  const auto changed = llvm::make_first_range(refused);
  return {changed.begin(), changed.end()};
}

}  // namespace ebb::transform
