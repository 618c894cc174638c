#include "opt/parser.h"

#include "ir/builder.h"
#include "ir/verifier.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "opt/tokens.h"

namespace ebb::opt {
namespace {

using namespace ir;

struct Definition {
  llvm::StringRef token;
  Type type;
  std::int64_t extent = 0;
};
using Definitions = llvm::SmallVector<Definition, 4>;

Types types_of(const Definitions& definitions) {
  return llvm::map_to_vector<4>(definitions, [](const Definition& each) { return each.type; });
}

InlinedRule rule_for_both_modes(const Function& wrapper) { return {&wrapper, &wrapper}; }

class Parser {
 public:
  Parser(Program& program, llvm::StringRef text) : program_(program), in_(text) {}

  llvm::Expected<Parsed> run() {
    for (in_.skip_lines(); !in_.peek().empty(); in_.skip_lines()) {
      if (in_.accept("global"))
        global();
      else if (in_.accept("request"))
        request();
      else
        function();
    }
    for (const auto& [symbol, named] : functions_)
      if (named->name.empty()) in_.fail("'" + symbol + "' is not declared");
    if (!in_.error().empty()) return llvm::createStringError(in_.error());
    for (const Function* defined : parsed_.functions)
      if (llvm::Error fault = verify(*defined)) return fault;
    transform::Request& asked = parsed_.request;
    if (parsed_.functions.empty()) return std::move(parsed_);
    if (asked.entry == nullptr) asked.entry = parsed_.functions.front();
    asked.name = asked.entry->name;
    asked.parameters.resize(asked.entry->parameters.size());
    return std::move(parsed_);
  }

 private:
  llvm::StringRef symbol() {
    if (!in_.peek().starts_with("@")) in_.fail("expected a symbol");
    return in_.take().substr(1);
  }

  // It may be declared later.
  Function& named_function() {
    Function*& named = functions_[symbol()];
    return *(named != nullptr ? named : named = &program_.add(Function{}));
  }

  Type type() {
    const bool is_linear = in_.accept("linear");
    Type parsed(in_.word<Scalar>("a type"), is_linear);
    if (!in_.accept("<")) return parsed;
    parsed.lanes = static_cast<std::uint8_t>(in_.number());
    in_.expect(">");
    return parsed;
  }

  void global() {
    Global parsed{symbol().str(), {}};
    if (in_.accept_key("size")) parsed.size = in_.number();
    while (in_.accept_flag(parsed, text::global_flags()) != nullptr) {
    }
    globals_[parsed.name] = program_.add(parsed);
  }

  void request() {
    transform::Request& asked = parsed_.request;
    asked.entry = &named_function();
    in_.expect("(");
    in_.list(")", [&] {
      Parameter& parameter = asked.parameters.emplace_back(Parameter{in_.word<Role>("a role")});
      while (in_.accept_flag(parameter, text::parameter_flags()) != nullptr) {
      }
    });
    for (bool more = true; more;) {
      if (in_.accept_key("width"))
        asked.form.width = in_.number();
      else if (in_.accept("traced"))
        asked.is_traced = true;
      else
        more = in_.accept_option("mode", asked.mode) || in_.accept_option("direction", asked.form.direction) ||
               in_.accept_flag(asked.form, text::form_flags()) != nullptr;
    }
  }

  void function() {
    in_.expect("function");
    const llvm::StringRef name = in_.peek().substr(1);
    Function& parsed = named_function();
    if (!std::exchange(parsed.name, name).empty()) in_.fail("'" + name + "' is declared twice");
    Native native;
    native.call = native.address = {static_cast<std::uint32_t>(functions_.size())};
    in_.expect("(");
    in_.list(")", [&] {
      parsed.parameters.push_back(type());
      ParameterModRef& reach = native.parameters.emplace_back();
      while (in_.accept_option("handled", reach.handled) || in_.accept_flag(reach, text::mod_ref_flags()) != nullptr) {
      }
    });
    in_.expect("->");
    in_.expect("(");
    in_.list(")", [&] { parsed.results.push_back(type()); });
    while (function_property(parsed)) {
    }
    if (const auto origin = in_.accept_word<Origin>()) {
      native.origin = *origin;
      while (native_property(parsed, native)) {
      }
      parsed.native = std::make_shared<Native>(std::move(native));
    }
    if (in_.accept("{")) body(parsed);
  }

  bool function_property(Function& parsed) {
    const bool at_run_time = in_.accept_key("throws");
    if (at_run_time || in_.accept_key("refusal"))
      parsed.treatment = Refusal{nullptr, in_.string(), at_run_time};
    else if (in_.accept_key("rule"))
      parsed.treatment = rule_for_both_modes(named_function());
    else
      return in_.accept_flag(parsed, text::function_flags()) != nullptr;
    return true;
  }

  bool native_property(Function& parsed, Native& native) {
    if (in_.accept("tracked"))
      parsed.treatment = TrackedRule{native.call, native.call};
    else if (in_.accept_key("in_lanes"))
      native.mathematics.in_lanes = program_.intern(in_.string());
    else
      return in_.accept_option("inner", native.inner) || in_.accept_flag(native, text::native_flags()) != nullptr ||
             in_.accept_flag(native.mathematics, text::mathematics_flags()) != nullptr;
    return true;
  }

  Definitions definitions(llvm::StringRef end) {
    Definitions all;
    if (!in_.peek().starts_with("%")) return all;
    in_.list(end, [&] {
      const llvm::StringRef token = in_.take();
      in_.expect(":");
      all.push_back({token, type()});
      if (in_.accept_key("extent")) all.back().extent = in_.number();
    });
    return all;
  }

  void define(const Definitions& all, llvm::ArrayRef<Value*> values) {
    for (const auto [definition, value] : llvm::zip_equal(all, values)) {
      const llvm::StringRef name = definition.token.substr(1).split('.').first;
      if (definition.token.contains('.') || !llvm::all_of(name, llvm::isDigit)) value->name = program_.intern(name);
      value->extent = definition.extent;
      values_[definition.token] = value;
    }
  }

  void body(Function& parsed) {
    values_.clear();
    const Definitions parameters = definitions("->");
    Builder builder(program_, types_of(parameters));
    define(parameters, builder.parameters());
    parsed.definition = builder.finish(statements(builder));
    parsed_.functions.push_back(&parsed);
  }

  // Up to the closing brace. Gives the yields.
  Values statements(Builder& b) {
    for (in_.skip_lines(); !in_.peek().empty() && in_.peek() != "}" && in_.peek() != "yield"; in_.skip_lines())
      operation(b);
    const Values yields = in_.accept("yield") ? operands(b) : Values();
    in_.skip_lines();
    in_.expect("}");
    return yields;
  }

  Values operands(Builder& b) {
    Values all;
    const llvm::StringRef first = in_.peek();
    const bool has_any =
        !first.empty() && (llvm::StringRef("%-0123456789").contains(first.front()) || first == "inf" || first == "nan");
    for (bool more = has_any; more; more = in_.accept(",")) all.push_back(operand(b));
    return all;
  }

  Value* operand(Builder& b) {
    const llvm::StringRef token = in_.take();
    if (Value* known = values_.lookup(token)) return known;
    const bool is_floating = token.find_first_of(".En") != llvm::StringRef::npos;
    const Type given = in_.accept(":") ? type() : is_floating ? Scalar::F64 : kIndex;
    llvm::APInt magnitude;
    if (given.is_floating()) {
      llvm::APFloat number(given.semantics());
      if (llvm::expectedToOptional(number.convertFromString(token, llvm::APFloat::rmNearestTiesToEven)))
        return program_.constant(given, number.bitcastToAPInt());
    } else if (!token.ltrim('-').getAsInteger(10, magnitude)) {
      magnitude = magnitude.zextOrTrunc(given.width());
      return program_.constant(given, token.starts_with("-") ? -magnitude : magnitude);
    }
    in_.fail("'" + token + "' is not a value");
    return b.index(0);
  }

  const Function* intrinsic(const Types& taken, const Types& given) {
    const auto is_named = [name = in_.take().substr(1)](const IntrinsicRow& row) { return row.name == name; };
    const auto* row = llvm::find_if(intrinsic_rows(), is_named);
    if (row == intrinsic_rows().end()) return in_.fail("there is no such intrinsic"), nullptr;
    Instance instance(static_cast<Intrinsic>(row - intrinsic_rows().begin()));
    if (in_.accept("(")) in_.list(")", [&] { instance.immediates.push_back(immediate(taken, given)); });
    while (in_.accept_flag(instance, text::instance_flags()) != nullptr) {
    }
    return program_.intrinsic(instance, taken, given);
  }

  Immediate immediate(const Types& taken, const Types& given) {
    const llvm::StringRef next = in_.peek();
    if (next.starts_with("\"")) return in_.string();
    if (next.starts_with("!")) return intrinsic(taken, given);
    if (const auto kept = in_.accept_word<Kept>()) return *kept;
    return !next.empty() && llvm::isAlpha(next.front()) ? Immediate(type()) : Immediate(in_.number());
  }

  const Layout* layout() {
    in_.expect("(");
    Layout parsed{in_.number(), {}, in_.accept("pointers")};
    while (in_.accept(",")) {
      Layout::Run& run = parsed.runs.emplace_back();
      run.count = in_.number();
      run.type = type();
      in_.expect("at");
      run.offset = in_.number();
    }
    in_.expect(")");
    return program_.add(std::move(parsed));
  }

  bool attribute(Kind kind, Attributes& a) {
    if (in_.accept_key("size"))
      a.size = in_.number();
    else if (in_.accept_key("alignment"))
      a.alignment = static_cast<unsigned>(in_.number());
    else if (in_.accept_key("layout"))
      a.layout = layout();
    else if (in_.accept_key("text"))
      a.text = program_.intern(in_.string());
    else if (const auto* flag = in_.accept_flag(a, text::attribute_flags()); flag == nullptr)
      return in_.accept_option("contraction", a.contraction) || in_.accept_option("kept", a.kept);
    else if (!text::takes(kind, *flag))
      in_.fail(name_of(kind) + " does not take '" + flag->word + "'");
    return true;
  }

  void operation(Builder& b) {
    const Definitions results = definitions("=");
    const Kind kind = in_.word<Kind>("an operation");
    const Values given = operands(b);
    Attributes attributes;
    if (in_.peek().starts_with("!"))
      attributes.callee = intrinsic(ir::types_of(given), types_of(results));
    else if (in_.peek().starts_with("@") && globals_.contains(in_.peek().substr(1)))
      attributes.global = globals_[symbol()];
    else if (in_.peek().starts_with("@"))
      attributes.callee = &named_function();
    while (attribute(kind, attributes)) {
    }
    llvm::SmallVector<Block*, 2> blocks;
    while (in_.accept("{")) {
      const Definitions arguments = definitions("->");
      define(arguments, b.open(types_of(arguments))->arguments);
      blocks.push_back(b.close(statements(b)));
    }
    if (attributes.callee == nullptr && llvm::is_contained({Kind::Call, Kind::Allocate, Kind::Free}, kind))
      in_.fail("expected a callee");
    if (in_.peek() != "}") in_.expect("\n");
    if (in_.error().empty()) define(results, b.append(kind, types_of(results), given, attributes, blocks)->results);
  }

  Program& program_;
  Tokens in_;
  Parsed parsed_;
  llvm::StringMap<Function*> functions_;
  llvm::StringMap<const Global*> globals_;
  llvm::StringMap<Value*> values_;
};

}  // namespace

llvm::Expected<Parsed> parse(Program& program, llvm::StringRef text) { return Parser(program, text).run(); }

}  // namespace ebb::opt
