// A recursive FFT on vectors of std::complex gives a power spectrum.
// at: 0.7 -0.4 1.3
// value: 6.6938571849326385
// gradient: 0.33956736667 -3.1435556891 2.13606618149
#include <complex>
#include <vector>

using Signal = std::vector<std::complex<double>>;

static Signal fft(const Signal& signal) {
  const std::size_t half = signal.size() / 2;
  if (half == 0) return signal;
  Signal parts[2];
  for (std::size_t i = 0; i < signal.size(); ++i) parts[i % 2].push_back(signal[i]);
  const Signal even = fft(parts[0]), odd = fft(parts[1]);
  Signal spectrum(2 * half);
  for (std::size_t k = 0; k < half; ++k) {
    const auto turned = std::polar(1.0, -M_PI * k / half) * odd[k];
    spectrum[k] = even[k] + turned;
    spectrum[k + half] = even[k] - turned;
  }
  return spectrum;
}

double probe(const double* x) {
  const Signal spectrum = fft({x[0], {x[1], x[2]}, x[2] * x[0], 1});
  return std::norm(spectrum[1]) + std::abs(spectrum[3]) + std::sqrt(spectrum[0].real() + std::complex<double>()).real();
}
