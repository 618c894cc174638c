#include "emit/intrinsics.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

namespace ebb::emit {
namespace {

using namespace ir;

constexpr std::array kSpellings{
    llvm::StringLiteral(""),
#define EBB_INTRINSIC(name, signature, traits, inner, spelling) llvm::StringLiteral(spelling),
#include "ir/intrinsics.def"
};

// No $ is left to be taken for an operand.
std::string literal_of(llvm::StringRef text) {
  std::string literal = "\"";
  for (const char c : text) literal += c == '$' ? "\\044" : c == '"' ? "\\\"" : std::string(1, c);
  return literal + "\"";
}

class Speller {
 public:
  Speller(const Function& function, llvm::ArrayRef<Value*> operands)
      : function_(function), operands_(operands.drop_back(function.intrinsic.on_inner_sweep ? 1 : 0)) {}

  std::string run() const {
    llvm::StringRef pattern = kSpellings[static_cast<std::size_t>(function_.intrinsic.id)];
    std::string code;
    if (function_.intrinsic.on_inner_sweep && pattern.consume_front("sweep."))
      code = llvm::formatv("as<Sweep>(${0})->", operands_.size());
    while (!pattern.empty()) {
      const auto filled = pattern.size() > 1 ? fill(pattern[0], pattern[1]) : std::nullopt;
      code += filled.value_or(pattern.take_front().str());
      pattern = pattern.drop_front(filled ? 2 : 1);
    }
    return function_.intrinsic.catches ? "catching([&] { return " + code + "; })" : code;
  }

 private:
  std::optional<std::string> fill(char sign, char what) const {
    if (sign == '#' && what == 'r') return function_.results.front().spelling().str();
    if ((sign == '$' || sign == '&') && what == '*') return all_operands(/*as_elements=*/sign == '&');
    if (!llvm::isDigit(what) || !llvm::is_contained({'#', '%', '@'}, sign)) return std::nullopt;
    std::string text = immediate(what - '0');
    if (sign == '@') text.replace(text.find("$0"), 2, "block");
    return sign == '%' ? literal_of(text) : text;
  }

  std::string all_operands(bool as_elements) const {
    std::vector<std::string> all;
    for (const auto [i, operand] : llvm::enumerate(operands_)) {
      all.push_back("$" + std::to_string(i));
      if (as_elements) all.back() = operand->is_zero() ? "nullptr" : "as<" + immediate(1) + ">(" + all.back() + ")";
    }
    return llvm::join(all, ", ");
  }

  std::string immediate(std::size_t i) const {
    const Immediate& given = function_.intrinsic.immediates[i];
    if (const auto* type = std::get_if<Type>(&given)) return type->spelling().str();
    if (const auto* number = std::get_if<std::int64_t>(&given)) return std::to_string(*number);
    if (const auto* kept = std::get_if<Kept>(&given)) return spell(*kept);
    if (const auto* callee = std::get_if<const Function*>(&given)) return spell(**callee, operands_);
    return std::get<std::string>(given);
  }

  const Function& function_;
  llvm::ArrayRef<Value*> operands_;
};

}  // namespace

std::string spell(const Function& intrinsic, llvm::ArrayRef<Value*> operands) {
  return Speller(intrinsic, operands).run();
}

std::string spell(Kept kept) {
  return std::string("Kept::") + (kept == Kept::Alive ? "Alive" : kept == Kept::State ? "State" : "Compared");
}

bool is_used_by_intrinsics(llvm::StringRef name) {
  static const llvm::StringSet<> names = [] {
    llvm::StringSet<> found;
    const auto is_word = [](char c) { return llvm::isAlnum(c) || c == '_'; };
    for (llvm::StringRef rest : kSpellings) {
      while (!rest.empty()) {
        const llvm::StringRef before = rest.take_until(is_word);
        const llvm::StringRef word = rest.drop_front(before.size()).take_while(is_word);
        // No variable can hide a member.
        if (before.empty() || !llvm::StringRef(".:>#").contains(before.back())) found.insert(word);
        rest = rest.drop_front(before.size() + word.size());
      }
    }
    return found;
  }();
  return names.contains(name);
}

}  // namespace ebb::emit
