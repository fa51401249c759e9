#include "sim/keys/keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

void Rules::check(double value) const {
  if (value < minimum || (minimum_excluded && value == minimum)) {
    throw InputError(
        fmt::format("must be {} {}, not {}", minimum_excluded ? "above" : "at least", minimum, value));
  }
  if (value > maximum) throw InputError(fmt::format("must be at most {}, not {}", maximum, value));
}

void Rules::describe(Document& schema) const {
  if (std::isfinite(minimum)) {
    schema.add(minimum_excluded ? "exclusiveMinimum" : "minimum", Document::number(minimum));
  }
  if (std::isfinite(maximum)) schema.add("maximum", Document::number(maximum));
  if (dimension != Dimension{}) schema.add("x-dimension", Document::text(dimension_name(dimension)));
}

void DeckReader::within(std::string_view name, const Document& value, const std::function<void()>& read) {
  const size_t outer = path_.size();
  path_.append(path_.empty() ? "" : ".").append(name);
  try {
    read();
  } catch (const InputError& error) {
    add_error(value, error.what());
  }
  path_.resize(outer);
}

void DeckReader::add_error(const Document& value, std::string_view message) {
  errors_.push_back(fmt::format("{}: {}{}{}", value.origin, path_, path_.empty() ? "" : ": ", message));
}

Key& Section::custom_key(std::string name, std::string help,
                         std::function<void(const Document&, DeckReader&)> read,
                         std::function<Document()> write, std::function<Document()> schema) {
  Key& key = keys_.emplace_back();
  key.name_ = std::move(name);
  key.help_ = std::move(help);
  key.read_ = [read = std::move(read)](const Document& value, const Rules& /*rules*/, DeckReader& reader) {
    read(value, reader);
  };
  key.write_ = std::move(write);
  key.schema_ = [schema = std::move(schema)](const Rules& /*rules*/) { return schema(); };
  return key;
}

std::vector<std::string> Section::check_names(const Document& map, DeckReader& reader) const {
  std::vector<std::string> names;
  for (const Key& key : keys_) names.push_back(key.name_);
  std::vector<std::string> meant;
  std::map<std::string, const Document*> seen;
  for (size_t i = 0; i < map.keys.size(); ++i) {
    const std::string& name = map.keys[i];
    if (std::ranges::none_of(names, [&](const auto& known) { return same_name(known, name); })) {
      // In {dt: 0,005}, YAML takes what follows the comma for a key.
      const bool is_decimals = map.items[i].is_null() && name.find_first_of("0123456789") == 0;
      reader.add_error(map.items[i],
                       fmt::format("unknown key {}; {}", shown(name),
                                   is_decimals ? "if this follows a decimal comma, write a point"
                                               : suggestion(name, names)));
      meant.push_back(nearest_name(name, names));
    } else if (const auto [first, is_new] = seen.emplace(lowercase(name), &map.items[i]); !is_new) {
      reader.add_error(map.items[i], fmt::format("the key {} is repeated; it is first at {}", shown(name),
                                                 first->second->origin));
    }
  }
  return meant;
}

void Section::read(const Document& map, DeckReader& reader) const {
  if (!map.is_map()) expected("keys and values, like {key: value}", map);
  // A key that is only misspelt is not reported as missing too.
  const std::vector<std::string> meant = check_names(map, reader);
  const auto is_meant = [&](const std::string& name) { return std::ranges::count(meant, name) > 0; };
  const auto is_given = [&](const std::string& name) {
    const Document* value = map.find(name);
    return value != nullptr && !value->is_null();
  };
  for (const Key& key : keys_) {
    if (is_given(key.name_)) {
      const Document& value = *map.find(key.name_);
      reader.within(key.name_, value, [&] { key.read_(value, key.rules_, reader); });
    } else if (key.if_null_ && map.find(key.name_) != nullptr) {
      key.if_null_();
    } else if (key.required_ && !is_meant(key.name_)) {
      reader.add_error(map, fmt::format("the key '{}' is required. {}", key.name_, key.help_));
    }
  }
  const auto given = std::ranges::count_if(alternatives_, is_given);
  if (given > 1 || (given == 0 && !alternatives_.empty() && std::ranges::none_of(alternatives_, is_meant))) {
    reader.add_error(map, fmt::format("give exactly one of: {}", fmt::join(alternatives_, ", ")));
  }
}

Document Section::write() const {
  Document map = Document::map();
  for (const Key& key : keys_) {
    Document value = key.write_();
    if (!value.is_null()) map.add(key.name_, std::move(value));
  }
  return map;
}

Document Section::schema() const {
  Document properties = Document::map();
  Document required = Document::list();
  for (const Key& key : keys_) {
    Document property = key.schema_(key.rules_);
    property.add("description", Document::text(key.help_));
    const Document fallback = key.write_();
    if (key.required_) {
      required.items.push_back(Document::text(key.name_));
    } else if (!key.otherwise_.empty()) {
      property.add("x-otherwise", Document::text(key.otherwise_));
    } else if (fallback.is_scalar() || fallback.is_list()) {
      property.add("default", fallback);
    }
    properties.add(key.name_, std::move(property));
  }
  Document schema = Document::map();
  schema.add("type", Document::text("object")).add("properties", std::move(properties));
  schema.add("additionalProperties", Document::boolean(has_other_keys_));
  if (!required.items.empty()) schema.add("required", std::move(required));
  if (!alternatives_.empty()) {
    Document choices = Document::list();
    for (const std::string& name : alternatives_) {
      choices.items.push_back(Document::map().add("required", Document::list({Document::text(name)})));
    }
    schema.add("oneOf", std::move(choices));
  }
  return schema;
}

void expected(std::string_view what, const Document& found) {
  const std::string description = found.is_scalar() ? shown(found.scalar)
                                  : found.is_list() ? fmt::format("a list of {}", found.items.size())
                                  : found.is_map()  ? "keys and values"
                                                    : "nothing";
  const bool has_semicolon = found.items.size() == 1 && found.items[0].scalar.find(';') != std::string::npos;
  const char* hint = has_semicolon ? "; separate items with commas, not semicolons"
                     : found.is_list() && what.starts_with("a list of")
                         ? "; commas separate items, and decimals take a point"
                         : "";
  throw InputError(fmt::format("expected {}, not {}{}", what, description, hint));
}

}  // namespace mote
