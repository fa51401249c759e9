// Ramps and potential files.
#pragma once

#include <memory>

#include "io/deck/schema/codecs.hpp"
#include "io/formats/potentials/potential_readers.hpp"

namespace mote {

template <>
struct Codec<Ramp> {
  static void read(const Document& value, const Rules& rules, DeckReader& reader, Ramp& target);
  static Document write(const Ramp& source);
  static Document schema(const Rules& rules);
};

template <class Contents>
struct Codec<PotentialFile<Contents>> {
  using Path = Codec<std::filesystem::path>;

  static void read(const Document& value, const Rules& rules, DeckReader& reader,
                   PotentialFile<Contents>& target) {
    Path::read(value, rules, reader, target.path);
    target.contents = [path = target.path, units = reader.unit_system(),
                       kept = std::make_shared<std::optional<Contents>>()]() -> const Contents& {
      if (!*kept) {
        TextInput input(path);
        Contents contents;
        read_potential(input, path.string(), units, contents);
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

/// The key `units` of a term that reads a potential file.
void declare_potential_units(Section& section, std::optional<UnitSystem>& units);

/// Whether a written part of a deck has a ramp anywhere in it.
bool has_ramp(const Document& written);

}  // namespace mote
