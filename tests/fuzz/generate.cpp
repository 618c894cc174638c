#include "generate.h"

#include <algorithm>
#include <random>
#include <stdexcept>
#include <string_view>

namespace fuzz {
namespace {

// Programs stop nesting after this many expansions. Short ones are cheap, and faults in them are not masked.
constexpr std::size_t kLeastBudget = 150, kBudgetSpread = 450;

/// Takes the word that the text starts with.
std::string take_word(std::string_view& text) {
  const std::string word(text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_")));
  text.remove_prefix(word.size());
  return word;
}

class Generator {
 public:
  Generator(const Grammar& grammar, std::uint64_t seed)
      : grammar_(grammar), engine_(seed), budget_(kLeastBudget + below(kBudgetSpread)) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }

  /// Fails if each production needs a pool that is empty.
  std::optional<std::string> expand_rule(const std::string& name) {
    const auto found = grammar_.find(name);
    if (found == grammar_.end()) throw std::runtime_error("there is no rule '" + name + "'");
    const Rule& rule = found->second;
    const bool may_nest = depths_[name]++ < rule.most_depth && expansions_ < budget_;
    ++expansions_;
    std::vector<const Production*> open;
    for (const Production& production : rule.productions)
      if (may_nest || !production.nests) open.insert(open.end(), production.weight, &production);

    std::optional<std::string> text;
    while (!text && !open.empty()) {
      const Production* chosen = open[below(open.size())];
      std::erase(open, chosen);
      Names names;
      text = expand(chosen->text, names);
    }
    --depths_[name];
    if (text && rule.replacement) return kOpen + *rule.replacement + kBody + *text + kClose;
    return text;
  }

 private:
  /// What #1 to #9 stand for in one production.
  using Names = std::map<char, std::string>;

  /// Something that is in scope. One with no text hides those before it in its pool.
  struct Entry {
    std::string pool;
    std::string text;
  };

  std::optional<std::string> expand(std::string_view pattern, Names& names) {
    const std::size_t before = entries_.size();
    std::vector<std::size_t> scopes;
    std::string text;
    while (!pattern.empty()) {
      const char first = pattern.front();
      pattern.remove_prefix(1);
      if (first == '{') scopes.push_back(entries_.size());
      if (first == '}') {
        entries_.resize(scopes.back());
        scopes.pop_back();
      }
      const std::optional<std::string> piece = expand_piece(first, pattern, names);
      if (!piece) {
        entries_.resize(before);
        return std::nullopt;
      }
      text += *piece;
    }
    return text;
  }

  std::optional<std::string> expand_piece(char first, std::string_view& rest, Names& names) {
    switch (first) {
      case '$': return expand_rule(take_word(rest));
      case '@': return pick(take_word(rest));
      case '#': return take_name(rest, names);
      case '`': {
        const std::string_view directive = rest.substr(0, rest.find('`'));
        rest.remove_prefix(directive.size() + 1);
        return obey(directive, names) ? std::optional<std::string>("") : std::nullopt;
      }
      default: return std::string(1, first);
    }
  }

  std::string take_name(std::string_view& rest, Names& names) {
    const auto [name, is_new] = names.try_emplace(rest.front());
    rest.remove_prefix(1);
    if (!is_new) return name->second;
    const std::string fresh = 'v' + std::to_string(++names_made_);
    name->second = kUses + fresh;
    return kDeclares + fresh;
  }

  // Recent entries are favoured, so that values flow from one statement to the next.
  std::optional<std::string> pick(const std::string& pool) {
    std::vector<std::string> visible;
    for (const Entry& entry : entries_) {
      if (entry.pool != pool) continue;
      if (entry.text.empty())
        visible.clear();
      else
        visible.push_back(entry.text);
    }
    if (visible.empty()) return std::nullopt;
    const std::size_t choices = below(2) == 0 ? visible.size() : std::min<std::size_t>(3, visible.size());
    Names names;
    return expand(visible[visible.size() - 1 - below(choices)], names);
  }

  // `1=pattern` binds a name, and `pool,pool pattern` adds to pools a pattern that is expanded at each use.
  bool obey(std::string_view directive, Names& names) {
    if (directive[1] == '=') {
      const std::optional<std::string> text = expand(directive.substr(2), names);
      if (text) names[directive[0]] = *text;
      return text.has_value();
    }
    std::vector<std::string> pools{take_word(directive)};
    while (directive.starts_with(',')) {
      directive.remove_prefix(1);
      pools.push_back(take_word(directive));
    }
    std::string text;
    if (!directive.empty()) directive.remove_prefix(1);
    while (!directive.empty()) {
      const char first = directive.front();
      directive.remove_prefix(1);
      text += first == '#' ? take_name(directive, names) : std::string(1, first);
    }
    for (const std::string& pool : pools) entries_.push_back({pool, text});
    return true;
  }

  const Grammar& grammar_;
  std::mt19937_64 engine_;
  std::size_t budget_;
  std::size_t expansions_ = 0;
  unsigned names_made_ = 0;
  std::map<std::string, unsigned> depths_;
  std::vector<Entry> entries_;
};

}  // namespace

Program generate(const Grammar& grammar, const std::string& start, const Check& check, std::uint64_t seed) {
  Generator generator(grammar, seed);
  Program program{seed, generator.below(5) == 0 && check.allows_float, static_cast<unsigned>(generator.below(256)),
                  &check, ""};
  const std::optional<std::string> text = generator.expand_rule(start);
  if (!text) throw std::runtime_error("the rule '" + start + "' needs a pool that is empty");
  program.marked = *text;
  return program;
}

}  // namespace fuzz
