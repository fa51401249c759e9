#include <fmt/format.h>

#include "sim/base/names.hpp"
#include "sim/base/precision.hpp"
#include "sim/forces/manybody/screened_nuclei.hpp"
#include "sim/forces/pair/pair_term.hpp"
#include "sim/forces/term/kind_bases.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {
namespace {

struct ZblConfig {
  double inner = 0, cutoff = 0;
  Named<std::string> elements;
};

void declare(Section& s, ZblConfig& c) {
  s.key("inner", c.inner, "From here on, the repulsion is brought smoothly to zero.")
      .in(dim::length)
      .positive()
      .required();
  s.key("cutoff", c.cutoff, "It ends here.").in(dim::length).positive().required();
  s.key("elements", c.elements, "Each type's element, or none to leave it out.").otherwise("the type's name");
}

/// The nuclei of these pairs would be repelled twice.
std::set<std::pair<size_t, size_t>> pairs_left_to_others(const ForcesConfig& forces, const System& system) {
  std::set<std::pair<size_t, size_t>> pairs;
  for (const TermKind* kind : kinds_in(forces)) pairs.merge(kind->pairs_with_zbl(forces, system));
  return pairs;
}

void check_same_elements(std::span<const std::optional<Element>> own, const ForcesConfig& forces,
                         const System& system) {
  for (const TermKind* kind : kinds_in(forces)) {
    const std::vector<std::optional<Element>> others = kind->elements(forces, system);
    for (size_t type = 0; type < others.size(); ++type) {
      if (own[type] && others[type] && element_named(others[type]->symbol) &&
          others[type]->symbol != own[type]->symbol)
        throw KeyError("forces.zbl.elements",
                       fmt::format("type {} is {} here, but {} in {}", system.type_names[type],
                                   own[type]->symbol, others[type]->symbol, kind->key()));
    }
  }
}

class ZblTermKind final : public ConfiguredKind<std::optional<ZblConfig>> {
 public:
  ZblTermKind()
      : ConfiguredKind({.key = "zbl", .place = KeyPlace::deck_and_stages, .source = "", .column = "zbl"},
                       "The repulsion of screened nuclei, by Ziegler, Biersack and Littmark.") {}

  std::vector<std::filesystem::path*> files(ForcesConfig& /*forces*/) const override { return {}; }
  void list_partners(const ForcesConfig& /*forces*/, const System& /*system*/,
                     const AddPartner& /*add*/) const override {}
  double bytes_per_particle(const MemoryQuery& /*query*/) const override { return 0; }
  bool has_heat_current() const override { return true; }

  TermNeeds needs(const ForcesConfig& /*forces*/) const override {
    return short_range_needs(ListUse::pairs, EvaluationOrder::pair);
  }

  TermSummary describe(const ForcesConfig& forces, const System& system, const Units& units) const override {
    const ZblConfig& own = *config(forces);
    if (!units.si) throw KeyError("forces.zbl", "this needs metal or real units");
    if (own.inner >= own.cutoff) throw KeyError("forces.zbl.inner", "this must be less than the cutoff");
    const std::vector<std::optional<Element>> of_type = elements(forces, system);
    check_same_elements(of_type, forces, system);
    const auto has_both = [&](std::pair<size_t, size_t> pair) {
      return of_type[pair.first] && of_type[pair.second];
    };
    const auto left_out = std::ranges::count_if(pairs_left_to_others(forces, system), has_both);
    if (left_out > 0 &&
        left_out == square(std::ssize(of_type) -
                           std::ranges::count(of_type, false, &std::optional<Element>::has_value)))
      throw KeyError(
          "forces.zbl",
          "the many-body term has ZBL's repulsion for all of these pairs already; remove this term");
    return {fmt::format("ZBL, cutoff {:g}{}", own.cutoff,
                        left_out > 0 ? ", for the pairs that have none in the many-body term" : "")};
  }

  TermReach reach(const ForcesConfig& forces, const System& /*system*/) const override {
    return {config(forces)->cutoff, "forces.zbl.cutoff"};
  }

  std::vector<std::optional<Element>> elements(const ForcesConfig& forces,
                                               const System& system) const override {
    return with_key("forces.zbl.elements", [&] {
      std::vector<std::string> names = system.type_names;
      for (const auto& [type, element] : config(forces)->elements) names[find_type(system, type)] = element;
      const std::vector<int64_t> counts = system.type_counts();
      std::vector<std::optional<Element>> found(names.size());
      for (size_t type = 0; type < names.size(); ++type) {
        if (counts[type] == 0 || same_name(names[type], "none")) continue;
        const bool is_given = names[type] != system.type_names[type];
        found[type] = is_given ? element_in_any_case(names[type]) : element_named(names[type]);
        if (!found[type])
          throw InputError(
              fmt::format("{} is no element's symbol; give one as in elements: {{{}: Fe}}, or none",
                          shown(names[type]), system.type_names[type]));
      }
      return found;
    });
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    const ZblConfig& own = *config(forces);
    const ZblConstants constants{.coulomb = context.units.coulomb_constant};
    const std::vector<std::optional<Element>> of_type = elements(forces, replicas.front());
    const auto left_out = pairs_left_to_others(forces, replicas.front());
    return with_real(context.precision, [&]<class Real>(Real) -> TermPointer {
      const auto coefficients = [&](size_t first, size_t second) {
        if (!of_type[first] || !of_type[second] || left_out.contains({first, second})) return Zbl<Real>{};
        return switched_off<Real>(
            constants.between(atomic_number(of_type[first]->symbol), atomic_number(of_type[second]->symbol)),
            own.inner, own.cutoff);
      };
      return std::make_unique<PairTerm<ZblPass<Real>>>(context, "zbl", of_type.size(), coefficients);
    });
  }
};

}  // namespace

void add_zbl_term(TermKinds& kinds) { kinds.push_back(std::make_unique<ZblTermKind>()); }

}  // namespace mote
