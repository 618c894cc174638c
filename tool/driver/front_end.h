// The driver is written in the front end's terms.
#pragma once

#include "frontend/diagnostics.h"

namespace ebb::driver {

using namespace frontend;  // NOLINT(google-build-using-namespace)

}  // namespace ebb::driver
