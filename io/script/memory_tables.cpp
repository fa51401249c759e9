#include "io/script/memory_tables.hpp"

#include "sim/base/names.hpp"

namespace mote {

void MemoryTables::add(const std::string& name, const Sample& row) {
  Table& table = tables_[name];
  const size_t rows = entry_for(table, "step").size() + 1;
  const auto put = [&](const std::string& column, double value) {
    std::vector<double>& values = entry_for(table, column);
    values.resize(rows, NAN);
    values.back() = value;
  };
  put("step", static_cast<double>(row.step));
  put("time", row.time);
  for (const auto& [column, value] : row.columns) put(column, value);
  for (auto& [column, values] : table) values.resize(rows, NAN);
}

MemoryTables::Lengths MemoryTables::lengths() const {
  Lengths lengths;
  for (const auto& [name, table] : tables_) lengths[name] = table.front().second.size();
  return lengths;
}

void MemoryTables::shorten_to(const Lengths& lengths) {
  std::erase_if(tables_, [&](const auto& entry) { return !lengths.contains(entry.first); });
  for (auto& [name, table] : tables_) {
    for (auto& [column, values] : table) values.resize(lengths.at(name));
  }
}

}  // namespace mote
