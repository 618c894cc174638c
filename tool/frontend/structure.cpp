#include "frontend/structure.h"

#include "frontend/attributes.h"
#include "frontend/libraries.h"
#include "frontend/types.h"

namespace ebb::frontend {
namespace {

using namespace clang;

/// A container of the standard library's or Eigen's, and the runtime function that walks it. zip() itself knows vectors
/// and arrays.
struct Container {
  llvm::StringLiteral name;
  llvm::StringLiteral walker;
  unsigned element = 0;  ///< Among the template's arguments.
  bool owns = true;
};

constexpr std::array<Container, 16> kContainers{{{"vector", ""},
                                                 {"array", ""},
                                                 {"valarray", "zip_contiguous"},
                                                 {"span", "zip_contiguous", 0, false},
                                                 {"deque", "zip_nodes"},
                                                 {"list", "zip_nodes"},
                                                 {"forward_list", "zip_nodes"},
                                                 {"map", "zip_map", 1},
                                                 {"unordered_map", "zip_map", 1},
                                                 {"optional", "zip_optional"},
                                                 {"unique_ptr", "zip_owner"},
                                                 {"Matrix", "zip_matrix"},
                                                 {"Array", "zip_matrix"},
                                                 {"Map", "zip_view", 0, false},
                                                 {"Ref", "zip_view", 0, false},
                                                 {"SparseMatrix", "zip_sparse"}}};

struct Match {
  const Container* container;
  QualType element;
};

std::optional<Match> as_container(QualType type) {
  for (const Container& container : kContainers) {
    const ClassTemplateSpecializationDecl* instance = as_standard(type, container.name);
    if (instance == nullptr) instance = as_eigen(type, container.name);
    if (instance == nullptr) continue;
    const QualType element = instance->getTemplateArgs()[container.element].getAsType().getUnqualifiedType();
    // Neither the length of such an array nor the true type of such an object is known.
    const CXXRecordDecl* record = element->getAsCXXRecordDecl();
    const bool is_open =
        element->isIncompleteType() || (record != nullptr && record->isPolymorphic() && container.name == "unique_ptr");
    return is_open ? std::nullopt : std::optional(Match{&container, element});
  }
  return std::nullopt;
}

std::optional<Borrowed> find_borrowed(QualType type, bool skip_frozen, llvm::SmallPtrSetImpl<const Type*>& seen) {
  const Type* object = type->getBaseElementTypeUnsafe();
  type = object->getCanonicalTypeUnqualified();
  if (!seen.insert(type.getTypePtr()).second || !reaches_floats(type) || type->isArithmeticType() ||
      type->isFunctionPointerType() || is_whole(type))
    return std::nullopt;
  if (const auto match = as_container(type); match && match->container->owns)
    return find_borrowed(match->element, skip_frozen, seen);
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || record->isUnion() || record->getNumVBases() > 0)
    return Borrowed{type};
  const auto blame = [&](Borrowed inner, const FieldDecl* field) {
    return is_in_library(record) ? Borrowed{type} : Borrowed{inner.type, inner.field != nullptr ? inner.field : field};
  };
  for (const CXXBaseSpecifier& base : record->bases())
    if (const auto inner = find_borrowed(base.getType(), skip_frozen, seen)) return blame(*inner, nullptr);
  for (const FieldDecl* field : record->fields()) {
    if (skip_frozen && has_mark(field, Mark::NoDerivative)) continue;
    if (const auto inner = find_borrowed(field->getType(), skip_frozen, seen)) return blame(*inner, field);
  }
  return std::nullopt;
}

}  // namespace

bool is_whole(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->hasDefinition() &&
         llvm::any_of(record->bases(), [](const CXXBaseSpecifier& base) {
           const auto* instance =
               dyn_cast_if_present<ClassTemplateSpecializationDecl>(base.getType()->getAsCXXRecordDecl());
           return instance != nullptr &&
                  instance->getSpecializedTemplate()->getQualifiedNameAsString() == "ebb::detail::Whole";
         });
}

bool holds_only_wholes(QualType type) {
  const auto match = as_container(type);
  return match ? holds_only_wholes(match->element) : is_whole(type);
}

std::optional<Borrowed> find_borrowed(QualType type, bool skip_frozen) {
  llvm::SmallPtrSet<const Type*, 8> seen;
  return find_borrowed(type, skip_frozen, seen);
}

bool holds_pointers(QualType type) {
  llvm::SmallPtrSet<const Type*, 8> seen;
  for (std::vector<QualType> pending{type}; !pending.empty();) {
    const QualType next = pending.back()->getBaseElementTypeUnsafe()->getCanonicalTypeUnqualified();
    pending.pop_back();
    if (!seen.insert(next.getTypePtr()).second || is_whole(next) || as_standard(next, "basic_string") != nullptr)
      continue;
    const CXXRecordDecl* record = next->getAsCXXRecordDecl();
    if (const auto match = as_container(next); match && match->container->owns) {
      pending.push_back(match->element);
    } else if (record != nullptr && record->hasDefinition()) {
      for (const CXXBaseSpecifier& base : record->bases()) pending.push_back(base.getType());
      for (const FieldDecl* field : record->fields()) pending.push_back(field->getType());
    } else if (!next->isArithmeticType() && !next->isEnumeralType()) {
      return true;
    }
  }
  return false;
}

void Structures::require(QualType type) {
  type = context_.getBaseElementType(type).getCanonicalType().getUnqualifiedType();
  if (type->getAsCXXRecordDecl() == nullptr || type->isUnionType() || is_whole(type) ||
      !described_.insert(type.getTypePtr()).second)
    return;
  const auto match = as_container(type);
  if (match) require(match->element);
  if (!match || !match->container->walker.empty() || match->element->isBooleanType()) pending_.push_back(type);
}

// The members of nested classes are walked in place, as those classes may have no name that can be written here.
bool Structures::walk_fields(const CXXRecordDecl& record, std::int64_t offset, bool frozen, std::string& body) {
  const ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
  const auto part = [&](QualType type, std::int64_t at, bool is_frozen, llvm::StringRef name) {
    type = type.getCanonicalType();
    if (const auto* complex = type->getAs<ComplexType>())
      type = context_.getConstantArrayType(complex->getElementType(), llvm::APInt(32, 2), nullptr,
                                           ArraySizeModifier::Normal, 0);
    if (!reaches_floats(type) || type->isUnionType() ||
        (!type->isRealFloatingType() && !type->isRecordType() && !type->isArrayType()))
      return true;
    if (const CXXRecordDecl* nested = type->getAsCXXRecordDecl();
        nested != nullptr && !as_container(type) && !is_whole(type))
      return walk_fields(*nested, at, is_frozen, body);
    require(type);
    const Speller::Text spelt = speller_.type(type.getUnqualifiedType());
    if (spelt)
      body += llvm::formatv("  {0}(visit, field<{1}>(objects, {2})...);  // {3}\n", is_frozen ? "zip_frozen" : "zip",
                            *spelt, at, name);
    return spelt.has_value();
  };
  // std::tuple keeps its elements in bases, the last of them first in libstdc++.
  std::vector<CXXBaseSpecifier> bases(record.bases_begin(), record.bases_end());
  if (is_in_library(&record) && record.getName() == "_Tuple_impl") std::ranges::reverse(bases);
  for (const CXXBaseSpecifier& base : bases)
    if (!base.isVirtual() &&
        !part(base.getType(), offset + layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity(),
              frozen, "base"))
      return false;
  return llvm::all_of(record.fields(), [&](const FieldDecl* field) {
    return part(field->getType(), offset + offset_of(context_, field), frozen || has_mark(field, Mark::NoDerivative),
                field->getName());
  });
}

std::optional<std::string> Structures::walk_class(QualType type) {
  std::string body;
  if (!reaches_floats(type)) return body;
  if (const auto match = as_container(type)) return ("  " + match->container->walker + "(visit, objects...);\n").str();
  return walk_fields(*type->getAsCXXRecordDecl(), 0, false, body) ? std::optional(body) : std::nullopt;
}

std::string Structures::describe(QualType type, SourceLocation request) {
  std::string text;
  for (require(type); !pending_.empty();) {
    const QualType next = pending_.back();
    pending_.pop_back();
    const Speller::Text name = speller_.type(next);
    const auto body = walk_class(next);
    if (!name || !body) {
      diagnostics_.error(request, "generated code cannot name '" + next.getAsString() +
                                      "' or one of its members' types; define it outside any function");
      continue;
    }
    text += llvm::formatv(
        "\ntemplate <class Visit, class... Objects>\nvoid answer(Fields<{0}>*, Visit&{1}, const Objects&...{2}) {{\n"
        "  static_assert(sizeof({0}) == {3}, \"ebb: this compiler lays the class out differently; regenerate with its "
        "flags\");\n{4}}\n",
        *name, body->empty() ? "" : " visit", body->empty() ? "" : " objects", size_of(context_, next), *body);
  }
  return text;
}

}  // namespace ebb::frontend
