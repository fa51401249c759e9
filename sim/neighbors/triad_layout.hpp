#pragma once

#include "kernels/triad_lists/triads.hpp"
#include "sim/parameters/special_pairs.hpp"

namespace mote {

/// Whether triad lists suit a system. Its molecules must fill a periodic box that is neither thin nor vast.
bool suits_triad_lists(const System& system, double cutoff);

/// Counts the bonds and virtual sites, each of which may join two atoms in a triad.
double joins_per_atom(const System& system);

/// Only short bonds join atoms, so two systems with one topology may differ.
bool have_same_triads(const System& one, const System& other, double cutoff);

struct AtomTraits {
  int32_t type;
  bool has_charge, has_vdw;
};

/// Says which atoms make each triad, and which pairs of triads have special pairs of atoms.
struct TriadLayout {
  using Pattern = std::array<PairFactors, triad_atoms * triad_atoms>;

  /// `blank_type` is for the atoms that a triad lacks. The special pairs are in both orders.
  TriadLayout(const System& system, double cutoff, std::span<const AtomTraits> atoms, int32_t blank_type,
              std::span<const SpecialPair> special_pairs);

  std::vector<TriadMembers> members;
  std::vector<TriadShape> shapes;
  ByTagTable<TriadPartner>::Entries partners;
  std::vector<Pattern> patterns;

 private:
  void find_partners(int32_t atoms, std::span<const SpecialPair> special_pairs);
};

}  // namespace mote
