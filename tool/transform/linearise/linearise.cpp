#include "transform/linearise/linearise.h"

#include "compatibility.h"
#include "transform/linearise/check_accesses.h"
#include "transform/linearise/guard_tangents.h"
#include "transform/linearise/linear_memory.h"
#include "transform/linearise/linear_pullback.h"
#include "transform/linearise/reloads.h"
#include "transform/ties/convergence.h"

namespace ebb::transform {
namespace {

using namespace ir;

class Versions {
 public:
  Versions(Module& module, const Facts& facts) : module_(module), facts_(facts) {}

  /// A tangent, or for a pointer its shadow.
  bool has_dual(const Value* value) const {
    return facts_.activity.is_active(value) || facts_.homes.has_shadow_pointer(value);
  }

  bool has_bounds(const Value* value) const { return transform::has_bounds(value, module_, facts_); }

  /// The types of all that goes with a value: its dual, and then its bounds.
  Types companions(const Value* value) const {
    if (!has_dual(value)) return {};
    return has_bounds(value) ? Types{kPointer, kIndex, kIndex} : Types{dual_type(value->type)};
  }

  /// The entry's are those that its callers pass, whether or not they are needed.
  Types parameter_companions(const Function& version, const Value* parameter) const {
    if (&version != &module_.entry()) return companions(parameter);
    if (module_.mode == Mode::Exported) return result_companions(version, parameter);
    const Parameter& given = module_.parameters[parameter->index];
    return given.is_counted ? Types{kPointer, kIndex, kIndex} : has_shadow(given.role) ? Types{kPointer} : Types{};
  }

  Types result_companions(const Function& version, const Value* result) const {
    if (&version != &module_.entry()) return companions(result);
    return result->type.is_floating() ? Types{result->type.tangent()} : Types{};
  }

  Function& of(const Function& version) {
    Function*& known = linearised_[&version];
    if (known != nullptr) return *known;
    known = &module_.program().add(Function{version.name, version.parameters, version.results, nullptr, nullptr});
    for (const Value* parameter : version.body().arguments)
      known->parameters.append(parameter_companions(version, parameter));
    for (const Value* result : version.body().yields) known->results.append(result_companions(version, result));
    order.emplace_back(&version, known);
    return *known;
  }

  /// The version that another file exports, in which every floating value has a tangent.
  const Function& imported(const Function& callee) {
    Function*& known = linearised_[&callee];
    if (known != nullptr) return *known;
    const std::string& name = callee.native->linker_name;
    known = &module_.program().add(Function{
        is_forward() ? exported_tangent(name) : name, callee.parameters, callee.results, nullptr, nullptr, {}, true});
    for (const Type type : callee.parameters)
      if (type.is_floating()) known->parameters.push_back(type.tangent());
    for (const Type type : callee.results)
      if (type.is_floating()) known->results.push_back(type.tangent());
    return *known;
  }

  /// The version that takes its own derivative, or notes how to.
  const Function& tracked(const Function& callee) {
    Function*& known = linearised_[&callee];
    if (known != nullptr) return *known;
    auto native = std::make_shared<Native>(*callee.native);
    native->call = is_forward() ? callee.tracked()->forward : callee.tracked()->reverse;
    native->parameters.resize(native->parameters.size() + 2);
    native->may_throw = true;
    const RuleBodies bodies = facts_.rules.lookup(&callee);
    known = &module_.program().add(Function{callee.name, callee.parameters, callee.results, nullptr, native,
                                            TrackedRule{.expansion = is_forward() ? bodies.push : bodies.record}});
    known->parameters.insert(known->parameters.end(), {kPointer, Scalar::U64});
    return *known;
  }

  /// What transposes a call to that version in a nested derivative. It takes the call's slots. Null in any other.
  const Function* nested_pullback(const Function& callee) {
    const Function* body = is_forward() ? nullptr : facts_.rules.lookup(&callee).pull;
    if (body == nullptr) return nullptr;
    Function*& known = linearised_[body];
    if (known != nullptr) return known;
    auto native = std::make_shared<Native>(Native{.parameters = std::vector<ParameterModRef>(1), .may_throw = true});
    return known = &module_.program().add(
               Function{callee.name, {kPointer}, {}, nullptr, native, TrackedRule{.expansion = body}});
  }

  bool is_forward() const { return module_.form.direction == Direction::Forward; }

  static Type dual_type(Type type) { return type.is_pointer() ? type : type.tangent(); }

  std::vector<std::pair<const Function*, Function*>> order;

 private:
  Module& module_;
  const Facts& facts_;
  llvm::DenseMap<const Function*, Function*> linearised_;
};

class Lineariser : public Cloner, private Duals {
 public:
  Lineariser(Builder& builder, Module& module, const Facts& facts, Versions& versions, bool optimise)
      : Cloner(builder),
        module_(module),
        facts_(facts),
        versions_(versions),
        optimise_(optimise),
        memory_(builder, module, facts, *this, *this),
        checker_(builder, module, facts, *this) {}

  std::shared_ptr<const Body> run(const Function& version) {
    const Block& body = version.body();
    llvm::ArrayRef<Value*> extra = b_.parameters().drop_front(body.arguments.size());
    for (auto [original, copy] : llvm::zip(body.arguments, b_.parameters())) {
      copy->extent = original->extent;
      const std::size_t count = versions_.parameter_companions(version, original).size();
      set_companions(original, extra.take_front(count));
      extra = extra.drop_front(count);
    }
    if (&version == &module_.entry()) memory_.open_sweep();
    Values results = block(body, b_.parameters().take_front(body.arguments.size()));
    if (&version == &module_.entry() && !b_.block().diverges()) memory_.close_sweep();
    for (const Value* result : body.yields)
      results.append(companions(result, versions_.result_companions(version, result)));
    return b_.finish(results);
  }

 private:
  Value* dual(const Value* value) override {
    if (const Op* offset = value->defined_by(Kind::Offset))
      return memory_.offset(dual(offset->operands[0]), (*this)[offset->operands[1]], offset->attributes.size);
    Value* known = duals_.lookup(value);
    return known != nullptr && b_.in_scope(known) ? known : b_.zero(Versions::dual_type(value->type));
  }

  void set_dual(const Value* value, Value* made) override {
    duals_[value] = made;
    if (made->name.empty() && !made->is_constant() && !value->name.empty())
      made->name = b_.program().intern("d_" + value->name.ltrim('_'));
  }

  Values block(const Block& source, llvm::ArrayRef<Value*> arguments = {}) {
    Values yields = clone_block(source, arguments);
    if (!b_.block().diverges()) memory_.end_lifetimes(source);
    return yields;
  }

  Values companions(const Value* value, const Types& types) {
    if (types.empty() || b_.block().diverges())
      return llvm::map_to_vector<4>(types, [&](Type type) { return b_.zero(type); });
    Values all{dual(value)};
    if (types.size() > 1) llvm::append_range(all, checker_.bounds(value));
    return all;
  }

  void set_companions(const Value* value, llvm::ArrayRef<Value*> given) {
    if (!given.empty()) set_dual(value, given[0]);
    if (given.size() > 1) checker_.set_bounds(value, {given[1], given[2]});
  }

  /// The values, then for each the companions that its counterpart in `model` has.
  Values with_duals(Values copies, llvm::ArrayRef<Value*> values, llvm::ArrayRef<Value*> model) {
    for (auto [value, counterpart] : llvm::zip_equal(values, model))
      copies.append(companions(value, versions_.companions(counterpart)));
    return copies;
  }

  /// The reverse of with_duals(). Gives what comes before the companions.
  llvm::ArrayRef<Value*> take_duals(llvm::ArrayRef<Value*> given, llvm::ArrayRef<Value*> values,
                                    llvm::ArrayRef<Value*> model) {
    for (auto [value, counterpart] : llvm::reverse(llvm::zip_equal(values, model))) {
      const std::size_t count = versions_.companions(counterpart).size();
      set_companions(value, given.take_back(count));
      given = given.drop_back(count);
    }
    return given;
  }

  void visit(const Op& op) override {
    if (is_primal_) return Cloner::visit(op);
    checker_.check(op);
    switch (op.kind) {
      case Kind::If: {
        const Values results =
            rebuild_branch(op, [&](const Block& arm) { return with_duals(block(arm), arm.yields, op.results); });
        return bind(op.results, take_duals(results, op.results, op.results));
      }
      case Kind::Loop:
      case Kind::For: {
        const Values initial = with_duals((*this)[op.initial()], op.initial(), op.carried());
        const Values results = rebuild_loop(op, initial, [&](llvm::ArrayRef<Value*> given) {
          return with_duals(block(op.body(), take_duals(given, op.carried(), op.carried())), op.next(), op.carried());
        });
        return bind(op.results, take_duals(results, op.results, op.carried()));
      }
      case Kind::OnUnwind: return copy_plainly(op);
      case Kind::Call: return call(op);
      case Kind::Custom: return custom(op);
      case Kind::Lost: return lost(op);
      case Kind::Detach:
        if (module_.form.is_nested && !op.attributes.of_rule) return Cloner::visit(op);
        return bind(op.result(), (*this)[op.operands[0]]);
      case Kind::Load: {
        Value* value = clone(op).front();
        bind(op.result(), value);
        memory_.load(op);
        // A snapshot is of raw bytes, which an outer derivative cannot follow.
        if (optimise_ && !versions_.is_forward() && (!module_.form.is_nested || facts_.availability.survives(op)))
          bind(op.result(), mark_reloadable(b_, op, *this, facts_.availability, module_.mode));
        return;
      }
      case Kind::Local:
      case Kind::Allocate: return bind(op.result(), memory_.allocate(op));
      case Kind::Contribute: return memory_.contribute(op);
      case Kind::Free:
      case Kind::Copy:
      case Kind::Fill: return memory_.write(op, [&] { Cloner::visit(op); });
      case Kind::Store: Cloner::visit(op); return memory_.store(op);
      default:
        Cloner::visit(op);
        if (op.is_pure() && !op.is(Kind::Offset) && versions_.has_dual(op.result()))
          set_dual(op.result(), arithmetic(op));
        if (op.is(Kind::Select) && versions_.has_bounds(op.result())) select_bounds(op);
    }
  }

  void select_bounds(const Op& op) {
    const AccessChecker::Bounds yes = checker_.bounds(op.operands[1]);
    const AccessChecker::Bounds no = checker_.bounds(op.operands[2]);
    Value* condition = (*this)[op.operands[0]];
    checker_.set_bounds(op.result(), {b_.select(condition, yes[0], no[0]), b_.select(condition, yes[1], no[1])});
  }

  void copy_plainly(const Op& op) {
    is_primal_ = true;
    Cloner::visit(op);
    is_primal_ = false;
  }

  Value* arithmetic(const Op& op) {
    const auto d = [&](unsigned i) { return dual(op.operands[i]); };
    const auto primal = [&](unsigned i) { return (*this)[op.operands[i]]; };
    const auto scale = [&](Value* tangent, Value* partial) { return b_.binary(Kind::Scale, tangent, partial); };
    switch (op.kind) {
      case Kind::Scale:
        return b_.add(op.attributes.of_inner ? scale_by_inner(d(0), primal(1)) : scale(d(0), primal(1)),
                      scale_by_inner(d(1), primal(0)));
      case Kind::Quotient:
        return b_.binary(Kind::Quotient, b_.sub(d(0), scale_by_inner(d(1), (*this)[op.result()])), primal(1));
      case Kind::Add:
      case Kind::Sub: return b_.binary(op.kind, d(0), d(1));
      case Kind::Neg: return b_.neg(d(0));
      case Kind::Cast: return b_.cast(d(0), op.result()->type.tangent());
      case Kind::Select: return b_.select(primal(0), d(1), d(2));
      case Kind::Mul: return b_.add(scale(d(0), primal(1)), scale(d(1), primal(0)));
      // d(a / b) = (da - (a / b) db) / b, which never squares b.
      case Kind::Div: return b_.binary(Kind::Quotient, b_.sub(d(0), scale(d(1), (*this)[op.result()])), primal(1));
      default: llvm::reportFatalInternalError("ebb: no derivative for an active " + name_of(op.kind));
    }
  }

  // Where a tangent or an adjoint of an inner derivative is zero, its partial derivative may be anything, and so may
  // the tangent of that. But a branch on the zero would lose a term of the next derivative, so a nested product stays
  // whole.
  Value* scale_by_inner(Value* tangent, Value* inner) {
    if (module_.form.is_nested) return b_.make(Kind::Scale, tangent->type, {tangent, inner}, {.of_inner = true});
    Value* counts = b_.compare(Kind::Ne, inner, b_.zero(inner->type));
    return b_.binary(Kind::Scale, only_where(b_, counts, tangent), inner);
  }

  void custom(const Op& op) {
    // An outer derivative applies the rule to the value too.
    if (module_.form.is_nested)
      copy_plainly(op);
    else
      bind(op.result(), (*this)[op.operands[0]]);
    if (!versions_.has_dual(op.result())) return;
    const Values tangents = llvm::map_to_vector<4>(llvm::drop_begin(op.operands), [&](const Value* input) {
      return versions_.has_dual(input) && !dual(input)->is_zero() ? dual(input) : nullptr;
    });
    set_dual(op.result(), linearise_custom(b_, op, *this, tangents, module_.form));
  }

  void lost(const Op& op) {
    module_.form.is_nested ? Cloner::visit(op) : bind(op.result(), (*this)[op.operands[0]]);
    if (versions_.has_dual(op.result()))
      set_dual(op.result(), linearise_lost(b_, op, (*this)[op.operands[1]], dual(op.operands[0]), dual(op.operands[2]),
                                           module_.form));
  }

  void call(const Op& op) {
    const Function& callee = *op.attributes.callee;
    const Function* version = callee.has_body() ? &module_.version(callee) : nullptr;
    if (version != nullptr && facts_.homes.is_active(*version)) {
      const Block& body = version->body();
      const Values results = b_.call(
          versions_.of(*version), with_duals((*this)[op.operands], op.operands, body.arguments), {.linearised = true});
      return bind(op.results, take_duals(results, op.results, body.yields));
    }
    if (op.calls(Intrinsic::Window)) return memory_.open_window(op);
    if (is_bilinear(op)) memory_.bilinear(op);
    if (is_bilinear(op) || !ir::is_opaque_call(op) || !facts_.homes.is_active(op)) return Cloner::visit(op);
    if (callee.tracked() != nullptr)
      return bind(op.results, memory_.tracked_call(op, versions_.tracked(callee), versions_.nested_pullback(callee)));
    Values operands = (*this)[op.operands];
    for (const Value* operand : op.operands)
      if (operand->type.is_floating()) operands.push_back(dual(operand));
    const Values results = b_.call(versions_.imported(callee), operands, {.linearised = true});
    bind(op.results, llvm::ArrayRef(results).take_front(op.results.size()));
    if (results.size() > op.results.size()) set_dual(op.result(), results.back());
  }

  Module& module_;
  const Facts& facts_;
  Versions& versions_;
  bool optimise_;
  bool is_primal_ = false;  ///< In a cleanup or a closure.
  LinearMemory memory_;
  AccessChecker checker_;
  llvm::DenseMap<const Value*, Value*> duals_;
};

}  // namespace

std::vector<Function*> linearise(Module& module, const Facts& facts, bool optimise) {
  Versions versions(module, facts);
  versions.of(module.entry());
  std::vector<Function*> functions;
  while (functions.size() < versions.order.size()) {
    const auto [version, linearised] = versions.order[functions.size()];
    Builder builder(module.program(), linearised->parameters);
    linearised->definition = Lineariser(builder, module, facts, versions, optimise).run(*version);
    functions.push_back(linearised);
  }
  return functions;
}

}  // namespace ebb::transform
