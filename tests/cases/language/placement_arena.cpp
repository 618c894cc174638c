// Objects are placed in a byte arena, linked, and destroyed by hand.
// at: 0.7 -0.4 1.3
// value: 2.3641000000000001
// gradient: 1 2.58 6.708
#include <new>

struct Link {
  double value;
  Link* next;
  ~Link() {
    if (next != nullptr) next->value += value * value;
  }
};

double probe(const double* x) {
  alignas(Link) unsigned char arena[3 * sizeof(Link)];
  Link* head = nullptr;
  for (int i = 0; i < 3; ++i) head = new (arena + i * sizeof(Link)) Link{x[i], head};
  while (head->next != nullptr) {
    Link* next = head->next;
    head->~Link();
    head = next;
  }
  return head->value;
}
