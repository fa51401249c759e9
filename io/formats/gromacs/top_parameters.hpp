#pragma once

#include "io/formats/gromacs/top_lines.hpp"
#include "io/formats/topology/topology_builder.hpp"

namespace mote {

/// The directives of a GROMACS topology that go by type, in its own units. Every function throws InputError.
class TopParameters {
 public:
  using Values = std::vector<double>;
  using Names = std::vector<std::string>;

  struct AtomType {
    std::string name, bonded_name;
    int64_t atomic_number = 0;
    double mass = 0, charge = 0;
    Values vdw;
    bool is_shell = false;
  };

  struct Defaults {
    int64_t rule = 1;
    bool makes_pairs = false;
    double vdw_factor = 1, coulomb_factor = 1;
  };

  /// Returns false if the directive is not one of these.
  bool add(const std::string& directive, const TopLine& line);

  const Defaults& defaults() const;
  const AtomType& atom_type(const std::string& name) const;
  /// Two numbers are C6 and C12, or sigma and epsilon, as the rule says. The result is in real units.
  VdwParameters vdw_of(std::span<const double> values) const;
  /// Returns the terms that a directive like bondtypes gives these types, of which there may be none.
  std::span<const Values> find(const std::string& directive, int64_t function, const Names& types) const;

  /// Lists the types that [ nonbond_params ] pairs with this one.
  Names partners_of(const std::string& type) const;

 private:
  using Key = std::tuple<std::string, int64_t, Names>;
  struct Entry {
    size_t order;
    std::vector<Values> terms;
  };

  static Key key_for(const std::string& directive, int64_t function, Names types);
  void add_defaults(const TopLine& line);
  void add_atom_type(const TopLine& line);
  void add_terms(const std::string& directive, const TopLine& line, size_t arity);

  std::optional<Defaults> defaults_;
  std::map<std::string, AtomType> atom_types_;
  std::map<Key, Entry> entries_;
  std::map<std::string, Names> partners_;
  const Entry* latest_ = nullptr;
};

}  // namespace mote
