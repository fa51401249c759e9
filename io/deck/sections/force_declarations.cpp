// The keys of `forces`. Each term declares its own.
#include "io/deck/sections/sections.hpp"
#include "sim/config/term_kind.hpp"
#include "sim/keys/force_codecs.hpp"

namespace mote {

static Choices choices(ForceSource /*tag*/) { return force_sources(); }

static void declare(Section& s, SpecialConfig& c) {
  const auto factors = [&s](const char* name, Vec3d& values, bool& is_given, const char* help) {
    static const Rules rules{.minimum = 0, .maximum = 1};
    const auto read = [&values, &is_given](const Document& value, DeckReader& reader) {
      Codec<Vec3d>::read(value, rules, reader, values);
      is_given = true;
    };
    s.custom_key(
         name, help, read,
         [&values, &is_given] { return is_given ? Codec<Vec3d>::write(values) : Document(); },
         [] { return Codec<Vec3d>::schema(rules); })
        .otherwise("zeros, if the other's are zeros or this has no term");
  };
  factors("lj", c.lj, c.has_lj, "Factors on every pair term, for particles one, two and three bonds apart.");
  factors("coulomb", c.coulomb, c.has_coulomb, "The same for Coulomb's law.");
  s.key("count_twice", c.count_twice,
        "Allows factors for pairs that a FENE bond's core or a CHARMM dihedral's weight already serves.");
}

static void declare_terms(Section& s, ForcesConfig& c, KeyPlace place) {
  for (const std::unique_ptr<const TermKind>& kind : term_kinds()) {
    if (kind->label.place == place) kind->declare(s, c);
  }
}

void declare_stage_terms(Section& s, ForcesConfig& c) {
  declare_terms(s, c, KeyPlace::deck_and_stages);
  s.key("special", c.special, "How bonded neighbours feel the pair terms.")
      .otherwise("not at all, up to three bonds apart; dihedrals without weights and FENE chains need it");
}

void declare(Section& s, ForcesConfig& c) {
  declare_stage_terms(s, c);
  s.key("ignore", c.ignore, "What the system brings that is meant to have no term.").otherwise("nothing");
  declare_terms(s, c, KeyPlace::deck);
}

}  // namespace mote
