#include "sim/forces/bonded/one_four_pairs.hpp"
#include "kernels/bonded/bonded_forces.hpp"
#include "sim/base/precision.hpp"
#include "sim/forces/bonded/bonded_kind.hpp"
#include "sim/forces/bonded/bonded_term.hpp"

namespace mote {

namespace {

const BondedStyles& one_four_styles() {
  static const BondedStyles styles{"one_four_pair",
                                   {{"one_four_pair", {"epsilon", "sigma", "coulomb"}}},
                                   {{"epsilon", "The depth of the pair's own Lennard-Jones well.", 1},
                                    {"sigma", "Where that crosses zero.", 0, 1, 0},
                                    {.name = "coulomb",
                                     .help = "The factor on its charges' plain Coulomb force.",
                                     .kind = BondedStyles::Parameter::Kind::constant}},
                                   "vdw"};
  return styles;
}

class OneFourPairKind final : public BondedKind {
 public:
  OneFourPairKind()
      : BondedKind(one_four_styles(), "Forces between the 1-4 pairs that a topology lists.", 48, true) {}

 private:
  void check(const Interactions& /*pairs*/, const ForcesConfig& /*forces*/,
             const System& /*system*/) const override {}

  TermPointer make_term(const TermContext& context, const Interactions& pairs,
                        const System& /*system*/) const override {
    return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
      return std::make_unique<BondedTerm<OneFourForces<Real>>>(context, styles().column, pairs.types,
                                                               ends_of(pairs.list), bond_potential<Real>);
    });
  }
};

}  // namespace

std::vector<OneFourPair> listed_one_four_pairs(const ForcesConfig& forces, const System& system) {
  if (!bonded_config(forces, one_four_styles().noun)) return {};
  const Interactions listed(one_four_styles(), forces, system.molecule_templates());
  std::vector<OneFourPair> pairs;
  for (size_t k = 0; k < listed.list.size(); ++k)
    pairs.push_back(
        {listed.list[k][0], listed.list[k][1], listed.types[listed.list.type[k]]["coulomb"].from});
  return pairs;
}

void add_one_four_pair_term(TermKinds& kinds) { kinds.push_back(std::make_unique<OneFourPairKind>()); }

}  // namespace mote
