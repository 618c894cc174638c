#include "emit/emitter.h"

#include "emit/intrinsics.h"
#include "llvm/ADT/StringExtras.h"

namespace ebb::emit {

using namespace ir;

std::optional<std::string> Emitter::native_text(const Op& op) {
  const Function* callee = op.attributes.callee;
  if (callee != nullptr && callee->intrinsic) return spell(*callee, op.operands);
  const bool is_address = op.is(Kind::Address);
  const auto [entry, is_new] = native_texts_.try_emplace(
      {callee != nullptr ? static_cast<const void*>(callee) : op.attributes.global, is_address});
  std::optional<std::string>& text = entry->second;
  if (!is_new || (callee != nullptr && !callee->native)) return text;
  if (is_address) return text = host_.spell_address(op);
  text = host_.spell_call(*callee);
  if (text && callee->native->catches) text = "catching([&] { return " + *text + "; })";
  return text;
}

bool Emitter::is_address_of_copy(const Op& op) {
  return op.is(Kind::Address) && op.attributes.callee != nullptr &&
         native_text(op).value_or("").find("$0") != std::string::npos;
}

const Block& Emitter::body_of(const Function& function) const {
  return (function.native ? host_.prepared(function) : function).body();
}

void Emitter::reach(const Function& function, std::vector<const Function*>& order,
                    std::vector<analysis::Problem>& problems) {
  if (names_of_.contains(&function)) return;
  names_of_[&function] =
      function.exported ? function.name : names_.take(function.name + (function.native ? "_copy" : ""));
  if (function.has_body()) {
    walk(body_of(function), [&](const Op& op) {
      const Function* callee = op.attributes.callee;
      if (is_address_of_copy(op)) reach(*callee, order, problems);
      if ((callee == nullptr && op.attributes.global == nullptr) || native_text(op)) return;
      if (op.is(Kind::Call) && (callee->has_body() || callee->exported)) return reach(*callee, order, problems);
      analysis::Problem& problem = problems.emplace_back();
      if (callee != nullptr && callee->refusal() != nullptr) {
        problem.reason = callee->refusal()->reason;
        problem.add(callee->refusal()->site);
      } else {
        problem.reason = "generated code cannot name '" +
                         (callee != nullptr ? callee->name : op.attributes.global->name) +
                         "'; make it public, and move the types that it uses out of any function";
      }
      problem.add(op.site);
    });
  }
  order.push_back(&function);
}

std::string Emitter::signature(const Function& function, llvm::ArrayRef<std::string> names) const {
  std::vector<std::string> parameters;
  // A copy of a function that is not active needs no sweep.
  const std::string sweep = function.is_in_team ? "ThreadSweep&" : "Sweep&";
  if (!function.native) parameters.push_back(names.empty() ? sweep : "[[maybe_unused]] " + sweep + " sweep");
  const auto add = [&](const std::string& type) {
    parameters.push_back(names.size() <= 1 ? type : type + " " + (names = names.drop_front()).front());
  };
  for (const Type type : function.parameters) add(type.spelling().str());
  for (const Type type : llvm::drop_begin(function.results, function.results.empty() ? 0 : 1))
    add(type.spelling().str() + "&");
  // A Sweep that is the host's is only ever used there.
  const bool is_template = !spaces_.empty() && !function.native;
  return (is_template ? "#pragma nv_exec_check_disable\ntemplate <class Sweep>\n" : "") +
         ((function.exported ? "extern \"C\" " : "static ") + spaces_).str() +
         (function.results.empty() ? "void" : function.results.front().spelling().str()) + " " + name_of(function) +
         "(" + llvm::join(parameters, ", ") + ")";
}

std::string Emitter::emit(llvm::ArrayRef<const Function*> functions, std::vector<analysis::Problem>& problems,
                          llvm::StringRef spaces) {
  spaces_ = spaces;
  std::vector<const Function*> order;
  for (const Function* function : functions) reach(*function, order, problems);
  if (!problems.empty()) {
    for (const Function* function : order) names_of_.erase(function);
    return {};
  }
  std::string text;
  for (const Function* function : order)
    if (function->exported || !llvm::is_contained(functions, function)) text += signature(*function) + ";\n";
  for (const Function* function : order)
    if (function->has_body()) text += (text.empty() ? "" : "\n") + write_function(*this, *function);
  return text;
}

}  // namespace ebb::emit
