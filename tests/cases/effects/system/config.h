#pragma once
#include <map>
#include <string>
namespace config {
inline std::map<std::string, double> table;
inline void set(const std::string& key, double value) { table[key] = value; }
inline double get(const std::string& key) { return table[key]; }
}
