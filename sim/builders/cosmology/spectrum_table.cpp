#include "sim/builders/cosmology/spectrum_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "sim/text/number_table.hpp"

namespace mote {
namespace {

bool mentions(std::string_view text, std::initializer_list<const char*> words) {
  return std::ranges::any_of(words,
                             [&](const char* word) { return text.find(word) != std::string_view::npos; });
}

/// Leaves out what varies among spellings, so that "h Mpc^{-1}" becomes "hmpc-1".
std::string compacted(std::string heading) {
  std::erase_if(heading, [](char letter) {
    return std::string_view(" \t{}^_*$\\").find(letter) != std::string_view::npos;
  });
  return heading;
}

void check_is_linear_power(const NumberTable& table) {
  for (const std::string& heading : table.headings()) {
    if (mentions(compacted(heading), {"nonlinear", "non-linear", "halofit", "hmcode"}))
      throw InputError(table.name() +
                       " says that it is not linear, and initial conditions need the linear spectrum");
  }
  if (!table.headings().empty() &&
      mentions(compacted(table.headings().back()), {"t(k)", "transfer", "delta2", "k3p"}))
    throw InputError(table.name() + " says that its second column is not P(k)");
}

/// A table is in units over h unless its headings have Mpc, and never with an h.
bool is_in_plain_megaparsecs(const NumberTable& table) {
  std::string units;
  for (const std::string& heading : table.headings()) {
    // The Hubble constant and the pivot of the spectrum have their own units.
    if (!mentions(heading, {"km", "pivot"})) units += compacted(heading) + ' ';
  }
  const bool is_over_h =
      mentions(units, {"h/mpc", "hmpc", "mpc/h", "mpch", "mpc3/h", "mpc3h", "h-1", "h-3", "k/h"});
  if (is_over_h && mentions(units, {"(1/mpc)", "[1/mpc]"}))
    throw InputError(table.name() + " has both 1/Mpc and units over h in its headings");
  return !is_over_h && mentions(units, {"mpc"});
}

/// Finds such words as "z=0", "redshift: 0.3" and "a = 0.5". CLASS's line comes first in its files.
std::optional<double> redshift_in_headings(const NumberTable& table) {
  for (const std::string_view heading : table.headings()) {
    for (size_t mark = heading.find_first_of("=:"); mark != std::string_view::npos;
         mark = heading.find_first_of("=:", mark + 1)) {
      const std::string_view before = trim(heading.substr(0, mark));
      const std::string_view after = trim(heading.substr(mark + 1));
      const std::string_view name = before.substr(before.find_last_of(" \t(,;[") + 1);
      const std::optional<double> value = parse_real(after.substr(0, after.find_first_of(" \t),;]")));
      if (value && (name == "z" || name == "redshift")) return value;
      if (value > 0 && name == "a") return 1 / *value - 1;
    }
  }
  return std::nullopt;
}

}  // namespace

SpectrumTable::SpectrumTable(const std::filesystem::path& path, double h) {
  NumberTable table(path);
  check_is_linear_power(table);
  redshift = redshift_in_headings(table);
  const double unit = is_in_plain_megaparsecs(table) ? h : 1;
  while (table.next()) {
    if (table.width() != 2) {
      table.fail(
          fmt::format("a power spectrum has two columns, k and P, and this table has {}. One of "
                      "transfer functions will not do",
                      table.width()));
    }
    const double k = table.value(0, "k") / unit;
    const double power = table.value(1, "P") * std::pow(unit, 3);
    if (!(k > 0 && power > 0)) table.fail("k and P must be above zero, and not logarithms");
    if (!log_k_.empty() && std::log(k) <= log_k_.back()) table.fail("k must rise from row to row");
    log_k_.push_back(std::log(k));
    log_power_.push_back(std::log(power));
  }
  if (log_k_.size() < 2) throw InputError(table.name() + " has fewer than two rows of k and P");
}

double SpectrumTable::operator()(double wave_number) const {
  const double at = std::log(wave_number);
  const auto above = std::lower_bound(log_k_.begin() + 1, log_k_.end() - 1, at) - log_k_.begin();
  return std::exp(std::lerp(log_power_[above - 1], log_power_[above],
                            (at - log_k_[above - 1]) / (log_k_[above] - log_k_[above - 1])));
}

}  // namespace mote
