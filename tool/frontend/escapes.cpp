// Addresses flow along the edges of one graph. A variable's node stands for its memory and all that leads from there, a
// function's for its address, and a class's for its methods. One more for each function stands for its object and its
// result. The null node is unseen code.
#include "frontend/escapes.h"

#include "clang/AST/RecursiveASTVisitor.h"
#include "frontend/structure.h"
#include "frontend/types.h"

namespace ebb::frontend {
namespace {

using namespace clang;
using Node = llvm::PointerIntPair<const Decl*, 1, bool>;
using Nodes = llvm::SmallVector<Node, 4>;
using Edges = llvm::DenseMap<Node, Nodes>;

const Node kUnseen;

llvm::DenseSet<Node> reachable(Nodes pending, const Edges& edges) {
  llvm::DenseSet<Node> seen;
  while (!pending.empty())
    if (const Node next = pending.pop_back_val(); seen.insert(next).second) pending.append(edges.lookup(next));
  return seen;
}

Node node_of(const Decl* declaration) { return {declaration->getCanonicalDecl(), false}; }
Node object_of(const FunctionDecl& function) { return {function.getCanonicalDecl(), true}; }

template <class Kind>
const Kind* declared(Node node) {
  return node.getInt() ? nullptr : dyn_cast_if_present<Kind>(node.getPointer());
}

// An operator has internal linkage, and the function that it differentiates as a template argument.
bool is_operator(const FunctionDecl& function) {
  return is_in_ebb(&function) && function.getPrimaryTemplate() != nullptr && function.getStorageClass() == SC_Static &&
         !isa<CXXMethodDecl>(function);
}

class Flows : public RecursiveASTVisitor<Flows> {
 public:
  static bool shouldVisitTemplateInstantiations() { return true; }
  static bool shouldVisitImplicitCode() { return true; }

  bool TraverseDecl(Decl* declaration) {
    if (declaration == nullptr) return true;
    if (!isa<TranslationUnitDecl>(declaration) && (is_in_library(declaration) || is_in_ebb(declaration)) &&
        declaration->getLocation().isValid())
      return true;
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (function != nullptr && function->isDependentContext()) return true;
    if (function != nullptr && function->doesThisDeclarationHaveABody()) functions.push_back(function);
    const llvm::SaveAndRestore inside(function_, function != nullptr ? function : function_);
    return RecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitVarDecl(const VarDecl* variable) {
    if (variable->hasGlobalStorage() && variable->isExternallyVisible() && !variable->isStaticLocal())
      link({node_of(variable)}, {kUnseen});
    if (variable->hasInit()) link(sources(variable->getInit()), {node_of(variable)});
    return true;
  }

  bool TraverseConstructorInitializer(CXXCtorInitializer* initialiser) {
    if (function_ != nullptr) link(sources(initialiser->getInit()), {object_of(*function_)});
    return RecursiveASTVisitor::TraverseConstructorInitializer(initialiser);
  }

  bool VisitReturnStmt(const ReturnStmt* statement) {
    if (function_ != nullptr) link(sources(statement->getRetValue()), {object_of(*function_)});
    return true;
  }

  bool VisitBinaryOperator(const BinaryOperator* operation) {
    if (operation->getOpcode() == BO_Assign) store(sources(operation->getRHS()), sources(operation->getLHS()));
    return true;
  }

  bool VisitCXXConstructExpr(const CXXConstructExpr* construction) {
    pass(construction->getConstructor(), {}, {construction->getArgs(), construction->getNumArgs()});
    return true;
  }

  bool VisitCallExpr(const CallExpr* call) {
    llvm::ArrayRef<const Expr*> arguments(call->getArgs(), call->getNumArgs());
    const FunctionDecl* callee = call->getDirectCallee();
    const Expr* object = nullptr;
    if (const auto* method = dyn_cast<CXXMemberCallExpr>(call)) object = method->getImplicitObjectArgument();
    if (isa<CXXOperatorCallExpr>(call) && isa_and_present<CXXMethodDecl>(callee)) object = consume_front(arguments);
    pass(callee, sources(object), arguments);
    return true;
  }

  Edges forward;
  Edges backward;
  std::vector<const FunctionDecl*> functions;

 private:
  void link(const Nodes& from, const Nodes& to) {
    for (const Node source : from)
      for (const Node target : to) {
        forward[source].push_back(target);
        backward[target].push_back(source);
      }
  }

  // What is stored through a parameter, or in a method's object, is in memory that the caller knows by other names.
  void store(const Nodes& from, const Nodes& holders) {
    link(from, holders);
    for (const Node holder : holders) {
      const auto* variable = declared<VarDecl>(holder);
      if (variable == nullptr || (isa<ParmVarDecl>(variable) && variable->getType()->isReferenceType()))
        link(from, backward.lookup(holder));
    }
  }

  void pass(const FunctionDecl* callee, const Nodes& object, llvm::ArrayRef<const Expr*> arguments) {
    if (callee != nullptr && is_in_ebb(callee)) return;
    const FunctionDecl* definition = callee != nullptr && is_users(*callee) ? callee->getDefinition() : nullptr;
    const bool is_hidden = callee == nullptr || is_unseen(*callee);
    if (is_hidden || definition != nullptr) link(object, {is_hidden ? kUnseen : object_of(*callee)});
    for (const auto [i, argument] : llvm::enumerate(arguments)) {
      const Nodes given = sources(argument);
      if (is_hidden)
        link(given, {kUnseen});
      else if (definition != nullptr && i < definition->getNumParams())
        link(given, {node_of(definition->getParamDecl(i))});
      // A library's method may keep the pointers that it is given.
      if (!is_hidden && (definition == nullptr || definition->isDefaulted()) && may_be_kept(argument->getType()))
        store(given, object);
    }
  }

  static bool may_be_kept(QualType type) {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    return record == nullptr ? type->isPointerType() || type->isFunctionType()
                             : !is_in_library(record) || find_borrowed(type, /*skip_frozen=*/false).has_value();
  }

  /// The nodes whose memory the expression may be, or may point to.
  Nodes sources(const Expr* expression) const {
    Nodes found;
    add_sources(expression, found);
    return found;
  }

  void add_sources(const Stmt* code, Nodes& found) const {
    const auto* expression = dyn_cast_if_present<Expr>(code);
    if (expression == nullptr || expression->getType().isNull() || expression->isInstantiationDependent()) return;
    const QualType type = expression->getType();
    if (const CXXRecordDecl* record = type->getAsCXXRecordDecl(); record != nullptr && !is_in_library(record))
      found.push_back(node_of(record));
    // A copy of numbers, or of a container of them, leads nowhere.
    if (expression->isPRValue() && ((!holds_address(type) && !type->isMemberPointerType()) ||
                                    (isa<CXXConstructExpr>(expression) && is_container(type))))
      return;

    if (const auto* reference = dyn_cast<DeclRefExpr>(expression))
      return found.push_back(node_of(reference->getDecl()));
    if (isa<CXXThisExpr>(expression) && function_ != nullptr) found.push_back(object_of(*function_));
    if (const auto* member = dyn_cast<MemberExpr>(expression);
        member != nullptr && isa<VarDecl>(member->getMemberDecl()))
      found.push_back(node_of(member->getMemberDecl()));
    if (const auto* call = dyn_cast<CallExpr>(expression)) {
      const FunctionDecl* callee = call->getDirectCallee();
      if (callee == nullptr || is_unseen(*callee)) return found.push_back(kUnseen);
      if (is_users(*callee) && !callee->isImplicit() && !isa<CXXConversionDecl>(callee))
        return found.push_back(object_of(*callee));
      if (const auto* method = dyn_cast<CXXMemberCallExpr>(call))
        add_sources(method->getImplicitObjectArgument(), found);
      for (const Expr* argument : call->arguments()) add_sources(argument, found);
      return;
    }
    if (const auto* member = dyn_cast<MemberExpr>(expression)) return add_sources(member->getBase(), found);
    if (const auto* opaque = dyn_cast<OpaqueValueExpr>(expression)) add_sources(opaque->getSourceExpr(), found);
    for (const Stmt* child : expression->children()) add_sources(child, found);
  }

  static bool is_container(QualType type) {
    return as_standard(type, "vector") != nullptr && !find_borrowed(type, /*skip_frozen=*/false);
  }

  const FunctionDecl* function_ = nullptr;
};

// Other files know a function by its declaration in a header, or by its class's table.
bool may_be_called_by_name(const FunctionDecl& function) {
  return function.isExternallyVisible() && !function.isInlined() && !function.isTemplateInstantiation() &&
         (function.getPreviousDecl() != nullptr || function.isExternC());
}

void add_callbacks(const CXXRecordDecl& record, std::vector<const FunctionDecl*>& callbacks) {
  if (!record.hasDefinition()) return;
  for (const Decl* member : record.getDefinition()->decls()) {
    if (const auto* method = dyn_cast<CXXMethodDecl>(member);
        method != nullptr && (method->isVirtual() || method->getOverloadedOperator() == OO_Call))
      callbacks.push_back(method);
    if (const auto* pattern = dyn_cast<FunctionTemplateDecl>(member);
        pattern != nullptr && pattern->getTemplatedDecl()->getOverloadedOperator() == OO_Call)
      llvm::append_range(callbacks, pattern->specializations());
  }
  for (const CXXBaseSpecifier& base : record.bases())
    if (const CXXRecordDecl* part = base.getType()->getAsCXXRecordDecl()) add_callbacks(*part, callbacks);
}

}  // namespace

Escapes::Escapes(ASTContext& context, const Mentions& differentiated) {
  Flows flows;
  flows.TraverseAST(context);
  const auto handed = llvm::to_vector<4>(reachable({kUnseen}, flows.backward));
  for (const Node node : handed)
    if (const auto* variable = declared<VarDecl>(node)) escaped_.insert(variable);
  // A pointer may have been given memory that escapes under another name.
  for (const Node node : reachable(handed, flows.forward))
    if (const auto* variable = declared<VarDecl>(node); variable != nullptr && variable->hasGlobalStorage() &&
                                                        find_borrowed(variable->getType(), /*skip_frozen=*/false))
      escaped_.insert(variable);

  const auto add = [&](const FunctionDecl& callback, bool is_only_named) {
    Mentions mentions(is_users);
    mentions.add(&callback);
    // Unseen code is taken not to start again what is running: a function that takes a derivative, or one that it only
    // knows by name and that a derivative has called it from.
    if (mentions.any<FunctionDecl>(is_operator)) return;
    if (is_only_named && differentiated.contains(callback) && mentions.any<FunctionDecl>(is_unseen)) return;
    insert_range(escaped_, mentions.all());
  };
  std::vector<const FunctionDecl*> callbacks;
  for (const Node node : handed) {
    if (const auto* function = declared<FunctionDecl>(node)) callbacks.push_back(function);
    if (const auto* record = declared<CXXRecordDecl>(node)) add_callbacks(*record, callbacks);
  }
  for (const FunctionDecl* callback : callbacks) add(*callback, /*is_only_named=*/false);
  for (const FunctionDecl* function : flows.functions)
    if (may_be_called_by_name(*function)) add(*function, /*is_only_named=*/true);
}

}  // namespace ebb::frontend
