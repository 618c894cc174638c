// A compiled function that only finds a pointer in a handle.
// at: 2 3
// value: 24
// gradient: 13.5 11
// other file
struct Vector {
  void* content;
};
struct Content {
  long length;
  double* data;
};
#ifdef OTHER_FILE
double* data_of(Vector* vector) { return static_cast<Content*>(vector->content)->data; }
long length_of(Vector* vector) { return static_cast<Content*>(vector->content)->length; }
#else
#include <ebb/attributes.h>

[[ebb::accessor]] double* data_of(Vector* vector);
[[ebb::accessor]] long length_of(Vector* vector);

void square(Vector* from, Vector* to) {
  for (long i = 0; i < length_of(from); ++i) data_of(to)[i] = data_of(from)[i] * data_of(from)[i];
}

double scratch[2];
Content scratch_content{2, scratch};
Vector work{&scratch_content};

// a a b + b b + a b / 2
double probe(const double* x) {
  double values[] = {x[0], x[1]};
  Content content{2, values};
  Vector vector{&content};
  square(&vector, &work);
  data_of(&vector)[0] *= x[1] / 2;
  return scratch[0] * x[1] + data_of(&work)[1] + values[0];
}
#endif
