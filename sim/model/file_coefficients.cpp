#include "sim/model/file_coefficients.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "sim/base/names.hpp"

namespace mote {

std::optional<double> number_in(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::string text(word);
  if (const size_t fortran = text.find_first_of("dD"); fortran != std::string::npos) text[fortran] = 'e';
  double value = 0;
  const auto [stop, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_number = status == std::errc() && stop == text.data() + text.size() && std::isfinite(value);
  return is_number ? std::optional(value) : std::nullopt;
}

std::vector<double> numbers_in(std::span<const std::string> words) {
  std::vector<double> numbers;
  for (const std::string& word : words) {
    const std::optional<double> number = number_in(word);
    if (!number) throw InputError("the data file's coefficients hold '" + word + "' where a number belongs");
    numbers.push_back(*number);
  }
  return numbers;
}

std::string bare_style(std::string_view style) {
  std::string name = lowercase(style);
  for (const std::string_view ending : {"/gpu", "/intel", "/kk", "/kk/device", "/kk/host", "/omp", "/opt"}) {
    if (name.ends_with(ending)) name.resize(name.size() - ending.size());
  }
  return name;
}

StyledRow::StyledRow(const FileCoefficients& section, const FileCoefficients::Row& row)
    : style(bare_style(section.style)), words(row.words) {
  const bool names_its_own =
      !words.empty() && !number_in(words.front()) && words.front().find_first_of("0123456789+-.") != 0;
  if (style == "hybrid" || style == "hybrid/overlay" || (style.empty() && names_its_own)) {
    style = names_its_own ? bare_style(words.front()) : "";
    words = words.subspan(names_its_own ? 1 : 0);
  }
}

PairHint::PairHint(std::string_view style) : core(bare_style(style)) {
  // These are all ways to sum Coulomb's own law, among which the deck chooses.
  constexpr std::array<std::string_view, 9> sums = {"/coul/charmm", "/coul/charmmfsh", "/coul/cut",
                                                    "/coul/dsf",    "/coul/gromacs",   "/coul/long",
                                                    "/coul/msm",    "/coul/table",     "/coul/wolf"};
  const std::string whole = "/" + core;
  if (const size_t at = std::min(whole.find("/coul/"), whole.find("/tip4p/")); at != std::string::npos) {
    has_charges = true;
    has_other_charges = std::ranges::count(sums, std::string_view(whole).substr(at)) == 0;
    // A soft core changes the rest too.
    if (at > 0 && !core.ends_with("/soft")) core.resize(at - 1);
  }
  is_charmm = core == "lj/charmm" || core == "lj/charmmfsw";
  if (constexpr std::string_view linear = "/smooth/linear"; core.ends_with(linear)) {
    core.resize(core.size() - linear.size());
    ending = Ending::force_shifted;
  }
  if (core == "lj/sf") ending = Ending::force_shifted;
  if (core == "lj/charmm") ending = Ending::switched;
  for (const std::string_view other : {"lj/charmmfsw", "lj/gromacs", "lj/long", "lj/smooth"}) {
    if (core == other) ending = Ending::unsupported;
  }
  if (core == "lj" || (core.starts_with("lj/") && ending != Ending::plain)) core = "lj/cut";
}

}  // namespace mote
