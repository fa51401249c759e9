#include "sim/forces/manybody/eam_file.hpp"
#include <algorithm>
#include <sstream>
#include "kernels/core/errors.hpp"
#include "sim/base/elements.hpp"
#include "sim/parameters/potential_text.hpp"

namespace mote {
namespace {

bool is_grid_line(const std::vector<std::string_view>& words) {
  return words.size() >= 5 && parse_integer(words[0]) && parse_real(words[1]) && parse_integer(words[2]) &&
         parse_real(words[3]) && parse_real(words[4]);
}

/// Returns the numbers of densities and of distances.
std::pair<int64_t, int64_t> read_eam_grid(const PotentialText& text, EamFile& file) {
  if (text.has_number_from(5)) {
    text.lines.fail(
        "a number follows Nrho, drho, Nr, dr and the cutoff, as in a file for eam/he, which is not "
        "supported");
  }
  file.density_step = text.lines.real(text.words[1], "drho");
  file.distance_step = text.lines.real(text.words[3], "dr");
  file.cutoff = text.lines.real(text.words[4], "the cutoff");
  if (!(file.density_step > 0 && file.distance_step > 0 && file.cutoff > 0))
    text.lines.fail("drho, dr and the cutoff must be above zero");
  return {text.points(text.words[0], 5), text.points(text.words[2], 5)};
}

void refuse_rest_of_line(const PotentialText& text) {
  if (text.words_left() > 0 && text.has_number_from(text.words.size() - text.words_left()))
    text.lines.fail("a table ends before this line does; check Nrho and Nr");
}

std::vector<std::vector<double>> read_by_pair(PotentialText& text, const EamFile& file, int64_t distances,
                                              const char* what) {
  const size_t count = file.elements.size();
  std::vector<std::vector<double>> tables(count * count);
  for (size_t a = 0; a < count; ++a) {
    for (size_t b = 0; b <= a; ++b) {
      tables[b * count + a] = tables[a * count + b] = text.numbers(
          distances, fmt::format("the {} of {} and {}", what, file.elements[a], file.elements[b]));
    }
  }
  return tables;
}

void read_setfl_body(PotentialText& text, EamFile& file, int64_t densities, int64_t distances, bool is_fs) {
  const size_t count = file.elements.size();
  file.density.resize(count * count);
  for (size_t from = 0; from < count; ++from) {
    const std::string& name = file.elements[from];
    refuse_rest_of_line(text);
    text.need_line(2, fmt::format("the atomic number and mass of {}", name));
    if (!parse_integer(text.words[0]) || (text.has_number_from(3) && text.has_number_from(4)))
      text.lines.fail(fmt::format("expected the atomic number and mass of {}; check Nrho and Nr", name));
    file.masses.push_back(text.lines.real(text.words[1], "the mass"));
    file.embedding.push_back(text.numbers(densities, fmt::format("the embedding energy of {}", name)));
    for (size_t at = 0; at < count; ++at)
      file.density[at * count + from] = is_fs || at == 0
                                            ? text.numbers(distances, fmt::format("the density of {}", name))
                                            : file.density[from];
  }
  file.r_times_pair = read_by_pair(text, file, distances, "pair energy");
}

/// How many numbers follow the first lines, leaving out any lines of text.
int64_t count_numbers_after(int64_t first_lines, const std::string& contents, const std::string& name) {
  std::istringstream input(contents);
  PotentialText text(input, name, UnitSystem::metal);
  int64_t count = 0;
  while (text.next()) {
    if (text.lines.number() > first_lines && text.starts_with_number())
      count += std::ranges::count_if(text.words,
                                     [](auto word) { return word.find_first_of("0123456789+-.") == 0; });
  }
  return count;
}

[[noreturn]] void refuse_leftover_numbers(const std::string& name, int64_t count) {
  throw InputError(fmt::format(
      "{} has numbers that its header does not account for, {} or more; check Nrho and Nr. A file for ADP "
      "needs the term adp, and eam/cd and other extensions of EAM are not supported",
      name, count));
}

/// `heading` is the line that names the elements, and `numbers` how many numbers are still to come.
void read_setfl(PotentialText& text, const std::vector<std::string>& heading, int64_t numbers, EamFile& file,
                AdpFile* adp) {
  const auto [densities, distances] = read_eam_grid(text, file);
  file.elements.assign(heading.begin() + 1, heading.end());
  const int64_t count = std::ssize(file.elements);
  constexpr int64_t max_values = 200'000'000;
  if (count == 0 || parse_integer(heading[0]) != count)
    text.lines.fail("the line above must give the number of elements, then that many names");
  if (count * count * distances > max_values)
    text.lines.fail(fmt::format("a file may have {} values for its pairs of elements", max_values));
  if (adp != nullptr) {
    read_setfl_body(text, file, densities, distances, false);
    adp->dipole = read_by_pair(text, file, distances, "dipole function");
    adp->quadrupole = read_by_pair(text, file, distances, "quadrupole function");
    return;
  }
  // An element's own line has from two to four numbers.
  const int64_t beyond_setfl =
      numbers - count * (4 + densities + distances) - count * (count + 1) / 2 * distances;
  const int64_t more_for_fs = count * (count - 1) * distances;
  if (beyond_setfl > more_for_fs) refuse_leftover_numbers(text.lines.name(), beyond_setfl - more_for_fs);
  read_setfl_body(text, file, densities, distances, 2 * beyond_setfl > more_for_fs);
}

void read_funcfl(PotentialText& text, const std::vector<std::string>& heading, EamFile& file) {
  const auto [densities, distances] = read_eam_grid(text, file);
  const std::optional<Element> element = element_numbered(parse_integer(heading[0]).value());
  file.elements = {std::string(element ? element->symbol : "")};
  file.masses = {parse_real(heading[1]).value()};
  file.embedding = {text.numbers(densities, "the embedding energy")};
  file.charge = text.numbers(distances, "the effective charge");
  file.density = {text.numbers(distances, "the density")};
  // The constant that turns its charges into energies is in eV.
  if (!text.units.stated) text.units.stated = UnitSystem::metal;
}

/// Many files end one step short of their cutoff.
void check_tables_reach_cutoff(const EamFile& file, const std::string& name) {
  const double end = file.distance_step * static_cast<double>(file.density[0].size() - 1);
  const auto ends_above_zero = [](const std::vector<double>& table) { return std::abs(table.back()) > 1e-6; };
  if (file.cutoff > end + 2.5 * file.distance_step &&
      (std::ranges::any_of(file.density, ends_above_zero) ||
       std::ranges::any_of(file.r_times_pair, ends_above_zero) ||
       (!file.charge.empty() && ends_above_zero(file.charge)))) {
    throw InputError(fmt::format("{} has a cutoff of {:g}, but its tables end at {:g}, and not in zeros",
                                 name, file.cutoff, end));
  }
}

/// `adp` is null, or else the same file.
void read_eam(std::istream& input, const std::string& name, UnitSystem units, EamFile& file, AdpFile* adp) {
  const std::string contents = read_rest(input);
  std::istringstream copy(contents);
  PotentialText text(copy, name, units);
  // The comments have no mark and may be blank, so the header is found from its last line.
  constexpr int most_header_lines = 16;
  std::vector<std::string> before;
  while (true) {
    if (!text.next_raw(true) || text.lines.number() > most_header_lines)
      throw InputError(fmt::format(
          "{} is not an EAM file: no line near its top gives Nrho, drho, Nr, dr and the cutoff", name));
    if (!before.empty() && parse_integer(before[0]) && is_grid_line(text.words)) break;
    if (!text.words.empty()) before.assign(text.words.begin(), text.words.end());
  }
  if (before.size() > 1 && parse_real(before[1])) {
    if (adp != nullptr) throw InputError(name + " is a funcfl file, which is for the term eam");
    read_funcfl(text, before, file);
  } else {
    read_setfl(text, before, count_numbers_after(text.lines.number(), contents, name), file, adp);
  }
  refuse_rest_of_line(text);
  while (text.next()) {
    if (text.starts_with_number()) refuse_leftover_numbers(name, std::ssize(text.words));
  }
  check_tables_reach_cutoff(file, name);
  file.units = text.units;
  file.units.usual = UnitSystem::metal;
}

}  // namespace

void read_potential(std::istream& input, const std::string& name, UnitSystem units, EamFile& file) {
  read_eam(input, name, units, file, nullptr);
}

void read_potential(std::istream& input, const std::string& name, UnitSystem units, AdpFile& file) {
  read_eam(input, name, units, file, &file);
}

}  // namespace mote
