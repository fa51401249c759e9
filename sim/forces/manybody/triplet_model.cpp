#include "sim/forces/manybody/triplet_model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "kernels/manybody/stillinger_weber.hpp"
#include "kernels/manybody/tersoff.hpp"
#include "kernels/manybody/vashishta.hpp"
#include "sim/model/pair_hint.hpp"

namespace mote {
namespace {

/// This gives the meaning of an entry's columns, counted from its first number.
struct TripletColumns {
  std::string key;
  const char* title;
  size_t count;
  std::vector<size_t> energies, signed_values;
};

const TripletColumns& columns_of(ThreeBodyStyle style, const TripletFile& file) {
  static const TripletColumns sw{"sw", "Stillinger-Weber", 11, {0}, {5}};
  static const TripletColumns tersoff{"tersoff", "Tersoff", 14, {9, 13}, {2, 5}};
  static const TripletColumns tersoff_zbl{"tersoff", "Tersoff with ZBL", 18, {9, 13}, {2, 5}};
  static const TripletColumns vashishta{"vashishta", "Vashishta", 14, {0, 5, 7, 9}, {2, 3, 13}};
  if (style != ThreeBodyStyle::tersoff) return style == ThreeBodyStyle::sw ? sw : vashishta;
  return file.entries.front().values.size() == tersoff_zbl.count ? tersoff_zbl : tersoff;
}

/// LAMMPS ends a pair where its slower decay has fallen to `tol`, which it takes to be 0.01 at most.
double margin_for_tolerance(const std::vector<double>& values) {
  const auto given = potential_from<StillingerWeber<double>, double>(values);
  const double tolerance = std::min(values.back(), 0.01);
  return tolerance > 0 ? -std::min(given.gamma, 1.0) * given.sigma / std::log(tolerance) : 0;
}

double cutoff_of(ThreeBodyStyle style, const std::vector<double>& values) {
  if (style == ThreeBodyStyle::sw) return potential_from<StillingerWeber<double>, double>(values).cutoff();
  if (style == ThreeBodyStyle::tersoff) return potential_from<Tersoff<double>, double>(values).cutoff();
  return potential_from<VashishtaTriplet<double>, double>(values, vashishta_column::triplet).cutoff();
}

void check_file_style(const TripletColumns& columns, const ThreeBodyConfig& config, bool has_zbl) {
  const std::string given = bare_style(config.file_style.value_or(columns.key));
  if (given != columns.key && !(has_zbl && given == "tersoff/zbl"))
    throw KeyError("forces." + columns.key + ".file_style",
                   fmt::format("this term takes only files for the style {}", columns.key));
  if (columns.key != "tersoff" || config.file_style || !config.file.contents().names_gao_weber) return;
  throw InputError(
      "by its name or comments this file is for Gao and Weber's potential, gw, which has other formulas and "
      "is not supported. If it is for Tersoff's, set file_style: tersoff");
}

/// Vashishta's entries are as long as Tersoff's, so only their values tell them apart.
std::string fault_in_values(ThreeBodyStyle style, const std::vector<double>& values) {
  if (style == ThreeBodyStyle::vashishta) {
    return std::abs(values.back()) > 1
               ? "the last number must be a cosine; is this a file for Tersoff's potential?"
               : "";
  }
  if (style != ThreeBodyStyle::tersoff) return "";
  const auto given = potential_from<Tersoff<double>, double>(values);
  if (given.m != 1 && given.m != 3) return "m must be 1 or 3";
  if (given.big_d > given.big_r) return "D must not be above R";
  const auto is_nucleus = [&](size_t k) {
    return k >= values.size() || (values[k] >= 1 && values[k] <= 118);
  };
  return is_nucleus(14) && is_nucleus(15)
             ? ""
             : "numbers 15 and 16 must be atomic numbers, for ZBL; the variant mod/c is not supported";
}

void check_entry(ThreeBodyStyle style, const TripletColumns& columns, const TripletFile::Entry& entry) {
  const auto refuse = [&](const std::string& reason) {
    throw InputError(fmt::format("{}: {}", entry.origin, reason));
  };
  if (entry.values.size() != columns.count)
    refuse(fmt::format("this entry has {} numbers, and {} takes {}; variants such as mod are not supported",
                       entry.values.size(), columns.title,
                       style == ThreeBodyStyle::tersoff ? "14 in every entry, or 18 with ZBL"
                                                        : std::to_string(columns.count)));
  if (const std::string fault = fault_in_values(style, entry.values); !fault.empty()) refuse(fault);
  for (size_t k = 0; k < columns.count; ++k) {
    if (entry.values[k] < 0 && std::ranges::count(columns.signed_values, k) == 0)
      refuse(fmt::format("number {} of this entry must not be negative", k + 1));
  }
}

/// LAMMPS takes a pair's parameters from one end or the other, by the atoms' ids.
void check_pairs_agree(const std::array<std::string, 3>& names, const std::vector<double>& one,
                       std::vector<double> other) {
  std::swap(other[vashishta_column::charge_i], other[vashishta_column::charge_j]);
  for (size_t k = 0; k < vashishta_column::triplet; ++k) {
    const bool is_charge = k == vashishta_column::charge_i || k == vashishta_column::charge_j;
    const auto value = [&](const std::vector<double>& own) {
      return is_charge ? own[vashishta_column::charge_i] * own[vashishta_column::charge_j] : own[k];
    };
    if (std::abs(value(one) - value(other)) > 1e-9 * std::abs(value(one)))
      throw InputError(
          fmt::format("the entries {0} {1} {1} and {1} {0} {0} describe one pair, but differ in number {2}",
                      names[0], names[1], k + 1));
  }
}

auto entries_by_elements(ThreeBodyStyle style, const TripletColumns& columns, const TripletFile& file,
                         double energy_unit) {
  std::map<std::array<std::string, 3>, std::vector<double>> entries;
  for (const TripletFile::Entry& entry : file.entries) {
    const auto [own, is_new] = entries.emplace(entry.elements, entry.values);
    if (!is_new)
      throw InputError(fmt::format("{}: {} is given twice", entry.origin, fmt::join(entry.elements, " ")));
    for (const size_t column : columns.energies) own->second[column] *= energy_unit;
    if (style == ThreeBodyStyle::sw) own->second.back() = margin_for_tolerance(entry.values);
  }
  return entries;
}

}  // namespace

TripletModel::TripletModel(ThreeBodyStyle style, const ThreeBodyConfig& config, const System& system) {
  const std::string key =
      std::array{"forces.sw", "forces.tersoff", "forces.vashishta"}.at(static_cast<size_t>(style));
  with_key(key + ".file", [&] {
    const TripletFile& file = config.file.contents();
    const TripletColumns& columns = columns_of(style, file);
    title = columns.title;
    has_zbl = style == ThreeBodyStyle::tersoff && columns.count > 14;
    for (const TripletFile::Entry& entry : file.entries) check_entry(style, columns, entry);
    check_file_style(columns, config, has_zbl);
    if (has_zbl && !is_atomic(file.units.deck)) throw InputError("ZBL needs metal or real units");
    const double energy_unit = with_key(key + ".units", [&] { return file.units.energy_unit(config.units); });
    auto entries = entries_by_elements(style, columns, file, energy_unit);
    for (const TripletFile::Entry& entry : file.entries) {
      if (std::ranges::count(elements, entry.elements[0]) == 0) elements.push_back(entry.elements[0]);
    }
    map = with_key(key + ".elements", [&] { return map_elements(config.elements, elements, system); });
    const auto entry_for = [&](const std::array<std::string, 3>& names) {
      if (!entries.contains(names))
        throw InputError(fmt::format("the file has no entry for {}", fmt::join(names, " ")));
      return entries[names];
    };
    const auto count = static_cast<size_t>(map.count());
    for (size_t index = 0; index < count * count * count; ++index) {
      const std::array places = {index / count / count, index / count % count, index % count};
      std::vector<double>& values = triplets.emplace_back(columns.count);
      if (std::max({places[0], places[1], places[2]}) == map.used.size()) continue;
      const std::array names = {elements[map.used[places[0]]], elements[map.used[places[1]]],
                                elements[map.used[places[2]]]};
      values = entry_for(names);
      cutoff = std::max(cutoff, cutoff_of(style, values));
      if (style != ThreeBodyStyle::vashishta || places[1] != places[2]) continue;
      check_pairs_agree(names, values, entry_for({names[1], names[0], names[0]}));
      pair_cutoff = std::max(pair_cutoff, values[vashishta_column::cutoff]);
    }
    if (cutoff + pair_cutoff == 0) throw InputError("every cutoff in the file is zero");
  });
}

}  // namespace mote
