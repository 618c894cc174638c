// A scalar rule as a function of the IR:
//   made = rule(constants(arguments))
//   return Custom(made.value, arguments) { (v) yield made.pullback(v) }, or { (t...) yield made.differential(t...) }
// Inlining then dissolves the closure, so that the rule costs what its arithmetic costs.
#include "frontend/lower/lowering.h"
#include "frontend/types.h"

namespace ebb::frontend {

using namespace clang;

namespace {

// A closure's type has no name of its own.
Speller::Text result_type(Speller& speller, const FunctionDecl& function) {
  std::vector<std::string> arguments;
  for (const ParmVarDecl* parameter : function.parameters()) {
    const Speller::Text type = speller.type(parameter->getType());
    if (!type) return std::nullopt;
    arguments.push_back("::std::declval<" + *type + ">()");
  }
  const Speller::Text call = speller.call(&function, arguments);
  return call ? Speller::Text("decltype(" + *call + ")") : std::nullopt;
}

}  // namespace

void lower_rule(Importer& importer, const Rule& rule, const Signature& signature, ir::Function& wrapper,
                bool differential) {
  Lowering(importer, wrapper, *rule.function).rule_body(rule, signature, differential);
}

// A refused input has a place in the block, but none in the closure.
ir::Block* Lowering::pullback_block(const Rule& rule, Value* made, llvm::ArrayRef<Value*> inputs,
                                    std::int64_t refused) {
  ir::Values outputs{made, b_.open({function_.results.front()})->arguments.front()};
  const auto is_refused = [&](std::size_t i) { return (refused >> (i + 1) & 1) != 0; };
  for (const auto [i, input] : llvm::enumerate(inputs))
    if (!is_refused(i)) outputs.push_back(b_.local(input->type.size(), input->type.size()));
  call_function(*rule.pull, outputs);
  ir::Values derivatives;
  auto* output = outputs.begin() + 2;
  for (const auto [i, input] : llvm::enumerate(inputs))
    derivatives.push_back(is_refused(i) ? b_.zero(input->type) : b_.load(input->type, *output++));
  return b_.close(derivatives);
}

ir::Block* Lowering::differential_block(const Rule& rule, Value* made, llvm::ArrayRef<Value*> inputs,
                                        std::int64_t refused) {
  ir::Values passed{made};
  for (const auto [i, tangent] : llvm::enumerate(b_.open(ir::types_of(inputs))->arguments))
    if ((refused >> (i + 1) & 1) == 0) passed.push_back(tangent);
  Value* tangent = call_function(*rule.push, passed);
  return b_.close({tangent});
}

void Lowering::rule_body(const Rule& rule, const Signature& signature, bool differential) {
  const ir::Type value_type = function_.results.front();
  Value* result = nullptr;
  {
    Flow::Scope scope(flow_, Flow::Scope::Kind::Block);
    ir::Values passed;
    ir::Values operands{nullptr};
    ir::Attributes attributes;
    for (auto [role, given, type, parameter] :
         llvm::zip_equal(rule.parameters, b_.parameters(), signature.parameters, rule.function->parameters())) {
      if (role == Rule::Parameter::Refused) attributes.size |= std::int64_t{1} << operands.size();
      if (role != Rule::Parameter::Passive) operands.push_back(given);
      Value* constant = b_.make(ir::Kind::Detach, given->type, {given}, {.of_rule = role != Rule::Parameter::Passive});
      if (parameter->getType()->isReferenceType() && !type->isReferenceType() && scalar_type(context_, type)) {
        const Place holder{allocate(scope, type), type};
        write(holder, constant);
        constant = holder.address;
      }
      passed.push_back(constant);
    }

    const QualType made_type = rule.function->getReturnType();
    const auto alignment = static_cast<unsigned>(context_.getTypeAlignInChars(made_type).getQuantity());
    Value* made = b_.append(ir::Kind::Local, {ir::kPointer}, {},
                            {.size = size(made_type), .alignment = alignment, .persistent = true})
                      ->result();
    emit_call(importer_.function(*rule.function), passed, made);
    if (made_type.isDestructedType() != QualType::DK_none) {
      const auto owned = [&speller = importer_.speller(), &rule](auto) -> Speller::Text {
        const Speller::Text type = result_type(speller, *rule.function);
        return type ? Speller::Text("sweep.own(reinterpret_cast<" + *type + "*>($0))") : std::nullopt;
      };
      const Signature takes_pointer{context_.VoidTy, {context_.VoidPtrTy}};
      ir::Native native = describe_call(context_, importer_.speller(), takes_pointer, owned);
      native.origin = ir::Origin::Runtime;
      b_.call(importer_.add("the closure of " + function_.name, takes_pointer, std::move(native)), {made});
    }
    operands.front() = call_function(*rule.value, {made});

    const auto inputs = llvm::ArrayRef(operands).drop_front();
    ir::Block* closure = differential ? differential_block(rule, made, inputs, attributes.size)
                                      : pullback_block(rule, made, inputs, attributes.size);
    attributes.text = name_;
    attributes.differential = differential;
    result = b_.append(ir::Kind::Custom, {value_type}, operands, attributes, {closure})->result();
  }
  finish({result});
}

}  // namespace ebb::frontend
