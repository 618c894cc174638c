#include "transform/ties/squares.h"

#include "analysis/ties/control.h"
#include "ir/cloner.h"
#include "llvm/ADT/Sequence.h"

namespace ebb::transform {
namespace {

using namespace ir;
using analysis::applied_by;

constexpr int kDeepestFactor = 3;

bool is_abs(const Op& rule) { return applied_by(&rule).is_length && rule.operands.size() == 2; }

/// The operations from a product down to a length that is one of its factors, with the operand that leads on.
struct Path {
  const Op* length;
  llvm::SmallVector<std::pair<const Op*, unsigned>, kDeepestFactor> steps = {};
  bool is_chosen = false;  ///< It passes through a Select.
};

void find_paths(const Value* value, Path path, llvm::SmallVectorImpl<Path>& found) {
  const Op* op = value->op;
  if (value->defined_by(Kind::Custom) != nullptr && (applied_by(op).is_length || applied_by(op).is_root)) {
    path.length = op;
    if (!path.is_chosen || is_abs(*op)) found.push_back(path);
    return;
  }
  if (op == nullptr || path.steps.size() == kDeepestFactor) return;
  path.is_chosen |= op->is(Kind::Select);
  for (const unsigned i : llvm::seq<unsigned>(op->operands.size())) {
    if (!op->is(Kind::Mul) && !(i == 0 ? op->is(Kind::Div) || op->is(Kind::Neg) : op->is(Kind::Select))) continue;
    path.steps.emplace_back(op, i);
    find_paths(op->operands[i], path, found);
    path.steps.pop_back();
  }
}

using Square = std::array<Path, 2>;

std::optional<Square> as_square(const Op& op, const TieContext& context) {
  const bool is_power =
      op.is(Kind::Custom) && applied_by(&op).is_power && op.operands.size() == 3 && op.operands[2]->equals(2);
  if (!(op.is(Kind::Mul) || is_power) || !context.activity.is_active(op.result())) return std::nullopt;
  std::array<llvm::SmallVector<Path, 2>, 2> paths;
  for (const unsigned i : {0U, 1U}) find_paths(op.operands[is_power ? 1 : i], {}, paths[i]);
  for (const Path& left : paths[0])
    for (const Path& right : paths[1])
      // The slope of the square of an abs is right as it is.
      if (left.length->operands[0] == right.length->operands[0] &&
          (context.module.form.is_nested || !is_abs(*left.length)))
        return Square{left, right};
  return std::nullopt;
}

class Smoother : public Cloner {
 public:
  Smoother(Builder& builder, const TieContext& context) : Cloner(builder), context_(context) {}

 private:
  void visit(const Op& op) override {
    Cloner::visit(op);
    const auto square = as_square(op, context_);
    if (!square) return;
    b_.program().remark_on_tie(op, "at a tie with zero, this square has the derivatives of a smooth function");
    const Op& length = *square->front().length;
    const Type type = op.result()->type;
    std::array<Value*, 2> factors{b_.zero(type), b_.number(type, 1)};
    if (is_abs(length)) {
      Value* x = (*this)[length.operands[1]];
      factors.fill(b_.select(b_.make(Kind::Lt, kBool, {x, b_.zero(type)}, {.settled = true}), b_.neg(x), x));
    } else {
      for (Value* x : (*this)[analysis::inputs_of(length)]) {
        Value* term = applied_by(&length).is_root ? x : b_.mul(x, x);
        factors[0] = factors[0]->is_zero() ? term : b_.add(factors[0], term);
      }
    }
    Value* smooth = b_.mul(along((*square)[0], factors[0]), along((*square)[1], factors[1]));
    // The value keeps its bits.
    Block* identity = b_.close(b_.open({type})->arguments);
    Value* value = b_.make(Kind::Detach, type, {(*this)[op.result()]});
    bind(op.result(), b_.append(Kind::Custom, {type}, {value, smooth}, {}, {identity})->result());
  }

  // The factor, with another value in place of the length.
  Value* along(const Path& path, Value* value) {
    for (const auto& [op, operand] : llvm::reverse(path.steps)) {
      Values operands = (*this)[op->operands];
      operands[operand] = value;
      value = b_.make(op->kind, value->type, operands);
    }
    return value;
  }

  const TieContext& context_;
};

}  // namespace

bool smooth_squares(const TieContext& context, Function& function) {
  if (!contains(function.body(), [&](const Op& op) { return as_square(op, context).has_value(); })) return false;
  rewrite<Smoother>(context.module.program(), function, /*hoist=*/false, context);
  return true;
}

}  // namespace ebb::transform
