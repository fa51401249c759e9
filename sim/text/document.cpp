#include "sim/text/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/base/names.hpp"

namespace mote {
namespace {

void write_string(std::string_view text, std::string& out) {
  out += '"';
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) < ' ') {
      out += fmt::format("\\u{:04x}", static_cast<int>(letter));
      continue;
    }
    if (letter == '"' || letter == '\\') out += '\\';
    out += letter;
  }
  out += '"';
}

void write_json(const Document& value, size_t depth, std::string& out) {
  if (value.kind == Document::Kind::text) return write_string(value.scalar, out);
  if (!value.is_list() && !value.is_map()) {
    out += value.is_null() ? "null" : value.scalar;
    return;
  }
  const bool one_line =
      value.items.empty() || (value.is_list() && std::ranges::all_of(value.items, &Document::is_scalar));
  const auto new_line = [&](size_t indent) { return one_line ? "" : "\n" + std::string(2 * indent, ' '); };
  out += value.is_map() ? '{' : '[';
  for (size_t i = 0; i < value.items.size(); ++i) {
    if (i > 0) out += one_line ? ", " : ",";
    out += new_line(depth + 1);
    if (value.is_map()) {
      write_string(value.keys[i], out);
      out += ": ";
    }
    write_json(value.items[i], depth + 1, out);
  }
  out += new_line(depth) + (value.is_map() ? '}' : ']');
}

}  // namespace

Document Document::number(double value) {
  if (!std::isfinite(value)) return {};
  std::string text = fmt::format("{}", value);
  // YAML 1.1 readers take 1e-05 for text, but 1.0e-05 for a number.
  const size_t exponent = text.find('e');
  if (exponent != std::string::npos && text.find('.') == std::string::npos) text.insert(exponent, ".0");
  return {Kind::literal, text};
}

Document& Document::add(std::string key, Document value) {
  keys.push_back(std::move(key));
  items.push_back(std::move(value));
  return *this;
}

const Document* Document::find(std::string_view key) const {
  auto found = std::find(keys.begin(), keys.end(), key);
  if (found == keys.end()) {
    found = std::ranges::find_if(keys, [&](const std::string& name) { return same_name(name, key); });
  }
  return found == keys.end() ? nullptr : &items[found - keys.begin()];
}

Document* Document::find(std::string_view key) {
  return const_cast<Document*>(std::as_const(*this).find(key));
}

std::string Document::scalar_at(std::initializer_list<std::string_view> path) const {
  const Document* node = this;
  for (const std::string_view key : path) node = node != nullptr ? node->find(key) : nullptr;
  return node != nullptr ? node->scalar : "";
}

std::string to_json(const Document& document) {
  std::string out;
  write_json(document, 0, out);
  return out + '\n';
}

}  // namespace mote
