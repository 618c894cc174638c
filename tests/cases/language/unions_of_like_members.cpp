// Unions of integers, of pointers and of one floating type, beside active values. None of them reinterprets a value.
// at: 1.5 2
// value: 29.25
// gradient: 31 6
#include <cstdint>
#include <vector>

union Key {
  struct Parts {
    std::uint8_t index, other, kind, side;
  } parts;
  std::uint16_t halves[2];
  std::uint32_t whole;
};

union Pair {
  struct {
    double x, y;
  } named;
  double at[2];
};

struct Contact {
  double impulse;
  Key key;
  union {
    Contact* next;
    void* data;
  };
  Pair point;
};

#pragma pack(push, 1)
struct Record {
  char tag;
  int counts[2];
  double values[2];
};
#pragma pack(pop)

double probe(const double* x) {
  std::vector<Contact> old(2);
  for (int i = 0; i < 2; ++i) {
    old[i].impulse = x[i];
    old[i].key.whole = 0;
    old[i].key.parts.index = static_cast<std::uint8_t>(i + 1);
    old[i].point.named = {x[i], 3};
  }
  std::vector<Contact> fresh = old;
  fresh[0].key = old[1].key;
  fresh[0].data = &fresh[1];
  fresh[1].key.halves[0] = 1;
  double sum = 0;
  for (Contact& contact : fresh)
    for (const Contact& before : old)
      if (contact.key.whole == before.key.whole) sum += contact.impulse * before.point.at[0];
  Record record{'r', {2, 0}, {x[0], sum}};
  record.counts[1] = record.counts[0] + 7;
  return record.values[1] + record.counts[1] * record.values[0] * x[0] + fresh[0].next->point.at[1] * (x[1] - 1);
}
