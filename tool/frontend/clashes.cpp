#include "frontend/clashes.h"

#include "frontend/directive_code.h"
#include "frontend/importer.h"
#include "frontend/types.h"
#include "llvm/Support/Path.h"

namespace ebb::frontend {
namespace {

using namespace clang;

constexpr const char* kCure = "; compile both with the same macros and headers";

std::string source_of(const Importer& file) {
  const SourceManager& sources = file.sema().SourceMgr;
  return llvm::sys::path::filename(sources.getBufferName(sources.getLocForStartOfFile(sources.getMainFileID()))).str();
}

void report(const Linker& linker, const Importer& file, const NamedDecl& declaration, const Importer& other_file,
            const NamedDecl& other, llvm::StringRef verb, llvm::StringRef cure) {
  Diagnostics& first = *linker.diagnostics()[file.speller().file()];
  first.error(declaration.getLocation(),
              llvm::formatv("'{0}' is {1} one way in {2} and another in {3}{4}", declaration.getQualifiedNameAsString(),
                            verb, source_of(file), source_of(other_file), cure));
  first.note_at(other_file.speller().encode(other.getLocation()), "this is what " + source_of(other_file) + " has");
}

// What a body computes. Strings are left out, as __FILE__ depends on how a header was found; and so is all that a
// library or the standard's version may change.
void describe(const Stmt* code, llvm::raw_ostream& out) {
  if (code == nullptr) return;
  if (!isa<Expr>(code)) out << code->getStmtClassName();
  if (const auto* number = dyn_cast<IntegerLiteral>(code)) out << " " << number->getValue();
  if (const auto* truth = dyn_cast<CXXBoolLiteralExpr>(code)) out << " " << truth->getValue();
  if (const auto* number = dyn_cast<FloatingLiteral>(code)) out << " " << number->getValue().bitcastToAPInt();
  if (const auto* operation = dyn_cast<BinaryOperator>(code)) out << operation->getOpcodeStr();
  if (const auto* operation = dyn_cast<UnaryOperator>(code)) out << UnaryOperator::getOpcodeStr(operation->getOpcode());
  if (const auto* member = dyn_cast<MemberExpr>(code); member != nullptr && !is_in_library(member->getMemberDecl()))
    out << "." << member->getMemberDecl()->getDeclName();
  if (const auto* reference = dyn_cast<DeclRefExpr>(code)) {
    const ValueDecl* named = reference->getDecl();
    if (named->getIdentifier() != nullptr) out << " " << named->getName();
    if (const auto* enumerator = dyn_cast<EnumConstantDecl>(named)) out << " " << enumerator->getInitVal();
    if (const auto* constant = dyn_cast<VarDecl>(named);
        constant != nullptr && reference->isNonOdrUse() == NOUR_Constant && !is_in_library(constant))
      describe(constant->getAnyInitializer(), out);
  }
  for (const Stmt* child : children_of(*code)) describe(child, out);
}

std::string description_of(const FunctionDecl& function) {
  std::string text;
  llvm::raw_string_ostream out(text);
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function))
    for (const CXXCtorInitializer* initialiser : constructor->inits()) describe(initialiser->getInit(), out);
  describe(function.getBody(), out);
  return text;
}

std::string description_of(const RecordDecl& record) {
  const ASTContext& context = record.getASTContext();
  std::string text = std::to_string(context.getASTRecordLayout(&record).getSize().getQuantity());
  for (const FieldDecl* field : record.fields()) {
    const auto scalar = scalar_type(context, context.getBaseElementType(field->getType()));
    text += llvm::formatv(" {0} {1}", context.getFieldOffset(field),
                          scalar && scalar->is_floating() ? scalar->spelling() : llvm::StringRef());
  }
  return text;
}

// Two sources may each have a class of their own by one name. One from a header is meant to be the same in both.
std::string identity_of(const RecordDecl& record) {
  ASTContext& context = record.getASTContext();
  const SourceManager& sources = context.getSourceManager();
  const SourceLocation at = sources.getExpansionLoc(record.getLocation());
  if (!record.hasNameForLinkage() || record.isInAnonymousNamespace() || record.getParentFunctionOrMethod() != nullptr ||
      sources.isInMainFile(at))
    return {};
  const OptionalFileEntryRef header = sources.getFileEntryRefForID(sources.getFileID(at));
  return header ? std::to_string(header->getUniqueID().getFile()) +
                      symbol_of(context, context.getCanonicalTagType(&record))
                : "";
}

void compare_functions(const Linker& linker, Importer& file, llvm::StringSet<>& reported) {
  for (const FunctionDecl* function : file.lowered()) {
    if (!function->isExternallyVisible() || !is_users(*function) || function->isImplicit()) continue;
    const std::string symbol = symbol_of(*function);
    for (Importer* other_file : linker.files()) {
      if (other_file == &file || other_file->speller().is_c() != file.speller().is_c()) continue;
      const FunctionDecl* other = other_file->externals().functions.lookup(symbol);
      if (other != nullptr && !other->isWeak() && description_of(*other) != description_of(*function) &&
          reported.insert(symbol).second)
        report(linker, file, *function, *other_file, *other, "defined", kCure);
    }
  }
}

}  // namespace

bool check_signatures(const Linker& linker, Linked declared, Linked defined) {
  const auto passed = [](const FunctionDecl& function) {
    const Signature signature = Signature::of(function);
    const auto spelt = [](ir::Type type) { return std::pair(type.is_floating(), type.size()); };
    return std::pair(llvm::map_to_vector(signature.ir_parameters(function.getASTContext()), spelt),
                     llvm::map_to_vector(signature.ir_results(function.getASTContext()), spelt));
  };
  if (!declared.function->hasPrototype() || passed(*declared.function) == passed(*defined.function)) return true;
  report(linker, *declared.importer, *declared.function, *defined.importer, *defined.function, "declared",
         "; declare it in one header, and include that in both");
  return false;
}

void report_clashes(const Linker& linker) {
  if (linker.files().size() < 2) return;
  llvm::StringSet<> reported;
  llvm::StringMap<std::pair<const Importer*, const RecordDecl*>> used;
  for (Importer* file : linker.files()) {
    compare_functions(linker, *file, reported);
    for (const RecordDecl* record : file->speller().laid_out()) used.try_emplace(identity_of(*record), file, record);
  }
  used.erase("");
  for (Importer* other_file : linker.files()) {
    for (const RecordDecl* other : other_file->variants().survey(other_file->sema().Context).records) {
      const std::string identity = identity_of(*other);
      const auto [file, record] = used.lookup(identity);
      if (file != nullptr && description_of(*record) != description_of(*other) && reported.insert(identity).second)
        report(linker, *file, *record, *other_file, *other, "laid out", kCure);
    }
  }
}

}  // namespace ebb::frontend
