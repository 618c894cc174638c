// Parameters are looked up by name, and a table of results grows through several rehashes.
// at: 0.7 -0.4 1.3
// value: 1.0226703493755833
// gradient: 2.28095719495 -5.77820367734 -0.204569824758
#include <string>
#include <unordered_map>

double probe(const double* x) {
  std::unordered_map<std::string, double> parameters{{"rate", x[0]}, {"a rather long name for the decay", x[1]}};
  parameters["scale"] = x[2] * parameters.at("rate");
  std::unordered_map<int, double> memo{{0, parameters["scale"]}};
  for (int i = 1; i < 40; ++i)
    memo[i] = memo[i / 2] * parameters["rate"] + parameters["a rather long name for the decay"];
  memo.erase(7);
  return memo.at(39) * memo.find(20)->second + static_cast<double>(memo.count(7));
}
