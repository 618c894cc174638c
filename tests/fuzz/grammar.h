// The rules from which programs are drawn. README.md describes their notation.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace fuzz {

struct Production {
  unsigned weight = 0;
  bool nests = false;  ///< Not chosen once its rule is too deep, or the program too long.
  std::string text;
};

struct Rule {
  unsigned most_depth = 0;
  std::optional<std::string> replacement;  ///< What the shrinker may put in its place.
  std::vector<Production> productions;
};

using Grammar = std::map<std::string, Rule, std::less<>>;

/// The rules of every `.rules` file in the folder.
Grammar read_grammar(const std::filesystem::path& folder);

}  // namespace fuzz
