#include "checks.h"

namespace fuzz {
namespace {

const std::string kGlobals = "{table, &total, &ticks}";
const std::string kArrayOracle = "fuzz::Build<R>{fuzz::plainly<f>, " + kGlobals + "}";

Check on_arrays(const std::string& name, unsigned weight, const std::string& also, bool allows_float) {
  return {name,         weight,      "program", "fuzz::reversed_and<f, R, fuzz::Check::" + also + ">(" + kGlobals + ")",
          kArrayOracle, allows_float};
}

Check on_models(const std::string& name, unsigned weight, const std::string& rule, const std::string& member,
                bool allows_float, const std::string& subject = "f", const std::string& oracle = "f") {
  return {name,
          weight,
          rule,
          "fuzz::ModelBuild<R>{fuzz::Operators<" + subject + ", R, Model, First, kVariant>::" + member + ", table}",
          "fuzz::ModelBuild<R>{fuzz::plainly_on<" + oracle + ", Model>, table}",
          allows_float};
}

Check on_roots(const std::string& name, unsigned weight, const std::string& rule, const std::string& member,
               int orders) {
  return on_models(name, weight, rule, member, false,
                   "fuzz::implicit_root<f, R, Model, " + std::to_string(orders) + ">", "fuzz::root<f, R, Model>");
}

}  // namespace

const std::vector<Check>& checks() {
  static const std::vector<Check> all = {
      on_arrays("arrays", 100, "None", true),
      {"arrays-pullback", 16, "program", "fuzz::Build<R>{fuzz::by_pullback<f, R>, " + kGlobals + ", true}",
       kArrayOracle},
      on_arrays("arrays-forward", 44, "Forward", true),
      on_arrays("arrays-forward-forward", 5, "ForwardOverForward", false),
      on_arrays("arrays-forward-reverse", 5, "ForwardOverReverse", false),
      on_arrays("arrays-reverse-forward", 5, "ReverseOverForward", false),
      on_arrays("arrays-reverse-reverse", 5, "ReverseOverReverse", false),
      on_models("gradient", 7, "first_order_model", "gradient", true),
      on_models("value_and_gradient", 4, "first_order_model", "value_and_gradient", true),
      on_models("value_with_pullback", 5, "first_order_model", "value_with_pullback", true),
      on_models("value_with_differential", 5, "first_order_model", "value_with_differential", true),
      on_models("reverse", 12, "owning_model", "reverse<false>", true),
      on_models("region", 5, "owning_model", "reverse<true>", true),
      on_models("forward", 8, "owning_model", "forward", true),
      on_models("jacobian", 7, "first_order_model", "jacobian", true),
      on_models("sparse_jacobian", 5, "read_model", "sparse_jacobian", true),
      on_models("check_gradient", 4, "read_model", "check_gradient", false),
      on_models("hessian", 4, "second_order_model", "hessian", false),
      on_models("hessian_vector_product", 5, "second_order_model", "hessian_vector_product", false),
      on_models("sparse_hessian", 3, "second_order_model", "sparse_hessian", false),
      on_models("second", 3, "second_order_model", "nested<2>", false),
      on_models("third", 12, "third_order_model", "nested<3>", false),
      on_models("fourth", 9, "tiny_model", "nested<4>", false),
      on_roots("implicit", 3, "second_order_model", "gradient", 1),
      on_roots("implicit-second", 2, "tiny_model", "nested<2>", 2),
      on_roots("implicit-third", 1, "tiny_model", "nested<3>", 3),
  };
  return all;
}

}  // namespace fuzz
