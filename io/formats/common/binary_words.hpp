#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>
#include "kernels/core/errors.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

/// A file of words that are 4 or 8 bytes long. Every function throws InputError.
class BinaryInput {
 public:
  BinaryInput(const std::filesystem::path& path, std::endian order)
      : name_(path.string()),
        file_(open_input(path)),
        size_(file_.seekg(0, std::ios::end).tellg()),
        order_(order) {}

  const std::string& name() const { return name_; }
  int64_t size() const { return size_; }
  int64_t place() const { return place_; }
  void seek(int64_t place) { place_ = place; }
  [[noreturn]] void fail(const std::string& message) const { throw InputError(name_ + ": " + message); }

  std::string bytes(int64_t count) {
    if (count < 0 || place_ < 0 || count > size_ - place_) fail("the file is cut short, or damaged");
    std::string read(count, '\0');
    if (!file_.seekg(std::exchange(place_, place_ + count)).read(read.data(), count))
      fail("the file cannot be read");
    return read;
  }

  template <class T>
  std::vector<T> values(int64_t count) {
    std::string read = bytes(count * static_cast<int64_t>(sizeof(T)));
    std::vector<T> result(count);
    for (size_t k = 0; k < result.size(); ++k) {
      const std::span<char> word = std::span(read).subspan(k * sizeof(T), sizeof(T));
      if (order_ != std::endian::native) std::ranges::reverse(word);
      std::memcpy(&result[k], word.data(), sizeof(T));
      if (!std::isfinite(static_cast<double>(result[k]))) fail("a value is not a finite number");
    }
    return result;
  }

  template <class T>
  T value() {
    return values<T>(1).front();
  }

 private:
  std::string name_;
  std::ifstream file_;
  int64_t size_, place_ = 0;
  std::endian order_;
};

template <std::endian Order, class T>
void append_word(std::string& bytes, T value) {
  auto word = std::bit_cast<std::array<char, sizeof(T)>>(value);
  if (Order != std::endian::native) std::ranges::reverse(word);
  bytes.append(word.data(), word.size());
}

}  // namespace mote
