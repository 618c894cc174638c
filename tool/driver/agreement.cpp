#include "driver/agreement.h"

#include "clang/AST/Mangle.h"
#include "llvm/Support/xxhash.h"

namespace ebb::driver {
namespace {

using namespace clang;

// Of its text, which is the same under every compiler and flag.
std::uint64_t hash_of(const FunctionDecl& rule) {
  const ASTContext& context = rule.getASTContext();
  const SourceManager& sources = context.getSourceManager();
  const FunctionDecl* pattern = rule.getTemplateInstantiationPattern();
  const CharSourceRange range = sources.getExpansionRange((pattern != nullptr ? *pattern : rule).getSourceRange());
  return llvm::xxh3_64bits(Lexer::getSourceText(range, sources, context.getLangOpts()));
}

std::uint64_t hash_rules(const Importer& importer, const ir::Function& entry) {
  llvm::SetVector<const ir::Function*> reached;
  reached.insert(&entry);
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < reached.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows
    const ir::Function& function = *reached[i];
    for (const Rule* rule = importer.rule_of(function); rule != nullptr; rule = rule->twin.get())
      sum += hash_of(*rule->function);
    if (function.has_body())
      ir::walk(function.body(), [&](const ir::Op& op) {
        if (op.attributes.callee != nullptr) reached.insert(op.attributes.callee);
      });
  }
  return sum;
}

}  // namespace

std::string require_agreement(const Importer& importer, const ir::Function& entry, QualType key,
                              llvm::ArrayRef<const NamedDecl*> sharers) {
  if (sharers.empty()) return {};
  Speller& speller = importer.speller();
  const std::uint64_t rules = hash_rules(importer, entry);
  std::string request;
  llvm::raw_string_ostream mangled(request);
  std::unique_ptr<MangleContext>(importer.sema().Context.createMangleContext())->mangleCanonicalTypeName(key, mangled);
  std::string statements;
  for (const NamedDecl* sharer : sharers) {
    std::string name;
    llvm::raw_string_ostream escaped(name);
    escaped.write_escaped(sharer->getQualifiedNameAsString());
    const std::string agreement = llvm::formatv("Agreement<{0}U>", llvm::xxh3_64bits(name + request));
    speller.declare(llvm::formatv("[[maybe_unused]] static const bool {0} = {1}::note({2}U);",
                                  speller.fresh_name("is_noted"), agreement, rules));
    statements += llvm::formatv(
        "{0}::require(\"ebb: the files that include '{1}' see different rules for the derivative that it "
        "takes, and the linker keeps one copy of it; include the same rules in each, or make it static\");\n  ",
        agreement, name);
  }
  return statements;
}

}  // namespace ebb::driver
