#include "grammar.h"

#include <fstream>
#include <regex>
#include <stdexcept>

namespace fuzz {
namespace {

void read_rules(const std::filesystem::path& path, Grammar& grammar) {
  static const std::regex heading(R"((\w+)(?: depth (\d+))?( shrinks(?: to (.+))?)?)");
  static const std::regex production(R"(  (\d+)(\*?) *(.*))");
  std::ifstream file(path);
  Rule* rule = nullptr;
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line.starts_with("//")) continue;
    std::smatch match;
    if (std::regex_match(line, match, heading) && !grammar.contains(match.str(1))) {
      rule = &grammar[match[1]];
      if (match[2].matched) rule->most_depth = std::stoul(match[2]);
      if (match[3].matched) rule->replacement = match[4];
    } else if (rule != nullptr && std::regex_match(line, match, production)) {
      rule->productions.push_back({static_cast<unsigned>(std::stoul(match[1])), match.length(2) > 0, match[3]});
    } else if (rule != nullptr && !rule->productions.empty() && line.starts_with("    ")) {
      rule->productions.back().text += ' ' + line.substr(line.find_first_not_of(' '));
    } else {
      throw std::runtime_error(path.string() + ": not a new rule or a production: " + line);
    }
  }
}

}  // namespace

Grammar read_grammar(const std::filesystem::path& folder) {
  Grammar grammar;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    if (entry.path().extension() == ".rules") read_rules(entry.path(), grammar);
  return grammar;
}

}  // namespace fuzz
