// Runs the generator on one source, for another compiler.
#pragma once

#include "cli/commands.h"
#include "driver/consumer.h"

namespace ebb::cli {

/// The parts of a file that stands in for a source.
struct Translation {
  std::string source;  ///< Its text, edited so that generated code can reach what is local to its functions.
  bool is_c = false;
  bool names_locals = false;
  std::string derivatives;
  std::string flag_definitions;  ///< For Ebb's headers, so they come before the source.
  /// Every file that was read.
  std::vector<std::string> dependencies;

  // See Assumptions.
  std::string macro_checks;
  std::string macro_definitions;
  std::string layout_checks;
  std::string library_checks;
  std::string release_checks;
  /// See OwnFiles.
  std::string header_checks;
};

/// `folder`, unless it is empty, is where the text will be, which matters to the quoted includes in it.
llvm::Expected<Translation> translate(const Source& source, const std::string& folder, const Options& options,
                                      const driver::Join& join = nullptr);

/// Lines that stop the compiler unless EBB_VERSION is this version's.
std::string check_version();

/// In the style of generated code.
std::string formatted(const std::string& text);

}  // namespace ebb::cli
