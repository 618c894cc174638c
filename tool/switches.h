// The options that both drivers have: "--name" for the CLI, and "-fplugin-arg-ebb-name" for the plugin.
#pragma once

#include <array>
#include <string_view>

#include "options.h"

namespace ebb {

struct Switch {
  std::string_view name;
  std::string_view help;
  bool Options::* option;
  bool value = true;
};

inline constexpr std::array kSwitches{
    Switch{"check-finite", "Throw at the line where a derivative first becomes NaN or infinite",
           &Options::check_finite},
    Switch{"exact-order", "Regroup none of the function's own sums", &Options::exact_order},
    Switch{"explain", "Say how each loop is differentiated", &Options::explain},
    Switch{"no-optimise", "Run only the passes that differentiation needs", &Options::optimise, false},
    Switch{"print-ir", "Print Ebb's IR after each pass", &Options::print_ir},
};

}  // namespace ebb
