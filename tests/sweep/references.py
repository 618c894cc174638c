#!/usr/bin/env python3
"""Rewrites references.txt, by differences in 45 digits. It needs mpmath. Given names, it redoes only those functions.

A line is a function's name, a point, a colon, the value, the gradient and the upper triangle of the Hessian. The
differences are one-sided, so they serve the edge of a domain too. A derivative that is not finite is written as nan.
"""
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations_with_replacement, product
from pathlib import Path
from typing import Any

import mpmath as mp
from mpmath import exp, log, pi, sqrt

mp.mp.dps = 45
Real = Any  # One of mpmath's numbers, which have no stubs.
Function = Callable[..., Real]
Points = Sequence[tuple[float, ...]]
FUNCTIONS: dict[str, tuple[Function, Points, int, Sequence[int]]] = {}


def add(name: str, function: Function, *axes: Sequence[float], also: Points = (), whole: int = 0,
        falling: Sequence[int] = ()) -> None:
    """On the grid of the `axes`, and `also` at those points. The first `whole` arguments are integers. At 1, the
    `falling` ones can only decrease."""
    FUNCTIONS[name] = (function, [*(product(*axes) if axes else ()), *also], whole, falling)


def inverse(function: Function, unknown: int, low: float, high: float) -> Function:
    """Of the function's arguments, with its value in place of the unknown one, which lies between the bounds."""
    known: dict[tuple[float, ...], Real] = {}

    def solve(*x: Real) -> Real:
        def residual(t: Real) -> Real:
            return function(*x[:unknown], t, *x[unknown + 1:]) - x[unknown]
        near = tuple(round(float(each), 6) for each in x)
        if near not in known:
            with mp.workdps(12):
                a, b = mp.mpf(low), mp.mpf(high)
                rises = residual(b) > residual(a)
                while b - a > 1e-3 * min(abs(a), abs(b)) + 1e-9:
                    a, b = (a, (a + b) / 2) if (residual((a + b) / 2) > 0) == rises else ((a + b) / 2, b)
            known[near] = (a + b) / 2
        known[near] = mp.findroot(residual, (known[near], known[near] + 1e-12), tol=1e-80, verify=False)
        return known[near]
    return solve


def gamma_p(a: Real, x: Real) -> Real:
    return x ** a * exp(-x) * mp.hyp1f1(1, a + 1, x) / mp.gamma(a + 1)


def gamma_density(a: Real, x: Real) -> Real:
    return x ** (a - 1) * exp(-x) / mp.gamma(a)


def ibeta(a: Real, b: Real, x: Real) -> Real:
    return mp.betainc(a, b, 0, x, regularized=True)


def beta_density(a: Real, b: Real, x: Real) -> Real:
    return x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b)


def spherical(f: Function) -> Function:
    return lambda n, x: sqrt(pi / 2) * f(n + 0.5, x + 1e-60) / sqrt(x + 1e-60)


def mixture(m: Real, term: Function) -> Real:
    return exp(-m) * sum(m ** j / mp.factorial(j) * term(j) for j in range(42))


def owens_t(h: Real, a: Real) -> Real:
    return mp.quad(lambda t: exp(-h * h * (1 + t * t) / 2) / (1 + t * t), [0, a], method="gauss-legendre") / (2 * pi)


def elliptic(integrand: Function) -> Function:
    return lambda k, nu, phi=pi / 2: mp.quad(
        lambda t: integrand(mp.sin(t) ** 2, nu) / sqrt(1 - (k * mp.sin(t)) ** 2),
        mp.linspace(0, phi, 2 + int(abs(phi))), method="gauss-legendre")


ANY = (-2, -1, -0.5, 0, 0.5, 1, 3)
OFF_POLES = (-2.5, -0.5, 0.5, 1, 2, 4, 30)
SHAPES = (0.5, 1, 3)
SHARES = (0.03125, 0.5, 0.875)

for name, function in {"expm1": mp.expm1, "asinh": mp.asinh, "sin_pi": mp.sinpi, "cos_pi": mp.cospi, "sinc": mp.sinc,
                       "sinhc": lambda x: mp.sinh(x) / x if x else 1, "erf": mp.erf, "erfc": mp.erfc,
                       "airy_ai": mp.airyai, "airy_bi": mp.airybi, "airy_ai_prime": lambda x: mp.airyai(x, 1),
                       "airy_bi_prime": lambda x: mp.airybi(x, 1)}.items():
    add(name, function, ANY)
for name, function in {"log1p": mp.log1p, "log1pmx": lambda x: mp.log1p(x) - x, "atanh": mp.atanh, "erf_inv": mp.erfinv,
                       "sqrt1pm1": lambda x: sqrt(1 + x) - 1, "tgamma1pm1": lambda x: mp.gamma(1 + x) - 1}.items():
    add(name, function, (-0.5, 0, 0.5))
add("identity", lambda x: x, (0, 1))
add("cbrt", mp.cbrt, (0.5, 1, 8))
add("acosh", mp.acosh, (1.5, 2))
add("hypot", mp.hypot, (-1, 0, 1), (1, 2))
add("powm1", mp.powm1, (0.5, 1, 2), (-1, 0, 1, 2))
add("erfc_inv", lambda q: mp.erfinv(1 - q), (0.5, 1, 1.5))
add("ndtri", lambda p: sqrt(2) * mp.erfinv(2 * p - 1), SHARES)
add("owens_t", owens_t, (-1, 0, 1), (-0.5, 0, 1))
add("lambert_w0", mp.lambertw, (-0.25, 0, 1))
add("lambert_wm1", lambda x: mp.lambertw(x, -1).real, (-0.25,))
add("lambert_w0_prime", lambda x: exp(-mp.lambertw(x)) / (1 + mp.lambertw(x)), (-0.25, 0, 1))
add("expint", mp.ei, (-1, 0.5, 1, 6))
add("expint_n", mp.expint, also=[*product((0, 1, 2), (0.5, 1)), (2, 0), (3, 0)], whole=1)

add("tgamma", mp.gamma, OFF_POLES)
add("lgamma", lambda x: log(abs(mp.gamma(x))), OFF_POLES)
add("digamma", mp.digamma, OFF_POLES)
add("trigamma", lambda x: mp.psi(1, x), OFF_POLES)
add("polygamma", lambda n, x: mp.psi(int(n), x), (0, 1, 4), SHAPES, whole=1)
add("zeta", mp.zeta, (-21, -3, -2, -1, -0.5, 0, 0.5, 2, 3, 40))
add("hurwitz_zeta", mp.zeta, (1.5, 2, 3), (0.5, 1, 2, 40))
add("tgamma_ratio", lambda a, b: mp.gamma(a) / mp.gamma(b), SHAPES, SHAPES)
add("tgamma_delta_ratio", lambda a, d: mp.gamma(a) / mp.gamma(a + d), (1.5, 3), (-1, 0, 0.5, 1))
add("rising_factorial", lambda n, x: mp.rf(x, n), (0, 1, 3), (-1, 0, 2), also=[(-2, 3), (-2, 0.5)], whole=1)
add("falling_factorial", lambda n, x: mp.ff(x, n), (1, 3), (-1, 0, 2), whole=1)

GAMMA = [*product(SHAPES, (0.5, 1, 3, 4)), (2, 40), (30, 30), (1000, 1000), (0.03125, 0.5)]
GAMMA_EDGE = [(0.5, 0), (1, 0), (2, 0), (3, 0)]
add("gamma_p", gamma_p, also=[*GAMMA, *GAMMA_EDGE])
add("gamma_density", gamma_density, also=[*GAMMA, *GAMMA_EDGE[2:]])
add("gamma_p_by_shape", lambda a, x: mp.diff(lambda t: gamma_p(t, x), a), SHAPES, SHAPES)
add("gamma_sample_by_shape", lambda a, x: -mp.diff(lambda t: gamma_p(t, x), a) / gamma_density(a, x), SHAPES, SHAPES)
add("gamma_lower", lambda a, x: mp.gammainc(a, 0, x), SHAPES, SHAPES)
add("gamma_upper", mp.gammainc, SHAPES, SHAPES)
add("gamma_p_inv", inverse(gamma_p, 1, 0, 20), SHAPES, SHARES)
add("gamma_p_inva", inverse(gamma_p, 0, 0.01, 20), SHARES, SHAPES)

BETA = [*product(SHAPES, SHAPES, (0.125, 0.5)), (200, 200, 0.5), (2, 500, 2 ** -8), (3, 1, 0.875)]
BETA_EDGE = [(1, 3, 0), (2, 2, 0), (3, 1, 1), (2, 2, 1)]
add("beta", mp.beta, SHAPES, SHAPES)
add("ibeta", ibeta, also=[*BETA, *BETA_EDGE], falling=(2,))
add("beta_density", beta_density, also=[*BETA, (2, 2, 0), (3, 2, 1)], falling=(2,))
add("beta_lower", lambda a, b, x: mp.betainc(a, b, 0, x), (0.5, 1), (1, 3), (0.5,))
add("beta_upper", lambda a, b, x: mp.betainc(a, b, x, 1), (0.5, 1), (1, 3), (0.5,))
add("ibeta_inv", inverse(ibeta, 2, 0, 1), SHAPES, SHAPES, (0.5,), also=[(2, 1, 0.875), (1, 2, 0.125)])
add("ibeta_inva", inverse(ibeta, 0, 0.01, 20), (0.5,), SHAPES, (0.25, 0.5))
add("ibeta_invb", inverse(ibeta, 1, 0.01, 20), SHAPES, (0.5,), (0.25, 0.5))

CYLINDER = [*product((0, 0.5, 1, 2), (0.5, 2, 9)), (1, 2 ** -10), (12, 10), (12, 12), (2.5, 200)]
for kind, function in {"j": mp.besselj, "y": mp.bessely, "i": mp.besseli, "k": mp.besselk}.items():
    regular = kind in "ji"
    add(f"bessel_{kind}", function, also=CYLINDER + regular * [(1, 2 ** -20), (1, 0), (2, 0), (2.5, 0)])
    add(f"bessel_{kind}_of_negative_order", function, (-2, -1, -0.5), (1, 6))
    add(f"bessel_{kind}_prime", lambda nu, x, f=function, k=kind: (
        (-1 if k == "k" else 1) * f(nu - 1, x) + (1 if k == "i" else -1) * f(nu + 1, x)) / 2, (0, 0.5, 1), (1,))
    for n in (0, 1):
        add(f"bessel_{kind}{n}", lambda x, f=function, n=n: f(n, x), regular * (-3, -1, 0) + (0.5, 1, 2, 8))
for n in (0, 1):
    add(f"bessel_i{n}e", lambda x, n=n: mp.besseli(n, x) * exp(-abs(x)), (-3, -1, 0.5, 1, 8, 1000))
    add(f"bessel_k{n}e", lambda x, n=n: mp.besselk(n, x) * exp(x), (0.5, 1, 2, 1000))
add("sph_bessel", spherical(mp.besselj), (0, 1, 2), (0, 0.5, 1, 4), whole=1)
add("sph_neumann", spherical(mp.bessely), (0, 1, 2), (0.5, 1, 4), whole=1)
add("sph_bessel_prime", lambda n, x: mp.diff(lambda t: spherical(mp.besselj)(n, t), x), (0, 1), (1,), whole=1)
add("sph_neumann_prime", lambda n, x: mp.diff(lambda t: spherical(mp.bessely)(n, t), x), (0, 1), (1,), whole=1)
add("bessel_j_zero", lambda nu: mp.findroot(lambda x: mp.besselj(nu, x), 2.4 + 1.4 * nu), (0, 0.5, 1))
add("bessel_y_zero", lambda nu: mp.findroot(lambda x: mp.bessely(nu, x), 0.9 + 1.3 * nu), (0, 0.5, 1))

MODULI = (-0.5, 0, 0.875)
AMPLITUDES = (-1, 0, 0.5, float(pi / 2), 4)
ellint_3 = elliptic(lambda square, nu: 1 / (1 - nu * square))
ellint_d = elliptic(lambda square, _: square)
add("comp_ellint_1", lambda k: mp.ellipk(k * k), MODULI)
add("comp_ellint_2", lambda k: mp.ellipe(k * k), MODULI)
add("comp_ellint_3", ellint_3, (0, 0.5), (-1, 0, 0.25))
add("comp_ellint_d", lambda k: ellint_d(k, 0), (0, 0.5))
add("ellint_1", lambda k, phi: mp.ellipf(phi, k * k), MODULI, AMPLITUDES, also=[(1, 1), (-1, 0.5)], falling=(0,))
add("ellint_2", lambda k, phi: mp.ellipe(phi, k * k), MODULI, AMPLITUDES, also=[(1, 1), (-1, 0.5)], falling=(0,))
add("ellint_3", ellint_3, (0, 0.5), (-1, 0, 0.25), (0, 1), also=[(0.5, 0.25, AMPLITUDES[3]), (0, 0, 4), (1, 0.5, 0.5)])
add("ellint_d", lambda k, phi: ellint_d(k, 0, phi), (0, 0.5), (0, 1))
add("ellint_rf", mp.elliprf, (1, 2), (1, 0.5), (1,))
add("ellint_rc", lambda x, y: mp.elliprf(x, y, y), (1, 2), (1, 0.5))
add("ellint_rd", mp.elliprd, (1, 2), (1, 0.5), (1,))
add("ellint_rj", mp.elliprj, (1, 2), (1,), (1,), (1, 0.03125, 50))
for kind in ("sn", "cn", "dn", "sd"):
    add(f"jacobi_{kind}", lambda k, u, kind=kind: mp.ellipfun(kind, u, m=k * k), (0, 0.5, 1), (0, 1, 3), falling=(0,))

for part in ("real", "imag"):
    add(f"spherical_harmonic_{part}", lambda n, m, theta, phi, part=part: getattr(mp.spherharm(n, m, theta, phi), part),
        (2,), (-1, 0, 1, 2), (0, 1), (0.5,), whole=2)
add("legendre", mp.legendre, (0, 1, 4), (-1, 0, 0.5, 1), whole=1, falling=(1,))
add("assoc_legendre", lambda x: 15 * x * (1 - x * x), (-1, 0, 0.5, 1))
add("legendre_q", lambda x: (3 * x * x - 1) / 2 * mp.atanh(x) - 1.5 * x, (-0.5, 0, 0.5))
add("hermite", mp.hermite, (0, 1, 4), (-1, 0, 0.5), whole=1)
add("laguerre", lambda n, x: mp.laguerre(n, 0, x, zeroprec=200), (0, 1, 4), (0, 0.5, 1), whole=1)
add("chebyshev_t", mp.chebyt, (0, 1, 4), (-1, 0, 1, 2), whole=1)


def distribution(name: str, pdf: Function, cdf: Function, parameters: Points, points: Sequence[float],
                 support: Sequence[float] = (), shares: Sequence[float] = (0.125, 0.5), pdf_edges: Points = (),
                 **options: Any) -> None:
    """Each function takes the parameters and then its argument."""
    at = [(*p, x) for p in parameters for x in points]
    add(f"{name}_pdf", pdf, also=[*at, *pdf_edges], **options)
    add(f"{name}_cdf", cdf, also=at, **options)
    if support:
        quantile = inverse(cdf, len(parameters[0]), *support)
        add(f"{name}_quantile", quantile, also=[(*p, x) for p in parameters for x in shares])


def located(name: str, pdf: Function, cdf: Function) -> None:
    distribution(name, lambda m, s, x: pdf((x - m) / s) / s, lambda m, s, x: cdf((x - m) / s), [(0, 1), (1, 2)],
                 (1, 2), (-30, 31))


def students_pdf(n: Real, x: Real) -> Real:
    return (1 + x * x / n) ** (-(n + 1) / 2) / sqrt(n) / mp.beta(n / 2, 0.5)


def students_cdf(n: Real, x: Real) -> Real:
    return 0.5 + x * mp.hyp2f1(0.5, (n + 1) / 2, 1.5, -x * x / n) * students_pdf(n, 0)


def share(m: Real, n: Real, x: Real) -> Real:
    return m * x / (n + m * x)


def stretch(m: Real, n: Real, x: Real) -> Real:
    return m * n / (n + m * x) ** 2


located("normal", mp.npdf, mp.ncdf)
located("cauchy", lambda z: 1 / (pi * (1 + z * z)), lambda z: 0.5 + mp.atan(z) / pi)
located("logistic", lambda z: exp(z) / (1 + exp(z)) ** 2, lambda z: 1 / (1 + exp(-z)))
located("extreme_value", lambda z: exp(-z - exp(-z)), lambda z: exp(-exp(-z)))
distribution("laplace", lambda m, s, x: exp(-abs(x - m) / s) / (2 * s),
             lambda m, s, x: 0.5 + mp.sign(x - m) * (1 - exp(-abs(x - m) / s)) / 2, [(0, 1)], (-1, 1), (-9, 10),
             shares=(0.125, 0.75))
distribution("students_t", students_pdf, students_cdf, [(1,), (2,), (4,), (30,)], (-3, 0, 1), (-9, 10))
distribution("skew_normal", lambda m, s, a, x: 2 * mp.npdf((x - m) / s) * mp.ncdf(a * (x - m) / s) / s,
             lambda m, s, a, x: mp.ncdf((x - m) / s) - 2 * owens_t((x - m) / s, a), [(0, 1, 0), (0, 1, 1)], (0, 1),
             (-9, 10), shares=(0.5,))
add("skew_normal_variance", lambda s, a: s * s * (1 - 2 / pi * a * a / (1 + a * a)), (2,), (0, 0.5, 1))
add("skew_normal_kurtosis", lambda a: 2 * (pi - 3) * (1 / (1 - 2 / pi * a * a / (1 + a * a)) - 1) ** 2, (0, 0.5, 1))
distribution("lognormal", lambda m, s, x: mp.npdf(log(x), m, s) / x, lambda m, s, x: mp.ncdf(log(x), m, s), [(0, 1)],
             (1, 2), (0.01, 9))
distribution("exponential", lambda r, x: r * exp(-r * x), lambda r, x: -mp.expm1(-r * x), [(1,), (2,)], (0, 1))
add("exponential_quantile", lambda r, p: -mp.log1p(-p) / r, (1, 2), (0, 0.5))
distribution("rayleigh", lambda s, x: x / s ** 2 * exp(-x * x / (2 * s * s)),
             lambda s, x: -mp.expm1(-x * x / (2 * s * s)), [(1,)], (0, 1), (0, 9))
add("rayleigh_hazard", lambda s, x: x / s ** 2, (2,), (0, 1))
distribution("weibull", lambda k, s, x: k / s * (x / s) ** (k - 1) * exp(-(x / s) ** k),
             lambda k, s, x: -mp.expm1(-(x / s) ** k), [(1, 1), (2, 1)], (1, 2), (0, 9), pdf_edges=[(3, 1, 0)])
distribution("pareto", lambda s, a, x: a * s ** a / x ** (a + 1), lambda s, a, x: 1 - (s / x) ** a,
             [(1, 1), (1, 2)], (2,))
add("pareto_quantile", lambda s, a, p: s / (1 - p) ** (1 / a), (1,), (1, 2), (0, 0.5))
distribution("uniform", lambda a, b, x: 1 / (b - a), lambda a, b, x: (x - a) / (b - a), [(0, 1)], (0, 0.5, 1))
add("uniform_quantile", lambda a, b, p: a + p * (b - a), (0,), (1,), (0, 0.5, 1))
distribution("triangular", lambda a, c, b, x: 2 * (x - a) / (b - a) / (c - a),
             lambda a, c, b, x: (x - a) ** 2 / (b - a) / (c - a), [(-1, 0, 1)], (-0.5, 0))
add("triangular_quantile", lambda a, c, b, p: a + sqrt(p * (b - a) * (c - a)) if p < 0.6 else
    b - sqrt((1 - p) * (b - a) * (b - c)), (-1,), (0,), (1,), (0.125, 0.5, 0.875))
distribution("arcsine", lambda a, b, x: 1 / (pi * sqrt((x - a) * (b - x))),
             lambda a, b, x: 2 / pi * mp.asin(sqrt((x - a) / (b - a))), [(0, 1)], (0.25, 0.5))
add("arcsine_quantile", lambda a, b, p: a + (b - a) * mp.sin(pi * p / 2) ** 2, (0,), (1,), (0, 0.5, 1))
distribution("hyperexponential", lambda a, b, x: (a * exp(-a * x) + b * exp(-b * x)) / 2,
             lambda a, b, x: 1 - (exp(-a * x) + exp(-b * x)) / 2, [(1, 1), (1, 2)], (0, 1), (0, 9))
distribution("gamma", lambda a, s, x: gamma_density(a, x / s) / s, lambda a, s, x: gamma_p(a, x / s), [(1, 1), (3, 2)],
             (1, 3), (0, 20), pdf_edges=[(3, 1, 0)])
distribution("chi_squared", lambda n, x: gamma_density(n / 2, x / 2) / 2, lambda n, x: gamma_p(n / 2, x / 2),
             [(1,), (2,)], (1, 2), (0, 20), pdf_edges=[(4, 0)])
distribution("inverse_gamma", lambda a, s, x: gamma_density(a, s / x) * s / x ** 2,
             lambda a, s, x: 1 - gamma_p(a, s / x), [(1, 1), (3, 2)], (1,), (0.1, 20))
distribution("inverse_chi_squared", lambda n, s, x: gamma_density(n / 2, n * s / (2 * x)) * n * s / (2 * x * x),
             lambda n, s, x: 1 - gamma_p(n / 2, n * s / (2 * x)), [(2, 1)], (1,), (0.1, 20))
distribution("inverse_gaussian", lambda m, s, x: sqrt(s / (2 * pi * x ** 3)) * exp(-s * (x - m) ** 2 / (2 * m * m * x)),
             lambda m, s, x: mp.ncdf(sqrt(s / x) * (x / m - 1)) + exp(2 * s / m) * mp.ncdf(-sqrt(s / x) * (x / m + 1)),
             [(1, 1)], (1, 2), (0.01, 9))
distribution("fisher_f", lambda m, n, x: beta_density(m / 2, n / 2, share(m, n, x)) * stretch(m, n, x),
             lambda m, n, x: ibeta(m / 2, n / 2, share(m, n, x)), [(2, 2), (1, 4)], (1, 6), (0, 9),
             shares=(0.5, 0.75), pdf_edges=[(6, 2, 0)])
distribution("noncentral_chi_squared", lambda n, c, x: mixture(c / 2, lambda j: gamma_density(n / 2 + j, x / 2)) / 2,
             lambda n, c, x: mixture(c / 2, lambda j: gamma_p(n / 2 + j, x / 2)), [(2, 0), (1, 2)], (1, 4), (0, 20),
             shares=(0.5,))
distribution("noncentral_beta", lambda a, b, c, x: mixture(c / 2, lambda j: beta_density(a + j, b, x)),
             lambda a, b, c, x: mixture(c / 2, lambda j: ibeta(a + j, b, x)), [(1, 1, 0), (2, 3, 2)], (0.5,), (0, 0.8),
             shares=(0.5,))
distribution("noncentral_f",
             lambda m, n, c, x: stretch(m, n, x) *
             mixture(c / 2, lambda j: beta_density(m / 2 + j, n / 2, share(m, n, x))),
             lambda m, n, c, x: mixture(c / 2, lambda j: ibeta(m / 2 + j, n / 2, share(m, n, x))), [(2, 4, 1)], (1,),
             (0, 5), shares=(0.5,))
distribution("poisson", lambda m, k: gamma_density(k + 1, m), lambda m, k: 1 - gamma_p(k + 1, m), [(1,), (4,)],
             (0, 1, 4))
add("poisson_quantile", inverse(lambda m, k: 1 - gamma_p(k + 1, m), 1, 0, 20), (4,), (0.5,))
distribution("geometric", lambda p, k: p * (1 - p) ** k, lambda p, k: 1 - (1 - p) ** (k + 1), [(0.5,)], (0, 1, 2))
add("geometric_quantile", lambda p, q: mp.log1p(-q) / mp.log1p(-p) - 1, (0.25,), (0.5,))
distribution("negative_binomial", lambda r, p, k: mp.binomial(k + r - 1, k) * p ** r * (1 - p) ** k,
             lambda r, p, k: ibeta(r, k + 1, p), [(1, 0.5), (3, 0.5)], (0, 2), (0, 20), shares=(0.75,))
distribution("binomial", lambda n, k, p: mp.binomial(n, k) * p ** k * (1 - p) ** (n - k),
             lambda n, k, p: sum(mp.binomial(n, j) * p ** j * (1 - p) ** (n - j) for j in range(int(k) + 1)),
             [(3, 0), (3, 1), (3, 3)], (0, 0.5, 1), whole=2, falling=(2,))
distribution("bernoulli", lambda k, p: p if k else 1 - p, lambda k, p: 1 if k else 1 - p, [(0,), (1,)], (0, 1), whole=1)

# A complex function gives the real part plus three times the imaginary one. On a cut, it is taken from above or from
# the right, as a positive zero chooses.
PLANE = [*product((-0.5, 0, 2), (0, 0.5)), (-2, 0), (0, 2), (0, -2), (1, 1), (0.5, float(pi / 2)), (float(pi / 2), 0.5)]
NAMED = ("exp", "log", "log10", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh",
         "acosh", "atanh", "arg")
for name, function in {**{n: getattr(mp, n) for n in NAMED}, "abs": abs, "proj": lambda z: z,
                       "norm": lambda z: abs(z) ** 2, "conj": mp.conj, "reciprocal": lambda z: 1 / z,
                       "identity": lambda z: z, "square": lambda z: z * z, "cube": lambda z: z ** 3}.items():
    def projected(x: Real, y: Real, function: Function = function) -> Real:
        value = function(mp.mpc(x or 1e-50, y or 1e-50))
        return mp.re(value) + 3 * mp.im(value)
    singular = name in ("log", "log10", "arg", "abs", "reciprocal")
    add(f"complex_{name}", projected, also=[z for z in PLANE if not (singular and z == (0, 0))])
add("complex_pow", lambda x, y, a, b: mp.re((1 - 3j) * mp.mpc(x or 1e-50, y) ** mp.mpc(a, b)),
    also=[(*z, *w) for z in ((1, 0), (-1, 0), (0, 1)) for w in ((0, 0), (2, 0), (0, 1))] + [(0, 0, 2, 0), (0, 0, 3, 1)])
add("complex_real_power", lambda x, y, a: mp.re((1 - 3j) * mp.mpc(x, y) ** a), (-1, 1), (0,), (0, 0.5, 2),
    also=[(0, 0, 1), (0, 0, 2), (0, 0, 2.5)])
add("complex_power_of_real", lambda x, a, b: mp.re((1 - 3j) * mp.mpc(x) ** mp.mpc(a, b)), (-1, 1, 2), (0, 1), (0,))
add("complex_polar", lambda r, t: r * (mp.cos(t) + 3 * mp.sin(t)), (0, 1), (0, 1))


def differences(function: Function, point: Sequence[float], whole: int, falling: Sequence[int],
                size: Real) -> list[Real]:
    steps = [0 if i < whole else -size if i in falling and x == 1 else size for i, x in enumerate(point)]
    known: dict[tuple[float, ...], Real] = {}

    def at(*moves: int) -> Real:
        if moves not in known:
            known[moves] = mp.re(function(*(mp.mpf(x) + moves.count(i) * steps[i] for i, x in enumerate(point))))
        return known[moves]
    axes = range(len(point))
    return [at(), *(steps[i] and (at(i) - at()) / steps[i] for i in axes),
            *(steps[i] * steps[j] and (at(i, j) - at(i) - at(j) + at()) / (steps[i] * steps[j])
              for i, j in combinations_with_replacement(axes, 2))]


def limit(fine: Real, coarse: Real) -> Real:
    """Of a difference that may tend to zero or to infinity."""
    if abs(fine - coarse) <= 1e-3 * abs(fine):
        return mp.chop(fine, 1e-40)
    return 0 if abs(fine) < max(abs(coarse), 1e-13) else mp.nan


def lines_of(name: str) -> Iterator[str]:
    function, points, whole, falling = FUNCTIONS[name]
    for point in points:
        fine, coarse = (differences(function, point, whole, falling, mp.mpf(size)) for size in ("1e-14", "1e-12"))
        numbers = [mp.chop(fine[0], 1e-20), *map(limit, fine[1:], coarse[1:])]
        yield " ".join([name, *map(str, point), ":", *(f"{float(each):.11g}" for each in numbers)])


def main() -> None:
    table = Path(__file__).with_suffix(".txt")
    old = table.read_text().splitlines() if sys.argv[1:] else []
    lines: list[str] = []
    for name in FUNCTIONS:
        kept = [line for line in old if line.split()[0] == name and name not in sys.argv]
        lines += kept or lines_of(name)
    table.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
