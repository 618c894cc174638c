// The cases of cases.jsonl, whose expected values come from PyTorch, JAX and NumPy.
#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "case.h"

namespace ebb::testing {
namespace {

using Json = nlohmann::json;
using Integers = std::vector<std::int64_t>;

/// Leaves out a null, which means "no derivative".
Values parse_tensors(const Json& list) {
  Values tensors;
  for (const Json& tensor : list) {
    if (tensor.is_null()) continue;
    std::vector<double> data;
    for (const Json& element : tensor.at("data")) {
      data.push_back(element.is_string() ? std::stod(element.get<std::string>()) : element.get<double>());
    }
    tensors.emplace_back(tensor.at("shape").get<Integers>(), data);
  }
  return tensors;
}

Integers parse_integers(const Json& args, const char* key) {
  if (!args.contains(key)) return {};
  return args[key].is_array() ? args[key].get<Integers>() : Integers{args[key].get<std::int64_t>()};
}

Arguments parse_arguments(const Json& args) {
  return {parse_integers(args, "axes"),
          args.value("keep_dims", false) ? keep_dims : drop_dims,
          parse_integers(args, "window"),
          parse_integers(args, args.contains("stride") ? "stride" : "strides"),
          args.value("padding", "valid") == "same" ? Padding::same : Padding::valid,
          args.value("axis", 0),
          args.value("count", 0),
          parse_integers(args, "sizes")};
}

/// The file has one name for all of an operation's overloads.
std::string overload_name(const Json& line) {
  std::string name = line.at("op");
  const Json& args = line.at("args");
  const auto type_of = [&](std::size_t input) { return line.at("inputs").at(input).value("dtype", "float64"); };
  if (args.value("scalar", false)) return "scalar_" + name;
  if (args.contains("sizes")) return "split_sizes";
  if (name == "cast") return "cast " + type_of(0) + " to " + args.at("to").get<std::string>();
  if (name == "softmax_cross_entropy" && type_of(1) == "int32") return "class_cross_entropy";
  return name;
}

Case parse_case(const Json& line) {
  const auto tensors = [&](const char* key) { return parse_tensors(line.value(key, Json::array())); };
  return {line.at("name"),      overload_name(line),   parse_arguments(line.at("args")),
          tensors("inputs"),    tensors("cotangents"), tensors("outputs"),
          tensors("gradients"), line.contains("error")};
}

TEST(TensorReference, AllCasesAgreeInDoubleAndFloat) {
  std::ifstream file(REFERENCE_CASES);
  std::vector<Case> cases;
  for (std::string line; std::getline(file, line);) cases.push_back(parse_case(Json::parse(line)));
  ASSERT_EQ(cases.size(), 270U);
  for_each_instruction_set([&] {
    for (const Case& call : cases) check(call);
  });
}

}  // namespace
}  // namespace ebb::testing
