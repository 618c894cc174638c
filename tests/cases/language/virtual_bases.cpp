// A diamond shares one virtual base, which both sides write as they are built and destroyed.
// at: 0.7 -0.4 1.3
// value: -0.81537857142857117
// gradient: -4.21903061224 -6.56430357143 -1.71364285714
struct Node {
  double charge;
  double* log;
  Node(double q, double* out) : charge(q), log(out) {}
  virtual ~Node() { *log += charge; }
  virtual double current() const { return charge; }
};
struct Resistor : virtual Node {
  double resistance;
  explicit Resistor(double r) : Node(0, nullptr), resistance(r * charge) { charge += r; }
  ~Resistor() override { charge *= resistance; }
  double current() const override { return charge / resistance; }
};
struct Capacitor : virtual Node {
  double capacity;
  explicit Capacitor(double c) : Node(0, nullptr), capacity(c) { charge *= c; }
  double stored() const { return current() * capacity * charge; }
};
struct Filter : Resistor, Capacitor {
  Filter(const double* x, double* out) : Node(x[0], out), Resistor(x[1]), Capacitor(x[2]) {}
};

double probe(const double* x) {
  double log = 0;
  Capacitor* part = new Filter(x, &log);
  const double stored = part->stored();
  delete part;
  return stored + log;
}
