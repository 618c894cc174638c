// A scalar rule as a function of the IR:
//   made = rule(constants(arguments))
//   return Custom(made.value, arguments) { (v) yield made.pullback(v) }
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

void lower_rule(Importer& importer, const Rule& rule, const Signature& signature, ir::Function& wrapper) {
  Lowering(importer, wrapper, *rule.function).rule_body(rule, signature);
}

void Lowering::rule_body(const Rule& rule, const Signature& signature) {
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
      Value* constant = b_.make(ir::Kind::Detach, given->type, {given});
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

    Value* cotangent = b_.open({value_type})->arguments.front();
    ir::Values outputs{made, cotangent};
    for (const auto [i, input] : llvm::enumerate(operands))
      if (i > 0 && (attributes.size >> i & 1) == 0) outputs.push_back(b_.local(input->type.size(), input->type.size()));
    call_function(*rule.pull, outputs);
    ir::Values derivatives;
    auto* output = outputs.begin() + 2;
    for (const auto [i, input] : llvm::enumerate(operands))
      if (i > 0)
        derivatives.push_back((attributes.size >> i & 1) != 0 ? b_.zero(input->type) : b_.load(input->type, *output++));
    ir::Block* pullback = b_.close(derivatives);
    attributes.text = name_;
    result = b_.append(ir::Kind::Custom, {value_type}, operands, attributes, {pullback})->result();
  }
  finish({result});
}

}  // namespace ebb::frontend
