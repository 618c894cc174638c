#include "cli/export/wrappers.h"

#include "cli/failure.h"
#include "frontend/attributes.h"
#include "frontend/types.h"
#include "llvm/ADT/StringExtras.h"

namespace ebb::cli {
namespace {

using namespace clang;
using frontend::Mark;

void collect_tags(QualType type, llvm::SetVector<const TagDecl*>& tags);

void collect_tags(llvm::ArrayRef<TemplateArgument> arguments, llvm::SetVector<const TagDecl*>& tags) {
  for (const TemplateArgument& argument : arguments) {
    if (argument.getKind() == TemplateArgument::Type) collect_tags(argument.getAsType(), tags);
    if (argument.getKind() == TemplateArgument::Integral) collect_tags(argument.getIntegralType(), tags);
    if (argument.getKind() == TemplateArgument::Pack) collect_tags(argument.pack_elements(), tags);
  }
}

void collect_tags(QualType type, llvm::SetVector<const TagDecl*>& tags) {
  if (!type->getPointeeType().isNull()) return collect_tags(type->getPointeeType(), tags);
  if (type->isArrayType()) return collect_tags(type->getAsArrayTypeUnsafe()->getElementType(), tags);
  if (const auto* function = type->getAs<FunctionProtoType>()) {
    for (const QualType parameter : function->param_types()) collect_tags(parameter, tags);
    return collect_tags(function->getReturnType(), tags);
  }
  const TagDecl* tag = type->getAsTagDecl();
  if (tag == nullptr || !tags.insert(tag)) return;
  if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(tag))
    collect_tags(instance->getTemplateArgs().asArray(), tags);
}

struct Parameter {
  std::string name;
  QualType type;
  bool is_differentiated = false;
};

/// Writes the wrappers of one function.
class Writer {
 public:
  explicit Writer(const FunctionDecl& function)
      : function_(function), context_(function.getASTContext()), policy_(context_.getPrintingPolicy()) {
    policy_.SuppressUnwrittenScope = true;
    policy_.Bool = true;
    policy_.Restrict = false;
    if (const auto* method = dyn_cast<CXXMethodDecl>(&function); method != nullptr && method->isInstance()) {
      const QualType object = method->getFunctionObjectParameterReferenceType();
      parameters_.push_back({"self", object, frontend::reaches_floats(object)});
    }
    for (const ParmVarDecl* parameter : function.parameters()) {
      const std::string name = parameter->getName().empty() ? "argument_" + std::to_string(parameters_.size() + 1)
                                                            : parameter->getNameAsString();
      parameters_.push_back(
          {name, is_c() ? shared_with_cxx(parameter->getType()) : parameter->getType(),
           frontend::reaches_floats(parameter->getType()) && !has_mark(parameter, Mark::NoDerivative)});
    }
  }

  // That of a C function is only for the definitions, as its parameters may not be of the types that it gives them.
  void declare_function() {
    const bool is_noexcept = !is_c() && function_.getType()->castAs<FunctionProtoType>()->isNothrow();
    (is_c() ? definitions_ : declarations_) +=
        linkage() + text_of(function_.getReturnType()) + " " + function_.getNameAsString() + "(" +
        llvm::join(plain_parameters(), ", ") + ")" + (is_noexcept ? " noexcept;\n\n" : ";\n\n");
  }

  void finish(Wrappers& out) const {
    out.declarations += in_namespaces(declarations_);
    out.definitions += in_namespaces(definitions_);
    collect_tags(function_.getType(), out.types);
    for (const Parameter& parameter : parameters_) collect_tags(parameter.type, out.types);
  }

  llvm::Error choose(llvm::ArrayRef<std::string> chosen) {
    for (const std::string& name : chosen)
      if (llvm::none_of(parameters_, [&](const Parameter& p) { return p.name == name && p.is_differentiated; }))
        return failure("'" + title() + "' has no parameter '" + name + "' that can be differentiated");
    for (Parameter& parameter : parameters_)
      parameter.is_differentiated &= chosen.empty() || llvm::is_contained(chosen, parameter.name);
    if (llvm::none_of(parameters_, std::mem_fn(&Parameter::is_differentiated)))
      return failure("'" + title() + "' takes no floating-point value");
    return llvm::Error::success();
  }

  llvm::Error check_for_c() const {
    if (!function_.isExternallyVisible() || function_.isInlined())
      return failure("'" + title() + "' is static or inline; export a plain function that calls it");
    if (!result()->isRealFloatingType() && frontend::reaches_floats(result()))
      return failure("'" + title() +
                     "' returns more than one number; export a function that stores them through a pointer");
    return llvm::Error::success();
  }

  bool is_c() const { return !context_.getLangOpts().CPlusPlus; }

  void write_derivative() {
    const bool has_pointers =
        llvm::any_of(parameters_, [](const Parameter& p) { return p.is_differentiated && p.type->isPointerType(); });
    if (is_c() || has_pointers || !frontend::reaches_floats(result()))
      write_in_place();
    else
      write_by_value();
  }

 private:
  static QualType bare(QualType type) { return type.getCanonicalType().getNonReferenceType().getUnqualifiedType(); }
  QualType result() const { return bare(function_.getReturnType()); }

  // All of a C export is in one such block.
  std::string linkage() const { return function_.isExternC() && !is_c() ? "extern \"C\" " : ""; }
  std::string standard() const { return is_c() ? "" : "std::"; }

  // A matrix is passed as its first element, since C++ has no rows of variable length.
  QualType shared_with_cxx(QualType type) const {
    const bool is_matrix = type->isPointerType() && type->getPointeeType()->isArrayType();
    return is_matrix ? context_.getPointerType(context_.getBaseElementType(type->getPointeeType()))
                     : type.getUnqualifiedType();
  }

  std::string title() const {
    std::string name;
    llvm::raw_string_ostream out(name);
    function_.printQualifiedName(out, policy_);
    return name;
  }

  // An alias of the user's would need a declaration of its own, so only those like std::size_t are kept.
  std::string text_of(QualType type, const std::string& name = "") const {
    const auto* alias = type->getAs<TypedefType>();
    if (alias != nullptr && type->isIntegerType() && frontend::is_in_library(alias->getDecl()) &&
        llvm::StringRef(alias->getDecl()->getName()).ends_with("_t") &&
        alias->getDecl()->getDeclContext()->isFileContext())
      return standard() + alias->getDecl()->getNameAsString() + " " + name;
    std::string text;
    llvm::raw_string_ostream out(text);
    type.getCanonicalType().print(out, policy_, name);
    return text;
  }

  std::string unused_name(std::string name) const {
    while (llvm::any_of(parameters_, [&](const Parameter& parameter) { return parameter.name == name; })) name += "_";
    return name;
  }

  std::vector<std::string> plain_parameters() const {
    std::vector<std::string> texts;
    texts.reserve(parameters_.size());
    for (const Parameter& parameter : parameters_) texts.push_back(text_of(parameter.type, parameter.name));
    return texts;
  }

  static std::string passed(const Parameter& parameter) {
    const bool moves = parameter.type->isRValueReferenceType() || parameter.type->isRecordType();
    return moves ? "std::move(" + parameter.name + ")" : parameter.name;
  }

  std::string address() const {
    if (function_.getDeclContext()->getRedeclContext()->lookup(function_.getDeclName()).isSingleResult())
      return "&::" + title();
    const std::string type = text_of(function_.getType());
    const std::string pointer =
        parameters_.size() > function_.getNumParams()
            ? "::ebb::detail::Member<" + type + ", " + text_of(bare(parameters_.front().type)) + ">"
            : "::ebb::detail::Same<" + type + ">*";
    return "static_cast<" + pointer + ">(&::" + title() + ")";
  }

  std::string in_namespaces(std::string text) const {
    if (text.empty()) return text;
    for (const DeclContext* scope = function_.getDeclContext(); scope != nullptr; scope = scope->getParent())
      if (const auto* space = dyn_cast<NamespaceDecl>(scope); space != nullptr && !space->isAnonymousNamespace())
        text = llvm::formatv("{0}namespace {1} {{\n\n{2}}\n\n", space->isInline() ? "inline " : "", space->getName(),
                             text);
    return text;
  }

  void write(const std::string& comment, const std::string& returns, llvm::StringRef suffix,
             llvm::ArrayRef<std::string> parameters, const std::string& value) {
    std::string name = function_.getNameAsString() + suffix.str();
    for (const DeclContext* scope = function_.getDeclContext(); scope->isRecord(); scope = scope->getParent())
      name.insert(0, cast<RecordDecl>(scope)->getNameAsString() + "_");
    const std::string head = returns + " " + name + "(" + llvm::join(parameters, ", ") + ")";
    declarations_ += "/// " + comment + "\n" + head + ";\n\n";
    definitions_ += head + " {\n  return " + value + ";\n}\n\n";
  }

  void write_by_value() {
    std::vector<std::string> arguments;
    std::vector<std::string> names;
    std::vector<std::string> types;
    for (const Parameter& parameter : parameters_) {
      arguments.push_back(parameter.is_differentiated ? "::ebb::wrt(" + parameter.name + ")" : passed(parameter));
      if (!parameter.is_differentiated) continue;
      names.push_back(parameter.name);
      types.push_back(text_of(bare(parameter.type)));
    }
    const std::string call = "<" + address() + ">(" + llvm::join(arguments, ", ") + ")";
    const std::string gradient = types.size() == 1 ? types.front() : "std::tuple<" + llvm::join(types, ", ") + ">";
    const std::string subject = title() + " with respect to " + llvm::join(names, ", ");
    std::vector<std::string> parameters = plain_parameters();
    if (result()->isRealFloatingType()) {
      write("The derivative of " + subject + ".", gradient, "_gradient", parameters, "::ebb::gradient" + call);
      return write("The value of " + title() + ", and that derivative.",
                   "std::pair<" + text_of(result()) + ", " + gradient + ">", "_value_and_gradient", parameters,
                   "::ebb::value_and_gradient" + call);
    }
    const std::string cotangent = unused_name("cotangent");
    parameters.push_back(text_of(context_.getLValueReferenceType(result().withConst()), cotangent));
    write("The cotangent times the Jacobian of " + subject + ".", gradient, "_pullback", parameters,
          "::ebb::value_with_pullback" + call + ".second(" + cotangent + ")");
  }

  void write_in_place() {
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    for (const Parameter& parameter : parameters_) {
      parameters.push_back(text_of(parameter.type, parameter.name));
      if (!parameter.is_differentiated) {
        arguments.push_back(passed(parameter));
        continue;
      }
      const bool is_pointer = parameter.type->isPointerType();
      const std::string shadow = unused_name("d_" + parameter.name);
      const std::string count = unused_name(parameter.name + "_count");
      const QualType element = bare(is_pointer ? parameter.type->getPointeeType() : parameter.type);
      parameters.push_back(text_of(context_.getPointerType(element), shadow));
      if (is_pointer) parameters.push_back(standard() + "size_t " + count);
      arguments.push_back(is_pointer
                              ? llvm::formatv("::ebb::active({0}, {1}, {2})", parameter.name, shadow, count).str()
                              : llvm::formatv("::ebb::active({0}, *{1})", parameter.name, shadow).str());
    }
    const bool is_gradient = result()->isRealFloatingType();
    write("Calls " + title() + (result()->isVoidType() ? "" : ", and returns its result") +
              ". The derivative for each x that it reads is added to d_x.\n"
              "/// For an x that it writes, d_x holds the cotangent of the new value on entry, and that of the old one "
              "on return.",
          linkage() + text_of(result()), is_gradient ? "_gradient" : "_pullback", parameters,
          "::ebb::reverse<" + address() + ">(" + llvm::join(arguments, ", ") + ")");
  }

  const FunctionDecl& function_;
  ASTContext& context_;
  PrintingPolicy policy_;
  std::string declarations_;
  std::string definitions_;
  std::vector<Parameter> parameters_;  ///< A method's object is the first.
};

}  // namespace

Choice Choice::parse(llvm::StringRef text) {
  const auto [name, list] = text.split('(');
  Choice choice{name.trim().ltrim(':').str(), {}};
  for (const llvm::StringRef parameter : llvm::split(list.rtrim(" )"), ','))
    if (!parameter.trim().empty()) choice.parameters.push_back(parameter.trim().str());
  return choice;
}

void Wrappers::declare(const FunctionDecl& function) {
  Writer writer(function);
  writer.declare_function();
  writer.finish(*this);
}

llvm::Error Wrappers::add_derivative(const FunctionDecl& function, llvm::ArrayRef<std::string> chosen) {
  Writer writer(function);
  if (llvm::Error error = writer.choose(chosen)) return error;
  if (llvm::Error error = writer.is_c() ? writer.check_for_c() : llvm::Error::success()) return error;
  if (!function.isInlined() && function.isExternallyVisible() && !isa<CXXMethodDecl>(function))
    writer.declare_function();
  writer.write_derivative();
  writer.finish(*this);
  return llvm::Error::success();
}

}  // namespace ebb::cli
