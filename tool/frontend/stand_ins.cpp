#include "frontend/stand_ins.h"

#include "frontend/deduction.h"
#include "frontend/libraries.h"
#include "frontend/native.h"
#include "frontend/rules.h"
#include "frontend/summaries.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

StandIns::StandIns(Sema& sema, llvm::ArrayRef<MarkedFunction> marked) : sema_(sema) {
  for (const MarkedFunction& entry : marked) {
    if (entry.mark != Mark::StandsFor && entry.mark != Mark::Refuses) continue;
    llvm::SmallVector<llvm::StringRef> words;
    for (const Expr* argument : entry.targets)
      if (const auto* text = dyn_cast<StringLiteral>(argument)) words.push_back(text->getString());
    for (const auto [i, name] : llvm::enumerate(words)) {
      if (entry.mark == Mark::StandsFor)
        candidates_[name].push_back(entry.function);
      else if (i > 0)
        cures_.add(name, words.front());
      if (is_in_ebb(entry.function)) covered_.insert(name.split("::").first);
    }
  }
}

const FunctionDecl* StandIns::find(const FunctionDecl& function) {
  const auto [entry, is_new] = found_.try_emplace(function.getCanonicalDecl());
  return is_new ? entry->second = match(function) : entry->second;
}

const FunctionDecl* StandIns::match(const FunctionDecl& function) {
  const auto named = candidates_.find(function.isExternC() ? function.getNameAsString() : name_of(function));
  if (named == candidates_.end()) return nullptr;
  // The user may have an overload of a C function, with a meaning of its own.
  if (function.getDeclContext()->isTranslationUnit() && !function.isExternC() && !is_in_library(&function))
    return nullptr;
  ASTContext& context = sema_.Context;
  Signature signature = Signature::of(function);
  if (const auto* method = dyn_cast<CXXMethodDecl>(&function); method != nullptr && method->isStatic())
    signature.parameters.insert(signature.parameters.begin(),
                                context.getPointerType(context.getCanonicalTagType(method->getParent())));
  for (FunctionDecl* declared : named->second) {
    NamedDecl* pattern = declared->getDescribedFunctionTemplate();
    const FunctionDecl* instance = specialise(sema_, pattern != nullptr ? pattern : declared, signature.parameters,
                                              function.getTemplateSpecializationArgs());
    if (instance == nullptr) continue;
    instantiate(sema_, *instance);
    const Signature own = Signature::of(*instance);
    if (instance->isDefined() && !instance->isInvalidDecl() && passed(own.result) == passed(signature.result) &&
        own.ir_parameters(context) == signature.ir_parameters(context))
      return instance->getDefinition();
  }
  return nullptr;
}

std::optional<std::string> StandIns::refusal(const FunctionDecl& function) const {
  // A file that has been preprocessed has lost the macros by which the tool would know.
  if (const NamedLibrary* library = named_library_of(function);
      library != nullptr && !library->header.empty() && !covered_.contains(library->name))
    return llvm::formatv("Ebb's rules for {0} are missing; include <ebb/derivatives/{1}> after {0}", library->name,
                         library->header);
  const llvm::StringRef* cure = cures_.find(function);
  return cure != nullptr ? std::optional(no_derivative_for(function, *cure)) : std::nullopt;
}

std::string no_derivative_for(const FunctionDecl& function, llvm::StringRef cure) {
  return "Ebb has no derivative for '" + name_of(function) + "'; " + (cure.empty() ? "" : cure.str() + ", or ") +
         "give the function that calls it a '[[derivative_of]]' rule";
}

}  // namespace ebb::frontend
