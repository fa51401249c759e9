#include "io/deck/codecs.hpp"

#include <fmt/core.h>

#include "sim/names.hpp"

namespace mote {
namespace {

const std::string& scalar_of(const Document& value, std::string_view what) {
  if (!value.is_scalar()) expected(what, value);
  return value.scalar;
}

Document schema_of_types(std::string_view first, std::string_view second) {
  return Document::map().add("type", Document::list({Document::text(first), Document::text(second)}));
}

}  // namespace

Document schema_of_type(std::string_view type) { return Document::map().add("type", Document::text(type)); }

Document schema_of_list(Document item, std::optional<size_t> length) {
  Document schema = schema_of_type("array").add("items", std::move(item));
  if (length) {
    const Document count = Document::integer(static_cast<int64_t>(*length));
    schema.add("minItems", count).add("maxItems", count);
  }
  return schema;
}

size_t read_choice(const Document& value, const std::vector<std::string>& choices) {
  const std::string& typed = scalar_of(value, "a name");
  for (size_t index = 0; index < choices.size(); ++index) {
    if (same_name(choices[index], typed)) return index;
  }
  throw InputError(fmt::format("unknown value {}; {}", shown(typed), suggestion(typed, choices)));
}

template <>
void ValueCodec<double>::read(const Document& value, const Rules& rules, DeckReader& reader, double& target) {
  target = parse_quantity(scalar_of(value, "a number")).in(reader.units(), rules.dimension);
  rules.check(target);
}
template <>
Document ValueCodec<double>::write(const double& source) {
  return Document::number(source);
}
template <>
Document ValueCodec<double>::schema(const Rules& rules) {
  // A string holds a unit, or an exponent that YAML 1.1 does not take for a number.
  Document schema = schema_of_types("number", "string");
  rules.describe(schema);
  return schema;
}

template <>
void ValueCodec<int64_t>::read(const Document& value, const Rules& rules, DeckReader& /*reader*/,
                               int64_t& target) {
  const std::optional<int64_t> number = parse_integer(trim(scalar_of(value, "a whole number")));
  if (!number) expected("a whole number", value);
  rules.check(static_cast<double>(*number));
  target = *number;
}
template <>
Document ValueCodec<int64_t>::write(const int64_t& source) {
  return Document::integer(source);
}
template <>
Document ValueCodec<int64_t>::schema(const Rules& rules) {
  Document schema = schema_of_types("integer", "string");
  rules.describe(schema);
  return schema;
}

template <>
void ValueCodec<bool>::read(const Document& value, const Rules& /*rules*/, DeckReader& /*reader*/,
                            bool& target) {
  const std::string word = lowercase(scalar_of(value, "true or false"));
  target = word == "true" || word == "yes" || word == "on";
  if (!target && word != "false" && word != "no" && word != "off") expected("true or false", value);
}
template <>
Document ValueCodec<bool>::write(const bool& source) {
  return Document::boolean(source);
}
template <>
Document ValueCodec<bool>::schema(const Rules& /*rules*/) {
  return schema_of_type("boolean");
}

template <>
void ValueCodec<std::string>::read(const Document& value, const Rules& /*rules*/, DeckReader& /*reader*/,
                                   std::string& target) {
  target = scalar_of(value, "a name");
  if (!is_plain_text(target)) expected("a name on one line, in UTF-8", value);
}
template <>
Document ValueCodec<std::string>::write(const std::string& source) {
  return Document::text(source);
}
template <>
Document ValueCodec<std::string>::schema(const Rules& /*rules*/) {
  return schema_of_types("string", "integer");
}

using std::filesystem::path;

template <>
void ValueCodec<path>::read(const Document& value, const Rules& /*rules*/, DeckReader& reader, path& target) {
  target = reader.folder() / scalar_of(value, "a file name");
}
template <>
Document ValueCodec<path>::write(const path& source) {
  // Absolute, so that the resolved deck runs from the folder that it is saved in.
  std::error_code ignored;
  return Document::text(
      std::filesystem::weakly_canonical(std::filesystem::absolute(source), ignored).string());
}
template <>
Document ValueCodec<path>::schema(const Rules& /*rules*/) {
  return schema_of_type("string");
}

template <>
void ValueCodec<Density>::read(const Document& value, const Rules& rules, DeckReader& reader,
                               Density& target) {
  const Quantity quantity = parse_quantity(scalar_of(value, "a number"));
  const bool by_mass = quantity.dimension == dimensions::mass_density;
  target = {quantity.in(reader.units(), by_mass ? dimensions::mass_density : rules.dimension), by_mass,
            value.scalar};
  rules.check(target.value);
}
template <>
Document ValueCodec<Density>::write(const Density& source) {
  return source.by_mass ? Document::text(source.written) : Document::number(source.value);
}
template <>
Document ValueCodec<Density>::schema(const Rules& rules) {
  return ValueCodec<double>::schema(rules);
}

template <>
void ValueCodec<TypeMixture>::read(const Document& value, const Rules& rules, DeckReader& reader,
                                   TypeMixture& target) {
  if (value.is_scalar()) {
    target.shares = {{value.scalar, 1}};
    return;
  }
  const size_t earlier_errors = reader.errors().size();
  Codec<Named<double>>::read(value, rules, reader, target.shares);
  double total = 0;
  for (const auto& [name, share] : target.shares) total += share;
  if (reader.errors().size() == earlier_errors && std::abs(total - 1) > 1e-3) {
    throw InputError(fmt::format("the shares must add up to 1, not {:g}", total));
  }
}
template <>
Document ValueCodec<TypeMixture>::write(const TypeMixture& source) {
  if (source.shares.size() == 1) return Document::text(source.shares.front().first);
  return Codec<Named<double>>::write(source.shares);
}
template <>
Document ValueCodec<TypeMixture>::schema(const Rules& rules) {
  return Document::map().add(
      "anyOf", Document::list({ValueCodec<std::string>::schema(rules), Codec<Named<double>>::schema(rules)}));
}

}  // namespace mote
