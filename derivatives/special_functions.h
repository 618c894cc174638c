// C++17's special functions, but for the polynomials. The tool includes this at the end of a file that calls one.
#pragma once

#include <cmath>

#ifdef __cpp_lib_math_special_functions

#include <ebb/derivatives/models/bessel.h>
#include <ebb/derivatives/models/elliptic.h>

namespace ebb::models::standard {

#define EBB_STANDARD(name, ...) EBB_MODEL(std, name, ("std::" #name, "std::" #name "f", "std::" #name "l"), __VA_ARGS__)

EBB_STANDARD(beta, (T a, T b), from_logarithm(y, log_beta(a, b)))
EBB_STANDARD(expint, (T x), modelled<ExponentialIntegral>(y, x))
EBB_STANDARD(riemann_zeta, (T s), modelled<RiemannZeta>(y, s))

EBB_STANDARD(cyl_bessel_j, (T nu, T x), modelled<Bessel<Cylinder::J, Library>>(y, nu, x))
EBB_STANDARD(cyl_neumann, (T nu, T x), modelled<Bessel<Cylinder::Y, Library>>(y, nu, x))
EBB_STANDARD(cyl_bessel_i, (T nu, T x), modelled<Bessel<Cylinder::I, Library>>(y, nu, x))
EBB_STANDARD(cyl_bessel_k, (T nu, T x), modelled<Bessel<Cylinder::K, Library>>(y, nu, x))
EBB_STANDARD(sph_bessel, (T n, T x), modelled<SphericalBessel<Library>>(y, n, x))
EBB_STANDARD(sph_neumann, (T n, T x), modelled<SphericalBessel<Library>>(y, n, x))

EBB_STANDARD(comp_ellint_1, (T k), modelled<EllipticIntegral<Legendre::F>>(y, k, 0))
EBB_STANDARD(comp_ellint_2, (T k), modelled<EllipticIntegral<Legendre::E>>(y, k, 0))
EBB_STANDARD(comp_ellint_3, (T k, T nu), modelled<EllipticIntegral<Legendre::Pi>>(y, k, nu))
EBB_STANDARD(ellint_1, (T k, T phi), modelled<EllipticIntegral<Legendre::F>>(y, k, 0, phi))
EBB_STANDARD(ellint_2, (T k, T phi), modelled<EllipticIntegral<Legendre::E>>(y, k, 0, phi))
EBB_STANDARD(ellint_3, (T k, T nu, T phi), modelled<EllipticIntegral<Legendre::Pi>>(y, k, nu, phi))

#undef EBB_STANDARD

}  // namespace ebb::models::standard

#endif
