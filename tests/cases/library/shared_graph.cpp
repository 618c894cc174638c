// Nodes are shared by shared_ptr, and one is reached through a weak_ptr.
// at: 0.7 -0.4 1.3
// value: 3.2755965240156879
// gradient: 4.71310233669 1.70087010021 3.657513969
#include <cmath>
#include <memory>

struct Node {
  double value;
  std::shared_ptr<Node> left, right;
};

static double evaluate(const std::shared_ptr<Node>& node) {
  return node->left ? node->value * std::sin(evaluate(node->left)) + evaluate(node->right) : node->value;
}

double probe(const double* x) {
  auto leaf = std::make_shared<Node>(Node{x[0], nullptr, nullptr});
  const std::weak_ptr<Node> watcher = leaf;
  std::shared_ptr<Node> inner(new Node{x[1], leaf, leaf});
  const auto root = std::make_shared<Node>(Node{x[2], inner, leaf});
  leaf.reset();
  watcher.lock()->value *= x[2];
  return evaluate(root) * static_cast<double>(inner.use_count());
}
