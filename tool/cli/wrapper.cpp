// ebb++: the Clang that the plugin was built for, with the plugin, the headers and the libraries added.
#include <unistd.h>

#include <cstdio>
#include <string>
#include <vector>

#include "cli/installation.h"

int main(int argc, char** argv) {
  const ebb::cli::Installation installation(argv[0]);
  // Clang warns of no argument between these two, whichever of its steps are run.
  std::vector<std::string> arguments{EBB_CLANG, "--start-no-unused-arguments", "-fplugin=" + installation.plugin_path,
                                     "-I" + installation.include_path, "--end-no-unused-arguments"};
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  execv(EBB_CLANG, pointers.data());
  std::perror("ebb++: cannot run " EBB_CLANG);
  return 1;
}
