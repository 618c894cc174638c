// Variables with static storage. Those inside a function are shared with the function's own compiled code.
#include "frontend/directive_code.h"
#include "frontend/local_names.h"
#include "frontend/lower/lowering.h"
#include "frontend/mentions.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

// Whether the expression has one value whenever it is evaluated, as `std::acos(-1.0)` has.
bool is_timeless(const ASTContext& context, const Stmt* expression) {
  if (const auto* reference = dyn_cast<DeclRefExpr>(expression)) {
    const auto* variable = dyn_cast<VarDecl>(reference->getDecl());
    if (variable == nullptr) return isa<EnumConstantDecl>(reference->getDecl()) || is_in_library(reference->getDecl());
    return variable->getType().isConstQualified() && variable->getType()->isArithmeticType() && variable->hasInit() &&
           !isa<ParmVarDecl>(variable) && (variable->hasGlobalStorage() || variable->isConstexpr()) &&
           is_timeless(context, variable->getInit());
  }
  if (const auto* call = dyn_cast<CallExpr>(expression)) {
    const FunctionDecl* callee = call->getDirectCallee();
    if (callee == nullptr || !call->getType()->isRealFloatingType() ||
        (callee->getBuiltinID() == 0 && !callee->isConstexpr()))
      return false;
  }
  return !isa<CXXThisExpr>(expression) &&
         llvm::all_of(expression->children(), [&](const Stmt* child) { return is_timeless(context, child); });
}

// Whether the code could change the variable. The methods of a local class are not searched, so they could.
bool may_change(const Stmt* code, const VarDecl& variable) {
  if (code == nullptr) return false;
  if (const auto* reference = dyn_cast<DeclRefExpr>(code)) return reference->getDecl() == &variable;
  if (const auto* declarations = dyn_cast<DeclStmt>(code))
    if (llvm::any_of(declarations->decls(), llvm::IsaPred<CXXRecordDecl>)) return true;
  const auto* cast = dyn_cast<ImplicitCastExpr>(code);
  const bool reads =
      cast != nullptr && (cast->getCastKind() == CK_LValueToRValue || cast->getType().isConstQualified());
  if (reads && isa<DeclRefExpr>(cast->getSubExpr()->IgnoreParens())) return false;
  return llvm::any_of(children_of(*code), [&](const Stmt* child) { return may_change(child, variable); });
}

// As in `static const char* name = "f";`, which is not itself const.
bool is_fixed_text(const VarDecl& variable, const FunctionDecl& function) {
  return variable.getType()->isPointerType() && isa<StringLiteral>(variable.getInit()->IgnoreParenImpCasts()) &&
         !may_change(function.getBody(), variable);
}

// A static local that can be worked out afresh, as a constant that the optimiser sees. Its address must not be
// returned.
bool is_recomputable(const ASTContext& context, const VarDecl& variable) {
  const auto* function = function_round(variable);
  if (!variable.isStaticLocal() || function == nullptr ||
      compatible::is_pointer_or_reference(function->getReturnType()) || !variable.hasInit())
    return false;
  const bool is_number = variable.getType().isConstQualified() && variable.getType()->isArithmeticType();
  return is_number ? is_timeless(context, variable.getInit()) : is_fixed_text(variable, *function);
}

bool carries_values(const FunctionDecl& function) { return !has_mark(&function, Mark::NoDerivative); }

bool is_hidden(const FunctionDecl& callee) {
  return carries_values(callee) && !callee.isPureVirtual() && is_unseen(callee);
}

// Whether running the code could read a variable that passes the test, in any file of the program. An object whose
// class is not mentioned could come only from such a variable, or from unseen code.
bool may_read(Importer& first, const Stmt* code, llvm::function_ref<bool(Importer&, const VarDecl&)> test) {
  llvm::DenseMap<const Importer*, Mentions> mentioned;
  const auto in = [&](Importer& file) -> Mentions& {
    return mentioned.try_emplace(&file, carries_values).first->second;
  };
  std::vector<std::pair<Importer*, const Decl*>> pending;
  const auto add = [&](Importer& file, const auto* used) {
    const std::size_t known = in(file).all().size();
    if (in(file).add(used).all().size() == known) return;
    in(file).add_overrides(file.variants().survey(file.sema().Context).polymorphic_classes.getArrayRef());
    for (const Decl* found : in(file).all().drop_front(known)) pending.emplace_back(&file, found);
  };
  add(first, code);
  while (!pending.empty()) {
    const auto [file, used] = pending.back();
    pending.pop_back();
    if (const auto* variable = dyn_cast<VarDecl>(used); variable != nullptr && test(*file, *variable)) return true;
    // Its methods may be called from a file that does not know the class.
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(used);
        constructor != nullptr && is_users(*constructor) && file->linker().is_whole_program())
      for (const CXXMethodDecl* method : constructor->getParent()->methods())
        if (method->isVirtual()) add(*file, method);
    const auto* callee = dyn_cast<FunctionDecl>(used);
    if (callee == nullptr || !is_hidden(*callee)) continue;
    const Linked other = file->elsewhere(*callee);
    if (!other) return true;
    add(*other.importer, other.function);
  }
  return false;
}

}  // namespace

bool Lowering::may_read_region(const Expr& expression) {
  return may_read(importer_, &expression,
                  [](Importer& file, const VarDecl& variable) { return file.may_be_region(variable); });
}

void Lowering::declare_static(const VarDecl& variable) {
  if (is_recomputable(context_, variable) || is_constant_table(context_, variable)) return;
  const std::string name = "'" + variable.getNameAsString() + "'";
  if (!is_self_contained(variable))
    return (void)refuse("cannot differentiate a function whose static variable " + name +
                        " is initialised from its arguments or locals; assign to it after its declaration");
  if (!importer_.speller().can_reach(variable))
    return (void)refuse("'ebb generate' cannot reach the static variable " + name +
                        " of a template, a macro or a header; declare it outside the function, or use the plugin");
  if (!is_initialised_on_first_use(variable)) return;

  // Taking the address runs the initialiser as it was compiled, so it must read nothing active.
  ir::Native native;
  native.call = importer_.global(variable)->address;
  native.may_throw = true;
  std::optional<ir::Refusal> refusal;
  if (may_read(importer_, variable.getInit(), [](Importer& /*file*/, const VarDecl& read) { return is_state(read); }))
    refusal = {nullptr, "cannot differentiate the initialiser of the static variable " + name +
                            "; assign to it after its declaration"};
  native.parameters = {{.writes_floats = true, .writes = true, .constructs = true}};
  b_.call(
      importer_.add(variable.getNameAsString(), {context_.VoidTy, {context_.VoidPtrTy}}, std::move(native), refusal),
      {global(variable, variable.getType()).address});
}

// Also serves the constants of an enclosing function, which a lambda uses without capturing them.
Lowering::Place Lowering::global(const VarDecl& variable, QualType type) {
  if (is_recomputable(context_, variable)) return {temporary(variable.getInit(), flow_.block()), type};
  if (variable.hasLocalStorage() && variable.getType()->isReferenceType() &&
      variable.isUsableInConstantExpressions(context_))
    return place(variable.getInit());
  if (variable.isLocalVarDecl() && !variable.hasExternalStorage() && !is_constant_table(context_, variable) &&
      !importer_.speller().can_reach(variable))
    return {refuse("cannot reach '" + variable.getName() + "' from outside the function that declares it"), type};
  const ir::Attributes named{.global = importer_.global(variable)};
  Value* address = named.global->per_thread ? b_.append(ir::Kind::Address, {ir::kPointer}, {}, named)->result()
                                            : b_.make(ir::Kind::Address, ir::kPointer, {}, named);
  address->name = variable.getName();
  return {address, type};
}

}  // namespace ebb::frontend
