#include "frontend/structure.h"

#include "frontend/attributes.h"
#include "frontend/libraries.h"
#include "frontend/types.h"
#include "frontend/vtables.h"

namespace ebb::frontend {
namespace {

using namespace clang;

constexpr llvm::StringLiteral kBase = "a base";

struct Match {
  const Container* container;
  llvm::SmallVector<QualType, 1> elements;
  bool owns;
};

std::optional<Match> as_container(QualType type) {
  const auto* instance = dyn_cast_if_present<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  const Container* container = instance != nullptr ? container_of(*instance) : nullptr;
  if (container == nullptr) return std::nullopt;
  const TemplateArgument& given = instance->getTemplateArgs()[container->element];
  Match match{container, {}, container->owns};
  for (const TemplateArgument& element : given.getKind() == TemplateArgument::Pack ? given.pack_elements() : given)
    match.elements.push_back(element.getAsType().getUnqualifiedType());
  // Neither the length of such an array nor the fields of such a class are known.
  if (llvm::any_of(match.elements, [](QualType element) { return element->isIncompleteType(); })) return std::nullopt;
  // What an object of a derived class holds is known only when the program runs.
  if (has_trait(*instance, Trait::OwnsDerived) && is_extensible(match.elements.front())) match.owns = false;
  return match;
}

// Of the key Fields<T> or Fields<Derived<T>>.
QualType subject_of(QualType key) {
  const auto* instance = dyn_cast_if_present<ClassTemplateSpecializationDecl>(key->getAsCXXRecordDecl());
  const bool wraps = instance != nullptr && instance->getName() == "Derived" && is_in_ebb(instance);
  return (wraps ? instance->getTemplateArgs()[0].getAsType() : key).getCanonicalType().getUnqualifiedType();
}

// Whether the class has fields that lead to floating values, outside the base.
bool adds_floats(const CXXRecordDecl& record, const CXXRecordDecl* base) {
  const auto adds = [&](const CXXBaseSpecifier& own) {
    return adds_floats(*own.getType()->getAsCXXRecordDecl(), base);
  };
  const auto has_floats = [](const FieldDecl* field) { return reaches_floats(field->getType()); };
  return record.getCanonicalDecl() != base->getCanonicalDecl() &&
         (llvm::any_of(record.bases(), adds) || llvm::any_of(record.fields(), has_floats));
}

std::optional<Borrowed> find_borrowed(QualType type, bool skip_frozen, llvm::SmallPtrSetImpl<const Type*>& seen) {
  const Type* object = type->getBaseElementTypeUnsafe();
  type = object->getCanonicalTypeUnqualified();
  if (!seen.insert(type.getTypePtr()).second || !reaches_floats(type) || type->isArithmeticType() ||
      type->isFunctionPointerType() || is_whole(type))
    return std::nullopt;
  if (const auto match = as_container(type); match && match->owns) {
    for (const QualType element : match->elements)
      if (const auto inner = find_borrowed(element, skip_frozen, seen)) return inner;
    return std::nullopt;
  }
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
  return match ? llvm::all_of(match->elements, holds_only_wholes) : is_whole(type);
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
    if (const auto match = as_container(next); match && match->owns) {
      llvm::append_range(pending, match->elements);
    } else if (record != nullptr && record->hasDefinition()) {
      for (const CXXBaseSpecifier& base : record->bases()) pending.push_back(base.getType());
      for (const FieldDecl* field : record->fields()) pending.push_back(field->getType());
    } else if (!next->isArithmeticType() && !next->isEnumeralType()) {
      return true;
    }
  }
  return false;
}

bool is_extensible(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->hasDefinition() && record->isPolymorphic() && !record->hasAttr<FinalAttr>();
}

std::vector<const CXXRecordDecl*> derived_classes(QualType type, Variants& variants) {
  std::vector<const CXXRecordDecl*> found;
  if (!is_extensible(type)) return found;
  const CXXRecordDecl& base = *type->getAsCXXRecordDecl();
  for (const CXXRecordDecl* record : variants.survey(base.getASTContext()).polymorphic_classes)
    if (!record->isAbstract() && record->isDerivedFrom(&base) && offset_of_base(*record, base)) found.push_back(record);
  return found;
}

bool Structures::is_described(QualType type) const { return described_.contains(subject_of(type).getTypePtr()); }

void Structures::require(QualType type) {
  type = context_.getBaseElementType(type).getCanonicalType().getUnqualifiedType();
  const bool is_class = type->getAsCXXRecordDecl() != nullptr && !type->isUnionType() && !is_whole(type);
  const bool is_pointer = type->isObjectPointerType() && !type->isVoidPointerType();
  if (!(is_class || is_pointer) || !described_.insert(type.getTypePtr()).second) return;
  const auto match = as_container(type);
  if (match) llvm::for_each(match->elements, [&](QualType element) { require(element); });
  if (!match || !match->container->walker.empty() || match->elements.front()->isBooleanType()) pending_.push_back(type);
}

bool Structures::leads_to_floats(QualType pointer) {
  const QualType pointee = pointer->getPointeeType();
  const auto has_floats = [&](const CXXRecordDecl* derived) {
    return !is_in_library(derived) && reaches_known_floats(context_.getCanonicalTagType(derived));
  };
  return reaches_known_floats(pointee) || llvm::any_of(derived_classes(pointee, variants_), has_floats);
}

// The members of nested classes are walked in place, as those classes may have no name that can be written here.
bool Structures::walk_part(QualType type, const Position& at, llvm::StringRef name, std::string& body) {
  type = type.getCanonicalType();
  if (const auto* complex = type->getAs<ComplexType>())
    type = context_.getConstantArrayType(complex->getElementType(), llvm::APInt(32, 2), nullptr,
                                         ArraySizeModifier::Normal, 0);
  const auto write = [&](llvm::StringRef walker, llvm::StringRef spelt) {
    body +=
        llvm::formatv("  {0}(visit, field<{1}>({2}, {3})...);  // {4}\n", walker, spelt, at.objects, at.offset, name);
  };
  if (compatible::is_pointer_or_reference(type) && !at.frozen && leads_to_floats(type))
    write("zip_borrowed", "const void*");
  if (!reaches_floats(type) || type->isUnionType() ||
      (!type->isRealFloatingType() && !type->isRecordType() && !type->isArrayType()))
    return true;
  if (const CXXRecordDecl* nested = type->getAsCXXRecordDecl();
      nested != nullptr && !as_container(type) && !is_whole(type)) {
    const ASTRecordLayout& layout = context_.getASTRecordLayout(nested);
    // A base's own virtual bases belong to the complete object.
    const auto walk_virtual = [&](const CXXBaseSpecifier& base) {
      const std::int64_t offset = layout.getVBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity();
      return name == kBase || walk_part(base.getType(), {at.objects, at.offset + offset, at.frozen}, kBase, body);
    };
    return llvm::all_of(nested->vbases(), walk_virtual) && walk_fields(*nested, at, body);
  }
  require(type);
  const Speller::Text spelt = speller_.type(type.getUnqualifiedType());
  if (spelt) write(at.frozen ? "zip_frozen" : "zip", *spelt);
  return spelt.has_value();
}

bool Structures::walk_fields(const CXXRecordDecl& record, const Position& at, std::string& body) {
  const ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
  std::vector<CXXBaseSpecifier> bases(record.bases_begin(), record.bases_end());
  if (has_trait(record, Trait::ReversesBases)) std::ranges::reverse(bases);
  const auto walk_base = [&](const CXXBaseSpecifier& base) {
    if (base.isVirtual()) return true;
    const std::int64_t offset = layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity();
    return walk_part(base.getType(), {at.objects, at.offset + offset, at.frozen}, kBase, body);
  };
  return llvm::all_of(bases, walk_base) && llvm::all_of(record.fields(), [&](const FieldDecl* field) {
           const bool frozen = at.frozen || has_mark(field, Mark::NoDerivative);
           return walk_part(field->getType(), {at.objects, at.offset + offset_of(context_, field), frozen},
                            field->getName(), body);
         });
}

std::optional<std::string> Structures::walk_class(QualType type) {
  std::string body;
  if (type->isPointerType()) return leads_to_floats(type) ? "  zip_borrowed(visit, objects...);\n" : "";
  if (!reaches_floats(type)) return body;
  if (const auto match = as_container(type)) return ("  " + match->container->walker + "(visit, objects...);\n").str();
  // The object may itself be a base, so only a cast knows where its virtual bases are.
  for (const CXXBaseSpecifier& base : type->getAsCXXRecordDecl()->vbases()) {
    const Speller::Text name = speller_.type(base.getType());
    if (!name || !walk_part(base.getType(), {"base_of<" + *name + ">(objects)"}, kBase, body)) return std::nullopt;
  }
  return walk_fields(*type->getAsCXXRecordDecl(), {}, body) ? std::optional(body) : std::nullopt;
}

// An object whose class adds nothing to this one's floating values is left to be walked as one of this class.
std::string Structures::walk_derived(QualType type) {
  const CXXRecordDecl& base = *type->getAsCXXRecordDecl();
  const std::vector<const CXXRecordDecl*> derived = derived_classes(type, variants_);
  if (!context_.getLangOpts().RTTI)
    return llvm::any_of(derived, [&](const auto* record) { return adds_floats(*record, &base); })
               ? "  zip_unknown(visit);\n"
               : "";
  std::vector<std::string> classes{write_dynamic_class(speller_, base)};
  std::string body;
  for (const CXXRecordDecl* record : derived) {
    const QualType own = context_.getCanonicalTagType(record);
    const Speller::Text name = speller_.type(own);
    if (!name) continue;
    if (adds_floats(*record, &base)) {
      require(own);
      body += llvm::formatv("  if (place() == {0}) return zip_derived<{1}>(visit, {2}, objects...);\n", classes.size(),
                            *name, *offset_of_base(*record, base));
    }
    classes.push_back(write_dynamic_class(speller_, *record));
  }
  return llvm::formatv(
      "  [[maybe_unused]] const auto place = [&] {{ return place_of_first<{0}>(objects...); };\n{1}"
      "  if constexpr (Visit::kFollowsPointers) if (place() == {2}) zip_unknown(visit);\n",
      llvm::join(classes, ", "), body, classes.size());
}

std::string Structures::describe(QualType type, SourceLocation request) {
  std::string text;
  for (require(subject_of(type)); !pending_.empty();) {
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
    if (is_extensible(next))
      text += llvm::formatv(
          "\ntemplate <class Visit, class... Objects>\nbool answer(Fields<Derived<{0}>>*, [[maybe_unused]] Visit& "
          "visit, "
          "[[maybe_unused]] const Objects&... objects) {{\n{1}  return false;\n}\n",
          *name, walk_derived(next));
  }
  return text;
}

}  // namespace ebb::frontend
