// A checkpoint's contents, in memory. Whatever holds state has one persist(Archive&) that names each
// piece once; the same function saves and restores, so the two cannot drift apart.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "kernels/core/box.hpp"
#include "kernels/core/errors.hpp"

namespace mote {

class Archive {
 public:
  /// Plain arrays only, so that a file never depends on the layout of a struct.
  using Entry = std::variant<std::vector<double>, std::vector<int64_t>, std::vector<int32_t>, std::string>;
  using Entries = std::map<std::string, Entry>;

  /// For saving.
  Archive() = default;
  /// For restoring. What is missing or has the wrong size is an InputError.
  explicit Archive(Entries entries) : entries_(std::move(entries)), restoring_(true) {}

  bool restoring() const { return restoring_; }
  const Entries& entries() const { return entries_; }
  /// For restoring what has just been saved.
  Archive reopened() && { return Archive(std::move(entries_)); }
  bool has(const std::string& name) const { return entries_.contains(name); }

  template <class T>
  void keep(const std::string& name, T& value) {
    if (restoring_) {
      value = get<T>(name);
    } else {
      put(name, value);
    }
  }

  void keep(const std::string& name, Box& box);
  /// Lines of text.
  void keep(const std::string& name, std::vector<std::string>& lines);
  void put_lines(const std::string& name, const std::vector<std::string>& lines);
  std::vector<std::string> lines(const std::string& name) const;

  template <class T>
  void put(const std::string& name, T value) {
    if constexpr (std::is_arithmetic_v<T>) {
      entries_[name] = std::vector<Stored<T>>{value};
    } else {
      entries_[name] = std::move(value);
    }
  }

  template <class T>
  decltype(auto) get(const std::string& name) const {
    if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<T>(array<Stored<T>>(name, 1).front());
    } else {
      const auto found = entries_.find(name);
      if (found == entries_.end() || !std::holds_alternative<T>(found->second)) fail(name);
      return std::get<T>(found->second);
    }
  }

  template <class Word>
  const std::vector<Word>& array(const std::string& name, size_t size) const {
    const auto& values = get<std::vector<Word>>(name);
    if (values.size() != size) fail(name);
    return values;
  }

  [[noreturn]] static void fail(const std::string& name) {
    throw InputError("the checkpoint's entry '" + name + "' is missing or does not fit");
  }

 private:
  template <class T>
  using Stored = std::conditional_t<std::is_floating_point_v<T>, double, int64_t>;

  Entries entries_;
  bool restoring_ = false;
};

}  // namespace mote
