// ebb::Tensor, its operations and their derivatives. Link with -lebb_tensor.
#pragma once

#include <ebb/ebb.h>
#include <ebb/tensor/cast.h>
#include <ebb/tensor/elementwise.h>
#include <ebb/tensor/layout.h>
#include <ebb/tensor/losses.h>
#include <ebb/tensor/pieces.h>
#include <ebb/tensor/pooling.h>
#include <ebb/tensor/products.h>
#include <ebb/tensor/reductions.h>
#include <ebb/tensor/selection.h>
#include <ebb/tensor/tensor.h>
#include <ebb/tensor/whole_traits.h>

#include <ebb/derivatives/tensor/arithmetic.h>
#include <ebb/derivatives/tensor/cast.h>
#include <ebb/derivatives/tensor/layout.h>
#include <ebb/derivatives/tensor/losses.h>
#include <ebb/derivatives/tensor/math.h>
#include <ebb/derivatives/tensor/pieces.h>
#include <ebb/derivatives/tensor/pooling.h>
#include <ebb/derivatives/tensor/products.h>
#include <ebb/derivatives/tensor/reductions.h>
#include <ebb/derivatives/tensor/selection.h>
