#include "frontend/cuda.h"

#include "frontend/types.h"
#include "llvm/Support/Regex.h"

namespace ebb::frontend {
namespace {

using namespace clang;
using ir::Kind;

template <class Attribute>
bool is_declared(const FunctionDecl& function) {
  const auto* attribute = function.getAttr<Attribute>();
  return attribute != nullptr && !attribute->isImplicit();
}

llvm::StringRef why_host_only(const ir::Op& op) {
  if (op.is(Kind::Allocate) || op.is(Kind::Free)) return "it uses the heap; use an array of a fixed size";
  const ir::Native* native = op.is(Kind::Call) ? op.attributes.callee->native.get() : nullptr;
  if (native == nullptr || op.is_pure()) return {};
  if (op.attributes.callee->tracked() != nullptr) return "only a rule from scalars to a scalar can run there";
  if (native->origin != ir::Origin::Runtime || op.attributes.callee->intrinsic.has(ir::kOnDevice)) return {};
  if (native->never_returns) return "it may throw";
  return "it keeps active values where their derivatives must be looked up, such as in a global, in a plain argument "
         "or behind a stored pointer; use local variables and 'ebb::active' arguments";
}

}  // namespace

bool runs_on_device(const FunctionDecl& function) { return is_declared<CUDADeviceAttr>(function); }

bool runs_only_on_device(const FunctionDecl& function) {
  return runs_on_device(function) && !function.hasAttr<CUDAHostAttr>();
}

bool is_device_library(const FunctionDecl& function) {
  return runs_only_on_device(function) && is_in_library(&function);
}

bool differs_on_device(const FunctionDecl& function) {
  const ASTContext& context = function.getASTContext();
  if (!runs_on_device(function) || is_in_library(&function) || !function.hasBody()) return false;
  const CharSourceRange body = context.getSourceManager().getExpansionRange(function.getBody()->getSourceRange());
  // The toolkit's <nv/target> has macros that make the same test.
  static const llvm::Regex test("__CUDA_ARCH__|NV_(IF|IF_ELSE|DISPATCH)_TARGET");
  return test.match(Lexer::getSourceText(body, context.getSourceManager(), context.getLangOpts()));
}

std::optional<analysis::Problem> find_host_only(const ir::Function& sweep) {
  llvm::SetVector<const ir::Function*> functions;
  functions.insert(&sweep);
  std::optional<analysis::Problem> found;
  for (std::size_t i = 0; i < functions.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows
    ir::walk(functions[i]->body(), [&](const ir::Op& op) {
      const ir::Function* callee = op.attributes.callee;
      if (callee != nullptr && callee->has_body() && !callee->native) functions.insert(callee);
      const bool is_imported = callee != nullptr && callee->exported;
      const llvm::StringRef reason =
          is_imported ? "it calls a function of another file; define that in a header" : why_host_only(op);
      if (found || reason.empty()) return;
      found.emplace().reason = ("this has no derivative in device code, as " + reason).str();
      found->add(op.site);
    });
  }
  return found;
}

std::string write_device_answer(const ClassTemplateSpecializationDecl& key, const std::string& alias,
                                const std::string& call) {
  std::string zeros;
  for (const auto [i, argument] : llvm::enumerate(key.getTemplateArgs()[3].pack_elements())) {
    // Pass<Role, T, ByValue>
    const auto& pass =
        cast<ClassTemplateSpecializationDecl>(argument.getAsType()->getAsCXXRecordDecl())->getTemplateArgs();
    if (!pass[2].getAsIntegral().getBoolValue()) continue;
    const auto layout = layout_of(key.getASTContext(), pass[1].getAsType()->getPointeeType());
    const std::int64_t size = size_of(key.getASTContext(), pass[1].getAsType()->getPointeeType());
    for (const ir::Layout::Run& run : layout ? layout->runs : std::vector<ir::Layout::Run>{{0, ir::Scalar::Char, size}})
      for (std::int64_t element = 0; element < size; element += layout ? layout->stride : size)
        zeros += llvm::formatv("  fill_bytes(as<char>(slots[{0}].shadow) + {1}, 0, {2});\n", i + 1,
                               element + run.offset, run.count * run.type.size());
  }
  return llvm::formatv(
      "\n[[maybe_unused]] static __device__ void answer_on_device({0}*, device::Sweep& sweep, const device::Place* "
      "slots) {{\n{1}  {2}\n}\n",
      alias, zeros, call);
}

bool has_device_answers(llvm::StringRef generated) { return generated.contains("void answer_on_device("); }

std::string bind_device_requests() {
  return R"(
template <class Key>
__device__ void ebb::detail::device::late_on_device(Key* key, Sweep& sweep, const Place* places) {
  answer_on_device(key, sweep, places);
}
)";
}

}  // namespace ebb::frontend
