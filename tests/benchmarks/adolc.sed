# Ports a workload to ADOL-C's number type, as its user would. The data, and all before the end of make(), stay plain.
s/^namespace (\w+) \{/namespace adolc::\1 {/
1,/^inline Problem make/b
0,/^\}$/b
# An input may be data or variables, so its function becomes a template.
s/const double\* /const auto* /g
s/\bdouble\b/adouble/g
s/std::max\(/fmax(/g
s/std::(exp|log|sqrt|sin|cos|tanh)\(/\1(/g
