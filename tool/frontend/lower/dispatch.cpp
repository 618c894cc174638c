// Calls whose target is chosen at run time. Each becomes a call to a dispatcher, which compares the target with every
// one that this file knows and calls the match directly. If there is none, it makes the real call, and the derivative
// throws there unless nothing active is involved. In a whole program, each file adds a link to an OpenCall.
#include "frontend/c_speller.h"
#include "frontend/lower/lowering.h"
#include "frontend/types.h"
#include "frontend/vtables.h"

namespace ebb::frontend {

using namespace clang;

namespace {

constexpr const char* kUnknownFunction =
    "cannot differentiate a call through a pointer to a function that this file does not know; take the function's "
    "address in this file, and show its body or mark it '[[differentiable]]'";
constexpr const char* kUnknownToCli =
    "; 'ebb generate' knows a lambda only if the differentiated code makes it, so use a class with an operator()";
constexpr const char* kUnknownClass =
    "cannot differentiate a virtual call to an override that this file does not know; include the definition of its "
    "class, and show the override's body or mark it '[[differentiable]]'";

constexpr const char* kUnknownInProgram =
    "cannot differentiate this call, as it leads to code that no source of the program shows: that of a shared "
    "library, "
    "say, or a lambda that was made before the derivative began and not compiled by Ebb's own Clang; build that code "
    "into the program, or use a class with an operator()";

std::string call_text(const std::string& callee, llvm::ArrayRef<std::string> arguments) {
  return callee + "(" + llvm::join(arguments, ", ") + ")";
}

// Whether calling the function directly would serve better than the real call does.
bool is_known(Importer& importer, const FunctionDecl& function) {
  return has_mark(&function, Mark::Differentiable) || has_mark(&function, Mark::NoDerivative) ||
         importer.rule_for(function) != nullptr || importer.is_visible(function);
}

bool is_target(Importer& importer, const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  return is_known(importer, function) || (method != nullptr && method->isVirtual()) ||
         (function.isExternC() && function.getBuiltinID() != 0);
}

// The functions of a type whose addresses are taken.
std::vector<const FunctionDecl*> targets_of(Importer& importer, QualType type, bool methods) {
  ASTContext& context = importer.sema().Context;
  std::vector<const FunctionDecl*> targets;
  for (const FunctionDecl* function : importer.variants().survey(context).address_taken) {
    const auto* method = dyn_cast<CXXMethodDecl>(function);
    const bool has_object = method != nullptr && method->isImplicitObjectMemberFunction();
    if (has_object == methods && context.hasSameFunctionTypeIgnoringExceptionSpec(function->getType(), type) &&
        is_target(importer, *function))
      targets.push_back(function);
  }
  return targets;
}

bool is_implemented(Importer& importer, const CXXMethodDecl& method) {
  return llvm::any_of(importer.variants().survey(method.getASTContext()).polymorphic_classes,
                      [&](const CXXRecordDecl* record) {
                        const CXXMethodDecl* final = method.getCorrespondingMethodInClass(record);
                        return final != nullptr && !final->isPureVirtual();
                      });
}

bool passes_floats(const Signature& signature) {
  return reaches_known_floats(signature.result) || llvm::any_of(signature.parameters, reaches_known_floats);
}

// Empty if only this file can have overrides.
std::optional<OpenCall> as_open_call(const Importer& importer, OpenCall::Kind kind, const CXXMethodDecl& method) {
  if (!importer.linker().is_whole_program() || !method.isExternallyVisible()) return std::nullopt;
  return OpenCall{kind, symbol_of_class(*method.getParent()), symbol_of(method), !is_in_library(&method)};
}

}  // namespace

/// A method, and the classes whose objects it serves.
struct Lowering::Override {
  const CXXMethodDecl* method;
  std::int64_t shift;  ///< To the method's own object, from the one that the caller has, or else from the top.
  /// Set where a virtual base lies between. That is somewhere else while the class is being built as a base.
  bool is_from_top;
  const CXXRecordDecl* only_class;  ///< Set if a virtual base also lies on the way down from the top.
  llvm::SmallVector<const CXXRecordDecl*, 1> classes;
  /// Gives an object's place in the list of the classes of all overrides, where these come from `first` on.
  const ir::Function* locate = nullptr;
  std::size_t first = 0;
};

const ir::Function& Lowering::dispatcher(const Variants::Key& key, const std::string& name, const Signature& signature,
                                         const ir::Native& real, ir::Refusal refusal,
                                         llvm::function_ref<void(Dispatch&)> add_targets) {
  if (const ir::Function* known = importer_.variants()[key]) return *known;
  const ir::Function& fallback = importer_.add(name, signature, real, std::move(refusal));
  ir::Function& made =
      b_.program().add(ir::Function{name, fallback.parameters, fallback.results, nullptr, fallback.native});
  importer_.variants()[key] = &made;

  Lowering(importer_, made, definition_).dispatcher_body(signature, fallback, add_targets);
  return made;
}

void Lowering::dispatcher_body(const Signature& signature, const ir::Function& fallback,
                               llvm::function_ref<void(Dispatch&)> add_targets) {
  llvm::ArrayRef<Value*> given = b_.parameters();
  Value* result = signature.returns_in_memory(context_) ? consume_front(given) : nullptr;
  Dispatch dispatch{*this, ir::Values(given), result, {}};
  add_targets(dispatch);
  const auto from = [&](const auto& self, llvm::ArrayRef<Dispatch::Target> targets) -> ir::Values {
    const auto values = [](Value* value) { return value != nullptr ? ir::Values{value} : ir::Values{}; };
    if (targets.empty()) return values(emit_call(fallback, dispatch.arguments, result));
    return b_.branch(
        targets.front().test(), [&] { return values(targets.front().call()); },
        [&] { return self(self, targets.drop_front()); });
  };
  finish(from(from, dispatch.targets));
}

const ir::Function& Lowering::open_call(const OpenCall& wanted, const std::string& name, const Signature& signature,
                                        const ir::Native& real) {
  OpenCall& call = importer_.linker().open_call(wanted);
  if (call.head == nullptr)
    call.head = call.rest = &b_.program().add(
        importer_.add(name, signature, real, ir::Refusal{nullptr, kUnknownInProgram, /*at_run_time=*/true}));
  return *call.head;
}

// The end of the chain, which is this function, becomes a link in it.
void Lowering::add_link(OpenCall& call, const Signature& signature, llvm::function_ref<void(Dispatch&)> add_targets) {
  const ir::Function& fallback = *(call.rest = &b_.program().add(function_));
  function_.treatment = {};
  importer_.variants().catching.begin(function_);
  dispatcher_body(signature, fallback, add_targets);
}

bool Lowering::add_link(OpenCall& call, llvm::ArrayRef<const FunctionDecl*> targets) {
  add_link(call, Signature::of(definition_), [&](Dispatch& d) { add_functions(d, targets); });
  return true;
}

bool Lowering::add_link(OpenCall& call, const CXXMethodDecl& method) {
  const std::vector<Override> overrides = overrides_of(method, &call);
  if (overrides.empty()) return false;
  add_link(call, Signature::of(method), [&](Dispatch& d) {
    call.kind == OpenCall::Kind::Delete ? add_deleters(d, overrides) : add_overrides(d, method, overrides);
  });
  return true;
}

bool extend_open_call(Importer& importer, OpenCall& call) {
  ASTContext& context = importer.sema().Context;
  if (call.kind != OpenCall::Kind::Pointer) {
    const CXXRecordDecl* record = importer.externals().polymorphic_classes.lookup(call.family);
    if (record == nullptr) return false;
    const auto method = llvm::find_if(record->methods(), [&](const CXXMethodDecl* each) {
      return each->isVirtual() && symbol_of(*each) == call.method;
    });
    return method != record->method_end() && Lowering(importer, *call.rest, **method).add_link(call, **method);
  }
  std::vector<const FunctionDecl*> targets;
  for (const FunctionDecl* function : importer.variants().survey(context).address_taken) {
    if (function->isCXXInstanceMember() || symbol_of(context, function->getType()) != call.family) continue;
    const std::string target = target_of(*function);
    if (call.is_new(target) && is_target(importer, *function)) targets.push_back(function);
    call.served.insert(target);
  }
  return !targets.empty() && Lowering(importer, *call.rest, *targets.front()).add_link(call, targets);
}

void Lowering::add_functions(Dispatch& d, llvm::ArrayRef<const FunctionDecl*> targets) {
  for (const FunctionDecl* target : targets)
    d.targets.push_back(
        {[&d, target] { return d.in.b_.compare(ir::Kind::Eq, d.arguments.front(), d.in.function_address(*target)); },
         [&d, target] { return d.in.call_target(*target, llvm::ArrayRef(d.arguments).drop_front(), d.result); }});
}

ir::Value* Lowering::call_target(const FunctionDecl& target, llvm::ArrayRef<Value*> arguments, Value* result) {
  // A direct call of an inline destructor would name its class's table, whose file may not be linked in.
  if (const auto* destructor = dyn_cast<CXXDestructorDecl>(&target);
      destructor != nullptr && context_.getCurrentKeyFunction(destructor->getParent()) != nullptr &&
      importer_.is_visible(target) && !importer_.elsewhere(target))
    return emit_call(variant({Variants::Kind::DynamicDestructor, target.getCanonicalDecl()}, target, {}), arguments,
                     result);
  const Rule* rule = importer_.rule_for(target);
  if (rule != nullptr && rule->is_scalar() && !target.getReturnType()->isReferenceType())
    return call_with_rule(target, *rule, ir::Values(arguments));
  return call_function(target, arguments, result);
}

ir::Value* Lowering::function_address(const FunctionDecl& function) {
  const ir::Function*& target = importer_.variants()[{Variants::Kind::Address, function.getCanonicalDecl()}];
  // One that has no name is stood for by a copy, which needs its body.
  if (target == nullptr)
    target = importer_.speller().address(&function) ? &importer_.opaque(function, Signature::of(function))
                                                    : &importer_.function(function);
  return b_.make(ir::Kind::Address, ir::kPointer, {}, {.callee = target});
}

ir::Value* Lowering::call_pointer(const CallExpr& expression, Value* result) {
  const QualType pointer = expression.getCallee()->getType().getCanonicalType();
  const auto* type = pointer->isPointerType() ? pointer->getPointeeType()->getAs<FunctionProtoType>() : nullptr;
  if (type == nullptr || type->isVariadic()) return refuse(expression);
  Signature signature{type->getReturnType(), {pointer}};
  llvm::append_range(signature.parameters, type->param_types());
  ir::Values passed{scalar(expression.getCallee())};
  passed.append(arguments({expression.getArgs(), expression.getNumArgs()}, type->getParamTypes(),
                          importer_.options().arguments_right_to_left));

  const ir::Native real =
      describe_call(context_, importer_.speller(), signature, [type, in_c = importer_.speller().is_c()](auto given) {
        return in_c ? c_call(*type, given) : call_text(given.front(), given.drop_front());
      });
  if (importer_.linker().is_whole_program()) {
    const OpenCall wanted{OpenCall::Kind::Pointer, symbol_of(context_, pointer->getPointeeType()), "",
                          !is_in_library(&definition_) || passes_floats(signature)};
    return emit_call(open_call(wanted, "call_pointer", signature, real), passed, result);
  }
  const auto targets = targets_of(importer_, pointer->getPointeeType(), /*methods=*/false);
  // If nothing here could be its target, it may be a callback that the program never sets.
  const auto fits = [&](const FunctionDecl* function) {
    return context_.hasSameFunctionTypeIgnoringExceptionSpec(function->getType(), pointer->getPointeeType());
  };
  if (targets.empty() && !is_in_library(&definition_) &&
      llvm::any_of(importer_.variants().survey(context_).address_taken, fits))
    return emit_call(importer_.add("a function pointer", signature, real, ir::Refusal{nullptr, kUnknownFunction}),
                     passed, result);
  const auto add_targets = [&](Dispatch& d) { add_functions(d, targets); };
  const std::string reason =
      std::string(kUnknownFunction) + (importer_.options().compiled_in_place ? "" : kUnknownToCli);
  return emit_call(dispatcher({Variants::Kind::Dispatcher, type}, "call_pointer", signature, real,
                              {nullptr, reason, /*at_run_time=*/true}, add_targets),
                   passed, result);
}

ir::Value* Lowering::call_method_pointer(const CallExpr& expression, Value* result) {
  const auto& through = *cast<BinaryOperator>(expression.getCallee()->IgnoreParenImpCasts());
  const QualType pointer = through.getRHS()->getType().getCanonicalType().getUnqualifiedType();
  const CXXRecordDecl& record = *pointer->castAs<MemberPointerType>()->getMostRecentCXXRecordDecl();
  const auto* type = pointer->getPointeeType()->castAs<FunctionProtoType>();
  if (type->isVariadic() || !record.hasDefinition()) return refuse(expression);
  const QualType object = context_.getQualifiedType(context_.getCanonicalTagType(&record), type->getMethodQuals());
  Signature signature{type->getReturnType(),
                      {type->getRefQualifier() == RQ_RValue ? context_.getRValueReferenceType(object)
                                                            : context_.getLValueReferenceType(object),
                       context_.UnsignedLongTy, context_.UnsignedLongTy}};
  llvm::append_range(signature.parameters, type->param_types());
  ir::Values passed{object_of(through.getLHS())};
  llvm::append_range(passed, pair(through.getRHS()));
  passed.append(arguments({expression.getArgs(), expression.getNumArgs()}, type->getParamTypes(),
                          importer_.options().arguments_right_to_left));

  const auto writer = [&speller = importer_.speller(), pointer](llvm::ArrayRef<std::string> given) -> Speller::Text {
    const Speller::Text spelt = speller.type(pointer);
    if (!spelt) return std::nullopt;
    return call_text("(" + given[0] + ".*" + call_text("method_from<" + *spelt + ">", given.slice(1, 2)) + ")",
                     given.drop_front(3));
  };
  const auto add_targets = [&](Dispatch& d) {
    for (const FunctionDecl* target : targets_of(importer_, pointer->getPointeeType(), /*methods=*/true)) {
      const auto& method = *cast<CXXMethodDecl>(target);
      const auto shift = offset_of_base(record, *method.getParent());
      if (!shift || !importer_.speller().address(target)) continue;
      const auto test = [&d, target, shift] {
        ir::Builder& b = d.in.b_;
        return b.binary(ir::Kind::And, b.compare(ir::Kind::Eq, d.arguments[1], d.in.method_word(*target)),
                        b.compare(ir::Kind::Eq, d.arguments[2], b.integer(ir::Scalar::U64, *shift)));
      };
      const auto call = [&d, &method, shift] {
        ir::Values own(llvm::ArrayRef(d.arguments).drop_front(2));
        own.front() = d.in.b_.offset(d.arguments.front(), *shift);
        return method.isVirtual() ? d.in.call_virtual(method, own, d.result) : d.in.call_target(method, own, d.result);
      };
      d.targets.push_back({test, call});
    }
  };
  return emit_call(dispatcher({Variants::Kind::Dispatcher, pointer.getTypePtr()}, "call_method", signature,
                              describe_call(context_, importer_.speller(), signature, writer),
                              {nullptr, kUnknownFunction, /*at_run_time=*/true}, add_targets),
                   passed, result);
}

std::vector<Lowering::Override> Lowering::overrides_of(const CXXMethodDecl& method, OpenCall* open) {
  std::vector<Override> overrides;
  if (!context_.getLangOpts().RTTI) return overrides;
  for (const CXXRecordDecl* record : importer_.variants().survey(context_).polymorphic_classes) {
    const auto given = offset_of_base(*record, *method.getParent());
    if (!given) continue;
    const std::string target = open != nullptr ? target_of(*record) : "";
    if (open != nullptr && !open->is_new(target)) continue;
    // It is left to a file that makes such objects. Many a class in a header is in no part of the program.
    if (open != nullptr && open->searches_program && !is_constructed(*record)) continue;
    const CXXMethodDecl* final = isa<CXXDestructorDecl>(method)
                                     ? importer_.sema().LookupDestructor(const_cast<CXXRecordDecl*>(record))
                                     : method.getCorrespondingMethodInClass(record);
    // Where a template's method is not yet instantiated, this file makes no such object, and the body may be invalid.
    if (final == nullptr || final->isPureVirtual() || final->isDeleted() ||
        (!final->isDefined() && isTemplateInstantiation(record->getTemplateSpecializationKind()) &&
         (final->getParent() == record || final->isImplicitlyInstantiable())))
      continue;
    if (open != nullptr) open->served.insert(target);
    if (!is_known(importer_, *final)) continue;
    const auto own = offset_of_base(*record, *final->getParent());
    if (!own || !importer_.speller().type(context_.getCanonicalTagType(record))) continue;
    const bool is_from_top = !is_at_fixed_offset(*final->getParent(), *method.getParent()) &&
                             record->getNumVBases() > 0 && !record->isEffectivelyFinal();
    const Override found{final,
                         is_from_top ? *own : *own - *given,
                         is_from_top,
                         is_from_top && !is_at_fixed_offset(*record, *final->getParent()) ? record : nullptr,
                         {}};
    const auto key = [](const Override& each) {
      return std::tuple(each.method, each.shift, each.is_from_top, each.only_class);
    };
    auto same = llvm::find_if(overrides, [&](const Override& other) { return key(other) == key(found); });
    (same != overrides.end() ? *same : overrides.emplace_back(found)).classes.push_back(record);
  }
  std::vector<const CXXRecordDecl*> classes;
  for (Override& each : overrides) {
    each.first = classes.size();
    llvm::append_range(classes, each.classes);
  }
  const auto text = [&speller = importer_.speller(), classes] {
    const auto names = llvm::map_to_vector(
        classes, [&](const CXXRecordDecl* record) { return write_dynamic_class(speller, *record); });
    return "place_among<" + llvm::join(names, ", ") + ">($0)";
  };
  const ir::Function& locate = pure_function("typeid", {context_.LongTy, {context_.UnsignedLongTy}}, text);
  for (Override& each : overrides) each.locate = &locate;
  return overrides;
}

ir::Value* Lowering::object_for(const Override& target, Value* object) {
  if (!target.is_from_top) return b_.offset(object, target.shift);
  Value* top = b_.offset(object, table_entry(vtable_of(object), kOffsetToTop), 1);
  return target.only_class != nullptr ? to_base(top, *target.only_class, *target.method->getParent())
                                      : b_.offset(top, target.shift);
}

ir::Value* Lowering::is_served_by(const Override& target, Value* object) {
  Value* place = b_.call(*target.locate, {vtable_of(object)}).front();
  const auto is_before = [&](std::size_t end) {
    return b_.compare(ir::Kind::Lt, place, b_.index(static_cast<std::int64_t>(end)));
  };
  return b_.binary(ir::Kind::And, b_.logical_not(is_before(target.first)),
                   is_before(target.first + target.classes.size()));
}

void Lowering::add_overrides(Dispatch& d, const CXXMethodDecl& method, llvm::ArrayRef<Override> overrides) {
  for (const Override& target : overrides) {
    const auto call = [&] {
      ir::Values own = d.arguments;
      own.front() = d.in.object_for(target, own.front());
      Value* returned = d.in.call_target(*target.method, own, d.result);
      // An override may return a pointer to a derived class.
      const CXXRecordDecl* wanted = method.getReturnType()->getPointeeCXXRecordDecl();
      return wanted != nullptr
                 ? d.in.to_base(returned, *target.method->getReturnType()->getPointeeCXXRecordDecl(), *wanted)
                 : returned;
    };
    d.targets.push_back({[&] { return d.in.is_served_by(target, d.arguments.front()); }, call});
  }
}

void Lowering::add_deleters(Dispatch& d, llvm::ArrayRef<Override> overrides) {
  for (const Override& target : overrides) {
    const FunctionDecl* deallocator = cast<CXXDestructorDecl>(target.method)->getOperatorDelete();
    const auto call = [&, deallocator]() -> Value* {
      const QualType type = d.in.context_.getCanonicalTagType(target.method->getParent());
      Value* whole = d.in.object_for(target, d.arguments.front());
      d.in.call_target(*target.method, {whole}, nullptr);
      d.in.deallocate(*deallocator, whole, d.in.b_.index(d.in.size(type)), type);
      return nullptr;
    };
    if (deallocator != nullptr)
      d.targets.push_back({[&] { return d.in.is_served_by(target, d.arguments.front()); }, call});
  }
}

ir::Value* Lowering::call_virtual(const CXXMethodDecl& method, llvm::ArrayRef<Value*> arguments, Value* result) {
  const Signature signature = Signature::of(method);
  const std::string name = isa<CXXDestructorDecl>(method) ? "destroy" : method.getNameAsString();
  const ir::Native real = describe_function(context_, importer_.speller(), method, signature, /*dispatch=*/true);
  if (method.isVariadic())
    return refuse("cannot differentiate a call to a variadic virtual function", signature.result);
  if (real.origin != ir::Origin::Unseen) return emit_call(importer_.add(name, signature, real), arguments, result);
  if (const auto wanted = as_open_call(importer_, OpenCall::Kind::Virtual, method))
    return emit_call(open_call(*wanted, name, signature, real), arguments, result);
  const std::vector<Override> overrides = overrides_of(method);
  // An interface that nothing here implements may be one that the program never uses.
  if (overrides.empty() && !is_in_library(&method) && !isa<CXXDestructorDecl>(method) &&
      is_implemented(importer_, method))
    return emit_call(importer_.add(name, signature, real, ir::Refusal{nullptr, kUnknownClass}), arguments, result);

  const auto add_targets = [&](Dispatch& d) { add_overrides(d, method, overrides); };
  return emit_call(dispatcher({Variants::Kind::Dispatcher, method.getCanonicalDecl()}, name, signature, real,
                              {nullptr, kUnknownClass, /*at_run_time=*/true}, add_targets),
                   arguments, result);
}

void Lowering::delete_virtually(const CXXDestructorDecl& destructor, Value* object) {
  const Signature signature{context_.VoidTy,
                            {context_.getPointerType(context_.getCanonicalTagType(destructor.getParent()))}};
  const auto writer = [&destructor](auto arguments) {
    // A class with a protected destructor deletes itself. Its table has the deleting destructor after the other.
    if (destructor.getAccess() == AS_public) return Speller::Text("delete " + arguments.front());
    const auto slot = cast<ItaniumVTableContext>(destructor.getASTContext().getVTableContext())
                          ->getMethodVTableIndex(GlobalDecl(&destructor, Dtor_Deleting));
    return Speller::Text(llvm::formatv("vtable_entry<void (*)(void*)>(read_as<unsigned long>($0), {0})($0)", 8 * slot));
  };
  ir::Native real = describe_call(context_, importer_.speller(), signature, writer);
  real.may_throw = false;
  const auto wanted = as_open_call(importer_, OpenCall::Kind::Delete, destructor);
  const std::vector<Override> overrides = wanted ? std::vector<Override>() : overrides_of(destructor);
  const auto add_targets = [&](Dispatch& d) { add_deleters(d, overrides); };
  const ir::Function& deleter =
      wanted ? open_call(*wanted, "delete_object", signature, real)
             : dispatcher({Variants::Kind::Deleter, destructor.getCanonicalDecl()}, "delete_object", signature, real,
                          {nullptr, kUnknownClass, /*at_run_time=*/true}, add_targets);
  b_.when(b_.cast(object, ir::kBool), [&] { b_.call(deleter, {object}); });
}

}  // namespace ebb::frontend
