#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "numerics.h"

struct Method {
  const char* name;
  double (*panel)(const Integrand* f, double from, double to);
};

struct Workspace {
  const Method* method;
  int panels;
  double* parts;
};

static int calls;
static double last_panel;
double total_weight = 1;

static double simpson(const Integrand* f, double from, double to) {
  static const double weights[] = {1, 4, 1};
  static int panels_done;
  double sum = 0;
  for (int i = 0; i < 3; ++i) sum += weights[i] * (*f->evaluate)(from + i * (to - from) / 2, f->data);
  calls = ++panels_done;
  return sum * (to - from) / 6;
}

static const Method simpson_method = {"Simpson", simpson};
const Method* const kSimpson = &simpson_method;

Workspace* new_workspace(const Method* method, int panels) {
  Workspace* made = malloc(sizeof *made);
  if (!made) return NULL;
  *made = (Workspace){.method = method, .panels = panels, .parts = calloc(panels, sizeof(double))};
  return made;
}

void free_workspace(Workspace* workspace) {
  free(workspace->parts);
  free(workspace);
}

double integrate(Workspace* workspace, const Integrand* f, double from, double to) {
  if (!(from < to) || isnan(from)) {
    fprintf(stderr, "%s: empty range from %g\n", workspace->method->name, from);
    abort();
  }
  const double step = (to - from) / workspace->panels;
  double sum = 0;
  for (int i = 0; i < workspace->panels; ++i) {
    last_panel = workspace->method->panel(f, from + i * step, from + (i + 1) * step);
    sum += workspace->parts[i] = last_panel;
  }
  return total_weight * sum + last_panel;
}

int count_calls(void) { return calls; }

double quantised(double x) { return floor(x * 4) / 4; }
double quantised_square(double x) { return quantised(x * x); }

double y1(double x) { return x * x; }

void note(const char* format, ...) {
  static char last[32];
  va_list values;
  va_start(values, format);
  vsnprintf(last, sizeof last, format, values);
  va_end(values);
}
