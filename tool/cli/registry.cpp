#include "cli/registry.h"

#include <set>

#include "frontend/attributes.h"
#include "llvm/ADT/StringExtras.h"

namespace ebb::cli {
namespace {

using namespace clang;

std::string name_of(const Expr& target, const PrintingPolicy& policy) {
  const Expr* named = target.IgnoreParenCasts();
  if (const auto* address = dyn_cast<UnaryOperator>(named)) named = address->getSubExpr();
  if (const auto* reference = dyn_cast<DeclRefExpr>(named)) return reference->getDecl()->getQualifiedNameAsString();
  std::string name;
  llvm::raw_string_ostream out(name);
  named->printPretty(out, nullptr, policy);
  return llvm::StringRef(name).ltrim(':').str();
}

std::string parameters_of(const FunctionDecl& rule, const PrintingPolicy& policy) {
  const auto types = llvm::map_to_vector(
      rule.parameters(), [&](const ParmVarDecl* parameter) { return parameter->getType().getAsString(policy); });
  return "(" + llvm::join(types, ", ") + ")";
}

}  // namespace

Words own_registry(const Installation& installation) {
  return {installation.include_path + "/ebb/tensor.h"};  // It includes ebb.h.
}

llvm::Error list_rules(llvm::ArrayRef<Source> sources, const Installation& installation) {
  std::set<std::pair<std::string, std::string>> lines;
  const auto collect = [&](Sema& sema) {
    ASTContext& context = sema.Context;
    for (const frontend::MarkedFunction& entry : frontend::marked_functions(context)) {
      const PresumedLoc place = context.getSourceManager().getPresumedLoc(entry.location);
      llvm::StringRef file = place.getFilename();
      file.consume_front(installation.include_path + "/");
      for (const Expr* target : entry.targets)
        lines.emplace(
            name_of(*target, context.getPrintingPolicy()) + parameters_of(*entry.function, context.getPrintingPolicy()),
            (file + ":" + llvm::Twine(place.getLine())).str());
    }
  };
  for (const Source& source : sources) {
    auto whole = with_library_rules(source);
    if (!whole) return whole.takeError();
    if (llvm::Error error = with_ast(*whole, collect)) return error;
  }
  for (const auto& [function, place] : lines) llvm::outs() << llvm::formatv("{0,-60}  {1}\n", function, place);
  return llvm::Error::success();
}

}  // namespace ebb::cli
