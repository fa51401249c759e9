#include "sim/parameters/file_pairs.hpp"

#include <fmt/format.h>

#include <map>

#include "sim/config/pair_styles.hpp"
#include "sim/model/pair_hint.hpp"
#include "sim/parameters/pair_table.hpp"
#include "sim/structure/water_models.hpp"

namespace mote {
namespace {

class FilePairReader {
 public:
  FilePairReader(const PairConfig& config, const Coefficients& file)
      : config_(config), info_(info_of(config.style)), file_(file) {
    // Most of CHARMM's types are the same for 1-4 pairs, and no other style repeats its first two numbers.
    repeats_vdw_ = std::ranges::any_of(file.rows, [](const Coefficients::Row& row) {
      return row.values.size() == 4 && row.values[0] == row.values[2] && row.values[1] == row.values[3];
    });
  }

  FilePair read(const Coefficients::Row& row) {
    const bool is_built_in = is_built_in_vdw(row);
    const std::string style = is_built_in ? "lj/cut" : config_.file_style.value_or(row.style);
    const PairHint hint(style);
    if (!style.empty() && std::ranges::count(info_.lammps_names, hint.core) == 0) {
      if (is_built_in || file_.styles != Coefficients::Styles::one) return {.is_for_another_term = true};
      throw InputError(fmt::format("none are given, and the data file's are for the style {}", style));
    }
    check_ending(hint, style);
    const std::vector<double>& numbers = row.numbers();
    const size_t count = info_.parameters.size();
    const bool is_charmm = hint.is_charmm || (config_.style == PairStyle::lj && style.empty() &&
                                              repeats_vdw_ && numbers.size() == count + 2);
    const bool has_one_four_values =
        config_.style == PairStyle::lj && numbers.size() == count + 2 &&
        (is_charmm || (repeats_vdw_ && !hint.has_charges) || style == "lj/cut/coul/long");
    const bool has_cutoff = numbers.size() == count + 1 && !is_charmm;
    const bool has_two_cutoffs = style == "lj/cut/coul/cut" && numbers.size() == count + 2;
    if (has_two_cutoffs && config_.file_cutoffs.value_or(true)) {
      throw KeyError(key_of(config_),
                     "the data file gives its charges cutoffs of their own, which cannot be followed; "
                     "set file_cutoffs: false to use the deck's");
    }
    if (numbers.size() != count && !has_cutoff && !has_one_four_values && !has_two_cutoffs) {
      throw InputError(
          fmt::format("the data file gives {} numbers for type {}, and {} takes {}{}", numbers.size(),
                      row.types.front(), info_.key, count,
                      style.empty() ? "; if they are for a style that has more, name it in file_style" : ""));
    }
    FilePair pair{.entry = {{row.types.front(), row.types.back()}}};
    for (size_t k = 0; k < count; ++k) pair.entry.values.emplace_back(checked(k, numbers[k], row));
    if (has_one_four_values) {
      pair.entry.epsilon14 = checked(0, numbers[2], row);
      pair.entry.sigma14 = checked(1, numbers[3], row);
    }
    if (has_cutoff) pair.entry.cutoff = own_cutoff(numbers.back(), style.empty(), row);
    longest_cutoff_ = std::max(longest_cutoff_, pair.entry.cutoff.value_or(config_.cutoff.value()));
    if (!is_built_in && !is_charmm && !has_one_four_values && !hint.states_mixing)
      pair.origin = style.empty() ? PairOrigin::unnamed_style : PairOrigin::geometric_style;
    return pair;
  }

  /// The term's cutoff is in keeping with the file's if it is the longest of them.
  void check_cutoffs() const {
    const double own = config_.cutoff.value();
    if (config_.file_cutoffs || longest_cutoff_ == 0 || std::abs(longest_cutoff_ - own) <= 1e-5 * own) return;
    throw KeyError(
        key_of(config_) + ".cutoff",
        fmt::format("this is {:g}, but the data file gives its pairs cutoffs of their own, up to {:g}. Set "
                    "file_cutoffs: true to use the file's, or false to use this one",
                    own, longest_cutoff_));
  }

 private:
  void check_ending(const PairHint& hint, const std::string& style) const {
    using Ending = PairHint::Ending;
    const char* problem =
        hint.ending == Ending::unsupported
            ? "treats long distances in a way that is not supported; to end them as this term says,"
        : hint.ending == Ending::charmm_force && config_.switch_style != SwitchStyle::charmm_force
            ? "switches the force off: give this term a switch with switch_style: charmm_force, or else"
        : hint.ending == Ending::gromacs_force && config_.switch_style != SwitchStyle::gromacs_force
            ? "switches the force off: give this term a switch with switch_style: gromacs_force, or else"
        : hint.ending == Ending::switched && (!config_.switch_from || config_.has_vdw_switch())
            ? "switches the energy off: give this term a switch, or else"
        : hint.ending == Ending::force_shifted && !config_.force_shift
            ? "shifts the force: give this term force_shift: true, or else"
            : nullptr;
    if (problem == nullptr) return;
    throw KeyError(
        key_of(config_),
        fmt::format("the data file's coefficients are for the style {}, which {} set file_style: {}", style,
                    problem, hint.core));
  }

  double checked(size_t parameter, double value, const Coefficients::Row& row) const {
    using Range = PairParameter::Range;
    const PairParameter& own = info_.parameters[parameter];
    if ((own.range == Range::not_negative && value < 0) || (own.range == Range::positive && value <= 0)) {
      throw InputError(fmt::format("the data file gives type {} {} = {:g}, which must {}", row.types.front(),
                                   own.name, value,
                                   own.range == Range::positive ? "be above zero" : "not be negative"));
    }
    return value;
  }

  std::optional<double> own_cutoff(double cutoff, bool is_unnamed, const Coefficients::Row& row) const {
    if (is_unnamed && cutoff != config_.cutoff) {
      throw KeyError(
          key_of(config_),
          fmt::format("the data file names no style for its coefficients, and gives type {} one number more "
                      "than {} takes. They may be another potential's; if the last, {:g}, is a cutoff, set "
                      "file_style: {}",
                      row.types.front(), info_.key, cutoff, info_.lammps_names.front()));
    }
    if (!config_.file_cutoffs.value_or(true)) return std::nullopt;
    // A pair with no cutoff would count as not given.
    return std::max(cutoff, 1e-300);
  }

  const PairConfig& config_;
  const PairStyleInfo& info_;
  const Coefficients& file_;
  bool repeats_vdw_ = false;
  double longest_cutoff_ = 0;
};

}  // namespace

void for_each_file_pair(const PairConfig& config, const System& system,
                        const std::function<bool(int32_t, int32_t)>& is_wanted,
                        const std::function<void(const FilePair&)>& visit) {
  if (info_of(config.style).lammps_names.empty()) return;
  const Coefficients& file = system.pair_coefficients;
  std::map<std::string, int32_t> index_of;
  for (int32_t type = 0; type < std::ssize(system.type_names); ++type)
    index_of[system.type_names[type]] = type;
  for (const Coefficients::Dispute& dispute : file.disputes) {
    if (is_wanted(index_of.at(dispute.types.front()), index_of.at(dispute.types.back())))
      throw InputError(dispute.reason);
  }
  FilePairReader reader(config, file);
  for (const Coefficients::Row& row : file.rows) {
    const int32_t first = index_of.at(row.types.front());
    const int32_t second = index_of.at(row.types.back());
    if (!is_wanted(first, second)) continue;
    FilePair pair = reader.read(row);
    pair.first = first;
    pair.second = second;
    visit(pair);
  }
  reader.check_cutoffs();
}

}  // namespace mote
