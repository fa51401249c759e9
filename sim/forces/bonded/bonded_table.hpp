// The parameters of each type of bond, angle or torsion, however the deck or its data file gave them.
#pragma once

#include <algorithm>
#include <limits>
#include <map>

#include "sim/config/forces_config.hpp"
#include "sim/model/topology.hpp"

namespace mote {

/// A style and values, as a deck gives them for a whole term or for one type.
struct BondedParameters {
  std::optional<std::string> style;
  std::map<std::string, std::optional<Ramp>> values;

  std::optional<Ramp> value(const std::string& name) const {
    return values.contains(name) ? values.at(name) : std::nullopt;
  }
};

struct BondedEntryConfig : BondedParameters {
  std::string type;
  std::vector<double> table;  ///< Only a file can give one.
};

struct BondedConfig : BondedParameters {
  std::vector<BondedEntryConfig> coefficients;
};

/// The config of the term for this kind, such as "bond".
inline const std::optional<BondedConfig>& bonded_config(const ForcesConfig& forces, const std::string& kind) {
  return forces.term<std::optional<BondedConfig>>(kind + "s");
}

struct BondedType {
  std::string style;
  Named<Ramp> values;
  std::vector<double> table;

  /// A parameter that the style does not have is zero.
  Ramp operator[](std::string_view name) const {
    const auto found = std::ranges::find(values, name, &Named<Ramp>::value_type::first);
    return found == values.end() ? Ramp() : found->second;
  }
  bool changes() const {
    return std::ranges::any_of(values, [](const auto& value) { return value.second.changes(); });
  }
  /// Returns the type with its ramps evaluated at this fraction of the stage.
  BondedType at(double share) const {
    BondedType now = *this;
    for (auto& entry : now.values) entry.second = entry.second.at(share);
    return now;
  }
};

/// One bonded kind's styles and parameters.
struct BondedStyles {
  struct Parameter {
    /// A real number may ramp. A count is whole, and not negative.
    enum class Kind { real, constant, count };

    std::string name, help;
    int energy = 0, length = 0;  ///< The powers in its dimension.
    double least = -std::numeric_limits<double>::infinity(), most = std::numeric_limits<double>::infinity();
    Kind kind = Kind::real;
  };
  struct Style {
    std::string name;
    std::vector<std::string> parameters;  ///< In the order of a row of Coefficients.
    bool has_table = false;  ///< Then any numbers after those are a table, such as the grid of a CMAP.

    bool has(const std::string& parameter) const { return std::ranges::count(parameters, parameter) > 0; }
  };

  std::string noun;  ///< The kind's name in a Topology.
  std::vector<Style> styles;
  std::vector<Parameter> parameters;
  std::string column = noun;  ///< Of its energy in the log.

  /// Returns null if no style has this name.
  const Style* find(std::string_view name) const {
    const auto found = std::ranges::find(styles, name, &Style::name);
    return found == styles.end() ? nullptr : &*found;
  }
};

/// Constraints take their lengths and angles from these two.
const BondedStyles& bond_styles();
const BondedStyles& angle_styles();

/// Only the types that some bonded interaction has are filled in. Throws KeyError.
std::vector<BondedType> resolve_interactions(const BondedConfig& config, const BondedStyles& styles,
                                             const BondedList& interactions);

/// A type has no entry where neither the deck nor the data file says enough. Throws KeyError where they
/// contradict themselves.
std::vector<std::optional<BondedType>> find_bonded_parameters(const BondedConfig& config,
                                                              const BondedStyles& styles,
                                                              const BondedList& interactions);

}  // namespace mote
