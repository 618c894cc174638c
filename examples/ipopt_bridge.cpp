// The lightest pin-jointed bridge that carries its deck: Ipopt chooses the height of each upper joint and the section
// of each bar. The joints' displacements are unknowns too, so every constraint touches only a few of them, and Ebb
// finds those patterns. It writes a picture of the result.
//
//   ebb++ -O2 ipopt_bridge.cpp $(pkg-config --cflags --libs ipopt) && ./a.out bridge.svg
//
// flags: -isystem /usr/include/coin -isystem /usr/include/coin-or -DHAVE_CSTDDEF
// libraries: -lipopt
#include <ebb/ipopt.h>

#include <IpIpoptApplication.hpp>
#include <IpSolveStatistics.hpp>
#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>

namespace {

// The deck has joints 0 to kBays, a unit apart. Over the middle of each bay is an upper joint.
constexpr int kBays = 10;
constexpr int kJoints = 2 * kBays + 1;
constexpr int kBars = 4 * kBays - 1;
constexpr double kLoad = 1;         // On each joint of the deck.
constexpr double kStiffness = 100;  // Young's modulus, over the largest stress that is allowed.

// The unknowns, and then the constraints.
constexpr int kHeights = 0, kSections = kBays, kMoves = kSections + kBars, kUnknowns = kMoves + 2 * kJoints;
constexpr int kForces = 0, kStresses = 2 * kJoints, kConstraints = kStresses + kBars;

struct Point {
  double x;
  double y;
};

// Even joints are on the deck. A bar joins each joint to the next, and to the one after that.
Point joint(const double* design, int i) { return {0.5 * i, i % 2 == 0 ? 0 : design[kHeights + i / 2]}; }
std::array<int, 2> ends(int bar) { return {bar / 2, bar / 2 + 1 + bar % 2}; }

struct Bar {
  Bar(const double* design, int bar) {
    const auto [from, to] = ends(bar);
    const Point a = joint(design, from), b = joint(design, to);
    length = std::hypot(b.x - a.x, b.y - a.y);
    along = {(b.x - a.x) / length, (b.y - a.y) / length};
    const double* moves = design + kMoves;
    const double stretch =
        along.x * (moves[2 * to] - moves[2 * from]) + along.y * (moves[2 * to + 1] - moves[2 * from + 1]);
    stress = kStiffness * stretch / length;
  }

  double length;
  Point along;
  double stress;
};

double volume(const double* design) {
  double sum = 0;
  for (int bar = 0; bar < kBars; ++bar) sum += design[kSections + bar] * Bar(design, bar).length;
  return sum;
}

void forces_and_stresses(const double* design, double* values) {
  for (int i = 0; i < kJoints; ++i) {
    values[kForces + 2 * i] = 0;
    values[kForces + 2 * i + 1] = i % 2 == 0 ? -kLoad : 0;
  }
  for (int index = 0; index < kBars; ++index) {
    const Bar bar(design, index);
    const auto [from, to] = ends(index);
    const double tension = design[kSections + index] * bar.stress;
    values[kForces + 2 * from] += tension * bar.along.x;
    values[kForces + 2 * from + 1] += tension * bar.along.y;
    values[kForces + 2 * to] -= tension * bar.along.x;
    values[kForces + 2 * to + 1] -= tension * bar.along.y;
    values[kStresses + index] = bar.stress;
  }
}

// Red bars pull and blue ones push. A bar's width follows its section.
void draw(const double* design, const char* path) {
  std::ofstream out(path);
  out << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='-0.5 -4.5 " << kBays + 1 << " 5' stroke-linecap='round'>\n";
  for (int bar = 0; bar < kBars; ++bar) {
    const Point a = joint(design, ends(bar)[0]), b = joint(design, ends(bar)[1]);
    out << "<path d='M" << a.x << ' ' << -a.y << 'L' << b.x << ' ' << -b.y << "' stroke='"
        << (Bar(design, bar).stress > 0 ? "#c33" : "#36c") << "' stroke-width='"
        << 0.05 * std::sqrt(design[kSections + bar]) << "'/>\n";
  }
  out << "</svg>\n";
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<double> start(kUnknowns);
  ebb::Bounds of_design(kUnknowns);
  ebb::Bounds of_values(kConstraints, 0, 0);
  for (int i = 0; i < kMoves; ++i) {
    start[i] = i < kSections ? 1 : 15;
    of_design.lower[i] = i < kSections ? 0.2 : 0.05;
    of_design.upper[i] = i < kSections ? 4 : 100;
  }
  for (int bar = 0; bar < kBars; ++bar) {
    of_values.lower[kStresses + bar] = -1;
    of_values.upper[kStresses + bar] = 1;
  }
  // A pin on the left and a roller on the right take any force.
  for (const int held : {0, 1, 2 * kJoints - 1}) {
    of_design.lower[kMoves + held] = of_design.upper[kMoves + held] = 0;
    of_values.lower[kForces + held] = -INFINITY;
    of_values.upper[kForces + held] = INFINITY;
  }

  const Ipopt::SmartPtr problem = new ebb::IpoptProblem<volume, forces_and_stresses>(start, of_design, of_values);
  const Ipopt::SmartPtr<Ipopt::IpoptApplication> ipopt = IpoptApplicationFactory();
  ipopt->Options()->SetIntegerValue("print_level", 0);
  if (ipopt->Initialize() != Ipopt::Solve_Succeeded ||
      ipopt->OptimizeTNLP(GetRawPtr(problem)) != Ipopt::Solve_Succeeded)
    return 1;

  std::printf("volume %.2f, height %.2f, in %d iterations\n", problem->objective, problem->x[kHeights + kBays / 2],
              ipopt->Statistics()->IterationCount());
  if (argc > 1) draw(problem->x.data(), argv[1]);
}
