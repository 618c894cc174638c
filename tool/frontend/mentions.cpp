#include "frontend/mentions.h"

#include "frontend/attributes.h"
#include "frontend/directive_code.h"
#include "frontend/speller.h"
#include "frontend/summaries.h"
#include "frontend/types.h"

namespace ebb::frontend {
namespace {

using namespace clang;

// The runtime's wrappers have the user's function, or the class of a lambda, among their template arguments.
void add_subjects(llvm::ArrayRef<TemplateArgument> arguments, Mentions& mentions) {
  for (const TemplateArgument& argument : arguments) {
    if (argument.getKind() == TemplateArgument::Pack) add_subjects(argument.pack_elements(), mentions);
    if (argument.getKind() == TemplateArgument::Type) {
      const CXXRecordDecl* record = argument.getAsType().getNonReferenceType()->getAsCXXRecordDecl();
      if (record != nullptr && record->isLambda()) mentions.add(record->getLambdaCallOperator());
    }
    const auto* function =
        argument.getKind() == TemplateArgument::Declaration ? dyn_cast<FunctionDecl>(argument.getAsDecl()) : nullptr;
    if (function == nullptr) continue;
    mentions.add(function);
    if (const TemplateArgumentList* inner = function->getTemplateSpecializationArgs())
      add_subjects(inner->asArray(), mentions);
  }
}

}  // namespace

Mentions& Mentions::add(const Stmt* code) {
  if (code == nullptr) return *this;
  if (const auto* reference = dyn_cast<DeclRefExpr>(code)) add(reference->getDecl());
  if (const auto* member = dyn_cast<MemberExpr>(code)) add(member->getMemberDecl());
  if (const auto* construction = dyn_cast<CXXConstructExpr>(code)) {
    add(construction->getConstructor());
    add(construction->getConstructor()->getParent()->getDestructor());
  }
  if (const auto* cast = dyn_cast<CastExpr>(code);
      cast != nullptr && cast->getCastKind() == CK_BitCast && cast->getType()->isPointerType())
    views_bytes_ |= is_byte(cast->getType()->getPointeeType()) && reaches_floats(cast->getSubExpr()->getType());
  if (const auto* given = dyn_cast<CXXDefaultInitExpr>(code)) add(given->getExpr());
  if (const auto* given = dyn_cast<CXXDefaultArgExpr>(code)) add(given->getExpr());
  for (const Stmt* child : children_of(*code)) add(child);
  return *this;
}

Mentions& Mentions::add(const Decl* used) {
  if (used == nullptr || !found_.insert(used->getCanonicalDecl())) return *this;
  const auto* function = dyn_cast<FunctionDecl>(used);
  const FunctionDecl* definition = function != nullptr && enters_(*function) ? function->getDefinition() : nullptr;
  if (definition == nullptr) return *this;
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition))
    for (const CXXCtorInitializer* initialiser : constructor->inits()) add(initialiser->getInit());
  return add(definition->getBody());
}

Mentions& Mentions::add_overrides(llvm::ArrayRef<const CXXRecordDecl*> classes) {
  // The list grows meanwhile. A class's destructor comes with its constructor.
  for (std::size_t i = 0; i < found_.size(); ++i)  // NOLINT(modernize-loop-convert)
    if (const auto* method = dyn_cast<CXXMethodDecl>(found_[i]);
        method != nullptr && method->isVirtual() && !isa<CXXDestructorDecl>(method))
      for (const CXXRecordDecl* record : classes) add(method->getCorrespondingMethodDeclaredInClass(record));
  return *this;
}

bool is_users(const FunctionDecl& function) { return !is_in_library(&function) && !is_in_ebb(&function); }

bool is_unseen(const FunctionDecl& function) {
  return !function.isDefined() && !function.isDefaulted() && !function.isImplicitlyInstantiable() &&
         !is_in_ebb(&function) && !summary_of(function);
}

Mentions mentions_of_derivatives(ASTContext& context) {
  Mentions mentions(is_users);
  for (const MarkedFunction& entry : marked_functions(context))
    if (entry.mark == Mark::Differentiable) mentions.add(entry.function);
  const NamespaceDecl* hidden = runtime_namespace(context)->getAnonymousNamespace();
  const auto* request = cast<ClassTemplateDecl>(hidden->lookup(&context.Idents.get("Request")).front());
  for (const ClassTemplateSpecializationDecl* each : request->specializations())
    add_subjects(each->getTemplateArgs().asArray(), mentions);
  return mentions;
}

}  // namespace ebb::frontend
