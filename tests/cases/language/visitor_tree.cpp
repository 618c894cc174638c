// A visitor dispatches twice over an expression tree, recursively.
// at: 0.7 -0.4 1.3
// value: 1.9359999999999999
// gradient: -0.52 0.91 0.72
#include <memory>

struct Number;
struct Product;
struct Visitor {
  virtual ~Visitor() = default;
  virtual void visit(const Number&) = 0;
  virtual void visit(const Product&) = 0;
};
struct Tree {
  virtual ~Tree() = default;
  virtual void accept(Visitor& visitor) const = 0;
};
template <class Self>
struct Visited : Tree {
  void accept(Visitor& visitor) const override { visitor.visit(static_cast<const Self&>(*this)); }
};
struct Number : Visited<Number> {
  double value;
  explicit Number(double v) : value(v) {}
};
struct Product : Visited<Product> {
  std::unique_ptr<Tree> left, right;
  Product(Tree* a, Tree* b) : left(a), right(b) {}
};
struct Evaluator : Visitor {
  double result = 0;
  void visit(const Number& number) override { result = number.value; }
  void visit(const Product& product) override {
    product.left->accept(*this);
    const double left = result;
    product.right->accept(*this);
    result = result * left + 1;
  }
};

double probe(const double* x) {
  const Product tree(new Product(new Number(x[0]), new Number(x[1])), new Number(x[2]));
  Evaluator evaluator;
  tree.accept(evaluator);
  return evaluator.result;
}
