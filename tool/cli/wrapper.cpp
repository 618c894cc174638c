// ebb++: the Clang that the plugin was built for, with the plugin, the headers and the libraries added.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "cli/installation.h"

int main(int argc, char** argv) {
  const ebb::cli::Installation installation(argv[0]);
  // Clang warns of no argument between these two, whichever of its steps are run.
  std::vector<std::string> arguments{EBB_CLANG, "--start-no-unused-arguments", "-fplugin=" + installation.plugin_path,
                                     "-I" + installation.include_path, "--end-no-unused-arguments"};
  // The tensor library is a shared one, and is linked only to programs that use it.
  const std::string linking = installation.library_path + "/ebb-tensor.cfg";
  const bool is_static = std::any_of(argv + 1, argv + argc, [](std::string_view word) {
    return word == "-static" || word == "-static-pie" || word == "-r";
  });
  if (!is_static && access((installation.library_path + "/libebb_tensor.so").c_str(), R_OK) == 0 &&
      access(linking.c_str(), R_OK) == 0)
    arguments.push_back("--config=" + linking);
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  execv(EBB_CLANG, pointers.data());
  std::perror("ebb++: cannot run " EBB_CLANG);
  return 1;
}
