#pragma once

/// major * 10000 + minor * 100 + patch. Generated source compiles only with the version that wrote it.
#define EBB_VERSION 100
