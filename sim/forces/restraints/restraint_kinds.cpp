#include <fmt/ranges.h>
#include "kernels/math/all_images.hpp"
#include "kernels/restraints/position_restraints.hpp"
#include "sim/forces/restraints/restraint_config.hpp"
#include "sim/forces/term/kind_bases.hpp"
#include "sim/model/group_members.hpp"

namespace mote {

/// A key whose dimension depends on whether the restraint, which is read first, is on a length or an angle.
template <class T>
static Key& declare_by_coordinate(Section& s, const RestraintConfig& c, const char* name, T& target,
                                  Rules of_length, Dimension of_angle, const char* help) {
  const auto read = [&c, &target, of_length, of_angle](const Document& value, DeckReader& reader) {
    Rules rules = of_length;
    if (c.is_angular()) rules.dimension = of_angle;
    Codec<T>::read(value, rules, reader, target);
  };
  return s.custom_key(
      name, help, read, [&target] { return Codec<T>::write(target); },
      [of_length] { return Codec<T>::schema(of_length); });
}

static void declare(Section& s, RestraintConfig& c) {
  s.key("group", c.group, "Holds each of these atoms to where the run began.");
  s.key("distance", c.distance, "Two groups, between whose centres of mass the distance is held.");
  s.key("angle", c.angle, "Three groups, with the vertex in the middle.");
  s.key("torsion", c.torsion, "Four groups.");
  s.exactly_one_of({"group", "distance", "angle", "torsion"});
  declare_by_coordinate(
      s, c, "k", c.k, {dim::stiffness, 0}, dim::energy,
      "The energy is k d^2 / 2. For an angle or torsion, k is an energy and d is in radians.")
      .required();
  declare_by_coordinate(s, c, "at", c.at, {dim::length}, {},
                        "The distance that is held, or the angle as a plain number of degrees.")
      .otherwise("a group has none");
  declare_by_coordinate(s, c, "within", c.within, {dim::length, 0}, {},
                        "A flat bottom: d counts from this far out, or this many degrees.")
      .otherwise("0");
  s.key("axes", c.axes, "For group and distance: the axes that count. Along one axis, a distance has a sign.")
      .otherwise("all");
  s.key("name", c.name, "The log's column for a distance, angle or torsion.")
      .otherwise("its kind, then _ and its groups");
}

namespace {

using Restraints = OneOrMore<RestraintConfig>;

struct TopologyRestraintsConfig {
  Ramp scale = 1;
};

void declare(Section& s, TopologyRestraintsConfig& c) {
  s.key("scale", c.scale, "A factor on their stiffness.").at_least(0);
}

TermNeeds restraint_needs(MomentumChange momentum, const char* obstacle_to_batching = "") {
  return {.family = TermFamily::molecular,
          .lists = ListUse::none,
          .momentum = momentum,
          .order = EvaluationOrder::field,
          .reads_first_box = false,
          .obstacle_to_batching = obstacle_to_batching,
          .obstacle_to_dividing = "",
          .obstacle_to_two_dimensions = "",
          .follows_shear = false};
}

bool holds_positions(const RestraintConfig& given) { return given.group.has_value(); }

void complete_center_restraint(RestraintConfig& given, std::set<std::string>& columns,
                               const ItemErrors& errors) {
  const size_t count = given.distance ? 2 : given.angle ? 3 : 4;
  errors.add_if(given.centers().size() != count, given.coordinate(), fmt::format("give {} groups", count));
  errors.add_if(!given.at, "", "the key 'at' is required");
  errors.add_if(given.axes && given.is_angular(), "axes", "this is only for group and distance");
  const Ramp at = given.at.value_or(0);
  errors.add_if(given.angle && (std::min(at.from, at.to) < 0 || at.largest() > 180), "at",
                "an angle is from 0 to 180 degrees");
  errors.add_if(given.distance && norm2(mask_of(given.axes)) > 1 && std::min(at.from, at.to) < 0, "at",
                "only a distance along one axis can be negative");
  if (!given.name) given.name = fmt::format("{}_{}", given.coordinate(), fmt::join(given.centers(), "_"));
  errors.add_if(!columns.insert(*given.name).second, "name",
                fmt::format("the log has another column {}; give this one a name", shown(*given.name)));
}

/// Beyond half the way to the first group's next image, that image may be nearer to the second group.
void check_distance_fits(const RestraintConfig& given, const Box& box) {
  const double longest = std::max(std::abs(given.at->from), std::abs(given.at->to));
  const Vec3d axes = mask_of(given.axes);
  double limit = INFINITY;
  for (int k = 0; k < 27; ++k) {
    if (const Vec3i image = image_beside(box, k, axes); image != Vec3i{})
      limit = std::min(limit, 0.49 * std::sqrt(length2_along(box.shift(image), axes)));
  }
  if (longest >= limit)
    throw InputError(
        fmt::format("{:g} is half the box or more, where the distance would be to another image; "
                    "keep it below {:.3g}, or use a wider box",
                    longest, limit));
}

/// A move by an edge along a free axis would otherwise count along a restrained one.
void check_axes_suit_box(Vec3d restrained, const Box& box) {
  for (int axis = 0; axis < 3; ++axis) {
    for (int other = 0; other < axis; ++other) {
      if (!box.periodic(axis) || restrained[axis] != 0 || restrained[other] == 0 ||
          box.edge(axis)[other] == 0)
        continue;
      throw InputError(fmt::format(
          "this box's edge along {0} leans along {1}, so a restraint along {1} must act along {0} too",
          "xyz"[axis], "xyz"[other]));
    }
  }
}

/// This kind declares all the deck's restraints, and makes those on positions.
class RestraintKind final : public FieldKind<ConfiguredKind<Restraints>> {
 public:
  RestraintKind()
      : FieldKind(
            {.key = "restraints", .place = KeyPlace::deck_and_stages, .source = "", .column = "restraint"},
            "Springs on positions, or on a distance, angle or torsion among groups.") {}

  double bytes_per_particle(const MemoryQuery& /*query*/) const override { return 0; }
  TermNeeds needs(const ForcesConfig& forces) const override {
    return restraint_needs(std::ranges::any_of(config(forces), holds_positions) ? MomentumChange::confined
                                                                                : MomentumChange::none);
  }

  void complete(ForcesConfig& forces, const ForcesConfig& /*in_effect*/, const Units& /*units*/,
                const ItemErrors& errors) const override {
    std::set<std::string> columns = {"step",  "time",        "stage",    "copy",   "kinetic",   "potential",
                                     "total", "temperature", "pressure", "volume", "conserved", "tail"};
    for (const std::unique_ptr<const TermKind>& kind : term_kinds()) columns.insert(kind->label.column);
    for (size_t index = 0; index < config(forces).size(); ++index) {
      RestraintConfig& given = edit(forces)[index];
      const ItemErrors item{fmt::format("{}.{}", errors.item, index), errors.errors};
      item.add_if(given.axes && given.axes->empty(), "axes", "name at least one axis");
      item.add_if(given.group && (given.at || given.name), given.at ? "at" : "name",
                  "this is only for distance, angle and torsion");
      if (!given.group) complete_center_restraint(given, columns, item);
    }
  }

  std::vector<std::string> value_names(const ForcesConfig& forces) const override {
    std::vector<std::string> names;
    for (const RestraintConfig& given : config(forces)) {
      if (given.name) names.push_back(*given.name);
    }
    return names;
  }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    const Restraints& all = config(forces);
    for (size_t index = 0; index < all.size(); ++index) {
      with_key(fmt::format("forces.restraints.{}", index), [&] {
        const RestraintConfig& given = all[index];
        for (const std::string& name : given.group ? std::vector{*given.group} : given.centers())
          group_members(system, name);
        check_axes_suit_box(mask_of(given.axes), system.state.box);
        if (given.distance) check_distance_fits(given, system.state.box);
      });
    }
    return {fmt::format("{} restraint{}", all.size(), all.size() > 1 ? "s" : "")};
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    return std::ranges::any_of(config(forces), holds_positions)
               ? make_position_restraints(context, config(forces), replicas)
               : nullptr;
  }
};

class CenterRestraintKind final : public DerivedKind {
 public:
  CenterRestraintKind() : DerivedKind("restraints") {}

  bool is_in(const ForcesConfig& forces) const override {
    return !std::ranges::all_of(forces.term<Restraints>(key()), holds_positions);
  }
  double bytes_per_particle(const MemoryQuery& /*query*/) const override { return 0; }
  TermNeeds needs(const ForcesConfig& /*forces*/) const override {
    return restraint_needs(MomentumChange::none, "a restraint among groups");
  }
  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    return make_center_restraints(context, forces.term<Restraints>(key()), replicas.front());
  }
};

class TopologyRestraintKind final
    : public FieldKind<ConfiguredKind<std::optional<TopologyRestraintsConfig>>> {
 public:
  TopologyRestraintKind()
      : FieldKind({.key = "topology_restraints",
                   .place = KeyPlace::deck_and_stages,
                   .source = "",
                   .column = "restraint"},
                  "The position restraints that a topology brings.") {}

  /// A topology adds the term where it is missing, so null must leave something in its place.
  void declare(Section& section, ForcesConfig& forces) const override {
    declare_key(section, forces).if_null([this, &forces] { edit(forces).emplace().scale = 0; });
  }
  void add_for_topology(ForcesConfig& forces) const override {
    if (!is_in(forces)) edit(forces).emplace();
  }
  bool acts_on(const System& system) const override { return !system.restraints.empty(); }
  double bytes_per_particle(const MemoryQuery& query) const override {
    return static_cast<double>(sizeof(Anchor) * query.system.restraints.size()) / query.system.size();
  }
  TermNeeds needs(const ForcesConfig& forces) const override {
    return restraint_needs(config(forces)->scale.largest() > 0 ? MomentumChange::confined
                                                               : MomentumChange::none);
  }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    with_key("forces.topology_restraints", [&] {
      for (const PositionRestraint& given : system.restraints)
        check_axes_suit_box(given.stiffness, system.state.box);
    });
    if (acts_on(system))
      return {fmt::format("{} position restraints from the topology", system.restraints.size())};
    if (const Ramp scale = config(forces)->scale;
        !system.has_force_field || (scale.from != 1 && scale.from != 0) || scale.changes())
      throw KeyError("forces.topology_restraints",
                     "no topology brings any restraints; GROMACS's need define: [POSRES]");
    return {};
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    return make_topology_restraints(context, config(forces)->scale, replicas);
  }
};

}  // namespace

void add_restraint_terms(TermKinds& kinds) {
  kinds.push_back(std::make_unique<RestraintKind>());
  kinds.push_back(std::make_unique<CenterRestraintKind>());
  kinds.push_back(std::make_unique<TopologyRestraintKind>());
}

}  // namespace mote
