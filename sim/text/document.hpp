#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace mote {

/// A YAML or JSON value whose maps keep their order. Scalars keep their spelling, since only a key's
/// declaration knows what they mean.
struct Document {
  enum class Kind { null, literal, text, list, map };

  Kind kind = Kind::null;
  std::string scalar;
  std::vector<std::string> keys;  ///< Of a map, one per item.
  std::vector<Document> items;
  std::string origin;  ///< Where input came from, as an error should show it.

  static Document number(double value);
  static Document integer(std::int64_t value) { return {Kind::literal, std::to_string(value)}; }
  static Document boolean(bool value) { return {Kind::literal, value ? "true" : "false"}; }
  static Document text(std::string_view value) { return {Kind::text, std::string(value)}; }
  static Document list(std::vector<Document> values = {}) { return {Kind::list, {}, {}, std::move(values)}; }
  static Document map() { return {Kind::map}; }

  bool is_null() const { return kind == Kind::null; }
  bool is_scalar() const { return kind == Kind::literal || kind == Kind::text; }
  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }

  /// Appends an entry to a map.
  Document& add(std::string key, Document value);
  /// A map's entry under this key, or failing that under the same key in other letter case.
  const Document* find(std::string_view key) const;
  Document* find(std::string_view key);
  /// The scalar below these nested keys, or nothing.
  std::string scalar_at(std::initializer_list<std::string_view> path) const;
};

/// The deck's reader lends this to terms whose files are YAML. It takes the file's name, and throws
/// InputError.
using ParseYaml = Document (*)(std::istream&, const std::string&);

std::string to_json(const Document& document);

}  // namespace mote
