// Lazy sums and products hold references to temporaries, and are evaluated element by element.
// at: 0.7 -0.4 1.3
// value: 13.472399999999999
// gradient: 11.772 3.708 14.388
template <class Left, class Right, char Operation>
struct Lazy {
  const Left& left;
  const Right& right;
  double operator[](int i) const {
    if constexpr (Operation == '+')
      return left[i] + right[i];
    else
      return left[i] * right[i];
  }
};
struct Triple {
  double at[3];
  double operator[](int i) const { return at[i]; }
  template <class Expression>
  Triple& operator=(const Expression& expression) {
    for (int i = 0; i < 3; ++i) at[i] = expression[i];
    return *this;
  }
};
template <class Left, class Right>
Lazy<Left, Right, '+'> operator+(const Left& left, const Right& right) {
  return {left, right};
}
template <class Right>
Lazy<Triple, Right, '*'> operator*(const Triple& left, const Right& right) {
  return {left, right};
}

double probe(const double* x) {
  Triple a{{x[0], x[1], x[2]}};
  const Triple b{{x[2], 2, x[0]}};
  a = a * (a + b) + b * b;
  return a[0] * a[1] + a[2];
}
