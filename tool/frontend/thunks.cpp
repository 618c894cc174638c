#include "frontend/thunks.h"

#include "llvm/ADT/StringExtras.h"

namespace ebb::frontend {
namespace {

std::string spelt(ir::Type type, bool in_c) { return in_c && type.is_bool() ? "_Bool" : type.spelling().str(); }

std::string result_of(const Thunks::Shape& shape, bool in_c = false) {
  return shape.results.empty() ? "void" : spelt(shape.results.front(), in_c);
}

// Its parameters are named as a spelling names them. Generated code may pass a pointer of any type.
std::string head_of(llvm::StringRef name, const Thunks::Shape& shape, bool uses_sweep, bool in_c) {
  std::vector<std::string> parameters;
  if (uses_sweep) parameters.emplace_back("Sweep& sweep");
  for (const auto [i, type] : llvm::enumerate(shape.parameters))
    parameters.push_back(llvm::formatv("{0} ${1}", type.is_pointer() ? "void*" : spelt(type, in_c), i));
  return llvm::formatv("{0} {1}({2})", result_of(shape, in_c), name,
                       parameters.empty() ? "void" : llvm::join(parameters, ", "));
}

std::string call_of(llvm::StringRef name, const Thunks::Shape& shape, bool uses_sweep) {
  std::vector<std::string> arguments;
  if (uses_sweep) arguments.emplace_back("sweep");
  for (const std::size_t i : llvm::seq(shape.parameters.size())) arguments.push_back("$" + std::to_string(i));
  return (name + "(" + llvm::join(arguments, ", ") + ")").str();
}

std::string with_names(llvm::StringRef text) {
  return llvm::join(llvm::to_vector(llvm::split(text, '$')), "ebb_argument");
}

}  // namespace

std::string Thunks::call(const Speller& owner, llvm::StringRef text, const Shape& shape) {
  File& file = files_[&owner];
  const std::string name = llvm::formatv("{0}{1}_{2}", prefix, owner.file(), file.count++);
  const bool uses_sweep = text.starts_with("sweep.") || text.contains("(sweep, ");
  const std::string hidden = llvm::formatv("__attribute__((visibility(\"hidden\"){0}{1})) ",
                                           shape.attribute.empty() ? "" : ", ", shape.attribute);
  declarations_ += with_names("extern \"C\" " + hidden + head_of(name, shape, uses_sweep, false) + ";\n");
  file.definitions += with_names(llvm::formatv("\n{0}{1} {{ {2}({3}); }\n", owner.is_c() ? hidden : "extern \"C\" ",
                                               head_of(name, shape, uses_sweep, owner.is_c()),
                                               shape.results.empty() ? "(void)" : "return ", text)
                                     .str());
  return call_of(name, shape, uses_sweep);
}

std::string Thunks::address(Speller& owner, llvm::StringRef text, const ir::Function* function, bool per_thread) {
  if (!text.contains("$0")) return call(owner, text, {{}, {ir::kPointer}, per_thread ? "" : "const"});
  // The function has no name, and $0 is a copy of it that the other file has. Its own file adapts that to its type.
  const Shape shape{function->parameters, function->results};
  const std::string copy = owner.fresh_name("copy");
  const std::string forwarder = owner.fresh_name("call_copy");
  owner.declare(with_names(
      llvm::formatv("static std::atomic<void*> {0};\nstatic {1} {{ return {2}; }", copy,
                    head_of(forwarder, shape, false, false),
                    call_of("reinterpret_cast<decltype(&" + forwarder + ")>(" + copy + ".load())", shape, false))
          .str()));
  const auto [before, after] = text.split("$0");
  const std::string made =
      call(owner, (copy + " = $0, " + before + forwarder + after).str(), {{ir::kPointer}, {ir::kPointer}});
  return llvm::StringRef(made).split('$').first.str() + "raw(&$0))";
}

std::string Thunks::take_declarations(const Speller& file) {
  return file.is_c() ? "" : declarations_.substr(std::exchange(files_[&file].declared, declarations_.size()));
}

}  // namespace ebb::frontend
