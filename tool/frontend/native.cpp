#include "frontend/native.h"

#include "frontend/attributes.h"
#include "frontend/c_speller.h"
#include "frontend/mpi.h"
#include "frontend/summaries.h"
#include "frontend/types.h"
#include "llvm/ADT/StringExtras.h"

namespace ebb::frontend {
namespace {

using namespace clang;

// The C++ argument that the IR value `name` stands for.
Speller::Text typed_argument(const ASTContext& context, Speller& speller, QualType type, const std::string& name) {
  if (speller.is_c()) return c_argument(type, name);
  if (type->isNullPtrType()) return "nullptr";
  const auto scalar = scalar_type(context, type);
  if (scalar && !scalar->is_pointer() && !is_punned(type)) return name;
  const Speller::Text spelt = speller.type(type.getNonReferenceType());
  if (!spelt) return std::nullopt;
  if (type->isPointerType()) return "reinterpret_cast<" + *speller.type(type.getUnqualifiedType()) + ">(" + name + ")";
  if (type->isMemberDataPointerType())
    return "from_bits<" + *speller.type(type.getUnqualifiedType()) + ">(" + name + ")";
  if (scalar && !type->isReferenceType()) return "static_cast<" + *spelt + ">(" + name + ")";
  const std::string object = "(*reinterpret_cast<" + *spelt + "*>(" + name + "))";
  return type->isLValueReferenceType() ? object : "::std::move" + object;
}

Speller::Text stored_result(const ASTContext& context, Speller& speller, QualType type, const std::string& call) {
  if (speller.is_c()) return c_result(type, call);
  if (type->isVoidType()) return call;
  if (type->isReferenceType()) return "raw_address(" + call + ")";
  if (const auto scalar = scalar_type(context, type)) {
    if (scalar->is_pointer()) return "raw(" + call + ")";
    if (type->isMemberDataPointerType()) return "from_bits<long>(" + call + ")";
    return is_punned(type) ? "static_cast<" + scalar->spelling().str() + ">(" + call + ")" : call;
  }
  const Speller::Text spelt = speller.type(type.getUnqualifiedType());
  return spelt ? Speller::Text("::new (static_cast<void*>($0)) " + *spelt + "(" + call + ")") : std::nullopt;
}

Speller::Text write_structor(Speller& speller, const CXXMethodDecl& method, llvm::ArrayRef<std::string> arguments,
                             bool dispatch) {
  const CXXRecordDecl& record = *method.getParent();
  const Speller::Text type = speller.type(method.getASTContext().getCanonicalTagType(&record));
  if (!type || method.getAccess() != AS_public) return std::nullopt;
  if (isa<CXXDestructorDecl>(method))
    return dispatch ? "::std::destroy_at(as<" + *type + ">($0))" : "destroy<" + *type + ">($0)";
  if (record.isAbstract()) return std::nullopt;
  // Empty parentheses would zero the object first, which the constructor alone does not.
  return "::new (static_cast<void*>($0)) " + *type +
         (arguments.size() > 1 ? "(" + llvm::join(arguments.drop_front(), ", ") + ")" : "");
}

// Calls a method of another file by its symbol, where C++ has no way to: a private override without dispatch, say, or
// the constructor of an abstract class. The ABI passes the object as a first argument.
Speller::Text write_by_symbol(ASTContext& context, Speller& speller, const FunctionDecl& function,
                              llvm::ArrayRef<std::string> arguments) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (method == nullptr || method->isDefined() || method->isVariadic() || !method->isUserProvided() ||
      !method->isExternallyVisible())
    return std::nullopt;
  GlobalDecl variant;
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(method))
    variant = {constructor, Ctor_Base};
  else if (const auto* destructor = dyn_cast<CXXDestructorDecl>(method))
    variant = {destructor, Dtor_Base};
  else
    variant = GlobalDecl(method);
  const Signature signature = Signature::of(function);
  const Speller::Text type = speller.type(context.getFunctionType(signature.result, signature.parameters, {}));
  if (!type || (isa<CXXConstructorDecl, CXXDestructorDecl>(method) && method->getParent()->getNumVBases() > 0))
    return std::nullopt;
  std::string symbol;
  llvm::raw_string_ostream out(symbol);
  std::unique_ptr<MangleContext>(context.createMangleContext())->mangleName(variant, out);
  const std::string name = speller.fresh_name("method");
  speller.declare(*type + " " + name + " __asm__(\"" + symbol + "\");");
  return name + "(" + llvm::join(arguments, ", ") + ")";
}

Speller::Text write_call(ASTContext& context, Speller& speller, const FunctionDecl& function,
                         llvm::ArrayRef<std::string> arguments, bool dispatch) {
  if (speller.is_c()) return c_call(function, arguments);
  // g++ knows builtins only by their bare names.
  if (function.getBuiltinID() != 0 && function.isImplicit() && function.getName().starts_with("__"))
    return function.getName().str() + "(" + llvm::join(arguments, ", ") + ")";
  const Speller::Text named = isa<CXXConstructorDecl, CXXDestructorDecl>(function)
                                  ? write_structor(speller, cast<CXXMethodDecl>(function), arguments, dispatch)
                                  : speller.call(&function, arguments, dispatch);
  return named || dispatch ? named : write_by_symbol(context, speller, function, arguments);
}

std::string as_raw(const Speller& speller, const std::string& address) {
  return speller.is_c() ? "(char*)" + address : "raw(" + address + ")";
}

// A pure builtin needs no declaration, so that any file can call it and its compiler sees the call.
void make_portable(Speller& speller, const FunctionDecl& builtin, ir::Native& native) {
  if (!speller.is_c()) return speller.make_portable(native.call);
  std::string arguments;
  for (const std::size_t i : llvm::seq(native.parameters.size()))
    arguments += (i == 0 ? "$" : ", $") + std::to_string(i);
  const llvm::StringRef name = builtin.getName();
  if (name.starts_with("__builtin_") || !name.starts_with("_"))
    native.call =
        speller.portable_symbol(((name.starts_with("_") ? "" : "__builtin_") + name + "(" + arguments + ")").str());
}

// A function that has no name is stood for by its generated copy, $0.
Speller::Text write_address(Speller& speller, const FunctionDecl& function) {
  if (const Speller::Text address = speller.address(&function)) return as_raw(speller, *address);
  if (speller.is_c() || !function.isDefined() || function.isVariadic()) return std::nullopt;
  const Signature signature = Signature::of(function);
  std::string types;
  for (const QualType type : llvm::concat<const QualType>(llvm::ArrayRef(signature.result), signature.parameters)) {
    const Speller::Text spelt = speller.type(type);
    // Then only generated code can call it, and that only compares the pointer.
    if (!spelt) return "raw(&$0)";
    types += ", " + *spelt;
  }
  return "raw(static_cast<" +
         *speller.type(function.getASTContext().getFunctionTypeWithExceptionSpec(function.getType(), EST_None)) +
         "*>(&adapted<&$0" + types + ">))";
}

bool is_pure(const ASTContext& context, const FunctionDecl& function, const Signature& signature) {
  const auto is_number = [](QualType type) { return type->isArithmeticType() && !type->isAnyComplexType(); };
  if (!is_number(signature.result) || !llvm::all_of(signature.parameters, is_number)) return false;
  const Builtin::Context& builtins = context.BuiltinInfo;
  const unsigned id = function.getBuiltinID();
  // The C library declares pthread_self() const, which it is only within a thread.
  if (id == 0 && signature.parameters.empty()) return false;
  // Importer takes this back where the program looks at errno or at the floating-point environment.
  return function.hasAttr<ConstAttr>() ||
         (id != 0 && (builtins.isConst(id) || builtins.isConstWithoutErrnoAndExceptions(id) ||
                      builtins.isConstWithoutExceptions(id)));
}

ir::Origin origin_of(const FunctionDecl& function) {
  if (has_mark(&function, Mark::NoDerivative)) return ir::Origin::NoDerivative;
  return summary_of(function) ? ir::Origin::Summarised : ir::Origin::Unseen;
}

// Such a pointer, beside a count or an end, may be to the bytes of anything. Alone, it is to a C string.
void find_runs_of_bytes(const FunctionDecl& function, ir::Native& native) {
  if (function.isVariadic()) return;
  const auto parameters = function.parameters();
  for (const auto [i, reach] : llvm::enumerate(llvm::MutableArrayRef(native.parameters).take_back(parameters.size()))) {
    const QualType type = parameters[i]->getType();
    const QualType element = type->isPointerType() ? type->getPointeeType() : QualType();
    if (element.isNull() || i + 1 == parameters.size()) continue;
    const QualType next = parameters[i + 1]->getType();
    const bool is_count = next->isIntegerType() && !next->isEnumeralType() && !next->isBooleanType();
    const bool is_end = function.getPrimaryTemplate() != nullptr &&
                        next.getCanonicalType() == type.getCanonicalType() && isa<CXXMethodDecl>(function);
    if (!element->isVoidType() && !(is_byte(element) && (is_count || is_end))) continue;
    reach.as_bytes = reach.reads_floats = true;
    reach.writes_floats = reach.writes;
  }
}

std::string linker_name(ASTContext& context, const FunctionDecl& function) {
  return ASTNameGenerator(context).getName(&function);
}

// The elements of a constant whose scalars are all of one type.
bool write_elements(const APValue& value, std::vector<std::string>& elements) {
  const auto write_all = [&](unsigned count, auto part) {
    return llvm::all_of(llvm::seq(count), [&](unsigned i) { return write_elements(part(i), elements); });
  };
  switch (value.getKind()) {
    case APValue::Int:
      elements.push_back(llvm::toString(value.getInt(), 10) + (value.getInt().isUnsigned() ? "U" : ""));
      return true;
    case APValue::Float: {
      std::array<char, 64> digits{};
      value.getFloat().convertToHexString(digits.data(), 0, false, llvm::APFloat::rmNearestTiesToEven);
      elements.push_back(std::string(digits.data()) + "L");
      return value.getFloat().isFinite();
    }
    case APValue::Array:
      return write_all(value.getArraySize(), [&](unsigned i) -> const APValue& {
        return i < value.getArrayInitializedElts() ? value.getArrayInitializedElt(i) : value.getArrayFiller();
      });
    case APValue::Struct:
      return write_all(value.getStructNumBases(),
                       [&](unsigned i) -> const APValue& { return value.getStructBase(i); }) &&
             write_all(value.getStructNumFields(),
                       [&](unsigned i) -> const APValue& { return value.getStructField(i); });
    default: return false;
  }
}

bool is_immutable(const ASTContext& context, const VarDecl& variable) {
  const CXXRecordDecl* record = context.getBaseElementType(variable.getType())->getAsCXXRecordDecl();
  return variable.getType().isConstant(context) && !variable.getType().isVolatileQualified() &&
         (record == nullptr || (record->hasDefinition() && !record->hasMutableFields()));
}

// The definition of an array that has the variable's bytes, with $0 for its name.
Speller::Text write_table(const ASTContext& context, const VarDecl& variable) {
  const VarDecl* definition = nullptr;
  const Expr* initialiser = variable.getAnyInitializer(definition);
  if (!is_immutable(context, variable) || initialiser == nullptr || initialiser->isValueDependent())
    return std::nullopt;
  const auto leaves = leaves_of(context, variable.getType());
  const APValue* value = definition->evaluateValue();
  std::vector<std::string> elements;
  if (!leaves || leaves->size() != 1 || value == nullptr || !write_elements(*value, elements) ||
      std::ssize(elements) != leaves->front().count)
    return std::nullopt;
  return llvm::formatv(context.getLangOpts().CPlusPlus
                           ? "alignas({0}) constexpr {1} $0[] = {{{2}};"
                           : "__attribute__((aligned({0}))) static const {1} $0[] = {{{2}};",
                       context.getDeclAlign(&variable).getQuantity(),
                       scalar_type(context, leaves->front().type)->spelling(), llvm::join(elements, ", "));
}

}  // namespace

bool is_text_function(const FunctionDecl& function) {
  // Generated code could not call it.
  if (isa<CXXConstructorDecl>(function) && function.getAccess() != AS_public) return false;
  const Signature signature = Signature::of(function);
  const auto is_text = [](QualType type) { return is_text_type(type.getNonReferenceType()); };
  const auto is_trivial = [&](QualType type) {
    const QualType object = type.getNonReferenceType();
    if (const CXXRecordDecl* record = object->getAsCXXRecordDecl(); record != nullptr && !is_in_library(record))
      return false;
    return !reaches_floats(type) || (object->isRealFloatingType() && !mod_ref_of(type).writes);
  };
  return is_in_library(&function) &&
         (function.isNoReturn() || is_text(signature.result) || llvm::any_of(signature.parameters, is_text)) &&
         !reaches_floats(signature.result) && llvm::all_of(signature.parameters, is_trivial) && summary_of(function);
}

bool is_noexcept(const FunctionDecl& function) {
  const auto* type = function.getType()->getAs<FunctionProtoType>();
  if (type == nullptr) return false;
  return isUnresolvedExceptionSpec(type->getExceptionSpecType()) ? isa<CXXDestructorDecl>(function) : type->isNothrow();
}

Signature Signature::of(const FunctionDecl& function) {
  Signature signature{function.getReturnType(), {}};
  if (const auto* method = dyn_cast<CXXMethodDecl>(&function);
      method != nullptr && method->isImplicitObjectMemberFunction())
    signature.parameters.push_back(method->getFunctionObjectParameterReferenceType());
  for (const ParmVarDecl* parameter : function.parameters()) signature.parameters.push_back(parameter->getType());
  return signature;
}

bool Signature::returns_in_memory(const ASTContext& context) const {
  return !result->isVoidType() && !scalar_type(context, result);
}

ir::Types Signature::ir_parameters(const ASTContext& context) const {
  ir::Types types;
  if (returns_in_memory(context)) types.push_back(ir::kPointer);
  for (const QualType type : parameters) types.push_back(scalar_type(context, type).value_or(ir::kPointer));
  return types;
}

ir::Types Signature::ir_results(const ASTContext& context) const {
  const auto scalar = scalar_type(context, result);
  return scalar ? ir::Types{*scalar} : ir::Types{};
}

ir::Native describe_call(const ASTContext& context, Speller& speller, const Signature& signature, CallWriter writer) {
  ir::Native native;
  native.origin = ir::Origin::Unseen;
  native.may_throw = true;
  native.may_communicate = declares_mpi(context);
  if (signature.returns_in_memory(context)) {
    native.parameters.push_back(mod_ref_of(context.getPointerType(signature.result.getUnqualifiedType())));
    native.parameters.front().constructs = native.parameters.front().is_result = true;
  }
  for (const QualType type : signature.parameters) native.parameters.push_back(mod_ref_of(type));
  native.call = speller.symbol([&context, &speller, signature, writer = std::move(writer)]() -> Speller::Text {
    std::vector<std::string> arguments;
    const std::size_t first = signature.returns_in_memory(context) ? 1 : 0;
    for (const QualType type : signature.parameters) {
      const Speller::Text argument =
          typed_argument(context, speller, type, "$" + std::to_string(first + arguments.size()));
      if (!argument) return std::nullopt;
      arguments.push_back(*argument);
    }
    const Speller::Text call = writer(arguments);
    return call ? stored_result(context, speller, signature.result, *call) : std::nullopt;
  });
  return native;
}

ir::Native describe_template_call(const ASTContext& context, Speller& speller, const Signature& signature,
                                  const std::string& name, QualType argument) {
  ir::Native native =
      describe_call(context, speller, signature, [&speller, name, argument](auto given) -> Speller::Text {
        const Speller::Text spelt = argument.isNull() ? "" : speller.type(argument);
        if (!spelt) return std::nullopt;
        return name + (spelt->empty() ? "" : "<" + *spelt + ">") + "(" + llvm::join(given, ", ") + ")";
      });
  native.origin = ir::Origin::Summarised;
  native.may_throw = false;
  native.parameters.assign(native.parameters.size(), {});
  return native;
}

ir::Native describe_function(ASTContext& context, Speller& speller, const FunctionDecl& function,
                             const Signature& signature, bool dispatch) {
  ir::Native native =
      describe_call(context, speller, signature, [&context, &speller, &function, dispatch](auto arguments) {
        return write_call(context, speller, function, arguments, dispatch);
      });
  native.address = speller.symbol([&speller, &function] { return write_address(speller, function); });
  if (isa<CXXConstructorDecl>(function)) native.parameters.front().constructs = true;
  for (auto [reach, parameter] : llvm::zip(llvm::reverse(native.parameters), llvm::reverse(function.parameters())))
    reach.ignored = !function.isVariadic() && has_mark(parameter, Mark::NoDerivative);
  if (signature.parameters.size() >= function.getNumParams()) find_runs_of_bytes(function, native);
  if (dispatch) native.parameters[signature.returns_in_memory(context) ? 1 : 0].is_dispatched = true;
  const bool is_open = dispatch && !is_text_type(signature.parameters.front().getNonReferenceType());
  native.origin = is_open && origin_of(function) == ir::Origin::Summarised ? ir::Origin::Unseen : origin_of(function);
  native.in_library = is_in_library(function.getFirstDecl());
  native.handles_text = is_text_function(function);
  if (const auto summary = summary_of(function)) {
    summary->narrow(native);
  } else if (!function.isDefined() && !function.isImplicitlyInstantiable()) {
    native.holds_buffers = may_hold_buffers(function);
  }
  native.pure = is_pure(context, function, signature);
  if (native.pure && function.getBuiltinID() != 0) make_portable(speller, function, native);
  native.may_trap = function.getBuiltinID() == 0 && !function.isInStdNamespace();
  native.may_throw = !is_noexcept(function) && !native.pure && !function.hasAttr<NoThrowAttr>();
  native.never_returns = function.isNoReturn();
  is_mpi(function) ? describe_mpi(function, native) : describe_user_of_mpi(function, native);
  if (origin_of(function) != ir::Origin::Unseen || native.in_library || is_in_ebb(&function))
    native.may_communicate = false;
  if (native.origin == ir::Origin::Unseen && !native.in_library && !dispatch) {
    native.declaration = speller.encode(function.getFirstDecl()->getInnerLocStart());
    if (has_mark(&function, Mark::Differentiable)) native.linker_name = linker_name(context, function);
  }
  return native;
}

bool is_constant_table(const ASTContext& context, const VarDecl& variable) {
  return write_table(context, variable).has_value();
}

ir::Global describe_variable(const ASTContext& context, Speller& speller, const VarDecl& variable, bool may_be_region,
                             bool is_exposed, bool is_shared) {
  const QualType type = variable.getType();
  const ir::Symbol address = speller.symbol([&context, &speller, &variable, may_be_region]() -> Speller::Text {
    if (const Speller::Text named = speller.address(&variable)) return as_raw(speller, *named);
    Speller::Text table = may_be_region && speller.can_reach(variable) ? std::nullopt : write_table(context, variable);
    if (!table) return speller.static_address(variable);
    const std::string copy = speller.fresh_name(variable.getName());
    speller.declare(table->replace(table->find("$0"), 2, copy));
    return as_raw(speller, copy);
  });
  // Only OpenMP takes generated code from one thread to another. Another file's code may have it.
  const bool per_thread = (context.getLangOpts().OpenMP != 0 || is_shared) &&
                          (variable.getTLSKind() != VarDecl::TLS_None || variable.hasAttr<OMPThreadPrivateDeclAttr>());
  // The address of a reference is that of the object it is bound to, of which nothing is known.
  if (type->isReferenceType()) return {variable.getNameAsString(), address, 0, false, true, per_thread};
  return {variable.getNameAsString(),
          address,
          type->isIncompleteType() ? 0 : size_of(context, type),
          is_immutable(context, variable) && !may_be_region,
          is_exposed,
          per_thread};
}

ir::Global describe_string(const ASTContext& context, Speller& speller, const StringLiteral& literal) {
  std::string text = "raw(";
  llvm::raw_string_ostream out(text);
  literal.outputString(out);
  out << ")";
  return {"text", speller.portable_symbol(text), size_of(context, literal.getType()), true};
}

ir::Global describe_source_location(const ASTContext& context, Speller& speller,
                                    const UnnamedGlobalConstantDecl& record) {
  const ir::Symbol address = speller.symbol([&speller, &record] {
    std::string fields;
    llvm::raw_string_ostream out(fields);
    for (const unsigned i : llvm::seq(record.getValue().getStructNumFields())) {
      const APValue& field = record.getValue().getStructField(i);
      out << (field.isInt() ? "unsigned" : "const char*") << " field" << i << " = ";
      if (field.isInt())
        out << field.getInt();
      else
        cast<StringLiteral>(field.getLValueBase().get<const Expr*>())->outputString(out);
      out << "; ";
    }
    const std::string name = speller.fresh_name("location");
    speller.declare("constexpr struct { " + fields + "} " + name + "{};");
    return "raw(&" + name + ")";
  });
  return {"location", address, size_of(context, record.getType()), true};
}

}  // namespace ebb::frontend
