// Writes one function: its blocks as C++ statements.
#include "analysis/loops/sums.h"
#include "analysis/loops/teams.h"
#include "emit/emitter.h"
#include "emit/expressions.h"
#include "emit/intrinsics.h"
#include "emit/parts.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ebb::emit {

using namespace ir;

class FunctionWriter {
 public:
  FunctionWriter(Emitter& emitter, const Function& function)
      : emitter_(emitter),
        function_(function),
        body_(emitter.body_of(function)),
        e_(body_, [this](const Op& op) { return pattern(op); }) {}

  std::string run() {
    const Names::Scope scope(emitter_.names_);
    std::vector<std::string> names{"sweep"};
    std::vector<std::string> conversions;
    for (const Value* parameter : body_.arguments) {
      const std::string name = e_.is_used(parameter) ? declare(parameter) : "";
      const bool converts = e_.type(parameter) != parameter->type.spelling();
      names.push_back(converts ? emitter_.names_.take(name + "_address") : name);
      if (converts)
        conversions.push_back(llvm::formatv("{0} {1} = as<{2}>({3});", e_.type(parameter), name,
                                            e_.pointee(parameter).spelling(), names.back()));
    }
    for (std::size_t i = 1; i < body_.yields.size(); ++i)
      names.push_back(emitter_.names_.take(name_for(body_.yields[i]) + "_out"));

    // The host compiler would inline a sweep into each of the operator's layers in turn, and optimise it every time.
    if (!function_.exported && emitter_.spaces_.empty() && contains(body_, [](const Op& op) { return op.is_loop(); }))
      line("[[gnu::noinline]]");
    open(emitter_.signature(function_, names));
    for (const std::string& conversion : conversions) line(conversion);
    statements(body_);
    for (std::size_t i = 1; i < body_.yields.size(); ++i)
      line(names[body_.arguments.size() + i] + " = " + e_.use_as(body_.yields[i], nullptr) + ";");
    if (!body_.yields.empty()) line("return " + e_.use_as(body_.yields.front(), nullptr) + ";");
    close();
    return std::move(text_);
  }

 private:
  static constexpr std::size_t kDeepestIndent = 32;

  void line(const llvm::Twine& code) {
    text_ += std::string(2 * std::min(indent_, kDeepestIndent), ' ') + code.str() + "\n";
  }

  void open(const llvm::Twine& head) {
    line(head + " {");
    ++indent_;
  }

  void close(const llvm::Twine& tail = "") {
    --indent_;
    line("}" + tail);
  }

  static std::string name_for(const Value* value) {
    llvm::StringRef name = value->name;
    if (const Op* load = value->defined_by(Kind::Load);
        load != nullptr && name.empty() && load->operands[0]->defined_by(Kind::Offset) != nullptr)
      name = load->operands[0]->name;
    if (!name.empty() && (!value->type.linear || name.starts_with("d_") || name == "seed")) return name.str();
    return value->type.linear         ? "d"
           : value->type.is_bool()    ? "test"
           : value->type.is_pointer() ? "p"
           : value->type.is_integer() ? "n"
                                      : "t";
  }

  std::string declare(const Value* value, llvm::StringRef name = {}) {
    e_.set_variable(value, emitter_.names_.take(name.empty() ? name_for(value) : name.str()));
    return e_.variable(value);
  }

  std::string pattern(const Op& op) {
    switch (op.kind) {
      case Kind::Copy: return "move_bytes($0, $1, $2)";
      case Kind::Fill: return "fill_bytes($0, $1, $2)";
      case Kind::Dismiss: return "$0.dismiss()";
      case Kind::TapeMark: return "sweep.mark()";
      case Kind::TapeRewind: return "sweep.rewind($0)";
      case Kind::ShadowAllocate: return "sweep.allocate_shadow($0)";
      case Kind::TapeAllocate: {
        const std::string alignment = op.attributes.alignment > 8 ? ", " + std::to_string(op.attributes.alignment) : "";
        const std::string call = "sweep.allocate($0" + alignment + ")";
        return op.attributes.kept == Kept::No ? call : kept(op, call, "$0");
      }
      case Kind::Allocate: return "as<char>(" + with_handler(op, *emitter_.native_text(op)) + ")";
      case Kind::Free: return *emitter_.native_text(op);
      case Kind::Address: {
        std::string text = *emitter_.native_text(op);
        return emitter_.is_address_of_copy(op)
                   ? text.replace(text.find("$0"), 2, emitter_.name_of(*op.attributes.callee))
                   : text;
      }
      case Kind::Call:
        if (types_of(op.results) != op.attributes.callee->results) return call_in_each_lane(op);
        return with_handler(op, emitter_.native_text(op) ? *emitter_.native_text(op) : generated_call(op));
      default: llvm::reportFatalInternalError("ebb: cannot write a " + name_of(op.kind) + " as C++");
    }
  }

  // Does with an exception from one of the program's calls what the source around it did. A device throws none.
  std::string with_handler(const Op& op, const std::string& call) const {
    const Function& callee = *op.attributes.callee;
    const bool is_bookkeeping =
        op.is(Kind::Call) && callee.native && callee.native->origin == Origin::Runtime && !callee.native->never_returns;
    if (!op.may_throw() || is_bookkeeping || op.attributes.reversing || !emitter_.spaces_.empty()) return call;
    const std::string closure = "[&] { return " + call + "; }";
    for (const Site* site = op.site; site != nullptr; site = site->caller) {
      if (site->on_throw == OnThrow::Terminate) return "terminating(" + closure + ")";
      if (site->on_throw == OnThrow::Hold && callee.exported) return "catching_other_file(" + closure + ")";
    }
    return call;
  }

  static std::string kept(const Op& op, const std::string& object, const std::string& bytes) {
    return llvm::formatv("Journal::of(sweep).keep({0}, {1}, {2})", object, bytes, spell(op.attributes.kept));
  }

  // The code of an operation, which a replay may have to skip.
  std::string performed(const Op& op, const std::string& code) const {
    const bool is_logged = !op.results.empty() && e_.is_used(op.result());
    if (!op.attributes.once) return code;
    return llvm::formatv("Journal::of(sweep).once([&] {{ {0}({1}); })", is_logged ? "return " : "static_cast<void>",
                         code);
  }

  std::string call_in_each_lane(const Op& op) {
    std::string call = *emitter_.native_text(op);
    llvm::replace(call, '$', '_');
    std::string parameters;
    std::string arguments;
    for (const auto [i, type] : llvm::enumerate(op.attributes.callee->parameters)) {
      parameters += llvm::formatv("{0}{1} _{2}", i == 0 ? "" : ", ", type.spelling(), i);
      arguments += ", $" + std::to_string(i);
    }
    return llvm::formatv("each_lane<{0}>([]({1}) {{ return {2}; }{3})", op.result()->type.spelling(), parameters, call,
                         arguments);
  }

  std::string generated_call(const Op& op) {
    std::vector<std::string> arguments;
    if (!op.attributes.callee->native) arguments.emplace_back("sweep");
    for (const auto [i, operand] : llvm::enumerate(op.operands)) {
      const bool converts = operand->type.is_pointer() && e_.type(operand) != "char*";
      arguments.push_back(converts ? "as<char>($" + std::to_string(i) + ")" : "$" + std::to_string(i));
    }
    llvm::append_range(arguments, outputs_);
    return emitter_.name_of(*op.attributes.callee) + "(" + llvm::join(arguments, ", ") + ")";
  }

  void comment(const Op& op) {
    if (op.is(Kind::Local) || op.is(Kind::Dismiss) || op.is(Kind::OnUnwind)) return;
    std::string description;
    for (const Site* site = op.site; site != nullptr && description.empty(); site = site->caller)
      description = emitter_.host_.describe(*site);
    if (!description.empty() && description != last_comment_) line("// " + (last_comment_ = description));
  }

  void statements(const Block& block) {
    const llvm::SaveAndRestore cut(may_cut_, may_cut_ && is_large(block));
    if (may_cut_) return in_parts(block);
    for (const Op* op : block.ops) statement(*op);
  }

  // What one part passes on to later ones is in a frame.
  void in_parts(const Block& block) {
    const Parts parts(block, e_);
    const llvm::SaveAndRestore framed(has_frame_, true);
    const std::string frame = emitter_.names_.take("frame");
    Names names(emitter_.host_.is_reserved);
    llvm::DenseMap<const Value*, std::string> members;
    // Otherwise Clang searches all the members for each question about aliasing.
    open("[[maybe_unused]] struct __attribute__((may_alias))");
    for (const Value* value : parts.passed_on()) {
      const std::string name = names.take(name_for(value));
      line(e_.type(value) + " " + name + ";");
      members[value] = (llvm::Twine(frame) + "." + name).str();
    }
    close(" " + frame + ";");
    for (const Op* op : block.ops)
      if (Parts::is_declared_first(*op)) local(*op);

    for (const Part& part : parts.all()) {
      std::optional<Names::Scope> scope;
      if (part.is_apart) {
        scope.emplace(emitter_.names_);
        open("[&]() __attribute__((noinline))");
      }
      Values passed;
      for (const Op* op : part.ops) {
        if (!Parts::is_declared_first(*op)) statement(*op);
        for (Value* result : op->results)
          if (members.contains(result)) line(members[passed.emplace_back(result)] + " = " + e_.use(result) + ";");
      }
      for (const Value* value : passed) e_.set_variable(value, members[value]);
      if (part.is_apart) close("();");
    }
  }

  // A closure may outlive a frame, and a loop is faster with copies that no store can change.
  void with_copies(const Op& op) {
    Expressions::Variables used;
    e_.find_variables(op, used);
    std::vector<std::pair<const Value*, std::string>> originals;
    for (const Value* value : used) {
      if (value->defined_by(Kind::Local) != nullptr) continue;
      originals.emplace_back(value, e_.variable(value));
      line("[[maybe_unused]] " + e_.type(value) + " " + declare(value) + " = " + originals.back().second + ";");
    }
    const llvm::SaveAndRestore framed(has_frame_, false);
    construct(op);
    for (const auto& [value, variable] : originals) e_.set_variable(value, variable);
  }

  void statement(const Op& op) {
    if (!op.results.empty() && e_.is_inline(op.result())) return;
    comment(op);
    const bool is_closure = op.is(Kind::OnUnwind) || op.attributes.team || op.attributes.checkpointed;
    has_frame_ && (is_closure || (op.is_loop() && !is_large(op.body()))) ? with_copies(op) : construct(op);
  }

  void construct(const Op& op) {
    switch (op.kind) {
      case Kind::Store:
      case Kind::Accumulate: return line(performed(op, e_.assignment(op)) + ";");
      case Kind::Local: return local(op);
      case Kind::If: return branch(op);
      case Kind::For: return op.attributes.team ? team(op) : counted(op);
      case Kind::Loop: return op.attributes.checkpointed ? chunks(op) : uncounted(op);
      case Kind::OnUnwind: return cleanup(op);
      default: return evaluation(op);
    }
  }

  void evaluation(const Op& op) {
    const auto extra = llvm::ArrayRef(op.results).drop_front(op.results.empty() ? 0 : 1);
    outputs_.clear();
    for (const Value* result : extra) {
      outputs_.push_back(emitter_.names_.take(name_for(result)));
      e_.set_variable(result, outputs_.back());
      line(result->type.spelling() + " " + outputs_.back() + ";");
    }
    const std::string code = performed(op, e_.definition(op));
    if (op.results.empty())
      line(code + ";");
    else if (!e_.is_used(op.result()))
      line("static_cast<void>(" + code + ");");
    else
      line((op.result()->type.is_pointer() ? "" : "const ") +
           (op.result()->type.lanes != 0 ? "auto" : e_.type(op.result())) + " " + declare(op.result()) + " = " + code +
           ";");
    for (const Value* result : extra) {
      if (e_.type(result) == result->type.spelling()) continue;
      const std::string given = e_.variable(result);
      line(llvm::formatv("{0} {1} = as<{2}>({3});", e_.type(result), declare(result), e_.pointee(result).spelling(),
                         given));
    }
  }

  void local(const Op& op) {
    const Type element = e_.pointee(op.result());
    const std::string alignment =
        op.attributes.alignment > element.size() ? llvm::formatv("alignas({0}) ", op.attributes.alignment).str() : "";
    line(llvm::formatv("{0}{1} {2}[{3}];", alignment, element.spelling(), declare(op.result()),
                       std::max<std::int64_t>(op.attributes.size / element.size(), 1)));
    if (op.attributes.kept != Kept::No)
      line(kept(op, e_.variable(op.result()), std::to_string(op.attributes.size)) + ";");
  }

  void assign(const Value* variable, const Value* value) {
    const Op* change = e_.is_inline(value) ? value->op : nullptr;
    const std::string name = e_.variable(variable);
    const std::string code = e_.use_as(value, variable);
    const bool is_update = change != nullptr && (change->is(Kind::Add) || change->is(Kind::Sub)) &&
                           change->operands[0] == variable && variable->type.size() >= 4 && variable->type.lanes == 0;
    if (is_update)
      line(name + (change->is(Kind::Add) ? " += " : " -= ") + e_.use(change->operands[1]) + ";");
    else if (code != name)
      line(name + " = " + code + ";");
  }

  void branch(const Op& op) {
    // An arm that only passes values on needs no block: they are what the results start as.
    const bool flips = op.blocks[0]->ops.empty();
    const Block& first = *op.blocks[flips ? 1 : 0];
    const Block& second = *op.blocks[flips ? 0 : 1];
    const std::string condition = flips ? e_.negation(op.operands[0]) : e_.use(op.operands[0]);
    for (auto [result, yield] : llvm::zip_equal(op.results, second.yields))
      line(e_.type(result) + " " + declare(result) + (second.ops.empty() ? " = " + e_.use_as(yield, result) : "{}") +
           ";");
    const auto arm = [&](const Block& block) {
      const Names::Scope scope(emitter_.names_);
      statements(block);
      if (!block.diverges())
        for (auto [result, yield] : llvm::zip_equal(op.results, block.yields)) assign(result, yield);
    };
    open("if (" + condition + ")");
    arm(first);
    if (!second.ops.empty()) {
      --indent_;
      open("} else");
      arm(second);
    }
    close();
  }

  void declare_carried(const Op& op) {
    for (auto [carried, initial, result] : llvm::zip_equal(op.carried(), op.initial(), op.results)) {
      const std::string code = e_.use_as(initial, carried);
      line((carried->type.lanes != 0 ? "auto" : e_.type(carried)) + " " +
           declare(carried, carried->name.empty() ? result->name : "") + " = " + code + ";");
      e_.set_variable(result, e_.variable(carried));
    }
  }

  // All take their next values at once, so one that a later one reads is set last.
  void advance(const Op& op) {
    std::vector<std::pair<const Value*, std::string>> postponed;
    for (const auto [i, carried, next] : llvm::enumerate(op.carried(), op.next())) {
      const bool is_read_later = next != carried && llvm::any_of(op.next().drop_front(i + 1), [&](const Value* later) {
                                   return e_.mentions(later, carried);
                                 });
      if (!is_read_later) {
        assign(carried, next);
        continue;
      }
      postponed.emplace_back(carried, emitter_.names_.take("next_" + e_.variable(carried)));
      line(e_.type(carried) + " " + postponed.back().second + " = " + e_.use_as(next, carried) + ";");
    }
    for (const auto& [carried, name] : postponed) line(e_.variable(carried) + " = " + name + ";");
  }

  void counted(const Op& op) {
    declare_carried(op);
    const Names::Scope scope(emitter_.names_);
    const std::string index = declare(op.loop_index(), op.loop_index()->name.empty() ? "i" : "");
    const std::string lower = e_.bound(op.operands[0]);
    const std::string upper = e_.bound(op.operands[1]);
    // g++ warns of a pragma on a loop that never repeats.
    if (op.attributes.as_written && !op.body().diverges()) line("EBB_AS_WRITTEN");
    open(op.attributes.descending
             ? llvm::formatv("for (long {0} = {2} - 1; {0} >= {1}; --{0})", index, lower, upper).str()
             : llvm::formatv("for (long {0} = {1}; {0} < {2}; ++{0})", index, lower, upper).str());
    statements(op.body());
    advance(op);
    close();
  }

  void uncounted(const Op& op) {
    declare_carried(op);
    const Names::Scope scope(emitter_.names_);
    const std::string again = emitter_.names_.take("again");
    open("for (bool " + again + " = true; " + again + ";)");
    statements(op.body());
    line(again + " = " + e_.use(op.body().yields.front()) + ";");
    advance(op);
    close();
  }

  // The closure that the runtime is handed has the carried values as its last parameters.
  void closure(const Op& loop, const std::string& call, const std::string& parameters,
               llvm::function_ref<void()> body) {
    std::string all = parameters;
    std::string passed;
    for (const Value* carried : loop.carried()) {
      all += llvm::formatv("{0}{1}& {2}", all.empty() ? "" : ", ", e_.type(carried), e_.variable(carried));
      passed += ", " + e_.variable(carried);
    }
    open(llvm::formatv("{0}[{1}]({2})", call, captures(loop), all));
    body();
    close(passed + ");");
  }

  void chunks(const Op& op) {
    declare_carried(op);
    const Names::Scope scope(emitter_.names_);
    const Value* steps = (*llvm::find_if(op.body().ops, [](const Op* first) {
                           return first->calls(Intrinsic::ChunkBegin);
                         }))->operands[0];
    closure(op, "Steps::at(" + e_.use(steps) + ").run(", "", [&] {
      const std::string again = emitter_.names_.take("again");
      statements(op.body());
      line("const bool " + again + " = " + e_.use(op.body().yields.front()) + ";");
      advance(op);
      line("return " + again + ";");
    });
  }

  // Each thread starts its sums from zero, so a loop that carries anything else runs its shares in turn.
  bool runs_on_threads(const Op& op) const {
    if (!op.attributes.parallel) return false;
    const analysis::Uses uses(op.body());
    return llvm::all_of(op.carried(), [&](const Value* carried) {
      return !carried->type.is_pointer() && analysis::is_running_sum(op, carried->index - 1, carried, uses);
    });
  }

  void team(const Op& op) {
    if (runs_on_threads(op)) return at_once(op);
    op.attributes.parallel || analysis::may_observe_thread(op) ? in_turn(op) : counted(op);
  }

  std::string bounds(const Op& op) { return e_.use(op.operands[0]) + ", " + e_.use(op.operands[1]); }

  void in_turn(const Op& op) {
    declare_carried(op);
    const Names::Scope scope(emitter_.names_);
    // What a parallel team holds is written for a thread's own sweep.
    open(llvm::formatv(
        op.attributes.parallel ? "Team::run_shares(sweep, {0}, Team::Order::{1}, "
                                 "[&]([[maybe_unused]] ThreadSweep& sweep, [[maybe_unused]] long {2})"
                               : "Team::run_in_turn({0}, Team::Order::{1}, [&]([[maybe_unused]] long {2})",
        bounds(op), op.attributes.descending ? "Descending" : "Ascending", declare(op.loop_index(), "share")));
    statements(op.body());
    advance(op);
    close(");");
  }

  void at_once(const Op& op) {
    declare_carried(op);
    const Names::Scope scope(emitter_.names_);
    const std::string parameters =
        "[[maybe_unused]] ThreadSweep& sweep, [[maybe_unused]] long " + declare(op.loop_index(), "share");
    closure(op, "Team::run(sweep, " + bounds(op) + ", ", parameters, [&] {
      statements(op.body());
      advance(op);
    });
  }

  // By value, but for arrays.
  std::string captures(const Op& op) const {
    llvm::SetVector<const Value*> arrays;
    for (Value* value : free_values(op.body()))
      if (root_of(value)->defined_by(Kind::Local) != nullptr) arrays.insert(root_of(value));
    std::string list = function_.native || op.attributes.parallel ? "=" : "=, &sweep";
    for (const Value* array : arrays) list += ", &" + e_.variable(array);
    return list;
  }

  void cleanup(const Op& op) {
    open("OnUnwind " + declare(op.result(), "cleanup") + "([" + captures(op) + "]");
    if (op.attributes.once && !function_.native) line("if (Journal::of(sweep).is_replaying()) return;");
    {
      const Names::Scope scope(emitter_.names_);
      statements(op.body());
    }
    close(");");
  }

  Emitter& emitter_;
  const Function& function_;
  const Block& body_;
  Expressions e_;
  std::string text_;
  std::string last_comment_;
  std::vector<std::string> outputs_;  ///< The variables for the further results of the call being written.
  std::size_t indent_ = 0;
  bool may_cut_ = true;     ///< All the blocks round this point are large.
  bool has_frame_ = false;  ///< A variable from outside may be in one.
};

std::string write_function(Emitter& emitter, const Function& function) {
  return FunctionWriter(emitter, function).run();
}

}  // namespace ebb::emit
