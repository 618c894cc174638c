// The registry of scalar rules: <cmath>, and the functions that choose an operand.
//
// A rule applies to each overload of its targets whose parameters it matches. It makes its comparisons once, going
// forward, and its pullback is straight-line code that is linear in `v`. No rule guards against `v` being zero where a
// partial derivative is infinite: Ebb does that for every product of the two.
#pragma once

#include <ebb/derivatives/arithmetic.h>
#include <ebb/derivatives/exponential.h>
#include <ebb/derivatives/glibc.h>
#include <ebb/derivatives/hyperbolic.h>
#include <ebb/derivatives/min_max.h>
#include <ebb/derivatives/pieces.h>
#include <ebb/derivatives/polynomials.h>
#include <ebb/derivatives/power.h>
#include <ebb/derivatives/rounding.h>
#include <ebb/derivatives/special.h>
#include <ebb/derivatives/trigonometric.h>
