#include "frontend/summaries.h"

#include "frontend/attributes.h"
#include "frontend/cuda.h"
#include "frontend/types.h"
#include "llvm/ADT/StringExtras.h"

namespace ebb::frontend {
namespace {

using namespace clang;

class Table {
 public:
  Table() {
#define EBB_SUMMARY(kind, names) summaries_.add_all(names, {Summary::Kind::kind});
#define EBB_MATHEMATICS(kind, names) add_mathematics(Shape::kind, names);
#include "ebb/derivatives/summaries.def"
  }

  std::optional<Summary> find(llvm::StringRef name) const {
    llvm::StringRef in_c = name;
    in_c.consume_front("std::");
    if (const auto found = mathematics_.find(in_c); found != mathematics_.end())
      return Summary{.mathematics = found->second};
    const Summary* found = summaries_.find(name);
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }

 private:
  enum class Shape : std::uint8_t { Sign, Jumps, Continuous, Length, Vector, Power, Root };

  void add_mathematics(Shape shape, llvm::StringRef names) {
    for (const llvm::StringRef name : llvm::split(names, ' ')) {
      ir::Mathematics known{.is_continuous = shape > Shape::Jumps,
                            .is_length = shape == Shape::Length,
                            .is_root = shape == Shape::Root,
                            .reads_sign = shape == Shape::Sign};
      mathematics_[(name + "l").str()] = known;
      known.is_power = shape == Shape::Power;
      known.in_lanes = shape >= Shape::Vector ? name : "";
      known.is_exact_in_lanes = known.is_root;
      mathematics_[name] = mathematics_[(name + "f").str()] = known;
    }
  }

  llvm::StringMap<ir::Mathematics> mathematics_;
  NameTable<Summary> summaries_;
};

bool is_buffer(QualType type) {
  if (!type->isPointerType()) return false;
  const QualType element = QualType(type->getPointeeType()->getBaseElementTypeUnsafe(), 0);
  return element->isVoidType() || element->isFloatingType() || as_standard(element, "complex") != nullptr;
}

bool lends_buffers(const DeclContext& scope, FileID file) {
  return llvm::any_of(scope.decls(), [&](const Decl* declaration) {
    if (isa<LinkageSpecDecl, CXXRecordDecl>(declaration)) return lends_buffers(*cast<DeclContext>(declaration), file);
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (function == nullptr || !function->isReferenced() || function->isDefined() ||
        has_mark(function, Mark::NoDerivative))
      return false;
    const SourceManager& sources = function->getASTContext().getSourceManager();
    const auto takes_buffer = [](const ParmVarDecl* parameter) { return is_buffer(parameter->getType()); };
    return (is_buffer(function->getReturnType()) || llvm::any_of(function->parameters(), takes_buffer)) &&
           sources.getFileID(sources.getExpansionLoc(function->getLocation())) == file && !summary_of(*function);
  });
}

}  // namespace

void Summary::narrow(ir::Native& native) const {
  for (ir::ParameterModRef& reach : native.parameters) {
    if (kind == Kind::Observer) reach.writes_floats = false;
    if (kind == Kind::Accessor) reach = {.pointers = reach.pointers, .ignored = true};
  }
  native.is_stream = kind == Kind::Stream;
  native.reports_exhaustion = kind == Kind::Exhaustion;
  native.mathematics = mathematics;
}

bool is_callback(QualType type) {
  type = type.getNonReferenceType();
  if (type->isPointerType()) type = type->getPointeeType();
  const auto* function = type->getAs<FunctionType>();
  return function != nullptr && !is_text_type(function->getReturnType().getNonReferenceType());
}

std::optional<Summary> summary_of(const FunctionDecl& function) {
  static const Table table;
  if (has_mark(&function, Mark::Accessor)) return Summary{Summary::Kind::Accessor};
  const unsigned builtin = function.getBuiltinID();
  if (builtin == 0 && !is_in_library(function.getFirstDecl())) return std::nullopt;
  const auto calls_back = [](const ParmVarDecl* parameter) { return is_callback(parameter->getType()); };
  if (!function.isNoReturn() && llvm::any_of(function.parameters(), calls_back)) return std::nullopt;
  const std::string whole = name_of(function);
  llvm::StringRef name = whole;
  name.consume_front("__builtin_");
  if (const auto found = table.find(name)) return found;
  // The compiler's own, what never comes back, and what is said to depend on its arguments alone.
  const bool is_known = (builtin != 0 && whole.starts_with("__")) || function.isNoReturn() ||
                        function.hasAttr<ConstAttr>() || is_device_library(function);
  return is_known ? std::optional(Summary()) : std::nullopt;
}

bool may_hold_buffers(const FunctionDecl& function) {
  const FunctionDecl& first = *function.getFirstDecl();
  const SourceManager& sources = first.getASTContext().getSourceManager();
  const DeclContext* scope = first.getLexicalDeclContext();
  while (!scope->isFileContext()) scope = scope->getLexicalParent();
  return lends_buffers(*scope, sources.getFileID(sources.getExpansionLoc(first.getLocation())));
}

}  // namespace ebb::frontend
