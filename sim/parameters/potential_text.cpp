#include "sim/parameters/potential_text.hpp"
#include <algorithm>
#include <map>
#include "sim/base/names.hpp"

namespace mote {
namespace {

/// The runs of letters in a comment.
std::vector<std::string> words_of_prose(std::string_view comment) {
  std::string letters = lowercase(comment);
  std::ranges::replace_if(
      letters, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  std::vector<std::string_view> words;
  split_words(letters, words);
  return {words.begin(), words.end()};
}

}  // namespace

void PotentialText::note_comment(std::string_view comment) {
  const std::string line = lowercase(comment);
  if (const size_t tag = line.find("units:"); tag != std::string::npos)
    note_tag(line.substr(tag + 6), comment.substr(tag, 5) == "UNITS");
  const std::vector<std::string> prose = words_of_prose(line);
  for (size_t k = 0; k < prose.size(); ++k) {
    const std::string& word = prose[k];
    const std::string_view next = k + 1 < prose.size() ? std::string_view(prose[k + 1]) : "";
    names_gao_weber |= word == "gao" && next == "weber";
    static const std::map<std::string, std::string> phrases = {{"ev", "eV"},
                                                               {"metal units", "eV"},
                                                               {"units metal", "eV"},
                                                               {"kcal", "kcal/mol"},
                                                               {"real units", "kcal/mol"},
                                                               {"units real", "kcal/mol"},
                                                               {"kj mol", "kJ/mol"},
                                                               {"in ry", "Ry"},
                                                               {"in rydberg", "Ry"},
                                                               {"in hartree", "Hartree"},
                                                               {"in bohr", "bohr"},
                                                               {"in nm", "nm"},
                                                               {"epsilon kb", "epsilon/kB"}};
    const auto found = phrases.find(phrases.contains(word) ? word : fmt::format("{} {}", word, next));
    if (found != phrases.end() && std::ranges::count(units.mentioned, found->second) == 0)
      units.mentioned.push_back(found->second);
  }
}

/// A tag in lower case may be mere prose, where "si" is silicon.
void PotentialText::note_tag(const std::string& rest, bool is_in_capitals) {
  static const std::map<std::string, std::optional<UnitSystem>> systems = {{"metal", UnitSystem::metal},
                                                                           {"ev", UnitSystem::metal},
                                                                           {"real", UnitSystem::real},
                                                                           {"kcal", UnitSystem::real},
                                                                           {"lj", UnitSystem::lj},
                                                                           {"si", {}},
                                                                           {"cgs", {}},
                                                                           {"electron", {}},
                                                                           {"micro", {}},
                                                                           {"nano", {}},
                                                                           {"kj", {}}};
  const std::vector<std::string> prose = words_of_prose(rest);
  const auto found = prose.empty() ? systems.end() : systems.find(prose.front());
  if (found == systems.end() || (!found->second && !is_in_capitals)) return;
  if (!found->second)
    lines.fail(fmt::format("the file's units are {}, and only metal, real and lj can be read", found->first));
  if (units.stated && units.stated != found->second) lines.fail("an earlier line states other units");
  units.stated = found->second;
}

}  // namespace mote
