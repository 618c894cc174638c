#include "program_text.h"

namespace fuzz {

std::string Program::source() const {
  std::string text;
  for (std::size_t i = 0; i < marked.size(); ++i) {
    if (marked[i] == kOpen)
      i = marked.find(kBody, i);
    else if (marked.compare(i, 2, "/*") == 0)
      i = marked.find("*/", i) + 1;
    else if (marked[i] > kUses)
      text += marked[i];
  }
  return text;
}

}  // namespace fuzz
