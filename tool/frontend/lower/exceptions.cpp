// throw, try and catch.
#include "frontend/directive_code.h"
#include "frontend/libraries.h"
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

bool may_leave(const Stmt* s) {
  return s != nullptr && (isa<ReturnStmt, GotoStmt, BreakStmt, ContinueStmt, CXXThrowExpr>(s) ||
                          llvm::any_of(children_of(*s), may_leave));
}

// Whether the user's code may throw, or look at the exception that is being handled.
bool may_use_exceptions(const Stmt* s, llvm::SmallPtrSetImpl<const FunctionDecl*>& seen) {
  if (s == nullptr) return false;
  if (isa<CXXThrowExpr>(s)) return true;
  const auto* call = dyn_cast<CallExpr>(s);
  const auto* construction = dyn_cast<CXXConstructExpr>(s);
  const FunctionDecl* callee = construction != nullptr ? construction->getConstructor()
                               : call != nullptr       ? call->getDirectCallee()
                                                       : nullptr;
  if (call != nullptr && callee == nullptr) return true;
  if (callee != nullptr && (is_in_library(callee) || callee->getBuiltinID() != 0)) {
    if (llvm::is_contained({"current_exception", "rethrow_exception", "throw_with_nested"}, callee->getNameAsString()))
      return true;
  } else if (callee != nullptr && !callee->isTrivial() && seen.insert(callee).second) {
    if (!callee->hasBody() || callee->isVirtualAsWritten() || may_use_exceptions(callee->getBody(), seen)) return true;
  }
  return llvm::any_of(children_of(*s), [&](const Stmt* child) { return may_use_exceptions(child, seen); });
}

// The statements before the `throw;`, if the only handler is `catch (...) { statements; throw; }` and they could as
// well run in a destructor.
std::optional<llvm::ArrayRef<Stmt*>> mere_cleanup(const CXXTryStmt& s, bool is_library) {
  if (s.getNumHandlers() != 1 || s.getHandler(0)->getExceptionDecl() != nullptr) return std::nullopt;
  const auto& block = *cast<CompoundStmt>(s.getHandler(0)->getHandlerBlock());
  const auto* last = dyn_cast_if_present<CXXThrowExpr>(block.body_back());
  if (last == nullptr || last->getSubExpr() != nullptr) return std::nullopt;
  const auto before = llvm::ArrayRef(block.body_begin(), block.size()).drop_back();
  llvm::SmallPtrSet<const FunctionDecl*, 8> seen;
  const auto needs_handler = [&](const Stmt* each) {
    return may_leave(each) || (!is_library && may_use_exceptions(each, seen));
  };
  return llvm::any_of(before, needs_handler) ? std::nullopt : std::optional(before);
}

// As reaches_floats(), for an object whose type is known exactly.
bool carries_floats(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || is_text_type(type)) return reaches_floats(type);
  if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
      instance != nullptr && has_trait(*instance, Trait::CountsOwners))
    return reaches_floats(record->getASTContext().getPointerType(instance->getTemplateArgs()[0].getAsType()));
  if (is_in_library(record) && !record->isPolymorphic()) return reaches_floats(type);
  return llvm::any_of(record->bases(), [](const CXXBaseSpecifier& base) { return carries_floats(base.getType()); }) ||
         llvm::any_of(record->fields(), [](const FieldDecl* field) { return carries_floats(field->getType()); });
}

const OpaqueValueExpr* opaque_in(const Stmt* s) {
  if (const auto* opaque = dyn_cast<OpaqueValueExpr>(s)) return opaque;
  for (const Stmt* child : s->children())
    if (const OpaqueValueExpr* found = opaque_in(child)) return found;
  return nullptr;
}

}  // namespace

void Lowering::raise(const std::string& type, const std::string& message) {
  b_.call(message.empty() ? ir::Instance(ir::Intrinsic::Raise, {type})
                          : ir::Instance(ir::Intrinsic::RaiseWith, {type, message}),
          {});
}

void Lowering::throw_expression(const CXXThrowExpr& expression) {
  const Expr* operand = expression.getSubExpr();
  if (operand == nullptr) return (void)b_.call(ir::Intrinsic::Rethrow, {});
  const Signature signature{context_.VoidTy, {operand->getType()}};
  ir::Native native = describe_call(context_, importer_.speller(), signature,
                                    [](auto given) { return Speller::Text("throw " + given.front()); });
  // Nothing comes back from here, so no derivative can be lost.
  native.origin = ir::Origin::Runtime;
  native.never_returns = true;
  native.parameters.front().reads_floats = carries_floats(operand->getType());
  emit_call(importer_.add("throw", signature, std::move(native)), {argument(operand, operand->getType())}, nullptr);
}

void Lowering::try_statement(const CXXTryStmt& s) {
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(definition_) && &s == definition_.getBody()) return (void)refuse(s);
  if (const auto cleanup = mere_cleanup(s, is_in_library(&definition_))) {
    const auto run = [this, statements = *cleanup] {
      const llvm::SaveAndRestore afresh(flow_.state, Flow::State{});
      const Flow::Scope scope(flow_, Flow::Scope::Kind::Block);
      sequence(statements);
    };
    flow_.block().add_cleanup(run, /*only_on_unwind=*/true);
    return statement(s.getTryBlock());
  }

  b_.open();
  flow_.with_cleanups([&] { scoped_statement(s.getTryBlock()); });
  const ir::Block* body = b_.close();
  // This lowers what the block calls, which tells what may throw.
  importer_.import(definition_);
  Value* threw = importer_.variants().catching.expand(b_, *body);
  Flow::State after = flow_.state;
  b_.when(threw, [&] {
    flow_.state = {};
    {
      Flow::Scope scope(flow_, Flow::Scope::Kind::Block);
      Value* thrown = b_.call(ir::Intrinsic::BeginCatch, {});
      scope.add_cleanup([this, thrown] { b_.call(ir::Intrinsic::EndCatch, {thrown}); });
      handlers(s, 0, thrown);
    }
    after.merge(flow_.state);
  });
  flow_.state = after;
}

// The handlers from this one on.
void Lowering::handlers(const CXXTryStmt& s, unsigned first, Value* thrown) {
  if (first == s.getNumHandlers()) {
    flow_.state.reachable = false;
    return (void)b_.call(ir::Intrinsic::ThrowAgain, {thrown});
  }
  const CXXCatchStmt& handler = *s.getHandler(first);
  const Position position(*this, handler.getBeginLoc());
  const auto enter = [&] { b_.call(ir::Intrinsic::EnterHandler, {thrown}); };
  const VarDecl* variable = handler.getExceptionDecl();
  if (variable == nullptr) {
    enter();
    return scoped_statement(handler.getHandlerBlock());
  }

  const QualType type = variable->getType().getNonReferenceType().getUnqualifiedType();
  const Signature signature{context_.VoidPtrTy, {context_.VoidPtrTy}};
  ir::Native match = describe_template_call(context_, importer_.speller(), signature, "caught_as", {type});
  // What it gives counts as a global, so reading a floating value there is an error if an active one was thrown.
  match.origin = ir::Origin::NoDerivative;
  Value* object = emit_call(importer_.add("catch", signature, std::move(match)), {thrown}, nullptr);
  const auto handle = [&] {
    enter();
    const Flow::Scope scope(flow_, Flow::Scope::Kind::Block);
    if (variable->hasInit()) {
      opaques_[opaque_in(variable->getInit())] = object;
      declare(*variable);
    } else if (variable->getType()->isReferenceType()) {
      b_.store(storage_of(*variable), object);
    } else {
      copy(storage_of(*variable), object, type);
    }
    statement(handler.getHandlerBlock());
  };
  choose(b_.cast(object, ir::kBool), handle, [&] { handlers(s, first + 1, thrown); });
}

}  // namespace ebb::frontend
