#include "analysis/call_graph.h"

#include "llvm/ADT/SCCIterator.h"

namespace ebb::analysis {
namespace {

struct Node {
  ir::Function* function = nullptr;
  std::vector<Node*> callees;
};

struct Edges {
  using NodeRef = Node*;
  using ChildIteratorType = std::vector<Node*>::iterator;
  // NOLINTNEXTLINE(readability-identifier-naming): as llvm::GraphTraits has it.
  static Node* getEntryNode(Node* entry) { return entry; }
  static ChildIteratorType child_begin(Node* node) { return node->callees.begin(); }
  static ChildIteratorType child_end(Node* node) { return node->callees.end(); }
};

}  // namespace

CallGraph::CallGraph(ir::Module& module) {
  std::map<const ir::Function*, Node> nodes;
  for (ir::Function* function : module.functions()) {
    Node& node = nodes[function];
    node.function = function;
    calls_.try_emplace(function);
    ir::walk_forward(function->body(), [&](const ir::Op& op) {
      if (!ir::calls_body(op)) return;
      const ir::Function* callee = &module.version(*op.attributes.callee);
      node.callees.push_back(&nodes[callee]);
      calls_[callee].push_back(&op);
    });
  }
  for (auto component = llvm::scc_iterator<Node*, Edges>::begin(&nodes[&module.entry()]); !component.isAtEnd();
       ++component) {
    const bool has_cycle = component.hasCycle();
    for (const Node* node : *component) {
      order_.push_back(node->function);
      if (has_cycle) recursive_.insert(node->function);
    }
  }
}

}  // namespace ebb::analysis
