// What Clang is given to load. The plugin itself brings in the libraries of one version of Clang, and would crash any
// other before it could say why. So this file uses none of them, and looks at its host first.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

[[noreturn]] void stop(const std::string& message) {
  std::fprintf(stderr, "ebb: error: %s\n", message.c_str());
  std::_Exit(1);
}

// Zero before LLVM 16, which brought this function.
unsigned host_version() {
  using GetVersion = void (*)(unsigned*, unsigned*, unsigned*);
  unsigned major = 0;
  if (const auto get = reinterpret_cast<GetVersion>(dlsym(RTLD_DEFAULT, "LLVMGetVersion")))
    get(&major, nullptr, nullptr);
  return major;
}

[[gnu::constructor]] void load() {
  if (const unsigned version = host_version(); version != EBB_CLANG_VERSION)
    stop("this plugin was built for Clang " + std::to_string(EBB_CLANG_VERSION) + ", but " +
         (version == 0 ? "an older Clang" : "Clang " + std::to_string(version)) +
         " is loading it; compile with 'ebb++', or put 'ebb compile --' before this compiler in place of -fplugin");
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&load), &self);
  const std::string path = self.dli_fname;
  if (dlopen((path.substr(0, path.rfind('/') + 1) + EBB_PLUGIN_NAME).c_str(), RTLD_LAZY | RTLD_GLOBAL) == nullptr)
    stop(dlerror());
}

}  // namespace
