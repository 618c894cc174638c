#include "driver/requests.h"

#include "frontend/importer.h"
#include "frontend/structure.h"
#include "frontend/types.h"

namespace ebb::driver {
namespace {

using namespace clang;
using namespace ebb::detail;

const ClassTemplateSpecializationDecl& as_instance(QualType type) {
  return *cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
}

// Of a Pass<Role, T, ByValue, IsRestored>.
QualType object_of(const TemplateArgument& pass) {
  return as_instance(pass.getAsType()).getTemplateArgs()[1].getAsType()->getPointeeType();
}

// The runtime's wrappers are templates whose first argument is what they wrap.
const FunctionDecl& unwrapped(const FunctionDecl& function, const Diagnostics& diagnostics) {
  const TemplateArgumentList* arguments = function.getTemplateSpecializationArgs();
  const bool wraps = arguments != nullptr && diagnostics.is_foreign(function.getLocation()) &&
                     !is_in_library(&function) && arguments->get(0).getKind() == TemplateArgument::Declaration;
  const auto* inner = wraps ? dyn_cast<FunctionDecl>(arguments->get(0).getAsDecl()) : nullptr;
  // NOLINTNEXTLINE(*-const-ref-from-parameter): no declaration is a temporary
  return inner != nullptr ? unwrapped(*inner, diagnostics) : function;
}

void name_parameters(const ir::Function& entry, const FunctionDecl& function) {
  const auto parameters = llvm::ArrayRef(entry.body().arguments);
  for (auto [value, parameter] : llvm::zip(llvm::reverse(parameters), llvm::reverse(function.parameters())))
    value->name = parameter->getName();
  if (parameters.size() > function.getNumParams() + 1) parameters[1]->name = "self";
}

}  // namespace

const ClassTemplateSpecializationDecl& key_of(const FunctionDecl& late) {
  return as_instance(late.getParamDecl(0)->getType()->getPointeeType());
}

const ClassTemplateSpecializationDecl& request_in(const ClassTemplateSpecializationDecl& key) {
  // NOLINTNEXTLINE(*-const-ref-from-parameter): no declaration is a temporary
  return key.getName() == "Request" ? key : as_instance(key.getTemplateArgs()[0].getAsType());
}

const Asked* Requests::decode(const ClassTemplateSpecializationDecl& key, SourceLocation at) {
  auto found = decoded_.find(key.getCanonicalDecl());
  if (found == decoded_.end()) found = decoded_.emplace(key.getCanonicalDecl(), read(key, at)).first;
  return found->second ? &*found->second : nullptr;
}

// Behind a pointer to a base, there may be any class of the file.
bool Requests::may_hold_deque(QualType type) {
  const auto has_one = [&](const CXXRecordDecl* record) {
    return !is_in_library(record) && reaches_deque(sema_.Context.getCanonicalTagType(record));
  };
  return reaches_deque(type) || (reaches_open_class(type) &&
                                 llvm::any_of(importer_.variants().survey(sema_.Context).polymorphic_classes, has_one));
}

bool Requests::check_by_value(QualType type, SourceLocation at) {
  const auto borrowed = find_borrowed(type, /*skip_frozen=*/true);
  if (!borrowed) return true;
  diagnostics_.error(at, "'" + type.getUnqualifiedType().getAsString(sema_.getPrintingPolicy()) +
                             "' has no derivative by value, because it does not own all of its floating-point values");
  diagnostics_.note(borrowed->field != nullptr ? borrowed->field->getLocation() : at,
                    "'" + borrowed->type.getAsString(sema_.getPrintingPolicy()) +
                        "' shares its storage; use 'ebb::reverse' with 'ebb::active' and 'ebb::region', or mark the "
                        "field '[[no_derivative]]'");
  return false;
}

std::optional<Asked> Requests::read(const ClassTemplateSpecializationDecl& key, SourceLocation at) {
  const TemplateArgumentList& arguments = key.getTemplateArgs();
  const auto mode = static_cast<Mode>(arguments[0].getAsIntegral().getExtValue());
  const auto& function = *cast<FunctionDecl>(arguments[1].getAsDecl());
  const std::uint64_t options = arguments[2].getAsIntegral().getZExtValue();
  if (!sema_.isCompleteType(at, sema_.Context.getCanonicalTagType(&key))) return std::nullopt;
  const auto& thunk = *cast<FunctionDecl>(key.getDefinition()->lookup(&sema_.Context.Idents.get("call")).front());
  instantiate(sema_, thunk);
  if (sema_.Diags.hasUncompilableErrorOccurred() && (!thunk.isDefined() || thunk.isInvalidDecl())) return std::nullopt;

  const FunctionDecl& subject = unwrapped(function, diagnostics_);
  Asked asked{&subject,
              {&importer_.import(thunk),
               subject.getNameAsString(),
               mode == Mode::Split ? ir::Mode::Split : ir::Mode::Joint,
               {{ir::Role::Result}}}};
  transform::Request& request = asked.request;
  request.has_regions = (options & kHasRegions) != 0;
  request.form.direction = mode == Mode::Forward ? ir::Direction::Forward : ir::Direction::Reverse;
  request.form.width = (options & kVectorMode) != 0 ? ir::kDirections : 1;
  request.form.is_unguarded = (options & kUnguarded) != 0;
  request.notes_ties = (options & kNotesTies) != 0;
  request.is_traced = (options & kTraced) != 0;
  const QualType result = function.getReturnType().getNonReferenceType();
  const bool gives_derivative = mode == Mode::Split || (mode == Mode::Forward && result->isRecordType());
  if (gives_derivative && !check_by_value(result, at)) return std::nullopt;
  for (const TemplateArgument& argument : arguments[3].pack_elements()) {
    const TemplateArgumentList& pass = as_instance(argument.getAsType()).getTemplateArgs();
    const auto role = static_cast<ir::Role>(pass[0].getAsIntegral().getExtValue());
    const bool is_by_value = pass[2].getAsIntegral().getBoolValue();
    const QualType object = object_of(argument);
    if (is_by_value && !check_by_value(object, at)) return std::nullopt;
    // An object of a derived class is larger than its count says, and the runtime sees that its shadow is too.
    const bool may_be_derived = is_extensible(object);
    const auto borrows = [](QualType type) { return find_borrowed(type, /*skip_frozen=*/false).has_value(); };
    const auto derived_borrows = [&](const CXXRecordDecl* derived) {
      return borrows(sema_.Context.getCanonicalTagType(derived));
    };
    request.parameters.push_back(
        {.role = role,
         .holds_borrowed =
             role == ir::Role::Active &&
             (borrows(object) || llvm::any_of(derived_classes(object, importer_.variants()), derived_borrows)),
         .is_counted = role == ir::Role::Active && pass[1].getAsType()->isPointerType() && !may_be_derived,
         .shares_shadow = role == ir::Role::Active && !is_by_value,
         // Two deques need not break their elements into the same blocks.
         .is_scattered = role == ir::Role::Active && may_hold_deque(object),
         .is_restored = pass[3].getAsIntegral().getBoolValue()});
  }
  if (!request.entry->has_body()) return std::nullopt;
  name_parameters(*request.entry, function);
  asked.is_conditional = (options & ~(kHasRegions | kNotesTies)) != 0;
  asked.is_optional = (options & kIfDifferentiable) != 0;
  asked.is_wrapped = &subject != &function;
  // The Hessian of a linear function is zero, and rightly so. Each operator with several requests has one that is
  // Split.
  asked.may_be_constant = is_runtime_template(function, "flat_gradient") ||
                          is_runtime_template(function, "directional_derivative") ||
                          (asked.is_conditional && mode != Mode::Split);
  asked.is_declined = declines(asked.request, function, options, arguments[3].pack_elements());
  return asked;
}

bool Requests::declines(const transform::Request& request, const FunctionDecl& function, std::uint64_t options,
                        llvm::ArrayRef<TemplateArgument> passes) {
  if ((options & (kIfRepeatable | kUnlessRepeatable)) == 0) return false;
  std::vector<const void*> identity{function.getCanonicalDecl()};
  for (const TemplateArgument& pass : passes) identity.push_back(pass.getAsType().getCanonicalType().getAsOpaquePtr());
  if (!repeatability_.contains(identity)) repeatability_[identity] = pipeline_.repeatability(request);
  const analysis::Repeatability found = repeatability_[identity];
  const auto borrows = [](const TemplateArgument& pass) { return holds_pointers(object_of(pass)); };
  if ((options & kIfDetached) != 0 && (found.reads_globals || llvm::any_of(passes, borrows))) return true;
  return found.is_repeatable == ((options & kUnlessRepeatable) != 0);
}

}  // namespace ebb::driver
