#pragma GCC system_header
struct Plan;
extern "C" Plan* make_plan(const double* in, double* out);
extern "C" void execute(Plan*);
