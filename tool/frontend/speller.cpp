#include "frontend/speller.h"

#include "frontend/c_speller.h"
#include "frontend/deduction.h"
#include "frontend/libraries.h"
#include "frontend/local_names.h"
#include "frontend/native.h"
#include "frontend/types.h"
#include "llvm/ADT/StringExtras.h"

namespace ebb::frontend {
namespace {

using namespace clang;

NamedDecl* find_in(Decl* scope, llvm::StringRef name) {
  if (scope == nullptr) return nullptr;
  const auto found = cast<DeclContext>(scope)->lookup(&scope->getASTContext().Idents.get(name));
  return found.empty() ? nullptr : found.front();
}

bool is_restricted(const NamedDecl& declaration) {
  AccessSpecifier access = declaration.getAccess();
  if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&declaration))
    access = instance->getSpecializedTemplate()->getAccess();
  return access == AS_private || access == AS_protected;
}

// A friend that is declared only inside its class is found by argument-dependent lookup alone.
bool is_hidden_friend(const FunctionDecl& function) {
  const Decl* declaration = &function;
  if (const FunctionTemplateDecl* primary = function.getPrimaryTemplate()) declaration = primary;
  return llvm::all_of(declaration->redecls(),
                      [](const Decl* other) { return other->getFriendObjectKind() != Decl::FOK_None; });
}

// Whether the parameters of a template's instance reveal all of its template arguments.
bool is_deduced(Sema& sema, const FunctionDecl& instance) {
  return declaresSameEntity(specialise(sema, instance.getPrimaryTemplate(), Signature::of(instance).parameters),
                            &instance);
}

// The function of a static local, if all that it does is to declare the variable and return a reference to it.
const FunctionDecl* accessor_of(const VarDecl& variable) {
  const auto* function = dyn_cast<FunctionDecl>(variable.getDeclContext());
  const auto* body = function != nullptr ? dyn_cast_if_present<CompoundStmt>(function->getBody()) : nullptr;
  if (body == nullptr || body->size() != 2 || !function->parameters().empty() || function->isCXXInstanceMember() ||
      !function->getASTContext().hasSameUnqualifiedType(function->getReturnType().getNonReferenceType(),
                                                        variable.getType()) ||
      !function->getReturnType()->isLValueReferenceType())
    return nullptr;
  const auto* declaration = dyn_cast<DeclStmt>(body->body_front());
  const auto* last = dyn_cast<ReturnStmt>(body->body_back());
  const auto* given = last != nullptr ? dyn_cast<DeclRefExpr>(last->getRetValue()->IgnoreParenImpCasts()) : nullptr;
  return declaration != nullptr && declaration->isSingleDecl() && given != nullptr && given->getDecl() == &variable
             ? function
             : nullptr;
}

}  // namespace

NamespaceDecl* runtime_namespace(ASTContext& context) {
  return dyn_cast_if_present<NamespaceDecl>(
      find_in(dyn_cast_if_present<NamespaceDecl>(find_in(context.getTranslationUnitDecl(), "ebb")), "detail"));
}

NamedDecl* find_in_runtime(ASTContext& context, llvm::StringRef name) {
  return find_in(runtime_namespace(context), name);
}

bool asks_for_derivatives(ASTContext& context) {
  const auto* late = cast_if_present<FunctionTemplateDecl>(find_in_runtime(context, "late"));
  return late != nullptr && !late->specializations().empty();
}

Speller::Text Speller::finish(llvm::function_ref<std::string()> writer,
                              llvm::function_ref<Text(const std::string&)> expose) {
  const llvm::SaveAndRestore outer_failed(failed_, false);
  const llvm::SaveAndRestore outer_restricted(restricted_, false);
  const std::string text = writer();
  if (failed_) return std::nullopt;
  return restricted_ ? expose(text) : text;
}

// Access is not checked in an explicit instantiation, and a friend function carries the result out of it.
std::string Speller::expose(const std::string& instance_of, const std::string& text) {
  auto [entry, is_new] = exposed_.try_emplace(text, "exposed(Key<" + std::to_string(exposed_.size()) + ">{})");
  if (is_new)
    declare(llvm::formatv("namespace {{\ntemplate struct {0}<{1}, {2}>;\n}", instance_of, exposed_.size() - 1, text));
  return entry->second;
}

Speller::Text Speller::expose_value(const std::string& text) { return expose("ExposeValue", text); }

Speller::Text Speller::type(QualType type) {
  return finish([&] { return write(type); },
                [&](const std::string& text) { return "decltype(" + expose("ExposeType", text) + ")::type"; });
}

Speller::Text Speller::address(const FunctionDecl* function) {
  if (is_c()) return c_address(*function);
  return finish([&] { return write_address(*function); }, [&](const std::string& text) { return expose_value(text); });
}

Speller::Text Speller::address(const VarDecl* variable) {
  if (is_c()) return c_address(*variable);
  return finish([&] { return write_address(*variable); }, [&](const std::string& text) { return expose_value(text); });
}

bool Speller::can_reach(const VarDecl& variable) const {
  if (is_c() && variable.getTLSKind() != VarDecl::TLS_None) return false;
  return variable.isStaticLocal() && is_self_contained(variable) &&
         (may_alias_ || can_name_by_edit(variable) || accessor_of(variable) != nullptr);
}

Speller::Text Speller::static_address(const VarDecl& variable) {
  if (!can_reach(variable)) return std::nullopt;
  if (is_c()) {
    // A pointer beside the variable has a name in the assembler, where C's scopes do not count.
    std::string pointer = fresh_name("ebb_static");
    insertions_[end_of_declaration(variable)] +=
        llvm::formatv(" static char* const {0} __asm__(\"{0}_itself\") __attribute__((used)) = (char*)&{1};", pointer,
                      variable.getName());
    declare(llvm::formatv(
        "__asm__(\".set {0}, {0}_itself\");\nextern char* const {0} __attribute__((visibility(\"hidden\")));",
        pointer));
    return pointer;
  }
  if (!may_alias_ && !can_name_by_edit(variable)) {
    const Text accessed = call(accessor_of(variable), {});
    return accessed ? Text("raw_address(" + *accessed + ")") : std::nullopt;
  }
  std::string& name = aliases_[&variable];
  if (name.empty()) name_static(sema_, variable, name = fresh_name("static_" + variable.getName().str()));
  return "raw(" + name + "())";
}

// Only a class that can be named as it stands is checked.
void Speller::require_layout(const RecordDecl& record) {
  if (is_in_library(&record) || !laid_out_.insert(&record) || may_alias_ || is_c() ||
      record.getIdentifier() == nullptr || record.getDeclContext()->isFunctionOrMethod())
    return;
  const llvm::SaveAndRestore unedited(may_edit_, false);
  const Text name = finish([&] { return write_tag(record); }, [](const std::string&) { return std::nullopt; });
  if (name)
    declare(
        llvm::formatv("static_assert(sizeof({0} {1}) == {2}, \"ebb: the layout of a class is not as it was; regenerate "
                      "this file with the flags that compile it\");",
                      record.getKindName(), *name, sema_.Context.getASTRecordLayout(&record).getSize().getQuantity()));
}

std::string Speller::type_or_stand_in(QualType type) {
  if (Text named = this->type(type)) return *named;
  const auto entry = stand_ins_.try_emplace(type.getCanonicalType().getTypePtr(), stand_ins_.size()).first;
  return "Nameless<" + std::to_string(entry->second) + ">";
}

Speller::Text Speller::call(const FunctionDecl* function, llvm::ArrayRef<std::string> arguments, bool dispatch) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  const bool has_object = method != nullptr && method->isImplicitObjectMemberFunction();
  const std::string list = "(" + llvm::join(arguments.drop_front(has_object ? 1 : 0), ", ") + ")";
  const bool is_direct = has_object && method->isVirtual() && !dispatch;
  const auto writer = [&] {
    if (method != nullptr && method->isLambdaStaticInvoker()) return write_address(*function) + list;
    if (is_hidden_friend(*function)) return function->getNameAsString() + list;
    // Template arguments would be tried on every overload, and some of a library's are ill-formed with the wrong ones.
    if (method == nullptr && function->isOverloadedOperator() && function->isInStdNamespace())
      return write_scope(*function) + function->getNameAsString() + list;
    if (!has_object) return write_scope(*function) + write_name(*function) + list;
    restricted_ |= is_restricted(*function);
    return arguments.front() + "." + (is_direct ? write_scope(*function) : "") + write_name(*function) + list;
  };
  return finish(writer, [&](const std::string&) -> Text {
    const Text pointer = is_direct ? std::nullopt : address(function);
    if (!pointer) return std::nullopt;
    return (has_object ? "(" + arguments.front() + ".*" + *pointer + ")" : *pointer) + list;
  });
}

// Qualifiers go on the right and compound types through aliases, so that any type can be followed by * or &.
std::string Speller::write(QualType type) {
  const SplitQualType split = type.getCanonicalType().split();
  return write_unqualified(*split.Ty) + (split.Quals.hasConst() ? " const" : "") +
         (split.Quals.hasVolatile() ? " volatile" : "");
}

std::string Speller::write_unqualified(const Type& type) {
  if (type.isNullPtrType()) return "decltype(nullptr)";
  if (type.isPointerType()) return write(type.getPointeeType()) + "*";
  if (type.isReferenceType()) return write(type.getPointeeType()) + (type.isLValueReferenceType() ? "&" : "&&");
  if (const TagDecl* tag = type.getAsTagDecl()) return write_tag(*tag);
  if (const auto* member = dyn_cast<MemberPointerType>(&type))
    return "Member<" + write(member->getPointeeType()) + ", " + write_tag(*member->getMostRecentCXXRecordDecl()) + ">";
  if (const auto* array = dyn_cast<ConstantArrayType>(&type))
    return "Same<" + write(array->getElementType()) + "[" + std::to_string(array->getZExtSize()) + "]>";
  if (const auto* array = dyn_cast<IncompleteArrayType>(&type)) return "Same<" + write(array->getElementType()) + "[]>";
  if (const auto* function = dyn_cast<FunctionProtoType>(&type)) return write_function_type(*function);
  if (const auto* complex = dyn_cast<ComplexType>(&type))
    return "Same<__complex__ " + write(complex->getElementType()) + ">";
  failed_ |= !isa<BuiltinType, VectorType>(type);
  return QualType(&type, 0).getAsString(sema_.Context.getPrintingPolicy());
}

std::string Speller::write_function_type(const FunctionProtoType& type) {
  std::vector<std::string> parameters;
  for (const QualType parameter : type.param_types()) parameters.push_back(write(parameter));
  if (type.isVariadic()) parameters.emplace_back("...");
  const char* reference = type.getRefQualifier() == RQ_None ? "" : type.getRefQualifier() == RQ_LValue ? "&" : "&&";
  return "Same<" + write(type.getReturnType()) + "(" + llvm::join(parameters, ", ") + ")" +
         (type.isConst() ? " const" : "") + reference + (type.isNothrow() ? " noexcept" : "") + ">";
}

std::string Speller::write_tag(const TagDecl& tag) {
  const NamedDecl* named =
      tag.getIdentifier() != nullptr ? static_cast<const NamedDecl*>(&tag) : tag.getTypedefNameForAnonDecl();
  if (named == nullptr || tag.getDeclContext()->isFunctionOrMethod()) return alias(tag);
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&tag);
  return write_scope(*named) + named->getName().str() +
         (instance != nullptr ? "<" + write(instance->getTemplateArgs().asArray()) + ">" : "");
}

std::string Speller::alias(const TagDecl& tag) {
  std::string& name = aliases_[tag.getCanonicalDecl()];
  if (name.empty() && (may_alias_ || (may_edit_ && can_name_by_edit(tag)))) {
    name = fresh_name(tag.getIdentifier() != nullptr ? "Local" + tag.getName().str() : "Unnamed");
    name_type(sema_, tag, name);
  }
  failed_ |= name.empty();
  return "::ebb::detail::" + name;
}

// The qualifier, up to and including the last "::".
std::string Speller::write_scope(const NamedDecl& declaration) {
  restricted_ |= is_restricted(declaration);
  const DeclContext* scope = declaration.getDeclContext()->getRedeclContext();
  if (const auto* tag = dyn_cast<TagDecl>(scope)) return write_tag(*tag) + "::";
  if (const auto* space = dyn_cast<NamespaceDecl>(scope)) {
    const bool transparent = space->isAnonymousNamespace() || (space->isInline() && space->getName().starts_with("_"));
    return write_scope(*space) + (transparent ? "" : space->getName().str() + "::");
  }
  failed_ |= !scope->isTranslationUnit();
  return "::";
}

std::string Speller::write_name(const FunctionDecl& function) {
  if (const auto* conversion = dyn_cast<CXXConversionDecl>(&function))
    return "operator " + write(conversion->getConversionType());
  std::string name = function.getNameAsString();
  if (const TemplateArgumentList* arguments = function.getTemplateSpecializationArgs()) {
    // Arguments after a pack cannot be written, and are deduced.
    llvm::ArrayRef<TemplateArgument> given = arguments->asArray();
    const auto* pack =
        llvm::find_if(given, [](const auto& argument) { return argument.getKind() == TemplateArgument::Pack; });
    if (pack != given.end()) given = given.take_front(pack - given.begin() + 1);
    // They would be tried on every overload, and many of a template library's are ill-formed with another's.
    if (named_library_of(function) != nullptr && is_deduced(sema_, function)) given = {};
    name += (function.isOverloadedOperator() ? " <" : "<") + write(given) + ">";
  }
  return name;
}

std::string Speller::write_address(const ValueDecl& declaration) {
  const auto* function = dyn_cast<FunctionDecl>(&declaration);
  if (function == nullptr) {
    const auto* instance = dyn_cast<VarTemplateSpecializationDecl>(&declaration);
    return "&" + write_scope(declaration) + declaration.getName().str() +
           (instance != nullptr ? "<" + write(instance->getTemplateArgs().asArray()) + ">" : "");
  }
  if (const auto* invoker = dyn_cast<CXXMethodDecl>(function); invoker != nullptr && invoker->isLambdaStaticInvoker())
    return "invoker_of<" + write(function->getType()) + "*, " + write_tag(*invoker->getParent()) + ">()";
  failed_ |= is_hidden_friend(*function) || isa<CXXConstructorDecl, CXXDestructorDecl>(function);
  const std::string address = "&" + write_scope(*function) + write_name(*function);
  // Other overloads may come from any namespace that a using-directive opens, so the type is always given.
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  const std::string type = method != nullptr && method->isImplicitObjectMemberFunction()
                               ? "Member<" + write(method->getType()) + ", " + write_tag(*method->getParent()) + ">"
                               : write(function->getType()) + "*";
  return "static_cast<" + type + ">(" + address + ")";
}

std::string Speller::write(llvm::ArrayRef<TemplateArgument> arguments) {
  std::vector<std::string> parts;
  for (const TemplateArgument& argument : arguments)
    if (std::string part = write(argument); !part.empty()) parts.push_back(std::move(part));
  return llvm::join(parts, ", ");
}

std::string Speller::write(const TemplateArgument& argument) {
  switch (argument.getKind()) {
    case TemplateArgument::Type: return write(argument.getAsType());
    case TemplateArgument::Pack: return write(argument.pack_elements());
    case TemplateArgument::NullPtr: return "static_cast<" + write(argument.getNullPtrType()) + ">(nullptr)";
    case TemplateArgument::Integral: {
      const llvm::APSInt number = argument.getAsIntegral();
      std::string digits = llvm::toString(number, 10);
      const QualType type = argument.getIntegralType();
      if (type->isBooleanType()) return number.isZero() ? "false" : "true";
      if (type->isSpecificBuiltinType(BuiltinType::Int)) return digits;
      return "static_cast<" + write(type) + ">(" + digits + (number.isUnsigned() ? "U" : "") + ")";
    }
    case TemplateArgument::Declaration: {
      failed_ |= isa<TemplateParamObjectDecl>(argument.getAsDecl());
      if (failed_) return {};
      return (argument.getParamTypeForDecl()->isReferenceType() ? "*" : "") + write_address(*argument.getAsDecl());
    }
    case TemplateArgument::Template:
      if (const TemplateDecl* named = argument.getAsTemplate().getAsTemplateDecl())
        return write_scope(*named) + named->getName().str();
      [[fallthrough]];
    default: failed_ = true; return {};
  }
}

}  // namespace ebb::frontend
