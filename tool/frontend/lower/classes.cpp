// Bases and dynamic types: what constructors and destructors do unasked, and the casts between classes.
//
// A class with virtual bases is built differently as a base, so its constructors and destructor have a variant for each
// place in each complete class. The tables of the complete class agree with its own on all but the dynamic type, so the
// variant uses construction tables only where some code could tell the difference.
#include "clang/AST/CXXInheritance.h"
#include "clang/AST/VTTBuilder.h"
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

// Whether no code that the destructor runs could see the object's tables.
bool is_blind(const CXXDestructorDecl& destructor) {
  const CXXRecordDecl& record = *destructor.getParent();
  return !may_observe_dynamic_type(destructor) && llvm::all_of(record.fields(), [](const FieldDecl* field) {
    return field->getType().isDestructedType() == QualType::DK_none ||
           is_in_library(field->getType()->getAsCXXRecordDecl());
  });
}

// Whether any code could see the tables of an object of the class while its bases are constructed, or destroyed.
bool is_watched(const CXXRecordDecl& complete, bool in_destruction) {
  return !complete.forallBases([&](const CXXRecordDecl* base) {
    if (!in_destruction)
      return llvm::none_of(base->ctors(), [](const CXXConstructorDecl* each) {
        return each->isUsed() && may_observe_dynamic_type(*each);
      });
    const CXXDestructorDecl* destructor = base->getDestructor();
    return base->getNumVBases() == 0 || destructor == nullptr || is_blind(*destructor);
  });
}

}  // namespace

ir::Value* Lowering::vtable_of(Value* object) { return b_.load(ir::Scalar::U64, object, {.punned = true}); }

ir::Value* Lowering::table_entry(Value* table, std::int64_t offset) {
  std::string text = llvm::formatv("vtable_entry<long>($0, {0})", offset);
  return b_
      .call(pure_function("vtable", {context_.LongTy, {context_.UnsignedLongTy}}, [text] { return text; }), {table})
      .front();
}

void Lowering::with_table(const CXXRecordDecl& record, const CXXMethodDecl& structor, Table table,
                          llvm::function_ref<void(Value*)> use) {
  const bool is_in_place = importer_.options().compiled_in_place;
  const bool has_table = vtable_symbol(record) || (is_in_place && !record.isAbstract() && table != Table::OfTables);
  if (!has_table || !importer_.speller().type(context_.getCanonicalTagType(&record))) {
    if (table != Table::OfTables || may_observe_dynamic_type(structor))
      refuse(
          "cannot differentiate the construction of a polymorphic class that depends on a lambda or an unnamed type");
    return;
  }
  const auto kind = table == Table::Required ? Variants::Kind::VirtualTable : Variants::Kind::OptionalVirtualTable;
  const ir::Function*& locate =
      importer_.variants()[{kind, record.getCanonicalDecl(), nullptr, llvm::to_underlying(table)}];
  if (locate == nullptr) {
    const auto text = [&importer = importer_, &record, &structor, table, is_in_place] {
      return write_vtable_address(importer.sema(), importer.speller(), record, structor, table, is_in_place);
    };
    locate = &pure_function("vtable", {context_.UnsignedLongTy, {}}, text);
  }
  Value* address = b_.call(*locate, {}).front();
  Value* exists = table != Table::Required ? b_.cast(address, ir::kBool) : b_.boolean(true);
  b_.when(exists, [&] { use(address); });
  if (table != Table::Required && (!is_in_place || table == Table::OfTables) && may_observe_dynamic_type(structor))
    b_.when(b_.logical_not(exists), [&] {
      raise("LogicError", "ebb: the compiler has left out the virtual table that '" + function_.name +
                              "' needs; instantiate the class explicitly in this file, outside any unnamed namespace");
    });
}

void Lowering::set_vtables(const CXXMethodDecl& structor) {
  const CXXRecordDecl& own = *structor.getParent();
  const auto* destructor = dyn_cast<CXXDestructorDecl>(&structor);
  if (!own.isDynamicClass()) return;
  if (within_.is_handed_tables) return set_construction_vtables(structor);
  // A class that is final, or has virtual bases, is destroyed with the tables that the object already has.
  const bool needs_tables = destructor != nullptr
                                ? !is_blind(*destructor) && own.getNumVBases() == 0 && !own.isEffectivelyFinal()
                                : !own.isAbstract() || own.getNumVBases() > 0 || may_observe_dynamic_type(structor);
  const CXXRecordDecl& record = within_.complete != nullptr ? *within_.complete : own;
  if (needs_tables)
    with_table(record, structor, destructor != nullptr ? Table::Optional : Table::Required, [&](Value* table) {
      for (const auto [in_object, in_table] : virtual_pointers(record))
        b_.store(b_.offset(this_, in_object - within_.offset), b_.add(table, b_.integer(ir::Scalar::U64, in_table)),
                 {.punned = true});
    });
  if (within_.complete != nullptr && (may_observe_dynamic_type(structor) || is_watched(record, destructor != nullptr)))
    set_construction_vtables(structor);
}

// The complete class's VTT has a run for this base, which is laid out as the base's own VTT is.
void Lowering::set_construction_vtables(const CXXMethodDecl& structor) {
  const CXXRecordDecl& own = *structor.getParent();
  const VTTBuilder whole(context_, within_.complete, /*GenerateDefinition=*/true);
  const VTTBuilder part(context_, &own, /*GenerateDefinition=*/true);
  const std::uint64_t first = whole.getSubVTTIndices().lookup({&own, CharUnits::fromQuantity(within_.offset)});
  const auto offset_in = [](const VTTBuilder& list, std::uint64_t index) {
    return list.getVTTComponents()[index].VTableBase.getBaseOffset().getQuantity();
  };
  // The rest of the run is for the base's own bases.
  auto indices = llvm::to_vector(llvm::make_second_range(part.getSecondaryVirtualPointerIndices()));
  llvm::sort(indices);
  const auto store_all = [&](Value* list) {
    for (const std::uint64_t index : indices) {
      Value* table =
          b_.cast(table_entry(list, static_cast<std::int64_t>((first + index) * ir::kPointer.size())), ir::Scalar::U64);
      // A construction table takes the base for the top.
      Value* offset = within_.is_handed_tables && index != 0
                          ? b_.neg(table_entry(table, kOffsetToTop))
                          : b_.index(offset_in(whole, first + index) - within_.offset);
      b_.store(b_.offset(this_, offset, 1), table, {.punned = true});
    }
  };
  within_.is_handed_tables ? store_all(b_.parameters().back())
                           : with_table(*within_.complete, structor, Table::OfTables, store_all);

  // It leaves out the parts that have nothing to do with a virtual base, for which the base's own tables serve.
  std::vector<VirtualPointer> others = virtual_pointers(own);
  llvm::erase_if(others, [&](const VirtualPointer& pointer) {
    return llvm::any_of(indices, [&](std::uint64_t index) { return offset_in(part, index) == pointer.in_object; });
  });
  if (others.empty() || (!vtable_symbol(own) && !may_observe_dynamic_type(structor))) return;
  with_table(own, structor, Table::Optional, [&](Value* table) {
    for (const auto [in_object, in_table] : others)
      b_.store(b_.offset(this_, in_object), b_.add(table, b_.integer(ir::Scalar::U64, in_table)), {.punned = true});
  });
}

// Of the class whose constructor or destructor this is.
std::int64_t Lowering::base_offset(const CXXRecordDecl& base, bool is_virtual) {
  const ASTRecordLayout& layout = context_.getASTRecordLayout(cast<CXXMethodDecl>(definition_).getParent());
  return (is_virtual ? layout.getVBaseClassOffset(&base) : layout.getBaseClassOffset(&base)).getQuantity();
}

// Calls a constructor or destructor for a base, or for the object itself, that is `offset` bytes into this one.
void Lowering::call_on_part(const CXXMethodDecl& structor, llvm::ArrayRef<Value*> arguments, std::int64_t offset) {
  const CXXRecordDecl* own = cast<CXXMethodDecl>(definition_).getParent();
  const Within part{within_.complete != nullptr ? within_.complete : own, within_.offset + offset};
  if (structor.getParent()->getNumVBases() == 0 || (structor.getParent() == part.complete && !within_.is_handed_tables))
    return (void)call_function(structor, arguments);
  if (!importer_.is_visible(structor))
    return (void)refuse(
        "cannot differentiate the construction or destruction of a base that has virtual bases and "
        "is defined in another file");
  if (within_.is_handed_tables || importer_.elsewhere(structor)) return call_with_tables(structor, arguments, part);
  const Variants::Key key{Variants::Kind::BaseObject, structor.getCanonicalDecl(), part.complete, part.offset};
  emit_call(variant(key, structor, part), arguments, nullptr);
}

// The file that has the body need not know the complete class, so it is called as the ABI would call it.
void Lowering::call_with_tables(const CXXMethodDecl& structor, llvm::ArrayRef<Value*> arguments, const Within& part) {
  const CXXRecordDecl* base = structor.getParent();
  const VTTBuilder whole(context_, part.complete, /*GenerateDefinition=*/true);
  const std::uint64_t first = whole.getSubVTTIndices().lookup({base, CharUnits::fromQuantity(part.offset)});
  const ir::Function& callee = variant({Variants::Kind::BaseObject, structor.getCanonicalDecl()}, structor,
                                       {base, 0, /*is_handed_tables=*/true});
  const auto call = [&](Value* list) {
    ir::Values passed(arguments);
    passed.push_back(b_.add(list, b_.integer(list->type, static_cast<std::int64_t>(first * ir::kPointer.size()))));
    emit_call(callee, passed, nullptr);
  };
  within_.is_handed_tables ? call(b_.parameters().back()) : with_table(*part.complete, structor, Table::OfTables, call);
}

void Lowering::destroy_part_at_exit(const CXXRecordDecl& part, std::int64_t offset, bool only_on_unwind) {
  if (part.hasTrivialDestructor()) return;
  const CXXDestructorDecl* destructor = importer_.sema().LookupDestructor(part.getDefinition());
  flow_.block().add_cleanup([=, this] { call_on_part(*destructor, {b_.offset(this_, offset)}, offset); },
                            only_on_unwind);
}

void Lowering::initialise_part(const CXXRecordDecl& part, std::int64_t offset, const Expr* initialiser) {
  {
    const Flow::Scope expression(flow_, Flow::Scope::Kind::FullExpression);
    const llvm::SaveAndRestore building(part_being_built_, {unwrap(initialiser), offset});
    initialise(b_.offset(this_, offset), context_.getCanonicalTagType(&part), initialiser);
  }
  destroy_part_at_exit(part, offset, /*only_on_unwind=*/true);
}

void Lowering::initialise_members(const CXXConstructorDecl& constructor) {
  const CXXRecordDecl& record = *constructor.getParent();
  const llvm::SaveAndRestore object(object_being_built_, this_);
  if (record.isUnion() && constructor.isDefaulted() && constructor.isCopyOrMoveConstructor())
    return copy(this_, b_.parameters().back(), context_.getCanonicalTagType(&record));
  if (constructor.isDelegatingConstructor()) return initialise_part(record, 0, (*constructor.init_begin())->getInit());

  for (const CXXCtorInitializer* initialiser : constructor.inits()) {
    if (!initialiser->isBaseInitializer() || (initialiser->isBaseVirtual() && within_.complete != nullptr)) continue;
    const Position position(*this, initialiser->getSourceLocation());
    const CXXRecordDecl& base = *initialiser->getBaseClass()->getAsCXXRecordDecl();
    initialise_part(base, base_offset(base, initialiser->isBaseVirtual()), initialiser->getInit());
  }
  set_vtables(constructor);
  for (const CXXCtorInitializer* initialiser : constructor.inits()) {
    const FieldDecl* member = initialiser->getAnyMember();
    if (member == nullptr) continue;
    const Position position(*this, initialiser->getSourceLocation());
    Value* holder = this_;
    if (const IndirectFieldDecl* path = initialiser->getIndirectMember())
      for (const NamedDecl* step : path->chain().drop_back()) holder = field(holder, *cast<FieldDecl>(step)).address;
    {
      const Flow::Scope expression(flow_, Flow::Scope::Kind::FullExpression);
      initialise_field(holder, *member, initialiser->getInit());
    }
    destroy_at_exit(flow_.block(), b_.offset(holder, offset_of(context_, member)), member->getType(),
                    /*only_on_unwind=*/true);
  }
}

void Lowering::destroy_members_at_exit(const CXXDestructorDecl& destructor) {
  const CXXRecordDecl& record = *destructor.getParent();
  if (record.isUnion()) return;
  set_vtables(destructor);
  const auto destroy_base = [&](const CXXBaseSpecifier& specifier) {
    const CXXRecordDecl& base = *specifier.getType()->getAsCXXRecordDecl();
    destroy_part_at_exit(base, base_offset(base, specifier.isVirtual()), /*only_on_unwind=*/false);
  };
  if (within_.complete == nullptr) llvm::for_each(record.vbases(), destroy_base);
  for (const CXXBaseSpecifier& base : record.bases())
    if (!base.isVirtual()) destroy_base(base);
  for (const FieldDecl* member : record.fields())
    if (!member->isAnonymousStructOrUnion())
      destroy_at_exit(flow_.block(), b_.offset(this_, offset_of(context_, member)), member->getType());
}

// ---- Casts ----

ir::Value* Lowering::unless_null(Value* pointer, llvm::function_ref<Value*()> move) {
  return b_.branch(
               b_.cast(pointer, ir::kBool), [&] { return ir::Values{move()}; }, [&] { return ir::Values{pointer}; })
      .front();
}

// The path leads up from the class; the pointer may go either way along it.
ir::Value* Lowering::follow(Value* pointer, const CXXRecordDecl* record, llvm::ArrayRef<const CXXBaseSpecifier*> path,
                            bool downwards, bool may_be_null) {
  const auto move = [&] {
    Value* moved = pointer;
    for (const CXXBaseSpecifier* step : path) {
      const CXXRecordDecl* base = step->getType()->getAsCXXRecordDecl();
      if (step->isVirtual()) {
        // Only the object's table knows where a virtual base is.
        auto& tables = *cast<ItaniumVTableContext>(context_.getVTableContext());
        moved = b_.offset(
            moved, table_entry(vtable_of(moved), tables.getVirtualBaseOffsetOffset(record, base).getQuantity()), 1);
      } else {
        const std::int64_t offset = context_.getASTRecordLayout(record).getBaseClassOffset(base).getQuantity();
        moved = b_.offset(moved, downwards ? -offset : offset);
      }
      record = base;
    }
    return moved;
  };
  return may_be_null ? unless_null(pointer, move) : move();
}

ir::Value* Lowering::adjust_to_base(Value* pointer, const CastExpr& cast, bool may_be_null) {
  const bool downwards = cast.getCastKind() == CK_BaseToDerived;
  const QualType derived = downwards ? cast.getType() : cast.getSubExpr()->getType();
  const CXXRecordDecl* record = (derived->isPointerType() ? derived->getPointeeType() : derived)->getAsCXXRecordDecl();
  return follow(pointer, record, {cast.path_begin(), cast.path_end()}, downwards, may_be_null);
}

ir::Value* Lowering::to_base(Value* pointer, const CXXRecordDecl& derived, const CXXRecordDecl& base) {
  CXXBasePaths paths;
  if (!derived.hasDefinition() || !derived.isDerivedFrom(&base, paths)) return pointer;
  const auto path = llvm::map_to_vector(paths.front(), [](const CXXBasePathElement& step) { return step.Base; });
  return follow(pointer, &derived, path, /*downwards=*/false, /*may_be_null=*/true);
}

// The library gives only a distance, so that the result is known to point into the same object.
ir::Value* Lowering::dynamic_cast_to(Value* pointer, QualType from, QualType to, bool must_succeed) {
  const Signature signature{context_.LongTy, {context_.getPointerType(from)}};
  const ir::Function& measure =
      importer_.add("dynamic_cast", signature,
                    describe_template_call(context_, importer_.speller(), signature, "cast_distance", {to}));
  Value* distance = b_.call(measure, {pointer}).front();
  Value* succeeds = b_.compare(ir::Kind::Ne, distance, b_.index(INT64_MIN));
  if (must_succeed) b_.when(b_.logical_not(succeeds), [&] { raise("::std::bad_cast"); });
  return b_
      .branch(
          succeeds, [&] { return ir::Values{b_.offset(pointer, distance, 1)}; },
          [&] { return ir::Values{b_.zero(ir::kPointer)}; })
      .front();
}

ir::Value* Lowering::type_information(const CXXTypeidExpr& expression) {
  if (expression.isPotentiallyEvaluated()) {
    Value* object = address(expression.getExprOperand());
    if (expression.hasNullCheck())
      b_.when(b_.logical_not(b_.cast(object, ir::kBool)), [&] { raise("::std::bad_typeid"); });
    const Signature signature{context_.VoidPtrTy, {context_.UnsignedLongTy}};
    const ir::Native native = describe_template_call(context_, importer_.speller(), signature, "dynamic_type", {});
    return b_.call(importer_.add("typeid", signature, native), {vtable_of(object)}).front();
  }
  const QualType type =
      expression.isTypeOperand() ? expression.getTypeOperand(context_) : expression.getExprOperand()->getType();
  const auto text = [&speller = importer_.speller(), type] {
    return "raw(&typeid(" + speller.type_or_stand_in(type) + "))";
  };
  return b_.make(ir::Kind::Address, ir::kPointer, {},
                 {.global = b_.program().add(ir::Global{"typeid", importer_.speller().symbol(text), 0, true})});
}

}  // namespace ebb::frontend
