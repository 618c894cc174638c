// What is thrown in place of a virtual call that has no derivative.
#pragma once

#include <cxxabi.h>
#include <ebb/detail/errors.h>
#include <ebb/detail/language/dispatch.h>

#include <cstdlib>
#include <memory>
#include <string>

namespace ebb::detail {

/// Throws a message that has the name of the table's class in it.
[[noreturn, gnu::noinline, gnu::cold]] inline void raise_naming_class(const char* before, unsigned long table,
                                                                      const char* after) {
  const std::type_info* type = dynamic_type(table);
  if (type == nullptr) throw LogicError(before + std::string("a class with no type information") + after);
  const std::unique_ptr<char, void (*)(void*)> name(::abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr),
                                                    std::free);
  throw LogicError(before + ("class '" + std::string(name != nullptr ? name.get() : type->name())) + "'" + after);
}

}  // namespace ebb::detail
