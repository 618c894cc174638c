#include "frontend/tracking.h"

#include "frontend/captures.h"
#include "frontend/libraries.h"
#include "frontend/structure.h"
#include "frontend/types.h"
#include "llvm/ADT/StringExtras.h"

namespace ebb::frontend {
namespace {

using namespace clang;
using Arguments = llvm::ArrayRef<std::string>;

// Each is a template argument.
constexpr std::int64_t kMostPointersInArray = 64;

bool lends_elements(const CXXMethodDecl& method) {
  return method.isInstance() && method.getNumParams() == 0 && method.getReturnType()->isPointerType();
}

// The pointers inside a whole value are its own business.
void narrow_to_wholes(const Signature& signature, const ASTContext& context, ir::Native& native) {
  llvm::SmallVector<QualType, 4> types(signature.parameters);
  if (signature.returns_in_memory(context)) types.insert(types.begin(), signature.result);
  for (auto [reach, type] : llvm::zip_equal(native.parameters, types)) {
    reach.only_wholes = holds_only_wholes(type.getNonReferenceType());
    reach.pointers = reach.pointers && !is_whole(type.getNonReferenceType());
  }
}

// The writer is given the address of a result that is in memory, the arguments, the slots and the mask.
ir::Symbol spell_tracked(const ASTContext& context, Speller& speller, Signature signature, CallWriter writer) {
  if (signature.returns_in_memory(context)) {
    signature.result = context.VoidTy;
    signature.parameters.insert(signature.parameters.begin(), context.VoidPtrTy);
  }
  signature.parameters.append({context.getPointerType(context.CharTy), context.UnsignedLongTy});
  return describe_call(context, speller, signature, std::move(writer)).call;
}

bool is_ebbs_own(const Decl& declaration) {
  const NamespaceDecl* outermost = nullptr;
  for (const DeclContext* scope = declaration.getDeclContext(); scope != nullptr; scope = scope->getParent())
    if (const auto* space = dyn_cast<NamespaceDecl>(scope)) outermost = space;
  return outermost != nullptr && outermost->getName() == "ebb";
}

const char* role_name(Rule::Parameter role) {
  switch (role) {
    case Rule::Parameter::Passive:
    case Rule::Parameter::Refused: return "Passive";
    case Rule::Parameter::Differentiable:
    case Rule::Parameter::Structured: return "Differentiable";
    case Rule::Parameter::InMemory: return "InMemory";
  }
  llvm_unreachable("ebb: a parameter has no role");
}

// The offsets of the pointers to floating values in one of the user's classes.
std::string pointer_fields(QualType type, std::int64_t offset = 0) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || record->isUnion() ||
      (is_in_library(record) && as_standard(type, "array") == nullptr))
    return "";
  const ASTContext& context = record->getASTContext();
  std::string offsets;
  for (const FieldDecl* field : record->getDefinition()->fields()) {
    if (has_mark(field, Mark::NoDerivative) || field->isBitField()) continue;
    const ConstantArrayType* array = context.getAsConstantArrayType(field->getType());
    const QualType element = array != nullptr ? context.getBaseElementType(array) : field->getType();
    const QualType pointee = element->getPointeeType();
    const bool is_pointer = !pointee.isNull() && pointee->isRealFloatingType();
    if (!is_pointer && pointer_fields(element).empty()) continue;
    const std::int64_t count = array != nullptr ? std::int64_t(context.getConstantArrayElementCount(array)) : 1;
    for (std::int64_t i = 0; i < std::min(count, kMostPointersInArray); ++i) {
      const std::int64_t at = offset + offset_of(context, field) + (i > 0 ? i * size_of(context, element) : 0);
      offsets += is_pointer ? ", " + std::to_string(at) : pointer_fields(element, at);
    }
  }
  return offsets;
}

// How far the runtime can tell, from what changes in memory, that the rule's ranges are too short.
const char* watch_of(const Rule& rule, const Signature& signature) {
  if (is_ebbs_own(*rule.function)) return "Nothing";
  const auto writes_only_floats = [](QualType type) {
    return !mod_ref_of(type).writes ||
           (!type->getPointeeType().isNull() && type->getPointeeType()->isRealFloatingType());
  };
  return llvm::all_of(signature.parameters, writes_only_floats) ? "Neighbours" : "Reads";
}

// The pullback, or the differential where that is all that the rule has.
QualType kept_closure(const Rule& rule) {
  const auto* made = cast<ClassTemplateSpecializationDecl>(rule.function->getReturnType()->getAsCXXRecordDecl());
  return made->getTemplateArgs().asArray().back().getAsType();
}

Speller::Text write_application(Speller& speller, const FunctionDecl& function, const Rule& rule, const char* direction,
                                const std::string& captures, Arguments given) {
  const Signature signature = Signature::of(function);
  const Speller::Text value = speller.type(signature.result.getUnqualifiedType());
  if (!value) return std::nullopt;
  std::vector<std::string> types{direction, std::string("Watch::") + watch_of(rule, signature), *value,
                                 reaches_floats(signature.result) ? *value : "void", captures};
  std::vector<std::string> parameters;
  std::vector<std::string> passed;
  for (const auto [role, declared] : llvm::zip_equal(rule.parameters, signature.parameters)) {
    Speller::Text type = speller.type(declared.getUnqualifiedType());
    if (!type) return std::nullopt;
    const bool is_moved = declared->isRecordType() || declared->isRValueReferenceType();
    if (declared->isRecordType()) *type += "&&";
    const std::string name = "ebb_" + std::to_string(passed.size());
    const QualType object = declared->getPointeeType().isNull() ? declared : declared->getPointeeType();
    types.push_back(llvm::formatv("{0}<{1}{2}>", role_name(role), *type,
                                  role == Rule::Parameter::InMemory ? pointer_fields(object) : ""));
    parameters.push_back(*type + " " + name);
    passed.push_back(is_moved ? "::std::move(" + name + ")" : name);
  }
  const Speller::Text plain = speller.call(&function, passed);
  const Speller::Text ruled = speller.call(rule.function, passed);
  if (!plain || !ruled) return std::nullopt;
  const std::string mask = consume_back(given);
  const std::string slots = consume_back(given);
  const std::string result = given.size() > passed.size() ? consume_front(given) : "nullptr";
  return llvm::formatv(
      "RuleApplication<{0}>(sweep, {1}, {2}, {3}, \"{4}\")([]({5}) {{ return {6}; }, []({5}) {{ return {7}; }{8}{9})",
      llvm::join(types, ", "), result, slots, mask, function.getNameAsString(), llvm::join(parameters, ", "), *plain,
      *ruled, given.empty() ? "" : ", ", llvm::join(given, ", "));
}

}  // namespace

bool is_tracked_member(const FunctionDecl& function) {
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (method == nullptr || !is_whole(function.getASTContext().getCanonicalTagType(method->getParent()))) return false;
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(method)) return constructor->isCopyOrMoveConstructor();
  return isa<CXXDestructorDecl>(method) || method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator() ||
         lends_elements(*method);
}

ir::Treatment track_member(Speller& speller, const FunctionDecl& function, ir::Native& native) {
  const ASTContext& context = function.getASTContext();
  const Signature signature = Signature::of(function);
  narrow_to_wholes(signature, context, native);
  native.origin = ir::Origin::Summarised;
  if (isa<CXXDestructorDecl>(function)) {
    // Its adjoint is on the tape, so nothing is lost with the object.
    native.parameters.front().constructs = true;
    return {};
  }
  native.lends_elements = lends_elements(cast<CXXMethodDecl>(function));
  const char* pattern = native.lends_elements               ? "elements_of(sweep, {1})"
                        : isa<CXXConstructorDecl>(function) ? "construct_whole(sweep, {0}, {1})"
                                                            : "assign_whole(sweep, {0}, {1})";
  const ir::Symbol call = spell_tracked(context, speller, signature, [pattern](Arguments given) {
    return Speller::Text(llvm::formatv(false, pattern, given.back(), llvm::join(given.drop_back(2), ", ")));
  });
  return ir::TrackedRule{call, call};
}

std::optional<ir::TrackedRule> track_bilinear(Speller& speller, const FunctionDecl& function, ir::Native& native) {
  if (!is_runtime_template(function, "bilinear")) return std::nullopt;
  const TemplateArgumentList& arguments = *function.getTemplateSpecializationArgs();
  ir::Bilinear made{
      *speller.type(arguments[0].getAsType()), *scalar_type(function.getASTContext(), arguments[4].getAsType()), {}};
  for (const auto [i, bytes] : llvm::enumerate(made.bytes))
    bytes = arguments[1 + i].getAsIntegral().getExtValue() * made.element.size();
  std::string call =
      llvm::formatv("{0}::apply(as<{1}>($0), as<{1}>($1), as<{1}>($2))", made.kernel, made.element.spelling());
  native.call = speller.symbol([call] { return call; });
  native.origin = ir::Origin::Summarised;
  return ir::TrackedRule{native.call, native.call, nullptr, made};
}

ir::TrackedRule track_rule(Speller& speller, const FunctionDecl& function, const Rule& rule, ir::Native& native) {
  const ASTContext& context = function.getASTContext();
  const Signature signature = Signature::of(function);
  narrow_to_wholes(signature, context, native);
  native.origin = is_ebbs_own(*rule.function) ? ir::Origin::Summarised : ir::Origin::Unseen;
  native.pure = false;
  native.receives |= has_trait(function, Trait::AlwaysActive);
  for (auto [reach, role] :
       llvm::zip_equal(llvm::MutableArrayRef(native.parameters).take_back(rule.parameters.size()), rule.parameters)) {
    reach.refused = role == Rule::Parameter::Refused;
    reach.declared = role == Rule::Parameter::InMemory;
  }
  ir::TrackedRule made;
  made.reverse = spell_tracked(context, speller, signature, [&speller, &function, &rule](Arguments given) {
    return write_application(speller, function, rule, "Flow::Reverse",
                             describe_captures(function.getASTContext(), speller, kept_closure(rule)), given);
  });
  made.forward = spell_tracked(context, speller, signature, [&speller, &function, &rule](Arguments given) {
    return write_application(speller, function, rule.in_forward_mode(), "Flow::Forward", "Captures<>", given);
  });
  return made;
}

}  // namespace ebb::frontend
