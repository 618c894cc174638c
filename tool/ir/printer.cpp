#include "ir/printer.h"

#include "llvm/ADT/SmallString.h"

namespace ebb::ir {
namespace {

class Printer {
 public:
  explicit Printer(llvm::raw_ostream& out) : out_(out) {}

  void block(const Block& block) {
    out_ << "{";
    if (!block.arguments.empty()) definitions(" ", block.arguments, " ->");
    out_ << "\n";
    for (const Op* op : block.ops) operation(*op);
    if (!block.yields.empty()) {
      out_.indent(2 * (block.depth + 1)) << "yield";
      uses(block.yields);
      out_ << "\n";
    }
    out_.indent(2 * block.depth) << "}";
  }

 private:
  void use(const Value* value) {
    if (!value->is_constant()) {
      out_ << "%" << value->name << numbers_.try_emplace(value, numbers_.size()).first->second;
    } else if (value->type.is_floating()) {
      llvm::SmallString<32> text;
      value->as_float().toString(text);
      out_ << text;
    } else {
      value->bits.print(out_, value->type.is_signed());
    }
  }

  void uses(llvm::ArrayRef<Value*> values) {
    if (!values.empty()) out_ << " ";
    llvm::interleaveComma(values, out_, [&](const Value* value) { use(value); });
  }

  void definitions(llvm::StringRef before, llvm::ArrayRef<Value*> values, llvm::StringRef after) {
    out_ << before;
    llvm::interleaveComma(values, out_, [&](const Value* value) {
      use(value);
      out_ << ": " << (value->type.linear ? "linear " : "") << value->type.spelling();
    });
    out_ << after;
  }

  void attributes(const Attributes& a) {
    if (a.callee != nullptr) out_ << " @" << a.callee->name;
    if (a.global != nullptr) out_ << " @" << a.global->name;
    if (a.size != 0) out_ << " size=" << a.size;
    if (!a.text.empty()) out_ << " \"" << a.text << "\"";
    const std::initializer_list<std::pair<bool, const char*>> flags = {{a.layout != nullptr, "typed"},
                                                                       {a.exact, "exact"},
                                                                       {a.punned, "punned"},
                                                                       {a.is_volatile, "volatile"},
                                                                       {a.tape, "tape"},
                                                                       {a.fused, "fused"},
                                                                       {a.start, "start"},
                                                                       {a.descending, "descending"},
                                                                       {a.persistent, "persistent"},
                                                                       {a.regroupable, "regroupable"},
                                                                       {a.as_written, "as_written"},
                                                                       {a.replayed, "replayed"},
                                                                       {a.shadow, "shadow"},
                                                                       {a.linearised, "linearised"},
                                                                       {a.team, "team"},
                                                                       {a.parallel, "parallel"},
                                                                       {a.checkpointed, "checkpointed"},
                                                                       {a.once, "once"}, {a.decides, "decides"},
                                                                       {a.kept != Kept::No, "kept"},
                                                                       {a.raw_bits, "raw_bits"}};
    for (const auto& [set, name] : flags)
      if (set) out_ << " " << name;
  }

  void operation(const Op& op) {
    out_.indent(2 * (op.parent->depth + 1));
    if (!op.results.empty()) definitions("", op.results, " = ");
    out_ << name_of(op.kind);
    uses(op.operands);
    attributes(op.attributes);
    for (const Block* nested : op.blocks) {
      out_ << " ";
      block(*nested);
    }
    out_ << "\n";
  }

  llvm::raw_ostream& out_;
  llvm::DenseMap<const Value*, unsigned> numbers_;
};

}  // namespace

void print(llvm::raw_ostream& out, const Function& function) {
  out << "function " << function.name << " ";
  if (function.has_body()) Printer(out).block(function.body());
  out << "\n";
}

}  // namespace ebb::ir
