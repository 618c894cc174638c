#include "frontend/externals.h"

#include "frontend/vtables.h"

namespace ebb::frontend {
namespace {

using namespace clang;

GlobalDecl as_global(const NamedDecl& declaration) {
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&declaration)) return {constructor, Ctor_Base};
  if (const auto* destructor = dyn_cast<CXXDestructorDecl>(&declaration)) return {destructor, Dtor_Base};
  return &declaration;
}

// A template's instance has its methods only in the files that make such an object.
bool may_have_objects(const CXXRecordDecl& record) {
  const auto is_instantiated = [](const CXXMethodDecl* method) { return method->isVirtual() && method->isDefined(); };
  return !record.isAbstract() && is_constructed(record) &&
         (record.getTemplateInstantiationPattern() == nullptr || llvm::any_of(record.methods(), is_instantiated));
}

}  // namespace

std::string symbol_of(const NamedDecl& declaration) {
  const std::unique_ptr<MangleContext> mangler(declaration.getASTContext().createMangleContext());
  if (!mangler->shouldMangleDeclName(&declaration)) return declaration.getNameAsString();
  std::string symbol;
  llvm::raw_string_ostream out(symbol);
  mangler->mangleName(as_global(declaration), out);
  return symbol;
}

std::string symbol_of(ASTContext& context, QualType type) {
  type = type.getCanonicalType();
  if (type->isFunctionProtoType()) type = context.getFunctionTypeWithExceptionSpec(type, EST_None);
  std::string symbol;
  llvm::raw_string_ostream out(symbol);
  std::unique_ptr<MangleContext>(context.createMangleContext())->mangleCanonicalTypeName(type, out);
  return symbol;
}

std::string symbol_of_class(const CXXRecordDecl& record) {
  return symbol_of(record.getASTContext(), record.getASTContext().getCanonicalTagType(&record));
}

std::string target_of(const NamedDecl& declaration) {
  if (!declaration.isExternallyVisible()) return {};
  const auto* record = dyn_cast<CXXRecordDecl>(&declaration);
  return record != nullptr ? symbol_of_class(*record) : symbol_of(declaration);
}

Externals::Externals(const Survey& survey) {
  for (const FunctionDecl* function : survey.definitions)
    if (function->isExternallyVisible()) functions[symbol_of(*function)] = function;
  for (const CXXRecordDecl* record : survey.polymorphic_classes)
    if (record->isExternallyVisible()) polymorphic_classes[symbol_of_class(*record)] = record;
}

std::vector<Offer> offers_of(ASTContext& context) {
  const Survey survey(context);
  std::vector<Offer> offers;
  for (const FunctionDecl* function : survey.address_taken)
    if (!function->isCXXInstanceMember())
      offers.push_back({symbol_of(context, function->getType()), target_of(*function)});
  for (const CXXRecordDecl* record : survey.polymorphic_classes) {
    if (!may_have_objects(*record)) continue;
    const auto offer = [&, target = target_of(*record)](const CXXRecordDecl* base) {
      offers.push_back({symbol_of_class(*base), target});
      return true;
    };
    offer(record);
    record->forallBases(offer);
  }
  return offers;
}

}  // namespace ebb::frontend
