#include "frontend/local_names.h"

#include "frontend/directive_code.h"
#include "frontend/speller.h"

namespace ebb::frontend {
namespace {

using namespace clang;

// The statement that declares it, if that stands directly in a block, so that others can be put beside it.
const DeclStmt* statement_of(const Decl& local, const Stmt* in) {
  if (in == nullptr) return nullptr;
  for (const Stmt* child : children_of(*in)) {
    const auto* declarations = dyn_cast_if_present<DeclStmt>(child);
    if (declarations != nullptr && isa<CompoundStmt>(in) && llvm::is_contained(declarations->decls(), &local))
      return declarations;
    if (const DeclStmt* found = statement_of(local, child)) return found;
  }
  return nullptr;
}

const DeclStmt* editable_statement(const NamedDecl& local) {
  for (const DeclContext* scope = local.getDeclContext(); scope != nullptr; scope = scope->getParent())
    if (const auto* function = dyn_cast<FunctionDecl>(scope);
        function != nullptr && function->isTemplateInstantiation())
      return nullptr;
  const auto* function = function_round(local);
  const DeclStmt* statement = function != nullptr ? statement_of(local, function->getBody()) : nullptr;
  const auto is_editable = [&sources = local.getASTContext().getSourceManager()](SourceLocation at) {
    return at.isFileID() && sources.isWrittenInMainFile(at);
  };
  return statement != nullptr && is_editable(statement->getBeginLoc()) && is_editable(statement->getEndLoc())
             ? statement
             : nullptr;
}

bool uses_its_frame(const Stmt* s, const DeclContext* function) {
  if (s == nullptr) return false;
  if (const auto* reference = dyn_cast<DeclRefExpr>(s)) {
    const auto* variable = dyn_cast<VarDecl>(reference->getDecl());
    return (isa<BindingDecl>(reference->getDecl()) || (variable != nullptr && variable->hasLocalStorage())) &&
           reference->getDecl()->getDeclContext()->Encloses(function) && reference->isNonOdrUse() == NOUR_None;
  }
  return isa<CXXThisExpr>(s) ||
         llvm::any_of(children_of(*s), [&](const Stmt* child) { return uses_its_frame(child, function); });
}

// What a declaration that name_type() or name_static() has added stands for.
const NamedDecl* local_behind(const Decl& added) {
  if (added.getLocation().isValid()) return nullptr;
  if (const auto* alias = dyn_cast<TypedefDecl>(&added)) return alias->getUnderlyingType()->getAsTagDecl();
  const auto* body = dyn_cast_if_present<CompoundStmt>(added.getBody());
  return body != nullptr ? cast<VarDecl>(cast<DeclStmt>(body->body_front())->getSingleDecl()) : nullptr;
}

bool mentions(llvm::StringRef text, llvm::StringRef name) {
  for (std::size_t at = text.find(name); at != llvm::StringRef::npos; at = text.find(name, at + 1))
    if (!llvm::isDigit(text[at + name.size()])) return true;
  return false;
}

}  // namespace

bool can_name_by_edit(const NamedDecl& local) {
  const DeclStmt* statement = local.getIdentifier() != nullptr ? editable_statement(local) : nullptr;
  const auto* variable = dyn_cast<VarDecl>(&local);
  return statement != nullptr &&
         (variable == nullptr || statement->isSingleDecl() || !is_initialised_on_first_use(*variable));
}

void name_type(Sema& sema, const TagDecl& tag, llvm::StringRef name) {
  ASTContext& context = sema.Context;
  DeclContext* scope = runtime_namespace(context);
  scope->addDecl(TypedefDecl::Create(context, scope, {}, {}, &context.Idents.get(name),
                                     context.getTrivialTypeSourceInfo(context.getCanonicalTagType(&tag))));
}

bool is_initialised_on_first_use(const VarDecl& variable) {
  const auto* construction = dyn_cast_if_present<CXXConstructExpr>(variable.getInit());
  const bool is_zeroed = !variable.hasInit() || (construction != nullptr && construction->getNumArgs() == 0 &&
                                                 construction->getConstructor()->isTrivial());
  return variable.needsDestruction(variable.getASTContext()) != QualType::DK_none ||
         !(is_zeroed || variable.hasConstantInitialization());
}

bool is_self_contained(const VarDecl& variable) {
  return !uses_its_frame(variable.getInit(), variable.getDeclContext());
}

// Clang emits one declaration in several functions with one variable and one guard, as it must for constructors.
void name_static(Sema& sema, const VarDecl& variable, llvm::StringRef name) {
  ASTContext& context = sema.Context;
  auto* shared = const_cast<VarDecl*>(&variable);
  const SourceLocation at = variable.getLocation();
  const QualType object = variable.getType().getNonReferenceType();
  Expr* address =
      UnaryOperator::Create(context, new (context) DeclRefExpr(context, shared, false, object, VK_LValue, at),
                            UO_AddrOf, context.getPointerType(object), VK_PRValue, OK_Ordinary, at, false, {});
  address = ImplicitCastExpr::Create(context, context.VoidPtrTy, CK_BitCast, address, nullptr, VK_PRValue, {});
  const std::array<Stmt*, 2> body{new (context) DeclStmt(DeclGroupRef(shared), at, at),
                                  ReturnStmt::Create(context, at, address, nullptr)};

  DeclContext* scope = runtime_namespace(context);
  const QualType type = context.getFunctionType(context.VoidPtrTy, {}, {});
  FunctionDecl* function = FunctionDecl::Create(context, scope, {}, SourceLocation(), &context.Idents.get(name), type,
                                                context.getTrivialTypeSourceInfo(type), SC_Static, false, true);
  function->setBody(CompoundStmt::Create(context, body, {}, at, at));
  scope->addDecl(function);
  sema.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(function));
}

// Nothing may use a variable before the directive that makes it threadprivate.
static unsigned offset_after(const DeclStmt& statement, const NamedDecl& local) {
  const SourceManager& sources = local.getASTContext().getSourceManager();
  const auto* directive = local.getAttr<OMPThreadPrivateDeclAttr>();
  if (directive == nullptr) return sources.getFileOffset(statement.getEndLoc()) + 1;
  const auto [file, offset] = sources.getDecomposedExpansionLoc(directive->getLocation());
  const llvm::StringRef text = sources.getBufferData(file);
  return text.find('\n', text.find(')', offset)) + 1;
}

unsigned end_of_declaration(const NamedDecl& local) { return offset_after(*editable_statement(local), local); }

LocalNames export_local_names(ASTContext& context, llvm::StringRef generated) {
  LocalNames names;
  if (generated.empty() || runtime_namespace(context) == nullptr) return names;
  const SourceManager& sources = context.getSourceManager();
  int key = 0;
  std::vector<const Decl*> members;
  for (const NamespaceDecl* part : runtime_namespace(context)->redecls()) llvm::append_range(members, part->decls());
  for (const Decl* added : members) {
    const NamedDecl* local = local_behind(*added);
    if (local == nullptr) continue;
    const llvm::StringRef name = cast<NamedDecl>(added)->getName();
    if (!mentions(generated, name)) continue;
    const DeclStmt& statement = *editable_statement(*local);
    std::string& after = names.insertions[offset_after(statement, *local)];
    const std::string named = llvm::formatv("decltype(exposed(Key<-{0}>{{}))::type", ++key);
    std::string type = local->getNameAsString();
    if (const auto* variable = dyn_cast<VarDecl>(local)) {
      // A local class can reach the variable. If reaching it must also initialise it, it moves into that class.
      type = "Ebb_" + name.str();
      const std::string opening = " struct " + type + " { static auto& get() { ";
      const bool moves = is_initialised_on_first_use(*variable);
      (moves ? names.insertions[sources.getFileOffset(statement.getBeginLoc())] : after) += opening;
      after += " return " + variable->getNameAsString() + "; } };";
      if (moves)
        after += llvm::formatv(" [[maybe_unused]] static {0}auto& {1} = {2}::get();",
                               variable->getTLSKind() != VarDecl::TLS_None ? "thread_local " : "", variable->getName(),
                               type);
      names.definitions += llvm::formatv("static void* {0}() {{ return raw_address({1}::get()); }\n", name, named);
    } else {
      names.definitions += llvm::formatv("using {0} = {1};\n", name, named);
    }
    after += llvm::formatv(" static_assert(sizeof(::ebb::detail::ExposeType<-{0}, {1}>) > 0);", key, type);
  }
  if (!names.definitions.empty())
    names.definitions = "\nnamespace ebb::detail {\n" + names.definitions + "}  // namespace ebb::detail\n";
  return names;
}

}  // namespace ebb::frontend
