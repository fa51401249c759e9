// A file of wave numbers and powers, between which it goes straight in the logarithms.
#pragma once

#include <cmath>
#include <filesystem>
#include <optional>
#include <vector>

namespace mote {

/// It is in h/Mpc and (Mpc/h)^3, whatever the file's units.
class SpectrumTable {
 public:
  SpectrumTable(const std::filesystem::path& path, double h);

  double first() const { return std::exp(log_k_.front()); }
  double last() const { return std::exp(log_k_.back()); }
  double operator()(double wave_number) const;

  std::optional<double> redshift;  ///< That its headings state.

 private:
  std::vector<double> log_k_, log_power_;
};

}  // namespace mote
