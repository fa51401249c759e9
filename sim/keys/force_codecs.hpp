// What the keys of several force terms share.
#pragma once

#include <memory>

#include "sim/keys/codecs.hpp"

namespace mote {

template <>
struct Codec<Ramp> {
  static void read(const Document& value, const Rules& rules, DeckReader& reader, Ramp& target);
  static Document write(const Ramp& source);
  static Document schema(const Rules& rules);
};

/// Returns a sentence to follow an error, if the file is named as those of a style that Mote lacks are.
std::string remark_on_unsupported_style(const std::filesystem::path& path);

/// The term that has such a file defines its read_potential().
template <class Contents>
struct Codec<PotentialFile<Contents>> {
  using Path = Codec<std::filesystem::path>;

  static void read(const Document& value, const Rules& rules, DeckReader& reader,
                   PotentialFile<Contents>& target) {
    Path::read(value, rules, reader, target.path);
    target.contents = [path = target.path, units = reader.unit_system(), parse = reader.parse_model(),
                       kept = std::make_shared<std::optional<Contents>>()]() -> const Contents& {
      if (!*kept) {
        TextInput input(path);
        Contents contents;
        try {
          if constexpr (requires { Contents::is_yaml; }) {
            read_potential(input, path.string(), units, contents, parse);
          } else {
            read_potential(input, path.string(), units, contents);
          }
        } catch (const InputError& error) {
          throw InputError(error.what() + remark_on_unsupported_style(path));
        }
        *kept = std::move(contents);
      }
      return **kept;
    };
  }
  static Document write(const PotentialFile<Contents>& source) {
    return source.path.empty() ? Document() : Path::write(source.path);
  }
  static Document schema(const Rules& rules) { return Path::schema(rules); }
};

/// The key `coefficients`, where section_of(entry) gives the keys of each entry.
template <class Entry, class SectionOf>
Key& declare_coefficients(Section& section, std::vector<Entry>& entries, const char* help,
                          SectionOf section_of) {
  const auto read = [&entries, section_of](const Document& list, DeckReader& reader) {
    if (!list.is_list()) expected("a list", list);
    for (const Document& item : list.items)
      reader.within(std::to_string(entries.size()), item,
                    [&] { section_of(entries.emplace_back()).read(item, reader); });
  };
  const auto write = [&entries, section_of] {
    Document list = Document::list();
    for (Entry entry : entries) list.items.push_back(section_of(entry).write());
    return list.items.empty() ? Document() : list;
  };
  const auto schema = [section_of] {
    Entry defaults;
    return schema_of_list(section_of(defaults).schema());
  };
  return section.custom_key("coefficients", help, read, write, schema);
}

/// The keys `units` and `elements` of a term that reads a potential file.
void declare_potential_units(Section& section, std::optional<UnitSystem>& units);
void declare_elements(Section& section, Named<std::string>& elements);

/// Whether a written part of a deck has a ramp anywhere in it.
bool has_ramp(const Document& written);

}  // namespace mote
