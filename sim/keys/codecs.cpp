#include "sim/keys/codecs.hpp"

#include <fmt/format.h>

#include <map>

#include "sim/base/names.hpp"

namespace mote {
namespace {

struct DecadeForm {
  int64_t per_decade = 0;
};

void declare(Section& s, DecadeForm& c) {
  s.key("per_decade", c.per_decade, "Marks in each factor of ten of the steps since the stage began.")
      .at_least(1)
      .at_most(1e6)
      .required();
}

struct ScheduleForm {
  std::optional<double> time;
  std::optional<DecadeForm> log;
  OneOrMore<double> redshift, scale_factor;
};

void declare(Section& s, ScheduleForm& c) {
  s.key("time", c.time, "The first step at or after each multiple of this time.")
      .in(dimensions::time)
      .positive();
  s.key("log", c.log, "Evenly spaced in the logarithm.");
  s.key("redshift", c.redshift, "With a cosmology: at exactly each of these.").at_least(-0.99);
  s.key("scale_factor", c.scale_factor, "Likewise.").positive().at_most(100);
  s.exactly_one_of({"time", "log", "redshift", "scale_factor"});
}

Schedule at_redshifts(const ScheduleForm& form, const std::optional<CosmologyConfig>& cosmology) {
  if (!cosmology) throw InputError("this needs the deck's cosmology");
  Schedule schedule{.kind = Schedule::Kind::redshifts, .redshifts = form.redshift};
  for (const double scale_factor : form.scale_factor) schedule.redshifts.push_back(1 / scale_factor - 1);
  if (const double first = std::ranges::max(schedule.redshifts);
      1 + first > (1 + cosmology->redshift) * (1 + 6e-8))
    throw InputError(
        fmt::format("redshift {:.10g} is before the run's start, at {:.10g}", first, cosmology->redshift));
  return schedule;
}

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
  std::string_view text = trim(scalar_of(value, "a number"));
  // In a length or a mass, this h cannot be an hour.
  const bool is_over_h =
      text.ends_with("/h") && (rules.dimension == dim::length || rules.dimension == dim::mass);
  if (is_over_h && !reader.cosmology()) throw InputError("a unit that ends in /h needs the deck's cosmology");
  if (is_over_h) text.remove_suffix(2);
  target = parse_quantity(text).in(reader.units(), rules.dimension);
  if (is_over_h) target /= reader.cosmology().value().h;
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
  if (source.empty()) return Document::text("");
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

template <>
void ValueCodec<Schedule>::read(const Document& value, const Rules& /*rules*/, DeckReader& reader,
                                Schedule& target) {
  constexpr const char* forms =
      "a number of steps, a time with its unit, {time: T}, {log: {per_decade: N}}, {redshift: [...]} or "
      "never";
  ScheduleForm form;
  if (value.is_map()) {
    Codec<ScheduleForm>::read(value, {}, reader, form);
  } else if (same_name(scalar_of(value, forms), "never")) {
    target = {};
  } else if (parse_quantity(value.scalar).dimension) {
    if (!reader.units().si) {
      throw InputError("reduced units have no physical scale; for a time, write {time: T}");
    }
    Codec<std::optional<double>>::read(value, {dimensions::time, 0, true}, reader, form.time);
  } else {
    if (!parse_integer(trim(value.scalar))) expected(forms, value);
    target.kind = Schedule::Kind::steps;
    Codec<int64_t>::read(value, {.minimum = 1, .maximum = 1e15}, reader, target.count);
  }
  if (form.time) target = {.kind = Schedule::Kind::time, .period = *form.time};
  if (form.log) target = {Schedule::Kind::logarithmic, form.log->per_decade};
  if (!form.redshift.empty() || !form.scale_factor.empty()) target = at_redshifts(form, reader.cosmology());
}
template <>
Document ValueCodec<Schedule>::write(const Schedule& source) {
  if (source.kind == Schedule::Kind::steps) return Document::integer(source.count);
  if (source.kind == Schedule::Kind::time) return Codec<ScheduleForm>::write({.time = source.period});
  if (source.kind == Schedule::Kind::never) return Document::text("never");
  if (source.kind == Schedule::Kind::redshifts)
    return Codec<ScheduleForm>::write({.redshift = {source.redshifts}});
  return Codec<ScheduleForm>::write({.log = DecadeForm{source.count}});
}
template <>
Document ValueCodec<Schedule>::schema(const Rules& /*rules*/) {
  Document schema = Document::map().add("x-kind", Document::text("[schedule](decks.md#schedules)"));
  return schema.add("anyOf",
                    Document::list({schema_of_types("integer", "string"), Codec<ScheduleForm>::schema({})}));
}

template <>
void ValueCodec<WallTime>::read(const Document& value, const Rules& /*rules*/, DeckReader& /*reader*/,
                                WallTime& target) {
  const bool never = same_name(scalar_of(value, "a duration"), "never");
  target.seconds = never ? std::numeric_limits<double>::infinity() : parse_wall_time(value.scalar);
}
template <>
Document ValueCodec<WallTime>::write(const WallTime& source) {
  return Document::text(std::isinf(source.seconds) ? "never" : fmt::format("{} s", source.seconds));
}
template <>
Document ValueCodec<WallTime>::schema(const Rules& /*rules*/) {
  return schema_of_type("string").add("x-kind", Document::text("a time with its unit, or never"));
}

template <>
void ValueCodec<Color>::read(const Document& value, const Rules& /*rules*/, DeckReader& /*reader*/,
                             Color& target) {
  constexpr const char* forms =
      "a colour in quotes, like '#ff8800', or black, white, grey, red, orange, yellow, green, blue or purple";
  static const std::map<std::string, uint32_t> named = {
      {"black", 0x000000}, {"white", 0xffffff},  {"grey", 0x9aa0a6},   {"gray", 0x9aa0a6},
      {"red", 0xe5484d},   {"orange", 0xf5923e}, {"yellow", 0xf7d154}, {"green", 0x4cb782},
      {"blue", 0x4f9be8},  {"purple", 0xa37be0}};
  const std::string text = lowercase(trim(scalar_of(value, forms)));
  const std::string digits = text.substr(text.starts_with('#') ? 1 : 0);
  if (named.contains(text)) {
    target.rgb = named.at(text);
  } else if (digits.size() == 6 && digits.find_first_not_of("0123456789abcdef") == std::string::npos) {
    target.rgb = std::stoul(digits, nullptr, 16);
  } else {
    expected(forms, value);
  }
}
template <>
Document ValueCodec<Color>::write(const Color& source) {
  return Document::text(fmt::format("#{:06x}", source.rgb));
}
template <>
Document ValueCodec<Color>::schema(const Rules& /*rules*/) {
  return schema_of_type("string").add("x-kind", Document::text("[colour](viewing.md#colours)"));
}

template <>
void ValueCodec<SweepConfig>::read(const Document& /*value*/, const Rules& /*rules*/, DeckReader& /*reader*/,
                                   SweepConfig& /*target*/) {
  throw InputError("this deck is a sweep of several jobs; pick one with --job");
}
template <>
Document ValueCodec<SweepConfig>::write(const SweepConfig& /*source*/) {
  return {};
}
template <>
Document ValueCodec<SweepConfig>::schema(const Rules& /*rules*/) {
  const Document range = Document::map().add("range", schema_of_list(ValueCodec<double>::schema({})));
  const Document values =
      Document::list({schema_of_type("array"), schema_of_type("object").add("properties", range)});
  Document schema = schema_of_type("object").add("x-kind", Document::text("[variables](clusters.md#sweeps)"));
  return schema.add("additionalProperties", Document::map().add("anyOf", values));
}

Document schema_of_choices(const Choices& names) {
  return Document::map().add("enum", Document::list(mapped(names, &Document::text)));
}

}  // namespace mote
