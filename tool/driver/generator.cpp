#include "driver/generator.h"

#include "driver/agreement.h"
#include "driver/nested_rules.h"
#include "driver/source_lines.h"
#include "frontend/cuda.h"
#include "frontend/libraries.h"
#include "frontend/types.h"
#include "transform/linearise/linearise.h"

namespace ebb::driver {
namespace {

using namespace clang;

// The user's own code has been checked for these. In its derivative they fire without cause, on paths that never run.
constexpr llvm::StringLiteral kOpening = R"(
#pragma GCC diagnostic push
#ifdef __clang__
#pragma clang diagnostic ignored "-Weverything"
#else
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wformat-security"
#pragma GCC diagnostic ignored "-Warray-bounds"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#pragma GCC diagnostic ignored "-Wstrict-aliasing"
#pragma GCC diagnostic ignored "-Wstringop-overread"
#pragma GCC diagnostic ignored "-Wfree-nonheap-object"
#pragma GCC diagnostic ignored "-Wmismatched-new-delete"
#pragma GCC diagnostic ignored "-Wnonnull"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Waddress"
#endif
namespace ebb::detail {
)";
constexpr const char* kOnlyOnDevice = R"(
[[maybe_unused]] static void* answer({0}*, Sweep&, const Slot*) {{
  raise(LogicError("ebb: the host asks for the derivative of a function that is only __device__"));
}
)";
constexpr llvm::StringLiteral kClosing = R"(
}  // namespace ebb::detail
#pragma GCC diagnostic pop
)";

// A keyword, a macro, or one of the runtime's types.
bool is_reserved(ASTContext& context, llvm::StringRef name) {
  IdentifierInfo& word = context.Idents.get(name);
  const auto names_type = [&](const NamespaceDecl* scope) {
    return scope != nullptr &&
           llvm::any_of(scope->lookup(&word), llvm::IsaPred<TypeDecl, ClassTemplateDecl, TypeAliasTemplateDecl>);
  };
  const NamespaceDecl* runtime = runtime_namespace(context);
  return word.getTokenID() != tok::identifier || word.hasMacroDefinition() || names_type(runtime) ||
         names_type(runtime->getAnonymousNamespace());
}

// What a declaration has become in the instances of itself and of the class templates around it.
std::vector<NamedDecl*> instances_of(NamedDecl& declaration) {
  NamedDecl* pattern = declaration.getDescribedTemplate();
  if (auto* partial = dyn_cast<ClassTemplatePartialSpecializationDecl>(&declaration))
    pattern = partial->getSpecializedTemplate();
  std::vector<NamedDecl*> members;
  auto* owner = dyn_cast<CXXRecordDecl>(declaration.getDeclContext());
  if (owner == nullptr || !owner->isDependentContext())
    members.push_back(pattern != nullptr ? pattern : &declaration);
  else
    for (NamedDecl* instance : instances_of(*owner))
      if (const auto* record = dyn_cast<CXXRecordDecl>(instance); record != nullptr && record->hasDefinition())
        llvm::append_range(members, record->lookup(declaration.getDeclName()));

  std::vector<NamedDecl*> found;
  for (NamedDecl* member : members) {
    if (const auto* functions = dyn_cast<FunctionTemplateDecl>(member))
      llvm::append_range(found, functions->specializations());
    else if (const auto* classes = dyn_cast<ClassTemplateDecl>(member))
      llvm::append_range(found, classes->specializations());
    else
      found.push_back(member);
  }
  return found;
}

bool has_anything_to_differentiate(const FunctionDecl& function) {
  const Signature signature = Signature::of(function);
  const std::size_t objects = signature.parameters.size() - function.getNumParams();
  bool has_input = false;
  bool has_output = reaches_floats(signature.result);
  for (const auto [i, type] : llvm::enumerate(signature.parameters)) {
    if (i >= objects && has_mark(function.getParamDecl(i - objects), Mark::NoDerivative)) continue;
    has_input = has_input || reaches_floats(type);
    has_output = has_output || mod_ref_of(type).writes_floats;
  }
  // A function that returns nothing may still write a global.
  return has_input && (has_output || signature.result->isVoidType());
}

// The time to compile the generated text grows with the square of its depth, and Clang stops at 2,048 brackets.
constexpr unsigned kDeepestBlock = 1000;

std::optional<analysis::Problem> find_too_deep(std::vector<const ir::Function*> pending) {
  llvm::DenseSet<const ir::Function*> seen(pending.begin(), pending.end());
  const ir::Op* found = nullptr;
  while (!pending.empty() && found == nullptr) {
    const ir::Function& function = *pending.back();
    pending.pop_back();
    ir::walk(function.body(), [&](const ir::Op& op) {
      if (found == nullptr && op.parent->depth > kDeepestBlock) found = &op;
      // A function of the program's own is called, not written out.
      const ir::Function* callee = op.attributes.callee;
      if (callee != nullptr && callee->has_body() && !callee->native && seen.insert(callee).second)
        pending.push_back(callee);
    });
  }
  if (found == nullptr) return std::nullopt;
  analysis::Problem problem;
  problem.reason = llvm::formatv("this is nested more than {0} blocks deep; use a table or a loop", kDeepestBlock);
  problem.add(found->site);
  return problem;
}

std::string title_of(const FunctionDecl& function) {
  std::string title;
  llvm::raw_string_ostream out(title);
  PrintingPolicy policy = function.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  function.getNameForDiagnostic(out, policy, true);
  return title;
}

std::string marked_note(const FunctionDecl& function) {
  return "'" + title_of(function) + "' is marked '[[differentiable]]'";
}

auto line_describer(Diagnostics& diagnostics) {
  return [&](const ir::Site& site) {
    const Diagnostics& file = diagnostics.file_of(site.location);
    return describe_line(file.sources(), file, location_of(site.location));
  };
}

}  // namespace

Generator::Generator(Sema& sema, Linker& linker, const Options& options)
    : sema_(sema),
      options_(options),
      marked_(marked_functions(sema.Context)),
      linker_(linker),
      diagnostics_(sema, &linker.diagnostics(), linker.is_whole_program()),
      request_sites_(sema.Context, diagnostics_),
      speller_(sema, linker.symbols, linker.files().size(), options.compiled_in_place),
      rules_(sema, diagnostics_, marked_),
      importer_(sema, linker, speller_, rules_, nesting_, options_),
      structures_(sema.Context, speller_, diagnostics_, importer_.variants()),
      pipeline_(linker.program, options_, line_describer(diagnostics_)),
      asked_(sema, diagnostics_, importer_, pipeline_),
      nesting_(sema, linker.program, asked_, request_sites_, structures_, pipeline_, importer_),
      emitter_({[&sema](llvm::StringRef name) { return is_reserved(sema.Context, name); }, line_describer(diagnostics_),
                [this](const ir::Function& function) -> const ir::Function& { return pipeline_.prepared(function); },
                [this](const ir::Function& function) { return linker_.spell_call(speller_, function); },
                [this](const ir::Op& address) { return linker_.spell_address(speller_, address); }}) {
  linker.add(importer_, diagnostics_);
}

std::string Generator::finish(const std::string& text) {
  if (text.empty()) return text;
  if (speller_.is_c()) return "\n" + speller_.take_declarations() + text;
  return include_runtime_for(text) + kOpening.str() + linker_.thunks.take_declarations(speller_) +
         speller_.take_declarations() + text + kClosing.str();
}

std::optional<std::string> Generator::write(transform::Derivative& derivative, const std::string& title,
                                            SourceLocation at, const llvm::Twine& note, llvm::StringRef spaces) {
  std::string text;
  if (derivative.sweeps.forward != nullptr) {
    std::vector<const ir::Function*> functions{derivative.sweeps.forward};
    if (derivative.sweeps.reverse != nullptr) functions.push_back(derivative.sweeps.reverse);
    if (derivative.traced != nullptr) functions.push_back(derivative.traced);
    if (auto problem = find_too_deep(functions))
      derivative.problems.push_back(std::move(*problem));
    else
      text = (derivative.direction == ir::Direction::Forward ? "\n// Tangent of " : "\n// Pullback of ") +
             as_comment(title) + "\n" + emitter_.emit(functions, derivative.problems, spaces);
  }
  diagnostics_.report(derivative.problems, at, note);
  if (options_.explain) diagnostics_.explain(derivative.remarks);
  return derivative.problems.empty() ? std::optional(text) : std::nullopt;
}

void Generator::check_rules() {
  rules_.check();
  // A rule is used by being there.
  for (const MarkedFunction& entry : marked_)
    if (entry.mark == Mark::DerivativeOf) entry.function->addAttr(UnusedAttr::CreateImplicit(sema_.Context));
}

std::string Generator::check_marked() {
  std::string text;
  for (const MarkedFunction& entry : marked_) {
    if (entry.mark != Mark::Differentiable) continue;
    if (!entry.function->isTemplated() && !has_anything_to_differentiate(*entry.function)) {
      if (done_.insert(entry.function->getCanonicalDecl()).second)
        diagnostics_.error(entry.location, "'" + title_of(*entry.function) +
                                               "' is marked '[[differentiable]]', but it takes no "
                                               "floating-point value or gives none");
      continue;
    }
    for (const NamedDecl* found : instances_of(*entry.function)) {
      const auto* instance = dyn_cast<FunctionDecl>(found);
      if (instance != nullptr && instance->isDefined() && has_mark(instance, Mark::Differentiable) &&
          done_.insert(instance->getCanonicalDecl()).second)
        text += check(*instance->getDefinition());
    }
  }
  return finish(text);
}

std::string Generator::check(const FunctionDecl& function) {
  transform::Request request{
      &importer_.import_entry(function), importer_.function(function).native->linker_name, ir::Mode::Exported, {}};
  request.check_only = true;
  transform::Derivative derivative = pipeline_.differentiate(request);
  if (derivative.problems.empty() && !derivative.depends_on_input && has_anything_to_differentiate(function))
    diagnostics_.warning(function.getLocation(), "the result of '" + title_of(function) +
                                                     "' does not depend on any input, so its derivative is zero");

  // Every caller of an inline function or a template sees its body.
  const bool is_implicit = function.getTemplateSpecializationKind() == TSK_ImplicitInstantiation;
  if (!derivative.problems.empty() || !function.isExternallyVisible() || function.isInlined() || is_implicit)
    return write(derivative, title_of(function), function.getLocation(), marked_note(function)).value_or("");
  request.check_only = false;
  const std::string pullback = export_derivative(request, function);
  request.form.direction = ir::Direction::Forward;
  return pullback.empty() ? "" : pullback + export_derivative(request, function);
}

std::string Generator::export_derivative(transform::Request request, const FunctionDecl& function) {
  // The caller may have put active values in globals. If that could not be handled, the sweep checks that it has not.
  request.has_regions = true;
  transform::Derivative derivative = pipeline_.differentiate(request);
  request.has_regions = false;
  if (!derivative.problems.empty()) derivative = pipeline_.differentiate(request);
  // The mark promises only a pullback, and nothing may ever ask for more.
  if (request.form.direction == ir::Direction::Forward && !derivative.problems.empty())
    return llvm::formatv("\nextern \"C\" void {0}() {{ raise(LogicError(\"ebb: {1}\")); }\n",
                         transform::exported_tangent(request.name), derivative.problems.front().reason);
  return write(derivative, title_of(function), function.getLocation(), marked_note(function)).value_or("");
}

std::vector<FunctionDecl*> Generator::requests() const {
  std::vector<FunctionDecl*> used;
  if (speller_.is_c()) return used;
  const auto* late = cast<FunctionTemplateDecl>(find_in_runtime(sema_.Context, "late"));
  llvm::copy_if(late->specializations(), std::back_inserter(used),
                [](const FunctionDecl* request) { return request->isUsed(); });
  return used;
}

std::string Generator::describe_structures() {
  std::string text;
  for (const FunctionDecl* request : requests()) {
    const ClassTemplateSpecializationDecl& key = key_of(*request);
    if (key.getName() == "Fields" && done_.insert(key.getCanonicalDecl()).second)
      text += structures_.describe(key.getTemplateArgs()[0].getAsType(), request_sites_.find(*request));
  }
  // A nested derivative reads the walks over what a rule takes and gives, so they cannot wait until they are asked for.
  for (const MarkedFunction& entry : marked_)
    if (entry.mark == Mark::DerivativeOf && !requests().empty())
      for (const QualType type : classes_of_rule(*entry.function)) text += structures_.describe(type, entry.location);
  return finish(text);
}

std::string Generator::answer_requests() {
  std::string text;
  for (const FunctionDecl* request : requests()) {
    const ClassTemplateSpecializationDecl& key = key_of(*request);
    if (key.getName() == "Request" && done_.insert(key.getCanonicalDecl()).second) text += answer(*request);
  }
  return finish(text);
}

// A function that the host has too may be asked for only there, so it is no error if the device can have no derivative.
llvm::StringRef Generator::differentiate_for_device(const Asked& asked, SourceLocation at,
                                                    transform::Derivative& derivative) {
  transform::Request request = asked.request;
  if (options_.compiled_in_place || !runs_on_device(*asked.function) || asked.is_wrapped || asked.is_conditional ||
      request.has_regions || request.mode != ir::Mode::Joint || request.form.direction != ir::Direction::Reverse)
    return {};
  request.form.on_device = true;
  derivative = pipeline_.differentiate(request);
  const auto problem = derivative.problems.empty() ? find_host_only(*derivative.sweeps.forward) : std::nullopt;
  if (problem && !runs_only_on_device(*asked.function)) {
    diagnostics_.warning(at, "only the host can call this: " + problem->reason);
    return {};
  }
  if (problem) derivative.problems.push_back(*problem);
  return runs_only_on_device(*asked.function) ? "__device__ " : "__host__ __device__ ";
}

std::string Generator::answer(const FunctionDecl& request) {
  const ClassTemplateSpecializationDecl& key = key_of(request);
  const SourceLocation at = request_sites_.find(request);
  const Asked* asked = asked_.decode(key, at);
  if (asked == nullptr) return {};
  transform::Derivative derivative;
  const llvm::StringRef spaces = differentiate_for_device(*asked, at, derivative);
  if (spaces.empty() && !asked->is_declined) derivative = pipeline_.differentiate(asked->request);
  if (asked->is_optional && !derivative.problems.empty()) derivative = {};
  const std::string title = title_of(*asked->function);
  const auto text = write(derivative, title, at, "the derivative of '" + title + "' is asked for here", spaces);
  if (!text) return {};
  if (!derivative.depends_on_input && !has_mark(asked->function, Mark::Differentiable) && !asked->may_be_constant &&
      !text->empty())
    diagnostics_.warning(
        at, "the result of '" + title + "' does not depend on any differentiated argument, so its derivative is zero");
  const QualType key_type = sema_.Context.getCanonicalTagType(&key);
  if (const Speller::Text name = speller_.type(key_type))
    return *text +
           write_answers(*asked, derivative, *name,
                         require_agreement(importer_, *asked->request.entry, key_type, request_sites_.sharers(request)),
                         spaces.empty() ? nullptr : &key);
  diagnostics_.error(at, "generated code cannot name '" + title +
                             "' or the type of one of its arguments; define it outside any function, and write a "
                             "lambda as a class with 'operator()'");
  return {};
}

// A request that has been declined has no sweeps, and is answered by functions that are never called.
std::string Generator::write_answers(const Asked& asked, const transform::Derivative& derivative,
                                     const std::string& key, const std::string& checks,
                                     const ClassTemplateSpecializationDecl* device_key) {
  const auto& [forward, reverse] = derivative.sweeps;
  const std::vector<ir::Parameter>& parameters = asked.request.parameters;
  std::string passed;
  for (const auto [i, parameter] : llvm::enumerate(parameters))
    passed += llvm::formatv(", as<char>(slots[{0}].value)", i);
  for (const auto [i, parameter] : llvm::enumerate(parameters)) {
    if (ir::has_shadow(parameter.role)) passed += llvm::formatv(", as<char>(slots[{0}].shadow)", i);
    if (parameter.is_counted)
      passed += llvm::formatv(", bytes_between(nullptr, slots[{0}].value), static_cast<long>(slots[{0}].bytes)", i);
  }
  const auto run = [&](const ir::Function* sweep) {
    return sweep != nullptr ? emitter_.name_of(*sweep) + "(sweep" + passed + ");" : "";
  };
  const std::string call = run(forward);
  const std::string alias = speller_.fresh_name("Request");
  std::string text = llvm::formatv("\nusing {0} = {1};\n", alias, key);
  const auto answer = [&](llvm::StringRef result, llvm::StringRef question, llvm::StringRef rest,
                          const llvm::Twine& body) {
    const std::string asked_key = question.empty() ? alias : (question + "<" + alias + ">").str();
    text += ("\n[[maybe_unused]] static " + result + " answer(" + asked_key + "*" + rest + ") {\n  " + body + "\n}\n")
                .str();
  };
  const auto number = [](std::uint64_t value) { return "return " + std::to_string(value) + "U;"; };
  const auto run_reverse = [&](const ir::Function* sweep) {
    return sweep != nullptr ? emitter_.name_of(*sweep) + "(sweep, as<char>(record));" : "";
  };
  constexpr llvm::StringLiteral kSlots = ", [[maybe_unused]] Sweep& sweep, [[maybe_unused]] const Slot* slots";
  constexpr llvm::StringLiteral kRecord = ", [[maybe_unused]] Sweep& sweep, [[maybe_unused]] void* record";
  const bool is_split = asked.request.mode == ir::Mode::Split;
  answer("unsigned long", "Changes", "", number(derivative.changes.bits()));
  if (device_key != nullptr) text += write_device_answer(*device_key, alias, call);
  if (device_key != nullptr && runs_only_on_device(*asked.function))
    return text + llvm::formatv(kOnlyOnDevice, alias).str();
  answer("void*", "", kSlots, checks + (reverse != nullptr ? "return " + call : call + "\n  return nullptr;"));
  if (is_split) answer("void", "Reverse", kRecord, run_reverse(reverse));
  if (asked.is_conditional) answer("int", "Width", "", number(forward != nullptr ? derivative.width : 0));
  if (!asked.request.is_traced) return text;
  answer("int", "TracedBits", "", number(derivative.traced_bits));
  if (is_split)
    answer("void", "Traced", kRecord, run_reverse(derivative.traced));
  else
    answer("void", "Traced", kSlots, run(derivative.traced));
  return text;
}

std::string Generator::bind_requests() const {
  if (requests().empty()) return {};
  return (sema_.getLangOpts().CUDA ? bind_device_requests() : "") + R"(
template <class Result, class Key, class... Arguments>
Result ebb::detail::late(Key* key, Arguments&... arguments) {
  return answer(key, arguments...);
}
)";
}

}  // namespace ebb::driver
