#include "frontend/types.h"

#include "clang/AST/CXXInheritance.h"
#include "frontend/libraries.h"

namespace ebb::frontend {
namespace {

using namespace clang;
using ir::Scalar;

constexpr std::size_t kMostLeaves = 256;

std::optional<ir::Type> integer_of_size(std::uint64_t bits, bool is_signed) {
  switch (bits) {
    case 8: return is_signed ? Scalar::I8 : Scalar::U8;
    case 16: return is_signed ? Scalar::I16 : Scalar::U16;
    case 32: return is_signed ? Scalar::I32 : Scalar::U32;
    case 64: return is_signed ? Scalar::I64 : Scalar::U64;
    case 128: return is_signed ? Scalar::I128 : Scalar::U128;
    default: return std::nullopt;
  }
}

bool is_defined(const RecordDecl* record) { return record != nullptr && record->getDefinition() != nullptr; }

// Searches a type, and optionally all that it points to, for one that passes a test.
class TypeSearch {
 public:
  TypeSearch(llvm::function_ref<bool(QualType)> test, bool through_pointers) : test_(test), deep_(through_pointers) {}

  bool finds(QualType type) {
    type = type.getCanonicalType();
    if (!seen_.insert(type.getAsOpaquePtr()).second) return false;
    if (test_(type)) return true;
    if (is_text_type(type)) return false;
    if (compatible::is_pointer_or_reference(type)) return deep_ && finds(type->getPointeeType());
    if (const auto* array = dyn_cast<ArrayType>(type)) return finds(array->getElementType());
    if (const auto* complex = dyn_cast<ComplexType>(type)) return finds(complex->getElementType());
    if (const auto* vector = dyn_cast<VectorType>(type)) return finds(vector->getElementType());
    if (const auto* atomic = dyn_cast<AtomicType>(type)) return finds(atomic->getValueType());
    const RecordDecl* record = type->getAsRecordDecl();
    return record != nullptr && finds_in(*record);
  }

 private:
  bool finds_in(const RecordDecl& record) {
    // A library container may keep its elements in raw bytes, or behind a pointer to a base.
    const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(&record);
    if (deep_ && instance != nullptr && is_in_library(instance) && finds_in(instance->getTemplateArgs().asArray()))
      return true;
    if (!is_defined(&record)) return false;
    return llvm::any_of(bases_of(record), [&](const CXXBaseSpecifier& base) { return finds(base.getType()); }) ||
           llvm::any_of(record.getDefinition()->fields(),
                        [&](const FieldDecl* field) { return finds(field->getType()); });
  }

  bool finds_in(llvm::ArrayRef<TemplateArgument> arguments) {
    return llvm::any_of(arguments, [&](const TemplateArgument& argument) {
      if (argument.getKind() == TemplateArgument::Pack) return finds_in(argument.pack_elements());
      return argument.getKind() == TemplateArgument::Type && finds(argument.getAsType());
    });
  }

  llvm::function_ref<bool(QualType)> test_;
  bool deep_;
  llvm::SmallPtrSet<void*, 16> seen_;
};

bool holds_array_of_bytes(QualType type) {
  const auto is_bytes = [](QualType part) {
    return part->isArrayType() && is_byte(QualType(part->getBaseElementTypeUnsafe(), 0));
  };
  return TypeSearch(is_bytes, false).finds(type);
}

class LeafCollector {
 public:
  explicit LeafCollector(const ASTContext& context) : context_(context) {}

  bool add(QualType type, std::int64_t offset) {
    if (leaves.size() > kMostLeaves) return false;
    if (scalar_type(context_, type)) return add_run(type, offset, 1);
    if (const auto* complex = type->getAs<ComplexType>()) return add_run(complex->getElementType(), offset, 2);
    if (type->isMemberFunctionPointerType()) return add_run(context_.UnsignedLongTy, offset, 2);
    if (const ConstantArrayType* array = context_.getAsConstantArrayType(type)) return add_array(*array, offset);
    const RecordDecl* record = type->getAsRecordDecl();
    const CXXRecordDecl* in_cxx = type->getAsCXXRecordDecl();
    if (!is_defined(record) || (in_cxx != nullptr && in_cxx->getNumVBases() > 0)) return false;
    return record->isUnion() ? add_union(*record, offset) : add_class(*record, offset);
  }

  std::vector<Leaf> leaves;

 private:
  bool add_run(QualType type, std::int64_t offset, std::int64_t count, bool is_overlaid = false) {
    type = type->isReferenceType() ? context_.VoidPtrTy : type.getCanonicalType().getUnqualifiedType();
    if (!leaves.empty()) {
      Leaf& last = leaves.back();
      if (last.type == type && last.offset + last.count * size_of(context_, type) == offset) {
        last.count += count;
        last.is_overlaid |= is_overlaid;
        return true;
      }
    }
    leaves.push_back({offset, type, count, is_overlaid});
    return true;
  }

  bool add_array(const ConstantArrayType& array, std::int64_t offset) {
    const QualType element = array.getElementType();
    const std::int64_t size = size_of(context_, element);
    const auto count = static_cast<std::int64_t>(array.getZExtSize());
    const auto inner = leaves_of(context_, element);
    if (!inner || inner->empty()) return inner.has_value();
    const Leaf& first = inner->front();
    if (first.count * size_of(context_, first.type) == size)
      return add_run(first.type, offset, first.count * count, first.is_overlaid);
    for (std::int64_t i = 0; i < count; ++i)
      if (!add(element, offset + i * size)) return false;
    return true;
  }

  // A union is known if it has one member that holds anything, as std::optional's has, or if its members are alike.
  bool add_union(const RecordDecl& record, std::int64_t offset) {
    const auto holds_data = [](const FieldDecl* field) {
      const CXXRecordDecl* member = field->getType()->getAsCXXRecordDecl();
      return member == nullptr || !member->isEmpty();
    };
    std::vector<const FieldDecl*> members;
    llvm::copy_if(record.fields(), std::back_inserter(members), holds_data);
    if (members.size() <= 1) return members.empty() || add(members.front()->getType(), offset);
    // An array of bytes may be storage for anything.
    const QualType whole = context_.getCanonicalTagType(&record);
    if (holds_array_of_bytes(whole)) return false;
    LeafCollector parts(context_);
    if (!llvm::all_of(members, [&](const FieldDecl* member) { return parts.add(member->getType(), 0); }) ||
        parts.leaves.empty())
      return false;
    const auto are_all = [&](auto test) {
      return llvm::all_of(parts.leaves, [&](const Leaf& leaf) { return test(leaf.type); });
    };
    const auto add_words = [&](QualType word, bool is_overlaid) {
      const std::int64_t size = size_of(context_, word);
      return context_.getTypeAlignInChars(whole).getQuantity() >= size &&
             add_run(word, offset, size_of(context_, whole) / size, is_overlaid);
    };
    const QualType first = parts.leaves.front().type;
    if (are_all([](QualType type) { return type->isPointerType(); })) return add_words(context_.VoidPtrTy, false);
    if (first->isRealFloatingType())
      return are_all([&](QualType type) { return type == first; }) && add_words(first, false);
    return are_all([](QualType type) { return type->isIntegralOrEnumerationType(); }) &&
           add_words(context_.getIntTypeForBitwidth(std::min(context_.getTypeAlign(whole), 64U), /*Signed=*/0), true);
  }

  bool add_class(const RecordDecl& record, std::int64_t offset) {
    const ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
    if (isa<CXXRecordDecl>(record) && layout.hasOwnVFPtr()) add_run(context_.VoidPtrTy, offset, 1);
    for (const CXXBaseSpecifier& base : bases_of(record))
      if (!add(base.getType(), offset + layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl()).getQuantity()))
        return false;
    return llvm::all_of(record.fields(), [&](const FieldDecl* field) {
      if (!field->isBitField()) return add(field->getType(), offset + offset_of(context_, field));
      const auto first = static_cast<std::int64_t>(context_.getFieldOffset(field));
      const std::int64_t end = (first + compatible::bits_of(*field) + 7) / 8;
      return add_run(context_.UnsignedCharTy, offset + first / 8, end - first / 8);
    });
  }

  const ASTContext& context_;
};

// Such as the parts of a FILE or of a locale_t.
bool is_c_library_type(const RecordDecl& record) {
  return is_in_library(&record) && (record.getName().starts_with("_IO_") || record.getName().starts_with("__"));
}

// A type that says nothing of what the memory holds.
bool is_unknown(QualType type) {
  const RecordDecl* record = type->getAsRecordDecl();
  if (record == nullptr) return type->isVoidType();
  if (is_text_type(type)) return false;
  if (is_defined(record)) return isa<CXXRecordDecl>(record) && cast<CXXRecordDecl>(record)->isPolymorphic();
  // A library's template that has not been instantiated is searched by its arguments.
  if (is_in_library(record) && (isa<ClassTemplateSpecializationDecl>(record) || record->isInStdNamespace()))
    return false;
  return !is_c_library_type(*record) && !has_trait(*record, Trait::MpiObject);
}

}  // namespace

std::optional<ir::Type> scalar_type(const ASTContext& context, QualType type) {
  type = type.getCanonicalType();
  if (compatible::is_pointer_or_reference(type) || type->isNullPtrType()) return ir::kPointer;
  if (type->isMemberDataPointerType()) return ir::kIndex;
  if (const auto* enumeration = dyn_cast_if_present<EnumDecl>(type->getAsTagDecl()))
    return scalar_type(context, enumeration->getIntegerType());
  const auto* builtin = dyn_cast<BuiltinType>(type);
  if (builtin == nullptr) return std::nullopt;
  switch (builtin->getKind()) {
    case BuiltinType::Bool: return Scalar::Bool;
    case BuiltinType::Char_S: return Scalar::Char;
    case BuiltinType::LongLong: return Scalar::LongLong;
    case BuiltinType::ULongLong: return Scalar::ULongLong;
    case BuiltinType::Float: return Scalar::F32;
    case BuiltinType::Double: return Scalar::F64;
    case BuiltinType::LongDouble:
      if (&context.getFloatTypeSemantics(type) != &llvm::APFloat::x87DoubleExtended()) return std::nullopt;
      return Scalar::F80;
    default:
      return builtin->isInteger() ? integer_of_size(context.getTypeSize(type), builtin->isSignedInteger())
                                  : std::nullopt;
  }
}

bool is_pair(QualType type) { return type->isAnyComplexType() || type->isMemberFunctionPointerType(); }

bool is_punned(QualType type) {
  return type->isMemberPointerType() || type->isEnumeralType() || type->isWideCharType() || type->isChar8Type() ||
         type->isChar16Type() || type->isChar32Type() || type->isNullPtrType();
}

std::int64_t size_of(const ASTContext& context, QualType type) {
  if (type->isReferenceType()) return ir::kPointer.size();
  return type->isVoidType() || type->isFunctionType() ? 1 : context.getTypeSizeInChars(type).getQuantity();
}

std::int64_t offset_of(const ASTContext& context, const FieldDecl* field) {
  return static_cast<std::int64_t>(context.getFieldOffset(field) / 8);
}

llvm::ArrayRef<CXXBaseSpecifier> bases_of(const RecordDecl& record) {
  const auto* derived = dyn_cast_if_present<CXXRecordDecl>(record.getDefinition());
  return derived != nullptr ? llvm::ArrayRef(derived->bases_begin(), derived->bases_end())
                            : llvm::ArrayRef<CXXBaseSpecifier>();
}

std::optional<std::int64_t> offset_of_base(const CXXRecordDecl& complete, const CXXRecordDecl& base) {
  if (complete.getCanonicalDecl() == base.getCanonicalDecl()) return 0;
  const ASTContext& context = complete.getASTContext();
  CXXBasePaths paths;
  if (!complete.isDerivedFrom(&base, paths) ||
      paths.isAmbiguous(context.getCanonicalType(context.getCanonicalTagType(&base))))
    return std::nullopt;
  CharUnits offset;
  for (const CXXBasePathElement& step : paths.front()) {
    const CXXRecordDecl* next = step.Base->getType()->getAsCXXRecordDecl();
    offset = step.Base->isVirtual() ? context.getASTRecordLayout(&complete).getVBaseClassOffset(next)
                                    : offset + context.getASTRecordLayout(step.Class).getBaseClassOffset(next);
  }
  return offset.getQuantity();
}

bool is_at_fixed_offset(const CXXRecordDecl& derived, const CXXRecordDecl& base) {
  CXXBasePaths paths;
  const auto is_virtual = [](const CXXBasePathElement& step) { return step.Base->isVirtual(); };
  return offset_of_base(derived, base) &&
         (!derived.isDerivedFrom(&base, paths) || llvm::none_of(paths.front(), is_virtual));
}

bool holds_field_pointer(QualType type) {
  return TypeSearch([](QualType part) { return part->isMemberDataPointerType(); }, false).finds(type);
}

std::optional<std::vector<Leaf>> leaves_of(const ASTContext& context, QualType type) {
  LeafCollector collector(context);
  return collector.add(type, 0) ? std::optional(std::move(collector.leaves)) : std::nullopt;
}

std::optional<ir::Layout> layout_of(const ASTContext& context, QualType type) {
  const auto leaves = leaves_of(context, type);
  if (!leaves) return std::nullopt;
  ir::Layout layout{size_of(context, type), {}};
  for (const Leaf& leaf : *leaves) {
    // Aligned bytes may be storage for anything.
    if (is_byte(leaf.type)) {
      if (leaves->size() == 1 || (leaf.count >= 4 && reaches_floats(type) && is_in_library(type->getAsRecordDecl())))
        return std::nullopt;
    }
    layout.holds_pointers |= leaf.type->isPointerType();
    if (leaf.type->isRealFloatingType())
      layout.runs.push_back({leaf.offset, *scalar_type(context, leaf.type), leaf.count});
  }
  if (layout.runs.size() == 1 && layout.runs[0].count * layout.runs[0].type.size() == layout.stride)
    return ir::Layout{layout.runs[0].type.size(), {{0, layout.runs[0].type, 1}}};
  return layout;
}

bool reaches_floats(QualType type) {
  return !type->isVoidType() &&
         TypeSearch([](QualType part) { return part->isRealFloatingType() || is_unknown(part); }, true).finds(type);
}

bool reaches_known_floats(QualType type) {
  const auto is_floating_or_hidden = [](QualType part) {
    const RecordDecl* record = part->getAsRecordDecl();
    return part->isRealFloatingType() || (record != nullptr && !is_defined(record) && !is_in_library(record));
  };
  return TypeSearch(is_floating_or_hidden, true).finds(type);
}

bool reaches_deque(QualType type) {
  return TypeSearch([](QualType part) { return as_standard(part, "deque") != nullptr; }, true).finds(type);
}

bool reaches_open_class(QualType type) {
  const auto is_open = [](QualType part) {
    const CXXRecordDecl* record = part->getAsCXXRecordDecl();
    return record != nullptr && record->hasDefinition() && record->isPolymorphic() && !is_in_library(record);
  };
  return TypeSearch(is_open, true).finds(type);
}

bool is_state(const VarDecl& variable) {
  const QualType type = variable.getType();
  return variable.hasGlobalStorage() && !is_in_library(&variable) && reaches_floats(type) &&
         (!type.isConstant(variable.getASTContext()) || type->isPointerType());
}

bool holds_address(QualType type) {
  const auto is_address = [](QualType part) { return compatible::is_pointer_or_reference(part) || is_unknown(part); };
  return TypeSearch(is_address, false).finds(type);
}

ir::ParameterModRef mod_ref_of(QualType parameter) {
  const bool indirect = compatible::is_pointer_or_reference(parameter);
  if (!indirect && parameter->isScalarType() && !parameter->isAnyComplexType()) return {};
  const QualType object = indirect ? parameter->getPointeeType() : parameter;
  const CXXRecordDecl* record = object->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  const bool has_mutable = record != nullptr && record->hasDefinition() && record->hasMutableFields();
  // A const object still lets its raw pointers be written through. Containers pass their constness on.
  const auto is_writable_pointer = [](QualType part) {
    const RecordDecl* holder = part->getAsRecordDecl();
    if (!is_defined(holder)) return false;
    if (has_trait(*holder, Trait::PassesConstOn)) return false;
    if (outermost_namespace_of(*holder) == "std") return has_trait(*holder, Trait::SharesStorage);
    return llvm::any_of(holder->getDefinition()->fields(), [](const FieldDecl* field) {
      const QualType type = field->getType();
      return compatible::is_pointer_or_reference(type) && !type->getPointeeType().isConstQualified() &&
             reaches_floats(type);
    });
  };
  const bool writes_behind = (object->isPointerType() && !object->getPointeeType().isConstQualified()) ||
                             TypeSearch(is_writable_pointer, true).finds(object);
  const auto holds_pointer = [](QualType part) {
    return compatible::is_pointer_or_reference(part) || is_unknown(part) || is_text_type(part);
  };

  ir::ParameterModRef reach;
  reach.reads_floats = reaches_floats(parameter);
  // What a function does to its own copy of an argument matters only where the copy shares storage.
  reach.writes = (indirect && !object.isConstQualified()) || has_mutable || writes_behind;
  reach.writes_floats = reach.reads_floats && reach.writes;
  reach.pointers = TypeSearch(holds_pointer, false).finds(object);
  reach.is_handle = object->isRecordType() && object->isIncompleteType() && is_unknown(object);
  reach.is_text = is_text_type(object);
  return reach;
}

bool is_text_type(QualType type) {
  const RecordDecl* record = type->getAsRecordDecl();
  if (record == nullptr || !is_in_library(record)) return false;
  if (has_trait(*record, Trait::Text)) return true;
  return llvm::any_of(bases_of(*record), [](const CXXBaseSpecifier& base) { return is_text_type(base.getType()); });
}

const ClassTemplateSpecializationDecl* as_standard(QualType type, llvm::StringRef name) {
  const auto* instance = dyn_cast_if_present<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return instance != nullptr && instance->isInStdNamespace() && instance->getName() == name ? instance : nullptr;
}

bool is_in_ebb(const Decl* declaration) { return outermost_namespace_of(*declaration) == "ebb"; }

bool is_runtime_template(const FunctionDecl& function, llvm::StringRef name) {
  return function.getPrimaryTemplate() != nullptr && function.getIdentifier() != nullptr &&
         function.getName() == name && is_in_ebb(&function);
}

bool is_in_library(const Decl* declaration) {
  if (declaration == nullptr) return false;
  const SourceLocation location = declaration->getLocation();
  return location.isInvalid() || named_library_of(*declaration) != nullptr ||
         (declaration->getASTContext().getSourceManager().isInSystemHeader(location) && !is_in_ebb(declaration));
}

}  // namespace ebb::frontend
