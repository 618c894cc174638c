// Finds the files of one program that disagree on what they share. The linker would keep one of two definitions, and
// the derivative might be that of the other.
#pragma once

#include "frontend/linker.h"

namespace ebb::frontend {

/// Reports a declaration whose parameters or result are not passed as the other's are. Gives whether they agree.
bool check_signatures(const Linker& linker, Linked declared, Linked defined);

/// Reports each inline function that has been lowered, and each class whose fields have been used, that another open
/// file defines otherwise.
void report_clashes(const Linker& linker);

}  // namespace ebb::frontend
