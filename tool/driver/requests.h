// Reads what a request asks for from its key: an instance of the runtime's Request<Mode, F, Options, Passes...>.
#pragma once

#include "driver/front_end.h"
#include "frontend/importer.h"
#include "transform/pipeline.h"

namespace ebb::driver {

struct Asked {
  const clang::FunctionDecl* function = nullptr;  ///< The user's.
  transform::Request request;
  bool is_wrapped = false;       ///< The request is for one of the runtime's functions, which calls that one.
  bool may_be_constant = false;  ///< A zero derivative is no surprise, or another request will report it.
  bool is_conditional = false;   ///< The operator asks how it has been answered.
  bool is_declined = false;      ///< Its conditions do not hold, so the operator will not use it.
  bool is_optional = false;      ///< It is to be declined if it has no derivative.
};

class Requests {
 public:
  Requests(clang::Sema& sema, Diagnostics& diagnostics, Importer& importer, transform::Pipeline& pipeline)
      : sema_(sema), diagnostics_(diagnostics), importer_(importer), pipeline_(pipeline) {}

  /// Null if it has an error, which is reported at `at`.
  const Asked* decode(const clang::ClassTemplateSpecializationDecl& key, clang::SourceLocation at);

 private:
  std::optional<Asked> read(const clang::ClassTemplateSpecializationDecl& key, clang::SourceLocation at);
  bool check_by_value(clang::QualType type, clang::SourceLocation at);
  bool may_hold_deque(clang::QualType type);
  bool declines(const transform::Request& request, const clang::FunctionDecl& function, std::uint64_t options,
                llvm::ArrayRef<clang::TemplateArgument> passes);

  clang::Sema& sema_;
  Diagnostics& diagnostics_;
  Importer& importer_;
  transform::Pipeline& pipeline_;
  std::map<const clang::Decl*, std::optional<Asked>> decoded_;
  /// By function and passes, so that requests with opposite conditions agree.
  std::map<std::vector<const void*>, analysis::Repeatability> repeatability_;
};

/// The type that the first parameter of an instance of `late` points to.
const clang::ClassTemplateSpecializationDecl& key_of(const clang::FunctionDecl& late);

/// The request that a key such as Reverse<Request> is about.
const clang::ClassTemplateSpecializationDecl& request_in(const clang::ClassTemplateSpecializationDecl& key);

}  // namespace ebb::driver
