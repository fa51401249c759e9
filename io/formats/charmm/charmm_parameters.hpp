#pragma once

#include <map>
#include <span>
#include "sim/text/text_input.hpp"

namespace mote {

/// What CHARMM's parameter, topology and stream files say of types. Names are in upper case, and a later
/// entry replaces an earlier one. Every function throws InputError.
class CharmmParameters {
 public:
  using Names = std::vector<std::string>;
  using Values = std::vector<double>;
  enum class Table { bond, angle, dihedral, improper, cmap, nonbonded, nbfix };

  void read(const std::filesystem::path& path);

  /// A psf file may give a type by the number on its MASS line.
  std::string type_name(const std::string& given) const;
  /// Returns each term's numbers as the file has them. There are none if nothing matches, even by wildcards.
  std::span<const Values> find(Table table, const Names& types) const;
  /// Lists the types that NBFIX pairs with this one.
  Names partners_of(const std::string& type) const {
    return partners_.contains(type) ? partners_.at(type) : Names();
  }
  double one_four_coulomb_factor() const { return one_four_coulomb_factor_; }

 private:
  struct Entry {
    int64_t block = 0;
    std::vector<Values> terms;
  };

  bool begin_table(const Names& words, const LineReader& lines);
  void add_row(Table table, const Names& words, const LineReader& lines);
  void read_cmap(const Names& words, LineReader& lines);

  std::map<std::pair<Table, Names>, Entry> entries_;
  std::map<int64_t, std::string> numbered_types_;
  std::map<std::string, Names> partners_;
  std::optional<Table> table_;
  int64_t block_ = 0;  ///< Counts the tables so far.
  double one_four_coulomb_factor_ = 1;
};

}  // namespace mote
