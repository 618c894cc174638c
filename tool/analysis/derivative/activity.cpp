// Dependence is a graph over values, objects and opaque calls. Varied nodes are reached from an input, useful ones
// reach an output, and active ones are both. Integers are in the graph too, but only the bits of a floating value
// lead into them, so that rebuilding a value from its bits is caught.
#include "analysis/derivative/activity.h"

#include "llvm/Support/FormatVariadic.h"

namespace ebb::analysis {
namespace {

using ir::Kind;
using ir::Origin;

constexpr const char* kFromBits =
    "a value that is rebuilt from its bits has no derivative; use arithmetic, or give the function a "
    "'[[derivative_of]]' rule";
constexpr const char* kRefusedByRule =
    "the rule for '{0}' has no derivative with respect to a parameter that is active here; pass "
    "'ebb::without_derivative' of it";
constexpr const char* kOverwrittenByRule =
    "the rule for '{0}' ignores a parameter through which active memory could be overwritten; make the parameter "
    "const, or pass it a copy";
constexpr const char* kDetachedRange =
    "the rule for '{0}' finds derivatives by address, so it cannot take active memory for a constant; pass it a copy";
constexpr const char* kSentAsBytes =
    "'{0}' is handed active values as bytes, which carry no derivative; send them as MPI_DOUBLE or MPI_FLOAT";
constexpr const char* kUnmarked =
    "cannot differentiate functions that have not been marked '[[differentiable]]' and that are defined in other files";
constexpr const char* kFromStream =
    "'{0}' may give back the bytes of active values, which have lost their derivatives; keep the values in variables, "
    "or write 'ebb::without_derivative' of them";
constexpr const char* kUnknownLibrary =
    "'{0}' is a library function with no known derivative; give it a '[[derivative_of]]' rule, or, if it only logs or "
    "gives constants, call it from a '[[no_derivative]]' function";
constexpr const char* kMayCommunicate =
    "'{0}' is defined in another file, where it may compute with active values or exchange them with another MPI rank";

const ir::Function& function_of(const ir::Op& op, llvm::ArrayRef<ir::Function*> functions) {
  const ir::Block* block = op.parent;
  while (block->parent != nullptr) block = block->parent->parent;
  return **llvm::find_if(functions, [&](const ir::Function* function) { return &function->body() == block; });
}

}  // namespace

Activity::Activity(ir::Module& module, const PointsTo& points_to)
    : module_(module),
      points_to_(points_to),
      successors_(kFacets * points_to.all().size()),
      predecessors_(successors_.size()),
      hidden_state_(new_node()),
      unknown_reads_(new_node()),
      buffered_reads_(new_node()),
      streams_(new_node()),
      messages_(new_node()),
      behind_globals_(points_to.behind_visible_globals()),
      behind_statics_(points_to.behind_globals()),
      precedence_(module.entry()) {
  seed();
  link(hidden_state_, unknown_reads_);
  for (const ir::Function* function : module.functions())
    ir::walk_forward(function->body(), [&](const ir::Op& op) { visit(*(visited_ = &op)); });
  link_kept_objects();
  varied_ = reachable(sources_, successors_);
  varied_at_first_hand_ = throwers_.empty() ? varied_ : reachable(sources_, successors_, throwers_);
  useful_ = reachable(sinks_, predecessors_);
}

Activity::Node Activity::new_node() {
  successors_.emplace_back();
  predecessors_.emplace_back();
  return successors_.size() - 1;
}

Activity::Node Activity::node(const void* key) {
  const auto [entry, is_new] = nodes_.try_emplace(key, successors_.size());
  return is_new ? new_node() : entry->second;
}

void Activity::link(Node from, Node to) {
  successors_[from].push_back(to);
  predecessors_[to].push_back(from);
  const ObjectId object = to / kFacets;
  if (visited_ != nullptr && object < points_to_.all().size() && to == node(object, Facet::Stored))
    stores_[object].emplace_back(visited_, from);
}

void Activity::link(const ir::Value* from, Node to) {
  if (!from->is_constant() && !from->type.is_pointer() && !from->type.is_bool()) link(node(from), to);
}

Activity::Node Activity::suspect(const ir::Op& op, std::string reason, std::uint64_t declaration) {
  return suspects_.emplace_back(new_node(), &op, std::move(reason), declaration).node;
}

llvm::BitVector Activity::reachable(llvm::ArrayRef<Node> start, const std::vector<llvm::SmallVector<Node, 2>>& edges,
                                    llvm::ArrayRef<Node> barriers) const {
  llvm::BitVector seen(successors_.size());
  llvm::BitVector is_barrier(successors_.size());
  for (const Node barrier : barriers) is_barrier.set(barrier);
  std::vector<Node> pending = start.vec();
  while (!pending.empty()) {
    const Node next = pending.back();
    pending.pop_back();
    if (seen.test(next)) continue;
    seen.set(next);
    if (!is_barrier.test(next)) llvm::append_range(pending, edges[next]);
  }
  return seen;
}

void Activity::seed() {
  const bool is_exported = module_.mode == ir::Mode::Exported;
  for (const auto [id, object] : llvm::enumerate(points_to_.all())) {
    const Node floats = node(id, Facet::Floats);
    const Node stored = node(id, Facet::Stored);
    link(stored, floats);
    if (object.is_unbounded())
      for (const ObjectId other : {kPlain, kGlobals, kStatics, kForeign}) link(stored, node(other, Facet::Floats));
    const bool is_paired = object.role == ir::Role::Active || (id == kPlain && is_exported) ||
                           (object.is_unbounded() && id != kForeign && module_.has_regions);
    if (is_paired || object.role == ir::Role::Input) sources_.push_back(floats);
    if (is_paired || (object.is_unbounded() && is_exported)) {
      sinks_.push_back(floats);
      outputs_.push_back(stored);
    }
  }
  const ir::Block& body = module_.entry().body();
  for (const auto [i, parameter] : llvm::enumerate(body.arguments)) {
    if (is_exported && parameter->type.is_floating()) sources_.push_back(node(parameter));
    // What it allocates and hands back, as in a vector that it returns, is an output too.
    if (is_exported && parameter->type.is_pointer())
      for (const ObjectId part : points_to_.closure(points_to_.targets(parameter)).attached)
        outputs_.push_back(node(part, Facet::Stored));
    if (is_exported || module_.parameters[i].role != ir::Role::Result) continue;
    for (const ObjectId part : points_to_.closure(points_to_.targets(parameter)).attached) {
      sinks_.push_back(node(part, Facet::Floats));
      outputs_.push_back(sinks_.back());
    }
  }
  for (const ir::Value* result : body.yields) {
    if (!result->type.is_floating()) continue;
    sinks_.push_back(new_node());
    outputs_.push_back(sinks_.back());
    link(result, sinks_.back());
  }
}

void Activity::visit(const ir::Op& op) {
  ir::for_each_passed(module_, op, [&](const ir::Value* from, const ir::Value* to) { link(from, node(to)); });
  switch (op.kind) {
    case Kind::Cast:
      // A conversion between floating and integer values carries no derivative.
      if (op.operands[0]->type.is_floating() != op.result()->type.is_floating()) break;
      [[fallthrough]];
    case Kind::Add:
    case Kind::Sub:
    case Kind::Mul:
    case Kind::Div:
    case Kind::Lost:
    case Kind::Scale:
    case Kind::Quotient:
    case Kind::Rem:
    case Kind::Neg:
    case Kind::And:
    case Kind::Or:
    case Kind::Xor:
    case Kind::Shl:
    case Kind::Shr:
    case Kind::Not:
      for (const ir::Value* operand : op.operands) link(operand, node(op.result()));
      break;
    case Kind::Bitcast: {
      const Node result = op.result()->type.is_floating() ? suspect(op, kFromBits) : new_node();
      link(op.operands[0], result);
      link(result, node(op.result()));
      break;
    }
    case Kind::Load: return visit_load(op);
    case Kind::Store: return visit_store(op);
    case Kind::Contribute:
      return link(op.operands[1], node(points_to_.objects(op.operands[0]).find_first(), Facet::Stored));
    case Kind::Copy: return visit_copy(op);
    case Kind::Custom: return visit_custom(op);
    case Kind::Call:
      if (op.attributes.callee->rule() != nullptr) {
        visit_scalar_rule(op);
      } else if (is_tracked_call(op)) {
        visit_tracked(op);
      } else if (is_opaque_call(op)) {
        visit_opaque(op);
      }
      break;
    default: break;
  }
}

// What is written through a Detach is, as a rule, read through one too.
void Activity::write(Node from, const Targets& to) {
  for (const ObjectId object : to.attached) link(from, node(object, Facet::Stored));
  if (to.detached.empty()) return;
  link(from, detached_writes_.emplace_back(new_node()));
  for (const ObjectId object : to.detached) link(detached_writes_.back(), node(object, Facet::Stored));
}

void Activity::read(const ir::Op& op, const Targets& from, Node to) {
  for (const ObjectId object : from.attached) link(node(object, Facet::Floats), to);
  if (from.attached.test(kGlobals)) link(unknown_reads_, to);
  if (from.attached.test(kPlain)) link(buffered_reads_, to);
  if (from.attached.empty() || from.detached.empty()) return;
  // One piece of code cannot both keep and drop the derivative.
  const Node mixed =
      suspect(op,
              "this reads memory that has a derivative on some paths and is marked to have none on others; "
              "apply 'ebb::without_derivative' to the values in place of the pointer");
  for (const ObjectId object : from.detached) link(node(object, Facet::Floats), mixed);
  link(mixed, to);
}

void Activity::visit_load(const ir::Op& op) {
  const ir::Type type = op.result()->type;
  if (type.is_pointer() || type.is_bool()) return;
  const Targets& from = points_to_.targets(op.operands[0]);
  const Node result = node(op.result());
  if (type.is_floating() || op.attributes.raw_bits) read(op, from, result);
  if (type.is_integer())
    for (const ObjectId object : from.attached) link(node(object, Facet::Bits), result);
  // Through a cast pointer or a union, the memory may have been written as an integer.
  if (type.is_floating() && op.attributes.punned) {
    const Node rebuilt = suspect(op, kFromBits);
    for (const ObjectId object : from.attached) link(node(object, Facet::Bits), rebuilt);
    link(rebuilt, result);
  }
}

void Activity::visit_store(const ir::Op& op) {
  const ir::Value* value = op.operands[1];
  const Node rebuilt = op.attributes.raw_bits ? suspect(op, kFromBits) : 0;
  if (op.attributes.raw_bits) link(value, rebuilt);
  const Targets& to = points_to_.targets(op.operands[0]);
  if (value->type.is_floating() && !value->is_constant())
    write(node(value), op.attributes.detached ? Targets{{}, to.all()} : to);
  for (const ObjectId object : points_to_.objects(op.operands[0])) {
    if (!value->type.is_floating()) link(value, node(object, Facet::Bits));
    if (op.attributes.raw_bits) link(rebuilt, node(object, Facet::Stored));
  }
}

void Activity::visit_copy(const ir::Op& op) {
  const Targets& from = points_to_.targets(op.operands[1]);
  const Node floats = new_node();
  const Node bits = new_node();
  const bool is_untyped = op.attributes.layout == nullptr;
  if (is_untyped || !op.attributes.layout->runs.empty()) read(op, from, floats);
  for (const ObjectId object : from.attached) link(node(object, Facet::Bits), bits);
  write(floats, points_to_.targets(op.operands[0]));
  // Bytes of no known type may land in a floating value.
  const Node rebuilt = is_untyped ? suspect(op, kFromBits) : new_node();
  if (is_untyped) link(bits, rebuilt);
  for (const ObjectId object : points_to_.objects(op.operands[0])) {
    link(bits, node(object, Facet::Bits));
    if (!is_untyped) continue;
    link(rebuilt, node(object, Facet::Stored));
    link(floats, node(object, op.attributes.raw_bits ? Facet::Bits : Facet::Bytes));
  }
}

void Activity::visit_custom(const ir::Op& op) {
  for (const auto [i, input] : llvm::enumerate(op.operands)) {
    if (i == 0) continue;
    Node to = node(op.result());
    if ((op.attributes.size >> i & 1) != 0) {
      const Node result = std::exchange(to, suspect(op, llvm::formatv(kRefusedByRule, op.attributes.text)));
      link(to, result);
    }
    link(input, to);
  }
}

void Activity::visit_scalar_rule(const ir::Op& call) {
  const ir::Function& callee = *call.attributes.callee;
  for (const auto [i, operand, reach] : llvm::enumerate(call.operands, callee.native->parameters)) {
    if (operand->type.is_floating()) link(operand, node(call.result()));
    if (!reach.writes_floats) continue;
    const Node overwritten = suspect(call, llvm::formatv(kOverwrittenByRule, callee.name));
    for (const ObjectId object : points_to_.reached(call, i).all()) {
      link(node(object, Facet::Floats), overwritten);
      link(overwritten, node(object, Facet::Stored));
    }
  }
}

void Activity::visit_tracked(const ir::Op& call) {
  const ir::Function& callee = *call.attributes.callee;
  if (callee.native->lends_elements) return;
  const Node self = node(&call);
  // Each rank must take its part in the derivative of a message, whatever it does with the values itself.
  if (callee.native->sends || callee.native->receives) {
    sources_.push_back(self);
    sinks_.push_back(self);
    outputs_.push_back(self);
  }
  if (callee.native->awaits_receiver) link(self, messages_);
  const auto error = [&](const char* reason) {
    const bool is_message = reason == kRefusedByRule && callee.native->sends;
    const Node made = suspect(call, llvm::formatv(is_message ? kSentAsBytes : reason, callee.name));
    link(made, self);
    return made;
  };
  const auto link_floats = [&](const Objects& objects, Node to) {
    for (const ObjectId object : objects) link(node(object, Facet::Floats), to);
  };
  for (const auto [i, reach] : llvm::enumerate(callee.native->parameters)) {
    const Node to = reach.refused ? error(kRefusedByRule) : self;
    if (call.operands[i]->type.is_floating() && !reach.ignored) link(call.operands[i], to);
    const Targets reached = points_to_.reached(call, i);
    if (reach.reads_floats && !reach.constructs && !reach.ignored) read(call, reached, to);
    if (reach.declared && !reached.detached.empty()) link_floats(reached.detached, error(kDetachedRange));
    if (!reach.writes_floats) continue;
    // Even a constant that is written over an active value changes the derivative. A new whole value has no past.
    if (!reach.constructs || !reach.only_wholes)
      link_floats(reached.all(), reach.ignored ? error(kOverwrittenByRule) : to);
    write(self, reached);
  }
  for (const ir::Value* result : call.results)
    if (result->type.is_floating()) link(self, node(result));
}

Activity::Node Activity::node_of_call(const ir::Op& call) {
  const ir::Function& callee = *call.attributes.callee;
  if (callee.refusal() != nullptr)
    return callee.refusal()->at_run_time ? throwers_.emplace_back(node(&call))
                                         : suspect(call, callee.refusal()->reason);
  switch (origin_of(callee)) {
    case Origin::Exported: return node(&call);
    case Origin::Unseen:
      if (callee.native->in_library) break;
      return suspect(call,
                     llvm::formatv(false, callee.native->may_communicate ? kMayCommunicate : kUnmarked, callee.name),
                     callee.native->declaration);
    case Origin::NoDerivative:
      return suspect(call, "'" + callee.name +
                               "' is marked '[[no_derivative]]', but could overwrite the active memory that "
                               "it is handed; make the parameter const, or pass it a copy");
    default: break;
  }
  return suspect(call, llvm::formatv(kUnknownLibrary, callee.name));
}

// The bits of a floating value may leave as an integer or as bytes, and come back as either.
void Activity::visit_bytes(const ir::Op& call, Node bytes) {
  const ir::Function& callee = *call.attributes.callee;
  const ir::Native& native = *callee.native;
  for (const auto [i, operand, reach] : llvm::enumerate(call.operands, native.parameters)) {
    if (operand->type.is_integer() && !reach.ignored) link(operand, bytes);
    if (!reach.as_bytes && !reach.is_text) continue;
    const Targets& handed = points_to_.targets(operand);
    for (const ObjectId object : reach.ignored ? Objects() : handed.attached) {
      for (const Facet facet : {Facet::Bits, Facet::Bytes}) link(node(object, facet), bytes);
      if (reach.as_bytes && reach.reads_floats && !reach.writes) link(node(object, Facet::Floats), bytes);
    }
    if (!reach.writes) continue;
    for (const ObjectId object : handed.all()) link(bytes, node(object, Facet::Bits));
    if (!reach.as_bytes || !reach.writes_floats || origin_of(callee) != Origin::Summarised) continue;
    const Node rebuilt = suspect(call, llvm::formatv(kFromStream, callee.name));
    link(bytes, rebuilt);
    for (const ObjectId object : handed.all()) link(rebuilt, node(object, Facet::Stored));
  }
  const auto is_text = [](const ir::ParameterModRef& reach) { return reach.is_text; };
  if (!native.is_stream) return;
  for (const ir::Value* result : call.results)
    if (result->type.is_integer() && result->type.size() <= ir::kInt.size()) link(bytes, node(result));
  if (native.never_returns || llvm::none_of(native.parameters, is_text)) return;
  // A string keeps its characters in memory of its own.
  for (const Facet facet : {Facet::Bits, Facet::Bytes}) link(node(kForeign, facet), bytes);
  link(bytes, node(kForeign, Facet::Bits));
}

void Activity::visit_opaque(const ir::Op& call) {
  const ir::Function& callee = *call.attributes.callee;
  const Origin origin = origin_of(callee);
  const bool carries = origin != Origin::NoDerivative;
  // This comes first, as an operation is reported with the first of its reasons.
  if (origin == Origin::Summarised && !callee.native->pure)
    visit_bytes(call, callee.native->is_stream ? streams_ : new_node());
  const Node self = node_of_call(call);
  if (callee.native->sends) sinks_.push_back(self);
  if (callee.native->receives) sources_.push_back(self);
  for (const auto [i, reach] : llvm::enumerate(callee.native->parameters)) {
    if (carries && call.operands[i]->type.is_floating() && !reach.ignored) link(call.operands[i], self);
    const Targets reached = points_to_.reached(call, i);
    // Even a constant that is written over an active value changes the derivative.
    const bool overwrites = reach.writes_floats && !reach.constructs;
    if (overwrites || (carries && reach.reads_floats && !reach.constructs && !reach.ignored))
      for (const ObjectId object : overwrites ? reached.all() : reached.attached) hand(call, object, overwrites, self);
    if (overwrites || (carries && reach.writes_floats))
      for (const ObjectId object : reached.all()) link(self, node(object, Facet::Stored));
  }
  if (!carries) return;
  for (const ir::Value* result : call.results)
    if (result->type.is_floating()) link(self, node(result));
  if (callee.native->pure || origin == Origin::Summarised) return;

  visit_bytes(call, self);
  for (const ObjectId object : {kPlain, kGlobals})
    link(node(object, origin == Origin::Exported ? Facet::Floats : Facet::Stored), self);
  const bool finds_statics = callee.refusal() != nullptr || origin == Origin::Exported;
  if (finds_statics) link(node(kStatics, Facet::Stored), self);
  for (const ObjectId object : finds_statics ? behind_statics_ : behind_globals_) {
    link(node(object, Facet::Floats), self);
    link(self, node(object, Facet::Stored));
  }
  if (origin == Origin::Exported)
    link(self, node(kGlobals, Facet::Stored));
  else
    visit_unmarked(call, self);
  if (callee.native->may_communicate) visit_communicating(call, self);
}

// It may send whatever it can reach. Its own sweeps, if it has any, know whether it does, and what it receives.
void Activity::visit_communicating(const ir::Op& call, Node self) {
  const ir::Function& callee = *call.attributes.callee;
  sinks_.push_back(self);
  if (origin_of(callee) == Origin::Exported) return sources_.push_back(self);
  if (callee.refusal() != nullptr && callee.refusal()->at_run_time) return;
  // A sender that is as hidden as this is refused itself.
  const Node received = node_of_call(call);
  link(messages_, received);
  for (const ir::Value* result : call.results)
    if (result->type.is_floating()) link(received, node(result));
  for (const auto [i, reach] : llvm::enumerate(callee.native->parameters))
    if (reach.writes_floats)
      for (const ObjectId object : points_to_.reached(call, i).all()) link(received, node(object, Facet::Stored));
}

void Activity::visit_unmarked(const ir::Op& call, Node self) {
  const ir::Function& callee = *call.attributes.callee;
  unmarked_calls_.emplace_back(&call, self);
  if (callee.refusal() != nullptr) link(self, node(kStatics, Facet::Floats));
  link(self, hidden_state_);
  link(hidden_state_, self);
  if (callee.native->holds_buffers) visit_buffer_holder(call, self);
  if (callee.refusal() != nullptr && callee.refusal()->at_run_time) return link(self, node(kGlobals, Facet::Floats));
  // It may also overwrite a global that holds an active value.
  const Node overwritten = node_of_call(call);
  link(node(kGlobals, Facet::Stored), overwritten);
  link(overwritten, node(kGlobals, Facet::Floats));
}

// The caller may have lent it the memory of any argument. That of an active one is looked for only behind a handle.
void Activity::visit_buffer_holder(const ir::Op& call, Node self) {
  link(self, buffered_reads_);
  const auto is_handle = [](const ir::ParameterModRef& reach) { return reach.is_handle; };
  if (llvm::none_of(call.attributes.callee->native->parameters, is_handle)) return;
  for (const auto [id, object] : llvm::enumerate(points_to_.all()))
    if (object.role == ir::Role::Active) link(node(id, Facet::Floats), self);
}

void Activity::hand(const ir::Op& call, ObjectId object, bool writable, Node self) {
  const ir::Function& callee = *call.attributes.callee;
  const ir::Op* allocation = points_to_[object].allocation;
  if (callee.refusal() != nullptr || origin_of(callee) != Origin::Unseen || callee.native->pure ||
      allocation == nullptr || !precedence_.makes_one_at_a_time(*allocation))
    return link(node(object, Facet::Floats), self);
  kept_[object] |= writable;
  // It may leave the pointer in a global.
  const Node leaked = node_of_call(call);
  link(node(object, Facet::Floats), leaked);
  link(leaked, unknown_reads_);
}

void Activity::link_kept_objects() {
  visited_ = nullptr;
  for (const auto [object, writable] : kept_)
    if (writable) link(hidden_state_, node(object, Facet::Stored));
  for (const ObjectId object : llvm::make_first_range(kept_))
    for (const auto [store, stored] : stores_[object])
      for (const auto [call, self] : unmarked_calls_)
        if (precedence_.may_come_between(*points_to_[object].allocation, *store, *call)) link(stored, self);
}

bool Activity::is_active_node(const void* key) const {
  const auto found = nodes_.find(key);
  return found != nodes_.end() && varied_.test(found->second) && useful_.test(found->second);
}

bool Activity::is_varied(const ir::Value* value) const {
  const auto found = nodes_.find(value);
  return value->type.is_floating() && found != nodes_.end() && varied_.test(found->second);
}

bool Activity::is_active(ObjectId object) const {
  const auto holds = [&](ObjectId id) {
    return varied_.test(node(id, Facet::Floats)) && useful_.test(node(id, Facet::Floats));
  };
  return holds(object) ||
         (points_to_[object].is_unbounded() && llvm::any_of(std::array{kPlain, kGlobals, kStatics, kForeign}, holds));
}

bool Activity::is_any_active(const Objects& objects) const {
  for (const ObjectId object : objects)
    if (is_active(object)) return true;
  return false;
}

bool Activity::has_dependent_output() const {
  const llvm::BitVector varied = reachable(sources_, successors_, detached_writes_);
  return llvm::any_of(outputs_, [&](Node output) { return varied.test(output); });
}

std::vector<Problem> Activity::problems() const {
  const std::vector<ir::Function*> functions = module_.functions();
  llvm::DenseMap<const ir::Function*, const ir::Op*> first_call;
  for (const ir::Function* function : functions)
    ir::walk_forward(function->body(), [&](const ir::Op& op) {
      if (ir::calls_body(op)) first_call.try_emplace(&module_.version(*op.attributes.callee), &op);
    });

  const llvm::BitVector useful = reachable(sinks_, predecessors_, throwers_);
  std::vector<Problem> found;
  for (const Suspect& suspect : suspects_) {
    if (!varied_at_first_hand_.test(suspect.node) || !useful.test(suspect.node)) continue;
    Problem& problem = found.emplace_back(Problem{{}, suspect.reason, suspect.declaration});
    if (suspect.op->is(Kind::Call) && suspect.op->attributes.callee->refusal() != nullptr)
      problem.add(suspect.op->attributes.callee->refusal()->site);
    for (const ir::Op* op = suspect.op;; op = first_call.lookup(&function_of(*op, functions))) {
      problem.add(op->site);
      if (&function_of(*op, functions) == &module_.entry()) break;
    }
  }
  return found;
}

}  // namespace ebb::analysis
