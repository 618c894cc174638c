#include "frontend/c_speller.h"

#include "llvm/ADT/StringExtras.h"

namespace ebb::frontend {
namespace {

using namespace clang;

// A type that is passed as this one is. C converts void* to any other pointer.
Speller::Text passed_type(QualType type) {
  type = type.getCanonicalType().getUnqualifiedType();
  if (type->isPointerType() || type->isNullPtrType()) {
    const QualType pointee = type->getPointeeType();
    return !pointee.isNull() && pointee->isBuiltinType() ? *passed_type(pointee) + "*" : "void*";
  }
  const TagDecl* tag = type->getAsTagDecl();
  if (tag == nullptr) return type->isBooleanType() ? "_Bool" : type.getAsString();
  if (const auto* enumeration = dyn_cast<EnumDecl>(tag)) return passed_type(enumeration->getIntegerType());
  if (tag->getParentFunctionOrMethod() != nullptr || !tag->hasNameForLinkage()) return std::nullopt;
  return tag->getIdentifier() != nullptr ? (tag->getKindName() + " " + tag->getName()).str()
                                         : tag->getTypedefNameForAnonDecl()->getNameAsString();
}

bool is_aggregate(QualType type) { return type->isRecordType() || type->isAnyComplexType(); }

bool is_in_file_scope(const Decl& declaration) {
  return llvm::any_of(declaration.redecls(), [](const Decl* each) {
    return !each->isImplicit() && each->getLexicalDeclContext()->isTranslationUnit();
  });
}

}  // namespace

Speller::Text c_argument(QualType type, const std::string& name) {
  const Speller::Text spelt = passed_type(type.getNonReferenceType());
  if (!spelt) return std::nullopt;
  return is_aggregate(type) || type->isReferenceType() ? "(*(" + *spelt + "*)" + name + ")" : "(" + *spelt + ")" + name;
}

Speller::Text c_result(QualType type, const std::string& call) {
  if (!is_aggregate(type)) return type->isPointerType() ? "(char*)" + call : call;
  const Speller::Text spelt = passed_type(type);
  if (!spelt) return std::nullopt;
  return "({ " + *spelt + " ebb_result = " + call + "; __builtin_memcpy($0, &ebb_result, sizeof ebb_result); })";
}

// The parentheses keep a macro of the same name from being expanded.
Speller::Text c_call(const FunctionDecl& function, llvm::ArrayRef<std::string> arguments) {
  if (function.getBuiltinID() == 0 && !is_in_file_scope(function)) return std::nullopt;
  const std::string name = function.getNameAsString();
  return (is_in_file_scope(function) ? "(" + name + ")" : name) + "(" + llvm::join(arguments, ", ") + ")";
}

Speller::Text c_call(const FunctionProtoType& type, llvm::ArrayRef<std::string> arguments) {
  std::vector<std::string> types;
  for (const QualType part : type.param_types()) types.push_back(passed_type(part).value_or(""));
  const Speller::Text result = passed_type(type.getReturnType());
  if (!result) return std::nullopt;
  return llvm::formatv("(({0} (*)({1})){2})({3})", *result, types.empty() ? "void" : llvm::join(types, ", "),
                       arguments.front(), llvm::join(arguments.drop_front(), ", "))
      .str();
}

Speller::Text c_address(const ValueDecl& declaration) {
  return is_in_file_scope(declaration) ? Speller::Text("&" + declaration.getNameAsString()) : std::nullopt;
}

}  // namespace ebb::frontend
