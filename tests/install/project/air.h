#pragma once

constexpr double kDensity = 3;
