// dynamic_cast goes down and across, typeid tells the classes apart, and a constructor sees its own override.
// at: 0.7 -0.4 1.3
// value: 9.5399999999999974
// gradient: 30.12 3.38 5.76
#include <typeinfo>

struct Shape {
  double start;
  explicit Shape(double size) : start(size * Shape::twice(*this)) {}
  virtual ~Shape() = default;
  virtual double sides() const { return 1; }
  static double twice(const Shape& shape) { return 2 * shape.sides(); }
};
struct Priced {
  double price;
  virtual ~Priced() = default;
};
struct Square : Shape {
  using Shape::Shape;
  double sides() const override { return 4; }
};
struct Tile : Priced, Square {
  Tile(double size, double cost) : Square(size) { price = cost; }
};

double probe(const double* x) {
  Square square(x[0]);
  Tile tile(x[1], x[2]);
  Shape* shapes[] = {&square, &tile, nullptr};
  double total = 0;
  for (Shape* shape : shapes) {
    if (const auto* priced = dynamic_cast<Priced*>(shape)) total += priced->price * shape->start;
    if (shape != nullptr && typeid(*shape) == typeid(Square)) total += shape->start * shape->start * shape->sides();
  }
  try {
    total *= dynamic_cast<Tile&>(*shapes[1]).price;
    total *= dynamic_cast<Tile&>(*shapes[0]).price;
  } catch (const std::bad_cast&) {
    total += x[0];
  }
  return total;
}
