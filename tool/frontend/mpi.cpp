#include "frontend/mpi.h"

#include "frontend/libraries.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

// Without the P of the profiling interface.
llvm::StringRef plain_name_of(const FunctionDecl& function) {
  llvm::StringRef name = function.getName();
  name.consume_front("P");
  return name;
}

// Handles are integers in some implementations, so only their names tell them apart.
bool is_named(QualType type, Trait trait) {
  for (const auto* alias = type->getAs<TypedefType>(); alias != nullptr; alias = alias->desugar()->getAs<TypedefType>())
    if (has_trait(alias->getDecl()->getName(), trait)) return true;
  return false;
}

bool has_parameter(const FunctionDecl& function, Trait type) {
  return llvm::any_of(function.parameters(),
                      [&](const ParmVarDecl* parameter) { return is_named(parameter->getType(), type); });
}

bool holds_addresses(QualType type) { return is_named(type, Trait::MpiHoldsAddresses); }

bool uses_bottom(Preprocessor& preprocessor) {
  const MacroInfo* macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo("MPI_BOTTOM"));
  return macro != nullptr && macro->isUsed();
}

}  // namespace

bool declares_mpi(const ASTContext& context) {
  return !context.getTranslationUnitDecl()->lookup(&context.Idents.get("MPI_Init")).empty();
}

bool is_mpi(const FunctionDecl& function) {
  return function.isExternC() && function.getIdentifier() != nullptr && !function.isVariadic() &&
         has_trait(plain_name_of(function), Trait::MpiFunction);
}

void describe_mpi(const FunctionDecl& function, ir::Native& native) {
  const auto is = [&](Trait trait) { return has_trait(plain_name_of(function), trait); };
  const bool has_buffers = has_parameter(function, Trait::MpiDatatype) && !is(Trait::MpiWorksOnDatatypes);
  const bool is_local = is(Trait::MpiLocal);
  bool has_buffer = false;
  bool writes = false;
  for (auto [reach, parameter] : llvm::zip_equal(native.parameters, function.parameters())) {
    if (!parameter->getType()->isVoidPointerType()) {
      const bool is_handle =
          parameter->getType()->isPointerType() && parameter->getType()->getPointeeType()->isIncompleteType();
      reach = {.writes = reach.writes && !is_handle};
    } else if (has_buffers) {
      // The datatype may hold the addresses of other objects.
      reach.pointers = false;
      reach.handled = ir::Handled::Lent;
      has_buffer = true;
      writes = writes || reach.writes;
    }
  }
  if (is(Trait::MpiKeepsAddress)) native.parameters.front().lent = true;
  if (is(Trait::MpiStarts))
    native.parameters.back() = {.writes_floats = true, .writes = true, .handled = ir::Handled::Lent};
  const bool is_always_active = is(Trait::MpiAlwaysActive);
  native.origin = ir::Origin::Summarised;
  native.may_throw = false;
  // What is packed is as good as sent, as it has no derivative from then on.
  native.sends = is_always_active || (!is_local && has_buffer);
  native.awaits_receiver = has_buffer && is(Trait::MpiSends);
  // Every rank makes a collective call, so one with no rule is refused at the rank whose values are active.
  native.receives = is_always_active || (!is_local && writes && is(Trait::MpiReceives));
}

void describe_user_of_mpi(const FunctionDecl& function, ir::Native& native) {
  const auto is_output = [](const ParmVarDecl* parameter) {
    const QualType pointee = parameter->getType()->getPointeeType();
    return !pointee.isNull() && !pointee.isConstQualified() && holds_addresses(pointee);
  };
  if (holds_addresses(function.getReturnType()) || llvm::any_of(function.parameters(), is_output))
    for (ir::ParameterModRef& reach : native.parameters) reach.lent = reach.reads_floats;
}

void narrow_mpi(Preprocessor& preprocessor, llvm::ArrayRef<QualType> arguments, ir::Native& native) {
  const auto any = [&](bool ir::ParameterModRef::* property) {
    return llvm::any_of(native.parameters,
                        [&](const ir::ParameterModRef& reach) { return reach.*property && !reach.refused; });
  };
  const bool has_buffer = any(&ir::ParameterModRef::writes_floats);
  for (auto [reach, type] : llvm::zip_equal(native.parameters, arguments)) {
    if (!reach.reads_floats || !type->isPointerType()) continue;
    if (type->isVoidPointerType()) {
      if (reach.handled == ir::Handled::Lent && uses_bottom(preprocessor)) reach.handled = ir::Handled::Anything;
      continue;
    }
    const QualType element = type->getPointeeType()->getCanonicalTypeUnqualified();
    reach.pointers = reach.pointers && mod_ref_of(type).pointers;
    if (is_byte(element)) {
      // Floating values may have been copied there.
      reach.writes_floats = false;
      reach.refused = true;
    } else if (!reaches_floats(type)) {
      reach.reads_floats = reach.writes_floats = false;
    }
    if (reach.refused || !reach.reads_floats) reach.handled = ir::Handled::Nothing;
  }
  if (has_buffer && !any(&ir::ParameterModRef::writes_floats)) native.receives = false;
  if (!any(&ir::ParameterModRef::reads_floats)) native.awaits_receiver = false;
}

}  // namespace ebb::frontend
