#pragma once

namespace ebb {

struct Options {
  /// Off, only the passes that differentiation needs are run: every adjoint in memory is keyed by its address, and
  /// every value that a reverse sweep needs is saved.
  bool optimise = true;
  /// Keeps the function's order of operations and its scalar mathematics: no sum of its own is regrouped.
  bool exact_order = false;
  /// The order in which the compiler of the generated code evaluates a call's arguments: g++ starts from the last.
  bool arguments_right_to_left = false;
  /// Whether that compiler is this very run of Clang, so that types without names can be given one in its AST.
  bool compiled_in_place = true;
  /// The program is compiled with -fno-strict-aliasing.
  bool relaxed_aliasing = false;
  /// Derivatives throw at the first value of theirs that is NaN or infinite.
  bool check_finite = false;
  /// Remarks on each loop: what it saves, and whether it is fused and runs in lanes.
  bool explain = false;
  /// Writes the IR to standard error after each pass.
  bool print_ir = false;
};

}  // namespace ebb
