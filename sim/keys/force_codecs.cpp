#include "sim/keys/force_codecs.hpp"

#include "sim/base/names.hpp"

namespace mote {
namespace {

Section ramp_section(Ramp& ramp, const Rules& rules) {
  Section section;
  section.key("from", ramp.from, "At the stage's start.").obeys(rules).required();
  section.key("to", ramp.to, "At its end.").obeys(rules).required();
  return section;
}

}  // namespace

std::string remark_on_unsupported_style(const std::filesystem::path& path) {
  // Each is a part of the file's name, and LAMMPS's style for such files.
  constexpr std::pair<const char*, const char*> styles[] = {{".mliap", "mliap"},
                                                            {".snap", "snap"},
                                                            {".airebo", "airebo"},
                                                            {".rebo", "rebo"},
                                                            {".bop", "bop"},
                                                            {".agni", "agni"},
                                                            {"reax", "reaxff"},
                                                            {".comb", "comb"},
                                                            {".eim", "eim"},
                                                            {".smtbq", "smtbq"},
                                                            {".edip", "edip"},
                                                            {".sw.spline", "meam/sw/spline"},
                                                            {".spline", "meam/spline"},
                                                            {".mgpt", "mgpt"},
                                                            {".rann", "rann"},
                                                            {".poly", "polymorphic"},
                                                            {".ilp", "ilp"},
                                                            {".kc", "kolmogorov/crespi"},
                                                            {".lebedeva", "lebedeva/z"},
                                                            {".drip", "drip"},
                                                            {".lcbop", "lcbop"},
                                                            {".extep", "extep"},
                                                            {".streitz", "coul/streitz"},
                                                            {".cdeam", "eam/cd"},
                                                            {".eam.he", "eam/he"},
                                                            {".tersoff.mod", "tersoff/mod"},
                                                            {".gw", "gw"},
                                                            {".quip", "quip"},
                                                            {".nb3b", "nb3b"}};
  const std::string name = lowercase(path.filename().string());
  for (const auto& [part, style] : styles) {
    if (name.find(part) != std::string::npos)
      return std::string(". By its name, this file is for the style ") + style + ", which is not supported";
  }
  return "";
}

void Codec<Ramp>::read(const Document& value, const Rules& rules, DeckReader& reader, Ramp& target) {
  if (value.is_map()) return ramp_section(target, rules).read(value, reader);
  Codec<double>::read(value, rules, reader, target.from);
  target.to = target.from;
}

Document Codec<Ramp>::write(const Ramp& source) {
  Ramp copy = source;
  return source.changes() ? ramp_section(copy, {}).write() : Document::number(source.from);
}

Document Codec<Ramp>::schema(const Rules& rules) {
  Ramp defaults;
  Document ramp = ramp_section(defaults, rules).schema();
  ramp.add("x-kind", Document::text("a ramp"));
  return Document::map().add("anyOf", Document::list({Codec<double>::schema(rules), std::move(ramp)}));
}

void declare_potential_units(Section& section, std::optional<UnitSystem>& units) {
  // In the order of UnitSystem.
  static const std::vector<std::string> names = {"lj", "metal", "real"};
  const auto read = [&units](const Document& value, DeckReader& /*reader*/) {
    units = static_cast<UnitSystem>(read_choice(value, names));
  };
  const auto write = [&units] {
    return units ? Document::text(names[static_cast<size_t>(*units)]) : Document();
  };
  const auto schema = [] { return schema_of_choices(names); };
  section.custom_key("units", "The file's: metal for eV, and real for kcal/mol.", read, write, schema)
      .otherwise("those of its UNITS tag, or the deck's where nothing speaks against them");
}

bool has_ramp(const Document& written) {
  return written.keys == std::vector<std::string>{"from", "to"} ||
         std::ranges::any_of(written.items, has_ramp);
}

void declare_elements(Section& section, Named<std::string>& elements) {
  section.key("elements", elements, "Each type's element in the file, or none to leave it out.")
      .otherwise("the type's name, or the file's only element");
}

}  // namespace mote
