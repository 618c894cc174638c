// ebb++: the Clang that the plugin was built for, with the plugin, the headers and the libraries added.
#include <unistd.h>

#include <cstdio>

#include "cli/arguments.h"
#include "cli/installation.h"

namespace {

using namespace ebb::cli;

// Clang counts a library as an input, and so would link even where it is given nothing else to link.
bool may_link_shared_libraries(const Arguments& given) {
  return !given->hasArg(flags::OPT_static, flags::OPT_static_pie, flags::OPT_r) &&
         !llvm::all_of(given.inputs(), [](const Arguments::Input& input) { return input.is_header(); });
}

}  // namespace

int main(int argc, char** argv) {
  const Installation installation(argv[0]);
  const Words given(argv + 1, argv + argc);
  // Clang warns of no argument between these two, whichever of its steps are run.
  Words words{installation.clang, "--start-no-unused-arguments", "-fplugin=" + installation.plugin_path,
              "-I" + installation.include_path, "--end-no-unused-arguments"};
  const std::string linking = installation.library_path + "/ebb-tensor.cfg";
  if (llvm::sys::fs::exists(installation.library_path + "/libebb_tensor.so") &&
      may_link_shared_libraries(Arguments(given)))
    words.push_back("--config=" + linking);
  llvm::append_range(words, given);
  auto pointers = llvm::map_to_vector(words, [](std::string& word) { return word.data(); });
  pointers.push_back(nullptr);
  execv(pointers.front(), pointers.data());
  std::perror(("ebb++: cannot run " + installation.clang).c_str());
  return 1;
}
