// A mark is kept as a SwiftAttrAttr, which is inherited, instantiated and serialised but has no effect on code, unlike
// AnnotateAttr. Marked functions are also listed in implicit EmptyDecls, which spares a search of the whole AST.
#include "frontend/attributes.h"

#include <array>

namespace ebb::frontend {
namespace {

using namespace clang;

constexpr std::array<llvm::StringLiteral, 6> kNames{"ebb.differentiable", "ebb.no_derivative", "ebb.accessor",
                                                    "ebb.derivative_of",  "ebb.stands_for",    "ebb.refuses"};
constexpr unsigned kMostTargets = 15;

llvm::StringRef name_of(Mark mark) { return kNames[static_cast<std::size_t>(mark)]; }

std::optional<Mark> mark_named(llvm::StringRef name) {
  const auto* found = llvm::find(kNames, name);
  return found == kNames.end() ? std::nullopt : std::optional(static_cast<Mark>(found - kNames.begin()));
}

Mark mark_of(const ParsedAttr& attribute) {
  return mark_named(("ebb." + attribute.getAttrName()->getName()).str()).value_or(Mark::Differentiable);
}

bool carries(const Decl* declaration, Mark mark) {
  return llvm::any_of(declaration->specific_attrs<SwiftAttrAttr>(),
                      [&](const SwiftAttrAttr* attribute) { return attribute->getAttribute() == name_of(mark); });
}

// A lone identifier reaches a plugin unresolved; anything else arrives as an expression.
Expr* argument(Sema& sema, const ParsedAttr& attribute, unsigned index) {
  if (attribute.isArgExpr(index)) return attribute.getArgAsExpr(index);
  const DeclarationNameInfo name = compatible::name_of(*attribute.getArgAsIdent(index));
  LookupResult found(sema, name, Sema::LookupOrdinaryName);
  if (!sema.LookupName(found, sema.getCurScope())) {
    sema.Diag(name.getLoc(), diag::err_undeclared_var_use) << name.getName();
    return nullptr;
  }
  const EnterExpressionEvaluationContext unevaluated(sema, Sema::ExpressionEvaluationContext::Unevaluated);
  return sema.BuildDeclarationNameExpr(CXXScopeSpec(), found, false).get();
}

void list_function(Sema& sema, FunctionDecl* function, const ParsedAttr& attribute) {
  ASTContext& context = sema.Context;
  llvm::SmallVector<Expr*> arguments{
      DeclRefExpr::Create(context, {}, {}, function, false, function->getLocation(), context.VoidTy, VK_PRValue)};
  for (unsigned i = 0; i < attribute.getNumArgs(); ++i)
    if (Expr* target = argument(sema, attribute, i)) arguments.push_back(target);
  auto* entry = EmptyDecl::Create(context, context.getTranslationUnitDecl(), attribute.getLoc());
  entry->setImplicit();
  entry->addAttr(
      AnnotateAttr::CreateImplicit(context, name_of(mark_of(attribute)), arguments.data(), arguments.size()));
  context.getTranslationUnitDecl()->addDecl(entry);
}

bool can_be_accessor(const FunctionDecl& function) {
  const auto is_floating = [](const ParmVarDecl* parameter) { return parameter->getType()->isFloatingType(); };
  const QualType result = function.getReturnType();
  return (compatible::is_pointer_or_reference(result) || result->isIntegralOrEnumerationType()) &&
         llvm::none_of(function.parameters(), is_floating);
}

class Attributes : public ParsedAttrInfo {
 public:
  Attributes() {
    constexpr auto kSyntax = ParsedAttr::AS_CXX11;
    // Clang parses the arguments of a scoped attribute only if it also knows the bare name.
    static constexpr std::array<Spelling, 11> kSpellings{{{kSyntax, "differentiable"},
                                                          {kSyntax, "ebb::differentiable"},
                                                          {kSyntax, "no_derivative"},
                                                          {kSyntax, "ebb::no_derivative"},
                                                          {kSyntax, "ebb::accessor"},
                                                          {kSyntax, "derivative_of"},
                                                          {kSyntax, "ebb::derivative_of"},
                                                          {kSyntax, "stands_for"},
                                                          {kSyntax, "ebb::stands_for"},
                                                          {kSyntax, "refuses"},
                                                          {kSyntax, "ebb::refuses"}}};
    Spellings = kSpellings;
    OptArgs = kMostTargets;
  }

  bool diagAppertainsToDecl(Sema& sema, const ParsedAttr& attribute, const Decl* declaration) const override {
    const Mark mark = mark_of(attribute);
    const auto reject = [&](const char* rule) {
      sema.Diag(attribute.getLoc(), sema.Diags.getCustomDiagID(DiagnosticsEngine::Error, "%0 %1")) << attribute << rule;
      return false;
    };
    if (mark == Mark::NoDerivative && !isa<FunctionDecl, ParmVarDecl, FieldDecl>(declaration))
      return reject("applies to functions, parameters and fields; for a variable, use 'ebb::without_derivative'");
    if (mark != Mark::NoDerivative && !isa<FunctionDecl>(declaration)) return reject("applies only to functions");
    if (mark == Mark::Accessor && !can_be_accessor(*cast<FunctionDecl>(declaration)))
      return reject("is for a function that gives a pointer, a reference or an integer, and takes no floating value");
    const auto is_text = [&](unsigned i) {
      return attribute.isArgExpr(i) && isa<StringLiteral>(attribute.getArgAsExpr(i));
    };
    if (mark > Mark::DerivativeOf && !llvm::all_of(llvm::seq(attribute.getNumArgs()), is_text))
      return reject("takes string literals");
    if (mark == Mark::Refuses)
      return attribute.getNumArgs() > 1 || reject("must give a cure, and then name a function");
    if (mark >= Mark::DerivativeOf) return attribute.getNumArgs() > 0 || reject("must name a function");
    return attribute.getNumArgs() == 0 || reject("takes no arguments");
  }

  AttrHandling handleDeclAttribute(Sema& sema, Decl* declaration, const ParsedAttr& attribute) const override {
    declaration->addAttr(
        SwiftAttrAttr::CreateImplicit(sema.Context, name_of(mark_of(attribute)), attribute.getRange()));
    if (auto* function = dyn_cast<FunctionDecl>(declaration)) list_function(sema, function, attribute);
    return AttributeApplied;
  }
};

const ParsedAttrInfoRegistry::Add<Attributes> kRegistration("ebb", "Ebb's attributes");

}  // namespace

bool has_mark(const Decl* declaration, Mark mark) {
  const auto* parameter = dyn_cast<ParmVarDecl>(declaration);
  const auto* function =
      dyn_cast<FunctionDecl>(parameter != nullptr ? cast<Decl>(parameter->getDeclContext()) : declaration);
  if (function == nullptr) return carries(declaration, mark);
  return llvm::any_of(function->redecls(), [&](const FunctionDecl* other) {
    if (parameter == nullptr) return carries(other, mark);
    const unsigned index = parameter->getFunctionScopeIndex();
    return index < other->getNumParams() && carries(other->getParamDecl(index), mark);
  });
}

std::vector<MarkedFunction> marked_functions(ASTContext& context) {
  std::vector<MarkedFunction> found;
  for (Decl* declaration : context.getTranslationUnitDecl()->decls()) {
    const auto* entry = isa<EmptyDecl>(declaration) ? declaration->getAttr<AnnotateAttr>() : nullptr;
    const auto mark = entry != nullptr ? mark_named(entry->getAnnotation()) : std::nullopt;
    if (!mark) continue;
    auto* function = cast<FunctionDecl>(cast<DeclRefExpr>(*entry->args_begin())->getDecl());
    found.push_back({*mark, function, declaration->getLocation(), {entry->args_begin() + 1, entry->args_end()}});
  }
  return found;
}

}  // namespace ebb::frontend
