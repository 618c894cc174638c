#ifndef NUMERICS_H
#define NUMERICS_H

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using): C reads this too
typedef struct {
  double (*evaluate)(double x, void* data);
  void* data;
} Integrand;

typedef struct Method Method;
typedef struct Workspace Workspace;
// NOLINTEND(modernize-use-using)
extern const Method* const kSimpson;
extern double total_weight;

Workspace* new_workspace(const Method* method, int panels);
void free_workspace(Workspace* workspace);
double integrate(Workspace* workspace, const Integrand* f, double from, double to);
int count_calls(void);
/* Rounds, so its body has no slope. The program gives it a rule. */
double quantised(double x);
double quantised_square(double x);

double expressions(double x);
double structs(double x);
double matrices(double x);
double complex_numbers(double x);
double names(double x);

#ifdef __cplusplus
}
#endif
#endif
