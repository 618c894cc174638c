#include "frontend/deduction.h"

#include "frontend/native.h"

namespace ebb::frontend {

using namespace clang;

namespace {

bool takes(const FunctionDecl& function, llvm::ArrayRef<QualType> parameters) {
  return llvm::equal(Signature::of(function).parameters, parameters,
                     [](QualType a, QualType b) { return passed(a) == passed(b); });
}

}  // namespace

QualType passed(QualType type) {
  type = type.getCanonicalType();
  if (type->isLValueReferenceType() && type->getPointeeType().isConstQualified()) type = type->getPointeeType();
  return type.getUnqualifiedType();
}

FunctionDecl* specialise(Sema& sema, NamedDecl* candidate, llvm::ArrayRef<QualType> parameters,
                         const TemplateArgumentList* fallback) {
  auto* pattern = dyn_cast<FunctionTemplateDecl>(candidate);
  if (pattern == nullptr) {
    auto* function = dyn_cast<FunctionDecl>(candidate);
    return function != nullptr && takes(*function, parameters) ? function : nullptr;
  }
  const SourceLocation at = candidate->getLocation();
  const auto* method = dyn_cast<CXXMethodDecl>(pattern->getTemplatedDecl());
  llvm::SmallVector<Expr*> arguments;
  for (const QualType type :
       parameters.drop_front(method != nullptr && method->isInstance() && !parameters.empty() ? 1 : 0))
    arguments.push_back(new (sema.Context) OpaqueValueExpr(at, type.getNonReferenceType(),
                                                           type->isRValueReferenceType() ? VK_XValue : VK_LValue));
  const auto deduce = [&](TemplateArgumentListInfo* given) {
    FunctionDecl* instance = nullptr;
    const auto result = compatible::deduce(sema, pattern, given, arguments, instance);
    return result == TemplateDeductionResult::Success && takes(*instance, parameters) ? instance : nullptr;
  };
  if (FunctionDecl* instance = deduce(nullptr); instance != nullptr || fallback == nullptr) return instance;
  // Template arguments that the parameters do not reveal are those of the function that the rule is for.
  TemplateArgumentListInfo given;
  for (const TemplateArgument& argument : fallback->asArray())
    if (argument.getKind() != TemplateArgument::Pack)
      given.addArgument(sema.getTrivialTemplateArgumentLoc(argument, {}, at));
  return deduce(&given);
}

}  // namespace ebb::frontend
