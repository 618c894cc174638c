#pragma once

#include <ebb/ebb.h>

[[differentiable]] double drag(double speed);
