#include "cli/export/export.h"

#include <filesystem>

#include "cli/export/interface.h"
#include "cli/export/wrappers.h"
#include "cli/failure.h"
#include "cli/files.h"
#include "cli/translate.h"
#include "cli/whole/together.h"
#include "driver/source_lines.h"
#include "frontend/attributes.h"
#include "frontend/speller.h"
#include "llvm/ADT/StringExtras.h"

namespace ebb::cli {
namespace {

using namespace clang;
namespace fs = std::filesystem;

constexpr llvm::StringLiteral kRuntime = "#include <ebb/ebb.h>\n#include <ebb/detail/assumptions.h>\n";

constexpr llvm::StringLiteral kRuntimeOpening =
    R"(// The runtime of Ebb, which exported derivatives need. It needs only the standard library. Do not edit it.
// SPDX-License-Identifier: MIT-0
#pragma once
#define EBB_GENERATED 1
)";

// What only main() has used would otherwise be warned of, and so would the functions that the header declares.
constexpr llvm::StringLiteral kUnused = R"(#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#pragma GCC diagnostic ignored "-Wmissing-declarations"
)";

constexpr llvm::StringLiteral kOpenC = "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
constexpr llvm::StringLiteral kCloseC = "\n#ifdef __cplusplus\n}\n#endif\n";

bool is_c(const Source& source) {
  const Arguments arguments(llvm::ArrayRef(source.command.CommandLine).drop_front());
  const bool is_forced_to_cxx = arguments->getLastArgValue(flags::OPT_x).contains("++") ||
                                llvm::StringRef(source.command.CommandLine.front()).contains("++");
  return source.path.ends_with(".c") && !is_forced_to_cxx;
}

// An empty C++ source beside one in C, with the same macros and folders.
Source companion_of(Source source) {
  Words& line = source.command.CommandLine;
  source.path = source.command.Filename = source.path + ".cpp";
  Words kept = Arguments(llvm::ArrayRef(line).drop_front()).select([](const llvm::opt::Arg& flag) {
    return !is_any(flag, {flags::OPT_std_EQ, flags::OPT_ansi, flags::OPT_x, flags::OPT_INPUT, flags::OPT__DASH_DASH});
  });
  kept.insert(kept.begin(), {"clang++", "-std=c++17"});
  kept.push_back(source.path);
  line = std::move(kept);
  return source;
}

std::string base_of(const std::string& folder, const Source& source) {
  return (fs::path(folder) / fs::path(source.path).stem()).string() + "_derivatives";
}

void for_each_function(const Decl& declaration, llvm::function_ref<void(const FunctionDecl&)> visit) {
  if (const FunctionDecl* function = declaration.getAsFunction()) {
    if (function->doesThisDeclarationHaveABody() && function->getIdentifier() != nullptr) visit(*function);
  } else if (const auto* record = dyn_cast<CXXRecordDecl>(&declaration)) {
    for (const Decl* member : record->decls()) for_each_function(*member, visit);
  }
}

bool is_named(const FunctionDecl& function, llvm::StringRef name) {
  return llvm::StringRef("::" + function.getQualifiedNameAsString()).ends_with(("::" + name).str());
}

/// What is learnt from a first parse of a source.
struct Plan {
  Wrappers wrappers;
  std::string text;      ///< The flattened source, without main().
  std::string includes;  ///< For the header.
  std::string types;     ///< Likewise.
  bool uses_library_classes = false;
};

std::string write_header(const std::string& from, const std::string& name, const Plan& plan, const Translation& parts) {
  std::string text =
      "// The derivatives of " + from + ", exported by Ebb. Do not edit them.\n#pragma once\n\n" + plan.includes;
  if (!plan.types.empty()) text += "\n" + parts.macro_definitions + plan.types + "\n";
  return text + "\n" + mark(1, name) + formatted(plan.wrappers.declarations);
}

std::string write_c_interface(const Plan& plan) {
  return "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n\n" + kOpenC.str() +
         (plan.types.empty() ? ""
                             : "#pragma push_macro(\"restrict\")\n#undef restrict\n#define restrict __restrict\n" +
                                   plan.types + "\n#pragma pop_macro(\"restrict\")\n\n") +
         formatted(plan.wrappers.declarations) + kCloseC.str();
}

// The recipient's standard library may be of another release, and where none of its classes is used, of another make.
std::string write_source(const Plan& plan, const Translation& parts) {
  std::string text =
      parts.macro_definitions + "#include \"" + kRuntimeHeader.str() + "\"\n" + check_version() + parts.macro_checks;
  text += kUnused.str() + "\n" + without_marks(parts.source) + "\n" + parts.layout_checks;
  if (plan.uses_library_classes) text += parts.library_checks;
  return text + without_marks(parts.derivatives);
}

class Exporter {
 public:
  Exporter(const Export& request, const Installation& installation, const Options& options)
      : request_(request), installation_(installation), options_(options) {
    for (const std::string& function : request.functions) missing_.insert(Choice::parse(function).name);
    for (const std::string& function : request.declared) missing_.insert(Choice::parse(function).name);
  }

  llvm::Error add(const Source& source) {
    auto whole = with_library_rules(source);
    if (!whole) return whole.takeError();
    Flattened runtime = flatten(with_text(source, kRuntime.str()), installation_);
    const Flattened flattened = flatten(*whole, installation_, runtime);
    auto plan = make_plan(source, flattened);
    if (!plan) return plan.takeError();

    const std::string base = base_of(request_.folder, source);
    const std::string name = fs::path(base).filename().string();
    Source wrapped = with_text(source, plan->text + mark(1, name + ".cpp") + formatted(plan->wrappers.definitions));
    for (const std::string& copied : flattened.own_headers) wrapped.overlay[copied] = "";
    auto parts = translate(wrapped, "", options_);
    if (!parts) return parts.takeError();
    // Generated code may include more of the runtime.
    runtime.own_headers.insert(flattened.own_headers.begin(), flattened.own_headers.end());
    parts->derivatives = flatten(with_text(source, parts->derivatives), installation_, runtime).text;

    const std::string from = driver::as_comment(fs::path(source.path).filename().string());
    const std::string header = write_header(from, name + ".h", *plan, *parts);
    if (llvm::errorToBool(with_ast(with_text(source, header), [](Sema& /*sema*/) {})))
      return failure("the types that the functions of '" + from +
                     "' take need more than a header can hold; move them to a header of their own");
    files_[base + ".h"] = without_marks(header);
    files_[base + ".cpp"] =
        "// " + from +
        " and its derivatives, exported by Ebb. Compile it in place of that file, and do not edit it.\n" +
        write_source(*plan, *parts);
    add_runtime(runtime);
    return llvm::Error::success();
  }

  /// They are one whole program. The derivatives go in a C++ file, which is named for the source that defines the
  /// functions.
  llvm::Error add_c(llvm::ArrayRef<Source> sources) {
    std::vector<Source> program{companion_of(sources.front())};
    const Source* exporting = nullptr;
    Plan chosen;
    for (const Source& source : sources) {
      const Flattened flattened = flatten(source, installation_);
      auto plan = make_plan(source, flattened);
      if (!plan) return plan.takeError();
      program.push_back(with_text(source, plan->text));
      if (plan->wrappers.definitions.empty()) continue;
      if (exporting != nullptr)
        return failure("both '" + exporting->path + "' and '" + source.path +
                       "' define a function to export; of C sources, one may");
      exporting = &source;
      chosen = std::move(*plan);
    }
    if (exporting == nullptr) return llvm::Error::success();

    const std::string base = base_of(request_.folder, *exporting);
    const std::string name = fs::path(base).filename().string();
    const std::string interface = mark(1, name + ".h") + write_c_interface(chosen);
    const Source companion = companion_of(*exporting);
    program.front() = with_text(companion, interface + mark(1, name + ".cpp") + "\nextern \"C\" {\n\n" +
                                               formatted(chosen.wrappers.definitions) + "}\n");
    auto parts = translate_together(program, chosen.wrappers.declarations, options_);
    if (!parts) return parts.takeError();
    Translation& own = parts->front();
    const Flattened runtime = flatten(with_text(companion, kRuntime.str()), installation_);
    own.derivatives = flatten(with_text(companion, own.derivatives), installation_, runtime).text;

    const auto name_of = [](const Source& source) {
      return driver::as_comment(fs::path(source.path).filename().string());
    };
    const std::string title = "// The derivatives of " + name_of(*exporting) + ", exported by Ebb. Do not edit them.\n";
    files_[base + ".h"] = title + "#pragma once\n\n" + own.macro_definitions + without_marks(interface);
    files_[base + ".cpp"] = title + write_source({}, own);
    for (const auto [source, part] : llvm::zip_equal(sources, llvm::drop_begin(*parts)))
      files_[(fs::path(request_.folder) / fs::path(source.path).stem()).string() + "_exported.c"] =
          "// " + name_of(source) + ", exported by Ebb. Compile it in place of that file, and do not edit it.\n" +
          part.macro_definitions + kUnused.str() +
          without_marks(part.source + "\n" + part.layout_checks + part.derivatives);
    add_runtime(runtime);
    return llvm::Error::success();
  }

  llvm::Error finish() const {
    if (!missing_.empty()) return failure("no source defines a function named '" + *missing_.begin() + "'");
    if (!has_exported_)
      return failure("there is nothing to export; mark a function '[[differentiable]]', or name it with --function");
    if (!request_.check) return write_all(files_);
    std::vector<std::string> stale;
    for (const auto& [path, text] : files_) {
      const auto found = llvm::MemoryBuffer::getFile(path);
      if (!found || with_unix_lines(without_byte_order_mark((*found)->getBuffer())) != text)
        stale.push_back("'" + path + "'");
    }
    if (stale.empty()) return llvm::Error::success();
    return failure("stale or missing: " + llvm::join(stale, ", ") + "; export again without --check");
  }

 private:
  // The headers that -include names are part of a flattened text.
  static Source with_text(Source source, std::string text) {
    Words& line = source.command.CommandLine;
    const std::array<std::string, 3> forced{"-Xclang", "-include", "-Xclang"};
    for (auto found = std::ranges::search(line, forced); found.end() != line.end();
         found = std::ranges::search(line, forced))
      line.erase(found.begin(), found.end() + 1);
    // The source's own warnings have been given, and Ebb's are still wanted.
    line.insert(llvm::find(line, "--"), {"-Wno-everything", "-Wuser-defined-warnings"});
    if (!is_c(source)) line.insert(llvm::find(line, "--"), {"-Xclang", "-include", "-Xclang", "ebb/ebb.h"});
    source.overlay = {{source.path, std::move(text)},
                      {fs::path(source.path).replace_filename(kRuntimeHeader.str()).string(), ""}};
    return source;
  }

  llvm::Error add_function(const FunctionDecl& function, const Source& source, Wrappers& wrappers) {
    const auto choice = [&](llvm::ArrayRef<std::string> list) -> std::optional<Choice> {
      for (const std::string& entry : list) {
        Choice parsed = Choice::parse(entry);
        if (!is_named(function, parsed.name)) continue;
        missing_.erase(parsed.name);
        return parsed;
      }
      return std::nullopt;
    };
    const std::optional<Choice> chosen = choice(request_.functions);
    const bool is_declared = choice(request_.declared).has_value();
    const bool is_ordinary = !function.isTemplated() && !function.isFunctionTemplateSpecialization() &&
                             function.getAccess() != AS_private && function.getAccess() != AS_protected;
    const std::string name = function.getQualifiedNameAsString();
    if ((chosen || is_declared) && !is_ordinary)
      return failure("'" + name + "' is a template or is not public; export a plain function that calls it");
    if (is_declared) {
      if (function.isInlined() || !function.isExternallyVisible() || isa<CXXMethodDecl>(function) || is_c(source))
        return failure("'" + name +
                       "' cannot be declared in a header, because it is inline, static or a member, or is in C");
      wrappers.declare(function);
    }
    const PresumedLoc place = function.getASTContext().getSourceManager().getPresumedLoc(function.getLocation());
    const bool is_default = request_.functions.empty() && request_.declared.empty() && is_ordinary &&
                            has_mark(&function, frontend::Mark::Differentiable) &&
                            place.getFilename() == fs::path(source.path).filename();
    has_exported_ = has_exported_ || chosen || is_declared || is_default;
    if (!chosen && !is_default) return llvm::Error::success();
    return wrappers.add_derivative(function, chosen ? chosen->parameters : std::vector<std::string>());
  }

  void add_runtime(const Flattened& runtime) {
    files_[(fs::path(request_.folder) / kRuntimeHeader.str()).string()] =
        kRuntimeOpening.str() + without_marks(runtime.text);
  }

  llvm::Expected<Plan> make_plan(const Source& source, const Flattened& flattened) {
    std::optional<llvm::Expected<Plan>> plan;
    if (llvm::Error error = with_ast(with_text(source, flattened.text),
                                     [&](Sema& sema) { plan = make_plan(sema.Context, source, flattened); }))
      return error;
    return std::move(*plan);
  }

  llvm::Expected<Plan> make_plan(ASTContext& context, const Source& source, const Flattened& flattened) {
    Plan plan{{}, flattened.text, {}, {}, uses_library_classes(context)};
    std::vector<const FunctionDecl*> functions;
    bool has_tensors = false;
    for_each_declaration(context, [&](const Decl& declaration) {
      for_each_function(declaration, [&](const FunctionDecl& function) { functions.push_back(&function); });
      const auto* named = dyn_cast<NamedDecl>(&declaration);
      has_tensors = has_tensors || (named != nullptr && named->getQualifiedNameAsString() == "ebb::Tensor");
    });
    if (has_tensors)
      return failure("'" + source.path + "' includes <ebb/tensor.h>, whose library an export cannot carry");
    for (const FunctionDecl* function : functions) {
      if (function->isMain()) {
        const auto [begin, end] = extent_of(*function);
        const SourceManager& sources = context.getSourceManager();
        const PresumedLoc after = sources.getPresumedLoc(sources.getComposedLoc(sources.getMainFileID(), end));
        plan.text.replace(begin, end - begin, "\n" + mark(after.getLine(), after.getFilename()));
      } else if (llvm::Error error = add_function(*function, source, plan.wrappers)) {
        return error;
      }
    }
    auto types = define_types(context, flattened, plan.wrappers.types.getArrayRef(), is_header(source.path));
    if (!types) return types.takeError();
    plan.types = std::move(*types);
    plan.includes = include_standard(plan.wrappers.types.getArrayRef());
    return plan;
  }

  const Export& request_;
  const Installation& installation_;
  const Options& options_;
  std::set<std::string> missing_;
  bool has_exported_ = false;
  Files files_;
};

}  // namespace

llvm::Error export_all(llvm::ArrayRef<Source> sources, const Export& request, const Installation& installation,
                       const Options& options) {
  if (llvm::Error error =
          require_distinct(sources, [&](const Source& source) { return base_of(request.folder, source) + ".cpp"; }))
    return error;
  Exporter exporter(request, installation, options);
  for (const Source& source : llvm::make_filter_range(sources, std::not_fn(is_c)))
    if (llvm::Error error = exporter.add(source)) return error;
  if (const auto in_c = llvm::filter_to_vector<0>(sources, is_c); !in_c.empty())
    if (llvm::Error error = exporter.add_c(in_c)) return error;
  return exporter.finish();
}

}  // namespace ebb::cli
