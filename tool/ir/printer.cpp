#include "ir/printer.h"

#include "ir/text.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

namespace ebb::ir {
namespace {

using text::word_for;

std::string identifier_of(llvm::StringRef name) {
  std::string identifier;
  for (const char c : name) identifier += llvm::isAlnum(c) ? c : '_';
  return identifier;
}

class Printer {
 public:
  Printer(llvm::raw_ostream& out, llvm::ArrayRef<const Function*> functions) : out_(out), defined_(functions) {
    for (const Function* function : functions) name(functions_, function);
    for (const Function* function : functions)
      walk(function->body(), [&](const Op& op) {
        if (op.attributes.global != nullptr) name(globals_, op.attributes.global);
        if (op.attributes.callee != nullptr && !op.attributes.callee->intrinsic)
          name(functions_, version_of(op.attributes.callee));
      });
  }

  void run() {
    for (const auto& [global, symbol] : globals_) {
      out_ << "global @" << symbol << " size=" << global->size;
      flags(*global, text::global_flags());
      out_ << "\n";
    }
    for (const Function* function : llvm::drop_begin(llvm::make_first_range(functions_), defined_.size())) {
      header(*function);
      out_ << "\n";
    }
    for (const Function* function : defined_) {
      numbers_.clear();
      header(*function);
      block(function->body());
      out_ << "\n";
    }
  }

 private:
  // A call names the original of a function, of which a module has its own version.
  const Function* version_of(const Function* callee) const {
    const auto is_version = [&](const Function* other) { return callee->native && other->native == callee->native; };
    const auto* found = llvm::find_if(defined_, is_version);
    return found != defined_.end() ? *found : callee;
  }

  // Overloads and instances have one name, so later ones are numbered.
  template <class Symbols, class Named>
  void name(Symbols& symbols, const Named* symbol) {
    if (symbols.contains(symbol)) return;
    const std::string stem = identifier_of(llvm::StringRef(symbol->name).split('.').first);
    const unsigned earlier = stems_[stem]++;
    symbols[symbol] = earlier == 0 ? stem : stem + "." + std::to_string(earlier);
  }

  template <class Holder>
  void flags(const Holder& holder, llvm::ArrayRef<text::Flag<Holder>> all) {
    for (const auto& [word, member] : all)
      if (holder.*member) out_ << " " << word;
  }

  template <class Enum>
  void option(llvm::StringRef key, Enum value) {
    if (value != Enum{}) out_ << " " << key << "=" << word_for(value);
  }

  void string(llvm::StringRef value) {
    out_ << '"';
    llvm::printEscapedString(value, out_);
    out_ << '"';
  }

  void type(Type given) {
    out_ << (given.linear ? "linear " : "") << word_for(given.scalar);
    if (given.lanes != 0) out_ << "<" << unsigned{given.lanes} << ">";
  }

  void header(const Function& function) {
    out_ << "function @" << functions_[&function] << "(";
    llvm::interleaveComma(llvm::enumerate(function.parameters), out_, [&](const auto& parameter) {
      type(parameter.value());
      if (!function.native) return;
      const ParameterModRef& reach = function.native->parameters[parameter.index()];
      flags(reach, text::mod_ref_flags());
      option("handled", reach.handled);
    });
    out_ << ") -> (";
    llvm::interleaveComma(function.results, out_, [&](Type result) { type(result); });
    out_ << ")";
    flags(function, text::function_flags());
    if (const InlinedRule* rule = function.rule(); rule != nullptr && llvm::is_contained(defined_, rule->reverse))
      out_ << " rule=@" << functions_[rule->reverse];
    if (const Refusal* refusal = function.refusal()) {
      out_ << (refusal->at_run_time ? " throws=" : " refusal=");
      string(refusal->reason);
    }
    if (function.native) native(*function.native, function.tracked() != nullptr);
  }

  void native(const Native& described, bool is_tracked) {
    out_ << " " << word_for(described.origin) << (is_tracked ? " tracked" : "");
    flags(described, text::native_flags());
    flags(described.mathematics, text::mathematics_flags());
    option("inner", described.inner);
    if (described.mathematics.in_lanes.empty()) return;
    out_ << " in_lanes=";
    string(described.mathematics.in_lanes);
  }

  void block(const Block& printed) {
    out_ << " {";
    if (!printed.arguments.empty()) definitions(" ", printed.arguments, " ->");
    out_ << "\n";
    for (const Op* op : printed.ops) operation(*op);
    if (!printed.yields.empty()) {
      out_.indent(2 * (printed.depth + 1)) << "yield";
      uses(printed.yields);
      out_ << "\n";
    }
    out_.indent(2 * printed.depth) << "}";
  }

  void use(const Value* value) {
    if (value->is_constant()) return constant(*value);
    out_ << "%" << identifier_of(value->name) << (value->name.empty() ? "" : ".")
         << numbers_.try_emplace(value, numbers_.size()).first->second;
  }

  // An index and a double need no type.
  void constant(const Value& value) {
    llvm::SmallString<32> digits;
    if (!value.type.is_floating())
      value.bits.toString(digits, 10, value.type.is_signed());
    else if (value.as_float().isFinite())
      value.as_float().toString(digits);
    else
      digits = value.as_float().isNaN() ? "nan" : value.as_float().isNegative() ? "-inf" : "inf";
    const bool looks_whole = digits.find_first_of(".En") == llvm::StringRef::npos;
    out_ << digits << (value.type.is_floating() && looks_whole ? ".0" : "");
    if (value.type == kIndex || value.type == Scalar::F64) return;
    out_ << ":";
    type(value.type);
  }

  void uses(llvm::ArrayRef<Value*> values) {
    if (!values.empty()) out_ << " ";
    llvm::interleaveComma(values, out_, [&](const Value* value) { use(value); });
  }

  void definitions(llvm::StringRef before, llvm::ArrayRef<Value*> values, llvm::StringRef after) {
    out_ << before;
    llvm::interleaveComma(values, out_, [&](const Value* value) {
      use(value);
      out_ << ": ";
      type(value->type);
      if (value->extent != 0) out_ << " extent=" << value->extent;
    });
    out_ << after;
  }

  void immediate(const Immediate& given) {
    if (const auto* number = std::get_if<std::int64_t>(&given)) out_ << *number;
    if (const auto* kept = std::get_if<Kept>(&given)) out_ << word_for(*kept);
    if (const auto* typed = std::get_if<Type>(&given)) type(*typed);
    if (const auto* words = std::get_if<std::string>(&given)) string(*words);
    if (const auto* callee = std::get_if<const Function*>(&given)) intrinsic((*callee)->intrinsic);
  }

  void intrinsic(const Instance& instance) {
    out_ << "!" << instance.row().name;
    if (!instance.immediates.empty()) {
      out_ << "(";
      llvm::interleaveComma(instance.immediates, out_, [&](const Immediate& given) { immediate(given); });
      out_ << ")";
    }
    flags(instance, text::instance_flags());
  }

  void layout(const Layout& printed) {
    out_ << " layout=(" << printed.stride << (printed.holds_pointers ? " pointers" : "");
    for (const Layout::Run& run : printed.runs) {
      out_ << ", " << run.count << " ";
      type(run.type);
      out_ << " at " << run.offset;
    }
    out_ << ")";
  }

  void attributes(const Attributes& a) {
    if (a.callee != nullptr && a.callee->intrinsic) {
      out_ << " ";
      intrinsic(a.callee->intrinsic);
    } else if (a.callee != nullptr || a.global != nullptr) {
      out_ << " @" << (a.callee != nullptr ? functions_[version_of(a.callee)] : globals_[a.global]);
    }
    if (a.size != 0) out_ << " size=" << a.size;
    if (a.alignment != 0) out_ << " alignment=" << a.alignment;
    if (a.layout != nullptr) layout(*a.layout);
    if (!a.text.empty()) {
      out_ << " text=";
      string(a.text);
    }
    flags(a, text::attribute_flags());
    option("contraction", a.contraction);
    option("kept", a.kept);
  }

  void operation(const Op& op) {
    out_.indent(2 * (op.parent->depth + 1));
    if (!op.results.empty()) definitions("", op.results, " = ");
    out_ << name_of(op.kind);
    uses(op.operands);
    attributes(op.attributes);
    for (const Block* nested : op.blocks) block(*nested);
    out_ << "\n";
  }

  llvm::raw_ostream& out_;
  llvm::ArrayRef<const Function*> defined_;
  llvm::MapVector<const Function*, std::string> functions_;
  llvm::MapVector<const Global*, std::string> globals_;
  llvm::StringMap<unsigned> stems_;
  llvm::DenseMap<const Value*, unsigned> numbers_;
};

}  // namespace

void print(llvm::raw_ostream& out, llvm::ArrayRef<const Function*> functions) { Printer(out, functions).run(); }

}  // namespace ebb::ir
