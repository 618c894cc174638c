#include "frontend/lower/flow.h"

#include "llvm/Support/SaveAndRestore.h"

namespace ebb::frontend {
namespace {

// Nested guards simplify best, but a long run of early exits must not nest without bound.
constexpr unsigned kMostNestedGuards = 8;

void add_all(Flow::Targets& targets, llvm::ArrayRef<Flow::Target> more) {
  for (const Flow::Target target : more)
    if (!llvm::is_contained(targets, target)) targets.push_back(target);
}

}  // namespace

void Flow::State::merge(const State& other) {
  reachable = reachable || other.reachable;
  add_all(in_flight, other.in_flight);
}

Flow::Scope::Scope(Flow& flow, Kind kind) : flow_(flow), kind_(kind), depth_(flow.b_.depth()) {
  flow.scopes_.push_back(this);
}

Flow::Scope::~Scope() {
  while (!cleanups_.empty()) {
    const Cleanup cleanup = std::move(cleanups_.back());
    cleanups_.pop_back();
    flow_.close_guards(cleanup.depth);
    flow_.dismiss(cleanup.token);
    if (cleanup.action) cleanup.action();
  }
  flow_.close_guards(depth_);
  flow_.scopes_.pop_back();
}

ir::Value* Flow::Scope::allocate(std::int64_t size, unsigned alignment) {
  const ir::Builder::At at(flow_.b_, depth_);
  return flow_.b_.local(size, alignment);
}

void Flow::Scope::add_cleanup(std::function<void()> action, bool only_on_unwind) {
  ir::Builder& b = flow_.b_;
  // An object made in one arm of a conditional expression is destroyed after it, if that arm ran.
  const Scope& expression = kind_ == Kind::FullExpression ? *this : flow_.innermost();
  const unsigned depth = expression.kind_ == Kind::FullExpression ? expression.depth_ : b.depth();
  if (depth < b.depth()) {
    ir::Value* made = allocate(1, 1);
    b.store(made, b.boolean(true));
    action = [&b, made, inner = std::move(action)] { b.when(b.load(ir::kBool, made), inner); };
    const ir::Builder::At at(b, depth);
    b.store(made, b.boolean(false));
  }
  const ir::Builder::At at(b, depth);
  ir::Value* token = flow_.on_unwind(action);
  cleanups_.push_back({only_on_unwind ? nullptr : std::move(action), depth, token});
}

ir::Value* Flow::on_unwind(llvm::function_ref<void()> action) {
  // A second exception ends the program, so a cleanup needs no cleanups of its own.
  if (unwinding_) return nullptr;
  const llvm::SaveAndRestore unwinding(unwinding_, true);
  b_.open();
  action();
  ir::Block* block = b_.close();
  return b_.append(ir::Kind::OnUnwind, {ir::kBool}, {}, {}, {block})->result();
}

void Flow::with_cleanups(llvm::function_ref<void()> build) {
  const llvm::SaveAndRestore unwinding(unwinding_, false);
  build();
}

void Flow::dismiss(ir::Value* token) {
  if (token != nullptr) b_.append(ir::Kind::Dismiss, {}, {token});
}

Flow::Flow(ir::Builder& builder) : b_(builder), variable_(builder.local(ir::kInt.size(), ir::kInt.size())) {
  variable_->name = "jump";
  restate_no_jump();
}

Flow::Scope& Flow::block() {
  return **llvm::find_if(llvm::reverse(scopes_), [](const Scope* scope) { return scope->kind_ == Scope::Kind::Block; });
}

void Flow::restate_no_jump() { b_.store(variable_, b_.zero(ir::kInt)); }

void Flow::jump(Target target) { jump_to(b_.integer(ir::kInt, target), {target}); }

void Flow::jump_to(ir::Value* target, llvm::ArrayRef<Target> possible) {
  b_.store(variable_, target);
  state.reachable = false;
  add_all(state.in_flight, possible);
}

unsigned Flow::pinned_depth() const {
  const Scope& scope = *scopes_.back();
  return scope.cleanups_.empty() ? scope.depth_ : scope.cleanups_.back().depth;
}

void Flow::close_guards(unsigned depth) {
  while (b_.depth() > depth) {
    const Guard guard = std::move(guards_.back());
    guards_.pop_back();
    ir::Block* guarded = b_.close();
    b_.open();
    b_.join(guard.condition, guarded, b_.close());
    add_all(state.in_flight, guard.skipping);
  }
}

void Flow::land(Target target) {
  close_guards(pinned_depth());
  if (!llvm::is_contained(state.in_flight, target)) return;
  llvm::erase(state.in_flight, target);
  state.reachable = true;
  if (state.in_flight.empty()) return restate_no_jump();
  b_.store(variable_, b_.select(is_jumping_to({target}), b_.zero(ir::kInt), current()));
}

bool Flow::enter(llvm::ArrayRef<Target> labels) {
  const auto is_label = [&](Target target) { return llvm::is_contained(labels, target); };
  const bool is_sought = llvm::any_of(state.in_flight, is_label) || llvm::any_of(guards_, [&](const Guard& guard) {
                           return llvm::any_of(guard.skipping, is_label);
                         });
  if (is_sought) {
    close_guards(pinned_depth());
    return true;
  }
  if (!state.reachable || state.in_flight.empty()) return state.reachable;
  if (b_.depth() >= pinned_depth() + kMostNestedGuards) close_guards(pinned_depth());
  ir::Value* condition = is_jumping_to({0});
  guards_.push_back({condition, std::exchange(state.in_flight, {})});
  b_.open_arm(condition, true);
  return true;
}

ir::Value* Flow::is_jumping_to(llvm::ArrayRef<Target> targets) {
  ir::Value* any = b_.boolean(false);
  for (const Target target : targets)
    any = b_.binary(ir::Kind::Or, any, b_.compare(ir::Kind::Eq, current(), b_.integer(ir::kInt, target)));
  return any;
}

ir::Value* Flow::unless_jumping(llvm::function_ref<ir::Value*()> evaluate, llvm::ArrayRef<Target> labels) {
  if (state.in_flight.empty()) return evaluate();
  const llvm::SaveAndRestore none(state, State{});
  return b_
      .branch(
          is_jumping_to({0}), [&] { return ir::Values{evaluate()}; }, [&] { return ir::Values{is_jumping_to(labels)}; })
      .front();
}

}  // namespace ebb::frontend
