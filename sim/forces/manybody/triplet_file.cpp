#include "sim/forces/manybody/triplet_file.hpp"
#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/parameters/potential_text.hpp"

namespace mote {

void read_potential(std::istream& input, const std::string& name, UnitSystem units, TripletFile& file) {
  PotentialText text(input, name, units);
  size_t names = 3;
  std::string last_number;
  std::string last_of_entry_before;
  while (text.next()) {
    for (const std::string_view word : text.words) {
      const bool is_number = parse_real(word).has_value();
      if (names == 3 && !is_number && (file.entries.empty() || !file.entries.back().values.empty())) {
        file.entries.push_back({.origin = fmt::format("{}:{}", name, text.lines.number())});
        names = 0;
        last_of_entry_before = last_number;
      }
      if (file.entries.empty() || is_number == (names < 3) ||
          (!is_number && word.find_first_of("0123456789+-.") == 0))
        text.lines.fail(fmt::format("an entry is three elements and then its numbers, so {} is out of place",
                                    shown(word)));
      if (is_number) {
        file.entries.back().values.push_back(*parse_real(word));
        last_number = word;
      } else {
        file.entries.back().elements.at(names++) = word;
      }
    }
    if (!text.lines.is_ended() && text.words.back() == last_number &&
        last_of_entry_before.starts_with(last_number) &&
        parse_real(last_number) != parse_real(last_of_entry_before))
      text.fail_as_cut(last_number);
  }
  if (file.entries.empty()) throw InputError(name + " has no entries");
  file.units = text.units;
  if (is_atomic(units)) file.units.usual = UnitSystem::metal;
  file.names_gao_weber =
      text.names_gao_weber ||
      (lowercase(std::filesystem::path(name).filename().string()) + ".").find(".gw.") != std::string::npos;
}

}  // namespace mote
