// Writes sweeps as C++17 functions that belong in namespace ebb::detail.
#pragma once

#include "analysis/problem.h"
#include "emit/names.h"
#include "ir/ir.h"
#include "llvm/ADT/DenseSet.h"

namespace ebb::emit {

/// What the emitter needs to know of the translation unit.
struct Host {
  Names::IsReserved is_reserved;
  /// One line that shows where a statement comes from. Empty if the user did not write it.
  std::function<std::string(const ir::Site&)> describe;
  /// The body to copy for a callee that is not active, but that has no name by which to call it.
  std::function<const ir::Function&(const ir::Function&)> prepared;
  /// The C++ for a call of the function, if it can be named.
  std::function<std::optional<std::string>(const ir::Function&)> spell_call;
  /// Likewise for an Address.
  std::function<std::optional<std::string>(const ir::Op&)> spell_address;
};

class Emitter {
 public:
  explicit Emitter(Host host) : host_(std::move(host)), names_(host_.is_reserved) {}

  /// The definitions of the functions, after those of any that they call and that have not been written yet.
  /// What cannot be named is added to `problems`.
  /// Given CUDA's execution `spaces`, each is declared with them, and a sweep is a template over its Sweep.
  std::string emit(llvm::ArrayRef<const ir::Function*> functions, std::vector<analysis::Problem>& problems,
                   llvm::StringRef spaces = {});

  /// A function of the IR takes the sweep, then its parameters. It returns its first result, and takes a reference for
  /// each of the others. All of its pointers are char*.
  const std::string& name_of(const ir::Function& function) const { return names_of_.find(&function)->second; }

 private:
  friend class FunctionWriter;

  void reach(const ir::Function& function, std::vector<const ir::Function*>& order,
             std::vector<analysis::Problem>& problems);
  /// The C++ for a call to something that the host compiler knows, if it can be named.
  std::optional<std::string> native_text(const ir::Op& op);
  /// Of a function that has no name. In its text, $0 stands for the name of a copy.
  bool is_address_of_copy(const ir::Op& op);
  std::string signature(const ir::Function& function, llvm::ArrayRef<std::string> names = {}) const;
  const ir::Block& body_of(const ir::Function& function) const;

  Host host_;
  Names names_;
  llvm::StringRef spaces_;
  llvm::DenseMap<const ir::Function*, std::string> names_of_;
  std::map<std::pair<const void*, bool>, std::optional<std::string>> native_texts_;
};

/// Writes one function's definition.
std::string write_function(Emitter& emitter, const ir::Function& function);

}  // namespace ebb::emit
