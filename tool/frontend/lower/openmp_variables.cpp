// The clauses of OpenMP that give each thread its own copy of a variable, and those that combine the copies.
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/ExprOpenMP.h"
#include "frontend/directive_code.h"
#include "frontend/lower/openmp.h"

namespace ebb::frontend {

using namespace clang;

const VarDecl* variable_in(const Expr* expression) {
  const auto* reference =
      dyn_cast_if_present<DeclRefExpr>(expression != nullptr ? expression->IgnoreParenImpCasts() : nullptr);
  return reference != nullptr ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
}

namespace {

// What a reduction takes some elements of, or else the item itself.
const Expr* whole_of(const Expr* item) {
  item = item->IgnoreParens();
  if (const auto* section = dyn_cast<ArraySectionExpr>(item)) return section->getBase()->IgnoreParenImpCasts();
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(item)) return element->getBase()->IgnoreParenImpCasts();
  return item;
}

// A member counts, as Clang makes up a reference to it, which the body uses too.
bool names_variables(const OMPClause& clause) {
  return llvm::all_of(clause.children(), [](const Stmt* item) {
    const VarDecl* variable = variable_in(whole_of(cast<Expr>(item)));
    return variable != nullptr && !variable->getType()->isVariablyModifiedType();
  });
}

bool is_array(const Expr* item) { return whole_of(item) != item->IgnoreParens() || item->getType()->isArrayType(); }

bool is_supported_reduction(const Expr* item, const Expr* left, const Expr* operation) {
  const OMPDeclareReductionDecl* declared = declared_reduction(operation);
  if (is_array(item))
    return left->getType()->isRealType() && declared == nullptr &&
           !isa<OMPCapturedExprDecl>(variable_in(whole_of(item)));
  // A function that is to initialise a copy is handed one that has not been constructed.
  return declared == nullptr || declared->getInitializer() == nullptr ||
         declared->getInitializerKind() != OMPDeclareReductionInitKind::Call ||
         left->getType().isTriviallyCopyableType(declared->getASTContext());
}

}  // namespace

std::optional<bool> is_supported_sharing(const OMPClause& clause) {
  const auto all_types = [&](auto test) {
    return names_variables(clause) && llvm::all_of(clause.children(), [&](const Stmt* item) {
             return test(cast<Expr>(item)->getType(), *variable_in(cast<Expr>(item)));
           });
  };
  const auto is_plain = [](QualType type, const VarDecl& owner) {
    return type.isTriviallyCopyableType(owner.getASTContext());
  };
  if (const auto* reduction = dyn_cast<OMPReductionClause>(&clause))
    return llvm::is_contained({OMPC_REDUCTION_unknown, OMPC_REDUCTION_default}, reduction->getModifier()) &&
           names_variables(clause) &&
           llvm::all_of(
               llvm::zip(clause.children(), reduction->lhs_exprs(), reduction->reduction_ops()), [](const auto& parts) {
                 return is_supported_reduction(cast<Expr>(std::get<0>(parts)), std::get<1>(parts), std::get<2>(parts));
               });
  if (const auto* last = dyn_cast<OMPLastprivateClause>(&clause))
    return last->getKind() == OMPC_LASTPRIVATE_unknown && all_types(is_plain);
  if (isa<OMPFirstprivateClause>(clause))
    return all_types(
        [&](QualType type, const VarDecl& owner) { return !type->isArrayType() || is_plain(type, owner); });
  if (isa<OMPLinearClause>(clause))
    return all_types([](QualType type, const VarDecl&) { return type->isIntegerType() || type->isPointerType(); }) &&
           cast<OMPLinearClause>(clause).getModifier() == OMPC_LINEAR_val;
  if (isa<OMPPrivateClause>(clause)) return names_variables(clause);
  return std::nullopt;
}

void Lowering::Directive::find_outcomes() {
  for (const OMPReductionClause* clause : directive_.getClausesOfKind<OMPReductionClause>()) {
    const bool adds =
        llvm::is_contained({OO_Plus, OO_Minus}, clause->getNameInfo().getName().getCXXOverloadedOperator());
    for (const auto [child, copy, combiner, left, right] :
         llvm::zip(clause->children(), clause->privates(), clause->reduction_ops(), clause->lhs_exprs(),
                   clause->rhs_exprs())) {
      const auto* item = cast<Expr>(child);
      Outcome& outcome =
          outcomes_.emplace_back(Outcome{item, variable_in(copy), combiner, variable_in(left), variable_in(right)});
      const QualType type = whole_of(item)->getType();
      outcome.declared = declared_reduction(combiner);
      if (outcome.declared != nullptr) {
        outcome.combiner = outcome.declared->getCombiner();
        outcome.left = variable_in(outcome.declared->getCombinerOut());
        outcome.right = variable_in(outcome.declared->getCombinerIn());
      } else if (is_array(item)) {
        find_elements(outcome);
      } else if (adds && makes_team() && type->isRealType() && !type->isBooleanType()) {
        outcome.total = in_.allocate(in_.flow_.block(), type);
        outcome.total->name = variable_in(item)->getName();
        in_.write({outcome.total, type}, b_.zero(in_.type_of(type)));
      }
    }
  }
  for (const OMPLastprivateClause* clause : directive_.getClausesOfKind<OMPLastprivateClause>())
    for (const auto [item, copy] : llvm::zip(clause->children(), clause->private_copies()))
      if (!is_counter(cast<Expr>(item))) outcomes_.push_back({cast<Expr>(item), variable_in(copy)});
  for (const OMPLinearClause* clause : directive_.getClausesOfKind<OMPLinearClause>()) {
    Value* step = clause->getStep() != nullptr ? number(clause->getStep()) : b_.index(1);
    for (const auto [child, copy] : llvm::zip(clause->children(), clause->privates())) {
      const auto* item = cast<Expr>(child);
      if (is_counter(item)) continue;
      outcomes_.push_back({item, variable_in(copy)});
      inductions_.push_back({item, in_.read(in_.place(item)), step});
    }
  }
  for (Outcome& outcome : outcomes_)
    if (outcome.original == nullptr) outcome.original = in_.address(outcome.item);
}

void Lowering::Directive::find_elements(Outcome& outcome) {
  const Expr* whole = whole_of(outcome.item);
  const QualType type = whole->getType();
  const std::int64_t row =
      in_.size(type->isArrayType() ? type->getAsArrayTypeUnsafe()->getElementType() : type->getPointeeType());
  const auto* section = dyn_cast<ArraySectionExpr>(outcome.item->IgnoreParens());
  const auto* element = dyn_cast<ArraySubscriptExpr>(outcome.item->IgnoreParens());
  const Expr* from = section != nullptr ? section->getLowerBound() : element != nullptr ? element->getIdx() : nullptr;
  Value* lower = from != nullptr ? number(from) : b_.index(0);
  Value* rows = element != nullptr                                      ? b_.index(1)
                : section != nullptr && section->getLength() != nullptr ? number(section->getLength())
                                                                        : b_.sub(b_.index(in_.size(type) / row), lower);
  outcome.elements = b_.mul(rows, b_.index(row / in_.size(outcome.left->getType())));
  outcome.skipped = b_.mul(lower, b_.index(row));
  outcome.original =
      b_.offset(type->isArrayType() ? in_.address(whole) : in_.read(in_.place(whole)), outcome.skipped, 1);
}

// Within the share, the name means the copy.
void Lowering::Directive::hide(const VarDecl& original, Value* copy) {
  copy->name = original.getName();
  in_.captures_.erase(&original);
  Value* storage = copy;
  if (original.getType()->isReferenceType()) b_.store(storage = in_.flow_.block().allocate(8, 8), copy);
  in_.variables_[&original] = storage;
}

void Lowering::Directive::privatise(const Expr* item, const VarDecl& copy) {
  in_.declare(copy);
  hide(*variable_in(item), in_.storage_of(copy));
}

void Lowering::Directive::for_each_element(const Outcome& outcome, llvm::function_ref<void(Value*)> visit) {
  if (outcome.elements == nullptr) return visit(b_.index(0));
  b_.counted(b_.index(0), outcome.elements, {}, [&](llvm::ArrayRef<Value*> index) {
    visit(b_.mul(index.front(), b_.index(in_.size(outcome.left->getType()))));
    return ir::Values{};
  });
}

void Lowering::Directive::privatise_array(Outcome& outcome) {
  const QualType element = outcome.left->getType();
  outcome.own = in_.allocate_on_heap(ir::ordinary_new(), {b_.mul(outcome.elements, b_.index(in_.size(element)))});
  in_.flow_.block().add_cleanup([&b = b_, block = outcome.own] { b.free(ir::ordinary_delete(), {block}); });
  for_each_element(outcome, [&](Value* bytes) {
    const Flow::Scope scope(in_.flow_, Flow::Scope::Kind::FullExpression);
    in_.initialise(b_.offset(outcome.own, bytes, 1), element, outcome.copy->getInit());
  });
  const Expr* whole = whole_of(outcome.item);
  Value* start = b_.offset(outcome.own, b_.neg(outcome.skipped), 1);
  Value* copy = start;
  if (!whole->getType()->isArrayType()) b_.store(copy = in_.allocate(in_.flow_.block(), whole->getType()), start);
  hide(*variable_in(whole), copy);
}

// With no initialiser, the copy starts as a static variable would.
void Lowering::Directive::privatise_as_declared(const Outcome& outcome) {
  const OMPDeclareReductionDecl& declared = *outcome.declared;
  if (declared.getInitializer() == nullptr) {
    privatise(outcome.item, *outcome.copy);
    if (const QualType type = outcome.item->getType(); type.isTrivialType(in_.context_))
      in_.zero(in_.address(outcome.item), type);
    return;
  }
  in_.variables_[variable_in(declared.getInitOrig())] = outcome.original;
  // It stands for the copy of each variable that has this reduction.
  in_.variables_.erase(variable_in(declared.getInitPriv()));
  privatise(outcome.item, *variable_in(declared.getInitPriv()));
  if (declared.getInitializerKind() == OMPDeclareReductionInitKind::Call)
    in_.full_expression(declared.getInitializer());
}

void Lowering::Directive::make_copies() {
  for (const OMPFirstprivateClause* clause : directive_.getClausesOfKind<OMPFirstprivateClause>()) {
    for (const auto [child, copy, source] : llvm::zip(clause->children(), clause->private_copies(), clause->inits())) {
      const auto* item = cast<Expr>(child);
      Value* original = in_.variables_[variable_in(source)] = in_.address(item);
      if (!item->getType()->isArrayType()) {
        privatise(item, *variable_in(copy));
        continue;
      }
      Value* array = in_.allocate(in_.flow_.block(), item->getType());
      in_.copy(array, original, item->getType());
      hide(*variable_in(item), array);
    }
  }
  for (const OMPPrivateClause* clause : directive_.getClausesOfKind<OMPPrivateClause>())
    for (const auto [item, copy] : llvm::zip(clause->children(), clause->private_copies()))
      privatise(cast<Expr>(item), *variable_in(copy));
  for (Outcome& outcome : outcomes_) {
    if (outcome.elements != nullptr) {
      privatise_array(outcome);
      continue;
    }
    if (outcome.declared != nullptr)
      privatise_as_declared(outcome);
    else if (outcome.copy != nullptr)
      privatise(outcome.item, *outcome.copy);
    outcome.own = in_.address(outcome.item);
  }
}

void Lowering::Directive::combine(const Outcome& outcome, Value* left, Value* right) {
  in_.variables_[outcome.left] = left;
  in_.variables_[outcome.right] = right;
  in_.full_expression(outcome.combiner);
}

void Lowering::Directive::combine_copies() {
  const auto combine_all = [&] {
    for (const Outcome& outcome : outcomes_) {
      Value* target = outcome.total != nullptr ? outcome.total : outcome.original;
      if (outcome.combiner == nullptr)
        in_share(last_share_, [&] { in_.copy(target, outcome.own, outcome.item->getType()); });
      else
        for_each_element(outcome, [&](Value* bytes) {
          combine(outcome, b_.offset(target, bytes, 1), b_.offset(outcome.own, bytes, 1));
        });
    }
  };
  if (outcomes_.empty() || is_only_simd()) return combine_all();
  // A total stays out of memory, so it needs no phase of its own.
  if (llvm::any_of(outcomes_, [](const Outcome& outcome) { return outcome.total == nullptr; })) barrier();
  critical(false, combine_all);
}

}  // namespace ebb::frontend
