#include "frontend/vtables.h"

#include "clang/AST/DeclFriend.h"
#include "frontend/native.h"

namespace ebb::frontend {
namespace {

using namespace clang;

// A constructor that the program uses, and so can be compiled. The more accessible, the better.
const CXXConstructorDecl* used_constructor(const CXXRecordDecl& record) {
  const CXXConstructorDecl* best = nullptr;
  const auto consider = [&](const Decl* member) {
    const auto* constructor = dyn_cast<CXXConstructorDecl>(member);
    if (constructor != nullptr && constructor->isUsed() && !constructor->isVariadic() &&
        (best == nullptr || constructor->getAccess() < best->getAccess()))
      best = constructor;
  };
  for (const Decl* member : record.decls()) {
    consider(member);
    if (const auto* pattern = dyn_cast<FunctionTemplateDecl>(member))
      llvm::for_each(pattern->specializations(), consider);
  }
  return best;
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

// The host compiler emits a table only if some code stores its address. This is such code, and it is never run.
Speller::Text write_keeper(Speller& speller, const CXXRecordDecl& record) {
  const CXXConstructorDecl* constructor = used_constructor(record);
  const Speller::Text type = speller.type(record.getASTContext().getCanonicalTagType(&record));
  if (constructor == nullptr || !type) return std::nullopt;
  if (constructor->getAccess() == AS_private) return write_factory_keepers(speller, record);
  std::vector<std::string> arguments;
  for (const ParmVarDecl* parameter : constructor->parameters()) {
    const QualType given = parameter->getType();
    const Speller::Text spelt = speller.type(given.getNonReferenceType());
    if (!spelt) return std::nullopt;
    arguments.push_back((given->isLValueReferenceType() ? "(*as<" : "::std::move(*as<") + *spelt + ">(any))");
  }
  const std::string list = llvm::join(arguments, ", ");
  if (constructor->getAccess() == AS_public && !record.isAbstract())
    return llvm::formatv("[[gnu::used]] static void {0}(void* any) {{ ::new (any) {1}({2}); }",
                         speller.fresh_name("keep_vtable"), *type, list);
  if (record.isEffectivelyFinal() || record.getNumVBases() > 0) return std::nullopt;
  // If the base's constructor were inlined, its store would be dead.
  return llvm::formatv(
      "namespace {{\nstruct {0} : {1} {{\n  using Base = {1};\n  [[gnu::used, gnu::optimize(0)]] explicit "
      "{0}([[maybe_unused]] void* any) : Base({2}) {{}\n};\n}",
      speller.fresh_name("KeepVtable"), *type, list);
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
    return isa<CXXThisExpr>(s) || llvm::any_of(s->children(), [&](const Stmt* child) { return escapes_in(child); });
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

std::string write_vtable_address(Speller& speller, const CXXRecordDecl& record) {
  const std::optional<std::string> symbol = vtable_symbol(record);
  if (!symbol) {
    add_bare_constructor(const_cast<CXXRecordDecl&>(record));
    return llvm::formatv("(first_virtual_pointer<{0}>() - {1})",
                         *speller.type(record.getASTContext().getCanonicalTagType(&record)),
                         virtual_pointers(record).front().in_table);
  }
  const std::string name = speller.fresh_name(record.getName().str() + "_vtable");
  speller.declare("extern const char " + name + "[] __asm__(\"" + *symbol + "\");");
  if (const Speller::Text keeper = write_keeper(speller, record)) speller.declare(*keeper);
  return "reinterpret_cast<unsigned long>(" + name + ")";
}

bool may_observe_dynamic_type(const CXXMethodDecl& method) { return ThisUses().escapes_in(method); }

}  // namespace ebb::frontend
