#pragma once

/// major * 10000 + minor * 100 + patch. Generated source compiles only with the version that wrote it.
#define EBB_VERSION 300

namespace ebb::detail {

/// For the tool, which sees no macros in preprocessed source.
enum Version : int { kVersion = EBB_VERSION };

}  // namespace ebb::detail
