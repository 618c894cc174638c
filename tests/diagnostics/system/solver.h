#pragma GCC system_header
extern "C" void set_stiffness(double k);
extern "C" double energy();
