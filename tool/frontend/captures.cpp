#include "frontend/captures.h"

#include "frontend/libraries.h"
#include "frontend/types.h"

namespace ebb::frontend {
namespace {

using namespace clang;

// Compilers agree on the order of the captures that a lambda lists. The others come as they are first used, which they
// judge differently in a template, and for constants.
bool has_one_layout(const CXXRecordDecl& lambda) {
  const auto is_constant = [&](const LambdaCapture& capture) {
    const auto* variable = capture.capturesVariable() ? dyn_cast<VarDecl>(capture.getCapturedVar()) : nullptr;
    return variable == nullptr || variable->isUsableInConstantExpressions(lambda.getASTContext());
  };
  const auto unlisted =
      llvm::make_filter_range(lambda.captures(), [](const auto& capture) { return capture.isImplicit(); });
  if (std::distance(unlisted.begin(), unlisted.end()) <= 1) return true;
  for (const DeclContext* scope = lambda.getParent(); scope != nullptr; scope = scope->getParent())
    if (const auto* function = dyn_cast<FunctionDecl>(scope);
        function != nullptr && function->isTemplateInstantiation())
      return false;
  return !lambda.isGenericLambda() && llvm::none_of(unlisted, is_constant);
}

class Describer {
 public:
  Describer(const ASTContext& context, Speller& speller) : context_(context), speller_(speller) {}

  /// Each part follows a comma.
  std::string parts(QualType type, std::int64_t offset, bool is_portable) {
    type = type.getCanonicalType().getUnqualifiedType();
    // A class that needs no destructor owns nothing. One that holds itself is measured to one level.
    if (type->isIncompleteType() || type.isDestructedType() == QualType::DK_none || llvm::is_contained(open_, type))
      return "";
    open_.push_back(type);
    const auto whole = as_holder(type);
    const std::string text = whole ? part(type, offset, is_portable, whole->first, whole->second)
                                   : members(*type->getAsCXXRecordDecl(), offset, is_portable);
    open_.pop_back();
    return text;
  }

 private:
  /// Its kind of storage, and the type of its elements.
  std::optional<std::pair<llvm::StringRef, QualType>> as_holder(QualType type) const {
    if (const ArrayType* array = context_.getAsArrayType(type)) return {{"Array", array->getElementType()}};
    if (type->getAsCXXRecordDecl()->getQualifiedNameAsString() == "ebb::detail::Buffer")
      return {{"Buffer", context_.CharTy}};
    const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
    const llvm::StringRef* storage = instance != nullptr ? storage_of_holder(*instance) : nullptr;
    if (storage == nullptr) return std::nullopt;
    // A map's nodes hold pairs.
    const auto* node = instance->lookup(&context_.Idents.get("value_type")).find_first<TypedefNameDecl>();
    return {{*storage, *storage == "Nodes" && node != nullptr ? node->getUnderlyingType()
                                                              : instance->getTemplateArgs()[0].getAsType()}};
  }

  std::string part(QualType type, std::int64_t offset, bool is_portable, llvm::StringRef storage, QualType element) {
    // Nothing tells the length of such an array, and a vector of bits is small.
    if (element->isIncompleteType() || (storage == "Vector" && element->isBooleanType())) return "";
    const std::string inner = parts(element, 0, true);
    const Speller::Text spelt = speller_.type(type);
    if (!spelt) return "";
    const std::string text = llvm::formatv("Captured<Storage::{0}, {1}, {2}{3}>", storage, *spelt, offset, inner);
    return ", " + (is_portable ? text : "UnderClang<" + text + ">");
  }

  std::string members(const CXXRecordDecl& record, std::int64_t offset, bool is_portable) {
    if (record.isUnion()) return "";
    std::string text;
    const ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
    for (const CXXBaseSpecifier& base : record.bases())
      if (!base.isVirtual())
        text +=
            parts(base.getType(),
                  offset + layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity(), is_portable);
    for (const FieldDecl* field : record.fields()) {
      const bool may_move =
          record.isLambda() && record.getCapture(field->getFieldIndex())->isImplicit() && !has_one_layout(record);
      if (!field->isBitField())
        text += parts(field->getType(), offset + offset_of(context_, field), is_portable && !may_move);
    }
    return text;
  }

  const ASTContext& context_;
  Speller& speller_;
  llvm::SmallVector<QualType> open_;
};

}  // namespace

std::string describe_captures(const ASTContext& context, Speller& speller, QualType closure) {
  const std::string parts = Describer(context, speller).parts(closure, 0, true);
  return parts.empty() ? "Captures<>" : llvm::formatv("Captures<{0}{1}>", size_of(context, closure), parts).str();
}

}  // namespace ebb::frontend
