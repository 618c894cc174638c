#include "shrink.h"

#include <algorithm>
#include <map>

namespace fuzz {
namespace {

// A compiler run costs about as much as this many small programs in it.
constexpr std::size_t kEditsAtOnce = 10;

/// A stretch of text between kOpen and kClose, both included.
struct Region {
  std::size_t begin;
  std::size_t end;
  std::string replacement;
  std::vector<std::size_t> children;
};

struct Edit {
  std::size_t begin;
  std::size_t end;
  std::string text;
  std::string key;  ///< Stays the same while other parts of the program change.

  std::size_t gain() const { return end - begin - text.size(); }
  bool overlaps(const Edit& other) const { return begin < other.end && other.begin < end; }
};

std::vector<Region> regions_of(const std::string& text) {
  std::vector<Region> regions;
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == kOpen) {
      if (!open.empty()) regions[open.back()].children.push_back(regions.size());
      open.push_back(regions.size());
      regions.push_back({i, i, text.substr(i + 1, text.find(kBody, i) - i - 1), {}});
    } else if (text[i] == kClose) {
      regions[open.back()].end = i + 1;
      open.pop_back();
    }
  }
  return regions;
}

// A statement may give way to all the statements in it, and an expression to any one operand.
std::vector<std::string> substitutes(const std::string& text, const std::vector<Region>& regions,
                                     const Region& region) {
  std::vector<std::string> found{region.replacement};
  std::string statements;
  for (const std::size_t index : region.children) {
    const Region& child = regions[index];
    if (child.replacement != region.replacement) continue;
    const std::string part = text.substr(child.begin, child.end - child.begin);
    if (region.replacement.empty())
      statements += part;
    else
      found.push_back(part);
  }
  if (!statements.empty()) found.push_back('{' + statements + '}');
  return found;
}

bool declares_what_it_uses(const std::string& text) {
  std::map<int, bool> is_declared;
  for (std::size_t i = 0; i < text.size(); ++i)
    if (text[i] == kDeclares || text[i] == kUses) is_declared[std::stoi(text.substr(i + 2, 8))] |= text[i] == kDeclares;
  return std::ranges::all_of(is_declared, [](const auto& name) { return name.second; });
}

/// The edits must not overlap.
Program edited(Program program, std::vector<Edit> edits) {
  std::ranges::sort(edits, std::greater(), &Edit::begin);
  for (const Edit& edit : edits) program.marked.replace(edit.begin, edit.end - edit.begin, edit.text);
  return program;
}

/// The most rewarding edits that have not been tried, none overlapping another.
std::vector<Edit> choose_edits(const Program& program, const std::set<std::string>& tried, std::size_t most) {
  const std::string& text = program.marked;
  const std::vector<Region> regions = regions_of(text);
  std::vector<Edit> all;
  std::map<std::string, unsigned> repeats;
  for (const Region& region : regions) {
    for (const std::string& substitute : substitutes(text, regions, region)) {
      // What follows the start of a large region changes often, and seldom makes it removable.
      std::string key = text.substr(region.begin, std::min<std::size_t>(region.end - region.begin, 40)) + '\n' +
                        substitute.substr(0, 40);
      key += std::to_string(repeats[key]++);
      if (!tried.contains(key)) all.push_back({region.begin, region.end, substitute, key});
    }
  }
  std::ranges::sort(all, std::greater(), [](const Edit& edit) { return std::pair(edit.gain(), edit.begin); });
  std::vector<Edit> chosen;
  for (const Edit& edit : all) {
    if (chosen.size() == most) break;
    if (std::ranges::none_of(chosen, [&](const Edit& other) { return edit.overlaps(other); }) &&
        declares_what_it_uses(edited(program, {edit}).marked))
      chosen.push_back(edit);
  }
  return chosen;
}

}  // namespace

// Each round tries some edits alone, and then as many together as still fail.
Fault shrink(Fault fault, Bench& bench, const Configuration& configuration) {
  const Outcome outcome = fault.verdict.outcome;
  // A fault of the compiler takes the whole batch with it.
  const bool compiles = outcome != Outcome::CompilerCrash && outcome != Outcome::CompileError;
  const auto try_all = [&](const std::vector<Program>& candidates) {
    const std::vector<Verdict> verdicts = bench.judge(candidates, configuration);
    std::vector<bool> fails;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      fails.push_back(verdicts[i].outcome == outcome);
      if (fails.back()) fault = {candidates[i], verdicts[i]};
    }
    return fails;
  };

  std::set<std::string> tried;
  while (true) {
    const Program start = fault.program;
    const std::vector<Edit> edits = choose_edits(start, tried, compiles ? kEditsAtOnce : 1);
    if (edits.empty()) return fault;
    std::vector<Program> alone(edits.size());
    std::ranges::transform(edits, alone.begin(), [&](const Edit& edit) { return edited(start, {edit}); });
    const std::vector<bool> fails = try_all(alone);

    std::vector<Edit> harmless;
    std::vector<Program> together;
    for (std::size_t i = 0; i < edits.size(); ++i) {
      if (!fails[i]) {
        tried.insert(edits[i].key);
        continue;
      }
      harmless.push_back(edits[i]);
      if (harmless.size() > 1) together.push_back(edited(start, harmless));
    }
    if (!together.empty()) try_all(together);
  }
}

}  // namespace fuzz
