#include "frontend/vtables.h"

#include "clang/AST/DeclFriend.h"
#include "frontend/directive_code.h"
#include "frontend/native.h"

namespace ebb::frontend {
namespace {

using namespace clang;

// Those that can be compiled here, as the program uses them or as they are in no template. The more accessible first.
std::vector<const CXXConstructorDecl*> usable_constructors(Sema& sema, const CXXRecordDecl& record) {
  std::vector<const CXXConstructorDecl*> usable;
  const auto consider = [&](const Decl* member) {
    const auto* constructor = dyn_cast<CXXConstructorDecl>(member);
    if (constructor == nullptr || constructor->isVariadic() || constructor->isDeleted()) return;
    const bool is_here =
        constructor->isDefined() || (constructor->isDefaulted() && constructor->isDefaultConstructor());
    if (is_here && (constructor->isUsed() || record.getTemplateInstantiationPattern() == nullptr))
      usable.push_back(constructor);
  };
  for (const NamedDecl* member : sema.LookupConstructors(const_cast<CXXRecordDecl*>(&record))) {
    consider(member);
    if (const auto* pattern = dyn_cast<FunctionTemplateDecl>(member))
      llvm::for_each(pattern->specializations(), consider);
  }
  // Clang keeps an inherited constructor under the name of its base's.
  for (const CXXConstructorDecl* constructor : record.ctors())
    if (constructor->isInheritingConstructor()) consider(constructor);
  const auto rank = [](const CXXConstructorDecl* each) {
    return std::tuple(each->getAccess(), !each->isUsed(), each->getID());
  };
  llvm::sort(usable, [&](const CXXConstructorDecl* a, const CXXConstructorDecl* b) { return rank(a) < rank(b); });
  return usable;
}

// Where only the class itself can make an object, its static methods and its friends are what do.
std::string write_factory_keepers(Speller& speller, const CXXRecordDecl& record) {
  std::string text;
  for (const Decl* member : record.decls()) {
    const auto* named = dyn_cast<FriendDecl>(member);
    const auto* factory = dyn_cast_if_present<FunctionDecl>(named != nullptr ? named->getFriendDecl() : member);
    if (factory == nullptr || !factory->isUsed() || factory->isCXXInstanceMember()) continue;
    if (const Speller::Text address = speller.address(factory))
      text += "[[gnu::used]] static const auto " + speller.fresh_name("keep_vtable") + " = " + *address + ";\n";
  }
  return text;
}

Speller::Text write_construction(Speller& speller, const CXXConstructorDecl& constructor, const std::string& type) {
  const CXXRecordDecl& record = *constructor.getParent();
  std::vector<std::string> arguments;
  for (const ParmVarDecl* parameter : constructor.parameters()) {
    const QualType given = parameter->getType();
    const Speller::Text spelt = speller.type(given.getNonReferenceType());
    if (!spelt) return std::nullopt;
    arguments.push_back((given->isLValueReferenceType() ? "(*as<" : "::std::move(*as<") + *spelt + ">(any))");
  }
  const std::string list = llvm::join(arguments, ", ");
  if (constructor.getAccess() == AS_public && !record.isAbstract())
    return llvm::formatv("[[gnu::used]] static void {0}([[maybe_unused]] void* any) {{ ::new (any) {1}({2}); }",
                         speller.fresh_name("keep_vtable"), type, list);
  if (constructor.getAccess() == AS_private || record.isEffectivelyFinal() || record.getNumVBases() > 0)
    return std::nullopt;
  return llvm::formatv(
      "namespace {{\nstruct {0} : {1}, ReadsMemory {{\n  using Base = {1};\n  [[gnu::used]] explicit "
      "{0}([[maybe_unused]] void* any) : Base({2}) {{}\n};\n}",
      speller.fresh_name("KeepVtable"), type, list);
}

// The host compiler emits a table only if some code stores its address. This is such code, and it is never run.
std::string write_keeper(Sema& sema, Speller& speller, const CXXRecordDecl& record, const CXXMethodDecl& structor) {
  const std::string type = *speller.type(sema.Context.getCanonicalTagType(&record));
  for (const CXXConstructorDecl* constructor : usable_constructors(sema, record))
    if (const Speller::Text construction = write_construction(speller, *constructor, type)) return *construction;
  if (isa<CXXConstructorDecl>(structor) || structor.getAccess() == AS_private)
    return write_factory_keepers(speller, record);
  return llvm::formatv("namespace {{\nstruct {0} : {1} {{\n  [[gnu::used]] ~{0}() {{}\n};\n}",
                       speller.fresh_name("KeepVtable"), type);
}

// Whether the table and the type information are in one file, which says so, and not in each that uses them.
bool has_home(const CXXRecordDecl& record) {
  const TemplateSpecializationKind kind = record.getTemplateSpecializationKind();
  return kind == TSK_ExplicitInstantiationDeclaration || kind == TSK_ExplicitInstantiationDefinition ||
         record.getASTContext().getCurrentKeyFunction(&record) != nullptr;
}

// Adds a constructor from OnlyVirtualPointers. It has no initialisers, so Clang gives it nothing to do but to set
// those.
void add_bare_constructor(CXXRecordDecl& record) {
  ASTContext& context = record.getASTContext();
  const SourceLocation at = record.getLocation();
  const QualType tag = context.getCanonicalTagType(cast<TagDecl>(find_in_runtime(context, "OnlyVirtualPointers")));
  const QualType type = context.getFunctionType(context.VoidTy, tag, {});
  const DeclarationName name =
      context.DeclarationNames.getCXXConstructorName(context.getCanonicalType(context.getCanonicalTagType(&record)));
  auto* constructor = CXXConstructorDecl::Create(
      context, &record, at, {name, at}, type, context.getTrivialTypeSourceInfo(type), {}, false,
      /*isInline=*/true, /*isImplicitlyDeclared=*/true, ConstexprSpecKind::Unspecified);
  constructor->setParams(ParmVarDecl::Create(context, constructor, at, at, nullptr, tag, nullptr, SC_None, nullptr));
  constructor->setBody(CompoundStmt::Create(context, {}, {}, at, at));
  constructor->setAccess(AS_public);
  record.addDecl(constructor);
}

class ThisUses {
 public:
  bool escapes_in(const FunctionDecl& function) {
    const FunctionDecl* definition = function.getDefinition();
    if (definition == nullptr) return !function.isTrivial();
    if (!seen_.insert(definition).second) return false;
    const auto* constructor = dyn_cast<CXXConstructorDecl>(definition);
    return escapes_in(definition->getBody()) ||
           (constructor != nullptr && llvm::any_of(constructor->inits(), [&](const CXXCtorInitializer* initialiser) {
              return escapes_in(initialiser->getInit());
            }));
  }

 private:
  bool escapes_in(const Stmt* s) {
    if (s == nullptr) return false;
    if (const auto* given = dyn_cast<CXXDefaultInitExpr>(s)) return escapes_in(given->getExpr());
    if (const auto* member = dyn_cast<MemberExpr>(s);
        member != nullptr && isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts())) {
      const auto* method = dyn_cast<CXXMethodDecl>(member->getMemberDecl());
      return method != nullptr && ((method->isVirtual() && !member->hasQualifier()) || escapes_in(*method));
    }
    return isa<CXXThisExpr>(s) || llvm::any_of(children_of(*s), [&](const Stmt* child) { return escapes_in(child); });
  }

  llvm::SmallPtrSet<const FunctionDecl*, 8> seen_;
};

}  // namespace

std::vector<VirtualPointer> virtual_pointers(const CXXRecordDecl& record) {
  const VTableLayout& layout =
      cast<ItaniumVTableContext>(record.getASTContext().getVTableContext())->getVTableLayout(&record);
  // A class shares the pointer of its primary base.
  std::map<std::int64_t, std::int64_t> found;
  for (const auto& [base, point] : layout.getAddressPoints())
    found[base.getBaseOffset().getQuantity()] =
        static_cast<std::int64_t>(layout.getVTableOffset(point.VTableIndex) + point.AddressPointIndex) *
        ir::kPointer.size();
  std::vector<VirtualPointer> pointers;
  pointers.reserve(found.size());
  for (const auto [in_object, in_table] : found) pointers.push_back({in_object, in_table});
  return pointers;
}

std::optional<std::string> vtable_symbol(const CXXRecordDecl& record) {
  std::string symbol;
  llvm::raw_string_ostream out(symbol);
  std::unique_ptr<MangleContext>(record.getASTContext().createMangleContext())->mangleCXXVTable(&record, out);
  return llvm::StringRef(symbol).contains("$_") ? std::nullopt : std::optional(symbol);
}

// As g++ before 14 and Clang before 18 have it, which say less of a function template's parameters.
static std::string older_vtable_symbol(const CXXRecordDecl& record) {
  auto& language = const_cast<LangOptions&>(record.getASTContext().getLangOpts());
  const LangOptions::ClangABI own = language.getClangABICompat();
  language.setClangABICompat(LangOptions::ClangABI::Ver17);
  std::string symbol = vtable_symbol(record).value_or("");
  language.setClangABICompat(own);
  return symbol;
}

std::string write_vtable_address(Sema& sema, Speller& speller, const CXXRecordDecl& record,
                                 const CXXMethodDecl& structor, Table table, bool is_compiled_in_place) {
  const std::optional<std::string> symbol = vtable_symbol(record);
  if (!symbol) {
    add_bare_constructor(const_cast<CXXRecordDecl&>(record));
    return llvm::formatv("(first_virtual_pointer<{0}>() - {1})",
                         *speller.type(sema.Context.getCanonicalTagType(&record)),
                         virtual_pointers(record).front().in_table);
  }
  const auto declare = [&](std::string mangled, bool is_weak) {
    if (table == Table::OfTables) mangled.replace(0, std::strlen("_ZTV"), "_ZTT");
    const std::string name = speller.fresh_name(record.getName().str() + "_vtable");
    speller.declare(is_weak ? "static char " + name + " __attribute__((weakref(\"" + mangled + "\")));"
                            : "extern const char " + name + "[] __asm__(\"" + mangled + "\");");
    return "reinterpret_cast<unsigned long>(&" + name + ")";
  };
  const std::string older = is_compiled_in_place ? *symbol : older_vtable_symbol(record);
  const std::string address = older == *symbol ? declare(*symbol, table != Table::Required)
                                               : "(" + declare(*symbol, true) + " | " + declare(older, true) + ")";
  if (!has_home(record) && is_compiled_in_place)
    sema.MarkVTableUsed(record.getLocation(), const_cast<CXXRecordDecl*>(&record), /*DefinitionRequired=*/true);
  else if (!has_home(record))
    speller.declare(write_keeper(sema, speller, record, structor));
  return address;
}

std::string write_dynamic_class(Speller& speller, const CXXRecordDecl& record) {
  ASTContext& context = record.getASTContext();
  const QualType type = context.getCanonicalTagType(&record);
  if (!record.isExternallyVisible()) return "ClassOfThisFile<" + *speller.type(type) + ">";
  // Type information refers to that of the bases, whose files need not be linked.
  if (!has_home(record) && record.forallBases([](const CXXRecordDecl* base) { return !has_home(*base); }))
    return *speller.type(type);
  std::string symbol;
  llvm::raw_string_ostream out(symbol);
  std::unique_ptr<MangleContext>(context.createMangleContext())->mangleCXXRTTIName(type, out);
  const std::string name = speller.fresh_name(record.getName().str() + "_name");
  speller.declare("constexpr char " + name + "[] = \"" + symbol.substr(std::strlen("_ZTS")) + "\";");
  return "ClassNamed<" + name + ">";
}

bool is_constructed(const CXXRecordDecl& record) {
  const auto runs = [](const Decl* member) {
    const auto* constructor = dyn_cast<CXXConstructorDecl>(member);
    return constructor != nullptr &&
           (constructor->isUsed() || (constructor->isDefined() && !constructor->getDefinition()->isInlined()));
  };
  return llvm::any_of(record.decls(), [&](const Decl* member) {
    const auto* pattern = dyn_cast<FunctionTemplateDecl>(member);
    return pattern != nullptr ? llvm::any_of(pattern->specializations(), runs) : runs(member);
  });
}

bool may_observe_dynamic_type(const CXXMethodDecl& method) { return ThisUses().escapes_in(method); }

}  // namespace ebb::frontend
