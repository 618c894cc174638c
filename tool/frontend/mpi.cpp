#include "frontend/mpi.h"

#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

bool has_parameter(const FunctionDecl& function, llvm::StringRef type) {
  return llvm::any_of(function.parameters(), [&](const ParmVarDecl* parameter) {
    const auto* alias = parameter->getType()->getAs<TypedefType>();
    return alias != nullptr && alias->getDecl()->getName() == type;
  });
}

}  // namespace

bool is_mpi(const FunctionDecl& function) {
  return function.isExternC() && function.getIdentifier() != nullptr && !function.isVariadic() &&
         (function.getName().starts_with("MPI_") || function.getName().starts_with("PMPI_"));
}

void describe_mpi(const FunctionDecl& function, ir::Native& native) {
  const llvm::StringRef name = function.getName().split('_').second;
  const bool has_buffers = has_parameter(function, "MPI_Datatype") && !name.starts_with("Type_");
  const bool is_local = name.starts_with("File_") || name.contains_insensitive("pack") || name == "Reduce_local";
  bool reads_only = false;
  bool writes = false;
  for (auto [reach, parameter] : llvm::zip_equal(native.parameters, function.parameters())) {
    if (!parameter->getType()->isVoidPointerType()) {
      const bool is_handle =
          parameter->getType()->isPointerType() && parameter->getType()->getPointeeType()->isIncompleteType();
      reach = {.writes = reach.writes && !is_handle};
    } else if (has_buffers) {
      reach.pointers = false;
      (reach.writes ? writes : reads_only) = true;
    }
  }
  // A call that ends a receive gives values to a buffer that it is not handed.
  const bool completes = name.starts_with("Wait") || name.starts_with("Testa") || name == "Test" || name == "Testsome";
  native.origin = ir::Origin::Library;
  native.may_throw = false;
  native.sends = completes || (!is_local && (reads_only || writes));
  // Every rank makes a collective call, so one with no rule is refused at the rank whose values are active.
  const bool only_receives = name.contains_insensitive("recv") || name.contains_insensitive("get");
  native.receives = completes || (!is_local && writes && only_receives);
}

void narrow_mpi(llvm::ArrayRef<QualType> arguments, ir::Native& native) {
  const auto fills_buffer = [&] {
    return llvm::any_of(native.parameters, [](const ir::Reach& reach) { return reach.writes_floats; });
  };
  const bool has_buffer = fills_buffer();
  for (auto [reach, type] : llvm::zip_equal(native.parameters, arguments)) {
    if (!reach.reads_floats || !type->isPointerType() || type->isVoidPointerType()) continue;
    const QualType element = type->getPointeeType()->getCanonicalTypeUnqualified();
    reach.pointers = reach.pointers && reach_of(type).pointers;
    if (element->isCharType() || element->isStdByteType()) {
      // Floating values may have been copied there.
      reach.writes_floats = false;
      reach.refused = true;
    } else if (!reaches_floats(type)) {
      reach.reads_floats = reach.writes_floats = false;
    }
  }
  if (has_buffer && !fills_buffer()) native.receives = false;
}

}  // namespace ebb::frontend
