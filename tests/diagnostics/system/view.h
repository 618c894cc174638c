#pragma GCC system_header
struct View {
  double* data;
};
void clear(const View& view);
