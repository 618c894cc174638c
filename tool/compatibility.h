// Every difference between the versions of LLVM and Clang that Ebb builds with.
//
// The tool is written for the newest. For an older one this file adds what is missing, under its newer name, and the
// build includes it in each source. What cannot be added, such as a member, is a function of Ebb's own here.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Config/llvm-config.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Support/ProgramStack.h"
#else
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/thread.h"

// NOLINTBEGIN(readability-identifier-naming)
namespace llvm {

template <unsigned Size, class Range, class Test>
auto filter_to_vector(Range&& range, Test&& test) {
  return to_vector<Size>(make_filter_range(range, test));
}

template <class Range, class Test>
auto filter_to_vector(Range&& range, Test&& test) {
  return to_vector(make_filter_range(range, test));
}

template <class Range>
hash_code hash_combine_range(Range&& range) {
  return hash_combine_range(adl_begin(range), adl_end(range));
}

template <class Range, class T>
void replace(Range&& range, const T& from, const T& to) {
  std::replace(adl_begin(range), adl_end(range), from, to);
}

template <class Action>
struct scope_exit : detail::scope_exit<Action> {
  explicit scope_exit(Action action) : detail::scope_exit<Action>(std::move(action)) {}
};

template <class... Arguments>
auto formatv(bool /*validate*/, const char* pattern, Arguments&&... arguments) {
  return formatv(pattern, std::forward<Arguments>(arguments)...);
}

[[noreturn]] inline void reportFatalInternalError(const Twine& reason) { report_fatal_error(reason); }

inline void runOnNewStack(unsigned bytes, function_ref<void()> run) { thread(std::optional(bytes), run).join(); }

}  // namespace llvm
// NOLINTEND(readability-identifier-naming)
#endif

namespace ebb {

template <class T>
const T& consume_front(llvm::ArrayRef<T>& range) {
  return std::exchange(range, range.drop_front()).front();
}

template <class T>
const T& consume_back(llvm::ArrayRef<T>& range) {
  return std::exchange(range, range.drop_back()).back();
}

template <class Set, class Range>
void insert_range(Set& set, const Range& range) {
  set.insert(range.begin(), range.end());
}

}  // namespace ebb

#ifdef EBB_WITH_CLANG  // By frontend/clang.h.

#if LLVM_VERSION_MAJOR >= 22
#include "clang/Options/Options.h"
#else
#include "clang/Driver/Options.h"

namespace clang {
using UnsignedOrNone = std::optional<unsigned>;
using driver::getDriverOptTable;
namespace options = driver::options;
}  // namespace clang

// Members that were renamed.
#define getCanonicalTagType getTagDeclType
#define flat_bindings bindings
#define BI__builtin_c23_va_start BI__builtin_va_start
#endif

namespace ebb::compatible {

inline bool is_pointer_or_reference(clang::QualType type) { return type->isPointerType() || type->isReferenceType(); }

#if LLVM_VERSION_MAJOR >= 22

inline unsigned bits_of(const clang::FieldDecl& field) { return field.getBitWidthValue(); }

inline std::string text_of(const clang::GCCAsmStmt& assembly) { return assembly.getAsmString(); }

inline clang::DeclarationNameInfo name_of(const clang::IdentifierLoc& word) {
  return {word.getIdentifierInfo(), word.getLoc()};
}

inline clang::QualType instance_of(clang::Sema& sema, clang::TemplateName name, clang::SourceLocation at,
                                   clang::TemplateArgumentListInfo& arguments) {
  return sema.CheckTemplateIdType(clang::ElaboratedTypeKeyword::None, name, at, arguments, nullptr, false);
}

inline clang::TemplateDeductionResult deduce(clang::Sema& sema, clang::FunctionTemplateDecl* pattern,
                                             clang::TemplateArgumentListInfo* given,
                                             llvm::ArrayRef<clang::Expr*> arguments, clang::FunctionDecl*& instance) {
  clang::sema::TemplateDeductionInfo info(pattern->getLocation());
  return sema.DeduceTemplateArguments(pattern, given, arguments, instance, info, false, false, false, {}, {}, false,
                                      [](auto, bool) { return false; });
}

#else

inline unsigned bits_of(const clang::FieldDecl& field) { return field.getBitWidthValue(field.getASTContext()); }

inline std::string text_of(const clang::GCCAsmStmt& assembly) { return assembly.getAsmString()->getString().str(); }

inline clang::DeclarationNameInfo name_of(const clang::IdentifierLoc& word) { return {word.Ident, word.Loc}; }

inline clang::QualType instance_of(clang::Sema& sema, clang::TemplateName name, clang::SourceLocation at,
                                   clang::TemplateArgumentListInfo& arguments) {
  return sema.CheckTemplateIdType(name, at, arguments);
}

inline clang::TemplateDeductionResult deduce(clang::Sema& sema, clang::FunctionTemplateDecl* pattern,
                                             clang::TemplateArgumentListInfo* given,
                                             llvm::ArrayRef<clang::Expr*> arguments, clang::FunctionDecl*& instance) {
  clang::sema::TemplateDeductionInfo info(pattern->getLocation());
  return sema.DeduceTemplateArguments(pattern, given, arguments, instance, info, false, false, {}, {},
                                      [](auto) { return false; });
}

#endif

}  // namespace ebb::compatible

#endif  // EBB_WITH_CLANG
