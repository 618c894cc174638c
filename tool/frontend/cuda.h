// Derivatives that CUDA kernels call. The CLI reads a CUDA file as its host side, where the bodies of device functions
// are parsed too. A sweep of such a function is a template over its Sweep, so that the host and the device share it.
#pragma once

#include "analysis/problem.h"
#include "frontend/clang.h"
#include "transform/transpose/transpose.h"

namespace ebb::frontend {

/// Whether it is declared `__device__`, with or without `__host__`.
bool runs_on_device(const clang::FunctionDecl& function);
bool runs_only_on_device(const clang::FunctionDecl& function);

/// Its body is Clang's own, and calls what no other compiler has.
bool is_device_library(const clang::FunctionDecl& function);

/// Whether the device would compile another body than the one that has been read.
bool differs_on_device(const clang::FunctionDecl& function);

/// The first thing in the sweep, or in what it calls, that the device cannot do.
std::optional<analysis::Problem> find_host_only(const ir::Function& sweep);

/// The function through which device code reaches a sweep. `key` is the request, and `alias` its name.
std::string write_device_answer(const clang::ClassTemplateSpecializationDecl& key, const std::string& alias,
                                const std::string& call);

/// Whether the generated text has any of those.
bool has_device_answers(llvm::StringRef generated);

/// The end of the generated text of a CUDA file.
std::string bind_device_requests();

}  // namespace ebb::frontend
