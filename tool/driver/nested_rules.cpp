#include "driver/nested_rules.h"

#include "frontend/deduction.h"
#include "frontend/libraries.h"
#include "frontend/structure.h"
#include "frontend/types.h"

namespace ebb::driver {
namespace {

using namespace clang;
using namespace frontend;

bool holds_wholes(QualType type, llvm::SmallPtrSetImpl<const Type*>& seen) {
  type = type.getNonReferenceType()->getPointeeOrArrayElementType()->getCanonicalTypeUnqualified();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || !seen.insert(type.getTypePtr()).second) return false;
  const auto holds = [&](QualType part) { return holds_wholes(part, seen); };
  return holds_only_wholes(type) ||
         llvm::any_of(record->bases(), [&](const CXXBaseSpecifier& base) { return holds(base.getType()); }) ||
         llvm::any_of(record->fields(), [&](const FieldDecl* field) { return holds(field->getType()); });
}

// NestedRule<rule, inputs, Cotangent, Value, Parameters...>
const CXXRecordDecl* application_of(Sema& sema, const Rule& rule, const Signature& signature) {
  ASTContext& context = sema.Context;
  const SourceLocation at = rule.function->getLocation();
  std::uint64_t inputs = 0;
  for (const auto [i, role] : llvm::enumerate(rule.parameters))
    if (role == Rule::Parameter::Differentiable || role == Rule::Parameter::Structured) inputs |= std::uint64_t{1} << i;
  TemplateArgumentListInfo arguments(at, at);
  const auto add = [&](const TemplateArgument& argument, QualType type = {}) {
    arguments.addArgument(sema.getTrivialTemplateArgumentLoc(argument, type, at));
  };
  const QualType pointer = context.getPointerType(rule.function->getType());
  add(TemplateArgument(const_cast<FunctionDecl*>(rule.function), pointer), pointer);
  add(TemplateArgument(context, context.MakeIntValue(inputs, context.UnsignedLongTy), context.UnsignedLongTy));
  const QualType value = signature.result.getUnqualifiedType();
  add(reaches_floats(value) ? value : context.VoidTy);
  add(value);
  for (const QualType type : signature.parameters)
    add(type->isRecordType() ? context.getRValueReferenceType(type.getUnqualifiedType()) : type.getUnqualifiedType());
  const TemplateName name(cast<TemplateDecl>(find_in_runtime(context, "NestedRule")));
  const QualType type = compatible::instance_of(sema, name, at, arguments);
  return !type.isNull() && sema.isCompleteType(at, type) ? type->getAsCXXRecordDecl() : nullptr;
}

}  // namespace

std::optional<transform::RuleBodies> import_bodies_of_rule(Importer& importer, const FunctionDecl& function) {
  const Rule* rule = importer.rules().find(function);
  const Signature signature = Signature::of(function);
  llvm::SmallPtrSet<const Type*, 8> seen;
  const auto has_wholes = [&](QualType type) { return holds_wholes(type, seen); };
  if (rule == nullptr || (is_in_ebb(rule->function) && !has_trait(function, Trait::Nests)) ||
      has_wholes(signature.result) || llvm::any_of(signature.parameters, has_wholes))
    return std::nullopt;
  const auto import = [&](const Rule& own, llvm::StringRef member) -> const ir::Function* {
    const CXXRecordDecl* application = application_of(importer.sema(), own, signature);
    if (application == nullptr) return nullptr;
    const NamedDecl* found = application->lookup(&importer.sema().Context.Idents.get(member)).front();
    return &importer.import(*cast<FunctionDecl>(found));
  };
  transform::RuleBodies bodies;
  bodies.push = import(rule->in_forward_mode(), "push");
  if (rule->has_pullback) {
    bodies.record = import(*rule, "record");
    bodies.pull = import(*rule, "pull");
  }
  return bodies;
}

llvm::SmallVector<QualType> classes_of_rule(const FunctionDecl& rule) {
  const auto* made = dyn_cast_if_present<ClassTemplateSpecializationDecl>(rule.getReturnType()->getAsCXXRecordDecl());
  if (rule.isTemplated() || is_in_ebb(&rule) || made == nullptr || !is_in_ebb(made)) return {};
  llvm::SmallVector<QualType> types = llvm::map_to_vector(Signature::of(rule).parameters, passed);
  if (const TemplateArgument& value = made->getTemplateArgs()[0]; value.getKind() == TemplateArgument::Type)
    types.push_back(value.getAsType());
  llvm::erase_if(types, [](QualType type) {
    return !type->isRecordType() || type->isIncompleteType() || !reaches_floats(type) || find_borrowed(type, true);
  });
  return types;
}

}  // namespace ebb::driver
