// Variants change their alternative, and are visited singly and in pairs.
// at: 0.7 -0.4 1.3
// value: 2.0739199999999993
// gradient: 5.1168 2.6377 -0.8116
#include <variant>
#include <vector>

struct Circle {
  double radius;
};
struct Box {
  double width, height;
};
struct AreaProduct {
  double operator()(Box a, Box b) const { return a.width * a.height * (b.width * b.height); }
  template <class A, class B>
  double operator()(A, B) const {
    return 0;
  }
};
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

double probe(const double* x) {
  using Shape = std::variant<Circle, Box, int>;
  std::vector<Shape> shapes{Circle{x[0]}, Box{x[1], x[2]}, 3};
  const Overloaded area{[](Circle c) { return 3 * c.radius * c.radius; }, [](Box b) { return b.width * b.height; },
                        [&](int n) { return n * x[0]; }};
  shapes[0] = Box{std::get<Circle>(shapes[0]).radius, std::visit(area, shapes[0])};
  double total = 0;
  for (const Shape& shape : shapes) total += std::visit(area, shape);
  return total + std::visit(AreaProduct(), shapes[0], shapes[1]);
}
