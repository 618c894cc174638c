// Pointers to fields and to methods, virtual ones included, are kept in tables.
// at: 0.7 -0.4 1.3
// value: 1.8380000000000001
// gradient: 1.24 0.035 2
struct Tagged {
  long tag = 0;
};
struct Body {
  double mass, speed;
  virtual ~Body() = default;
  double momentum() const { return mass * speed; }
  virtual double energy() const { return mass * speed * speed / 2; }
};
struct Spinning : Tagged, Body {
  double spin;
  double energy() const override { return Body::energy() + spin * spin; }
  double twist() const { return spin * mass; }
};

double probe(const double* x) {
  Spinning top;
  double Spinning::* const fields[] = {&Spinning::mass, &Spinning::speed, &Spinning::spin};
  for (int i = 0; i < 3; ++i) top.*fields[i] = x[i];
  double Body::* none{};
  double (Spinning::* methods[])() const = {&Spinning::momentum, &Body::energy, nullptr, &Spinning::twist};
  double total = none ? 100 : 1;
  for (const auto method : methods)
    if (method != nullptr) total = total * 0.5 + ((&top)->*method)();
  return total;
}
