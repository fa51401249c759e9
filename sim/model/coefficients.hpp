#pragma once

#include <fmt/format.h>
#include <string>
#include <vector>
#include "kernels/core/errors.hpp"

namespace mote {

/// The force-field parameters that come with a system, for its pairs of atom types or for one bonded kind.
struct Coefficients {
  struct Row {
    std::vector<std::string> types;  ///< By name, or else number. Two for a pair potential, or else one.
    std::string style;               ///< If it is empty, the deck's term says which.
    std::vector<double> values;      ///< In the order in which that style lists its parameters.
    std::string rest;  ///< From the first word that is no number. No term can use a row that has any.

    bool operator==(const Row&) const = default;
    /// Throws InputError if the row holds anything else.
    const std::vector<double>& numbers() const {
      if (rest.empty()) return values;
      throw InputError("the data file's coefficients hold '" + rest.substr(0, rest.find(' ')) +
                       "' where a number belongs");
    }
    std::string text() const {
      return fmt::format("{}{}{}", fmt::join(values, " "), values.empty() || rest.empty() ? "" : " ", rest);
    }
  };
  /// Types to which joined parts give different coefficients, and which therefore have no row.
  struct Dispute {
    std::vector<std::string> types;
    std::string reason;
    bool operator==(const Dispute&) const = default;
  };
  /// Whether the rows have one style, a style each, or styles that add up.
  enum class Styles { one, by_type, overlaid };

  std::vector<Row> rows;
  Styles styles = Styles::one;
  std::vector<Dispute> disputes;

  bool operator==(const Coefficients&) const = default;
};

}  // namespace mote
