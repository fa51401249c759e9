// A network is a connected set of constraints that is neither a water nor a SHAKE cluster, such as a ring or
// a whole protein.
#pragma once

#include "kernels/core/team.hpp"
#include "kernels/particles/tag_index.hpp"

namespace mote {

/// One distance of a network.
struct FixedDistance {
  std::array<int32_t, 2> tags;
  double length;

  bool operator==(const FixedDistance&) const = default;
  static constexpr int atoms() { return 2; }
  static constexpr int constraints() { return 1; }
};

/// A network's rows in the tables of tags and of links.
struct Network {
  int32_t first_atom, atoms, first_link, links;
};

/// A link's working values are kept with one of its two atoms, in one of that atom's slots.
struct LinkHome {
  int32_t tag, slot;
};

struct NetworkLink {
  FixedDistance distance;
  LinkHome home;
};

struct NetworkArm {
  LinkHome home;
  int32_t sign;  ///< 1 at the link's second atom, and -1 at its first.
};

struct LinkState {
  Vec3d along;  ///< From the first atom to the second, as the step began.
  double length, weight;
  double multiplier, residual, direction, response;
  int32_t from, to;
};

struct NetworkAtom {
  Vec3d push;  ///< What the last solution adds to the atom.
  Vec3d velocity, other, drifted;
  int32_t tag;
};

struct NetworkTables {
  const int32_t* tags;
  const NetworkLink* links;
  ByTag<NetworkArm> arms;
  int32_t slots;
  NetworkAtom* atoms;  ///< These two are working memory, by particle index.
  LinkState* link_states;
};

/// Solves the constraints of one network. Each visit is shared among the team, which then waits.
struct NetworkSolver {
  using Values = Vec3d NetworkAtom::*;

  Team team;
  Network network;
  NetworkTables tables;
  TagIndex index_of_tag;
  int32_t offset;  ///< From the tables' tags to the particles'.
  const double* mass;
  int32_t replica = 0;

  MOTE_HOST_DEVICE int32_t index_of(int32_t tag) const { return index_of_tag[offset + tag]; }
  MOTE_HOST_DEVICE int32_t first_tag() const { return tables.tags[network.first_atom]; }
  MOTE_HOST_DEVICE LinkState& state_at(LinkHome home) const {
    return tables.link_states[static_cast<size_t>(index_of(home.tag)) * tables.slots + home.slot];
  }

  /// Calls visit(particle index, its working values).
  template <class Visit>
  MOTE_HOST_DEVICE void for_each_atom(const Visit& visit) const {
    for (int32_t k = team.member; k < network.atoms; k += team.size) {
      const int32_t tag = tables.tags[network.first_atom + k];
      const int32_t i = index_of(tag);
      tables.atoms[i].tag = tag;
      visit(i, tables.atoms[i]);
    }
    team.wait();
  }

  /// Returns the sum of term(link).
  template <class Term>
  MOTE_HOST_DEVICE double sum_over_links(const Term& term) const {
    double sum = 0;
    for (int32_t k = team.member; k < network.links; k += team.size)
      sum += term(state_at(tables.links[network.first_link + k].home));
    return team.sum(sum);
  }

  template <class Visit>
  MOTE_HOST_DEVICE void for_each_arm(const NetworkAtom& atom, const Visit& visit) const {
    for (const NetworkArm arm : tables.arms.of(atom.tag))
      visit(state_at(arm.home), static_cast<double>(arm.sign));
  }

  /// Takes the links' directions, along which the constraint forces act. at(i) gives a position.
  template <class At>
  MOTE_HOST_DEVICE void measure(const Box& box, const At& at) const {
    for (int32_t k = team.member; k < network.links; k += team.size) {
      const NetworkLink link = tables.links[network.first_link + k];
      LinkState& state = state_at(link.home);
      state.from = index_of(link.distance.tags[0]);
      state.to = index_of(link.distance.tags[1]);
      state.along = box.shortest(at(state.to) - at(state.from));
      state.length = link.distance.length;
      state.weight = 1 / (norm2(state.along) * (1 / mass[state.from] + 1 / mass[state.to]));
    }
    team.wait();
  }

  MOTE_HOST_DEVICE Vec3d across(const LinkState& link, Values values) const {
    return tables.atoms[link.to].*values - tables.atoms[link.from].*values;
  }

  /// Finds the multipliers whose pushes add wanted(link) to each link's change along itself, and those
  /// pushes. The method is conjugate gradients, preconditioned by the diagonal.
  template <class Wanted>
  MOTE_HOST_DEVICE void solve(double tolerance, const Wanted& wanted) const {
    double size = sum_over_links([&](LinkState& link) {
      link.multiplier = 0;
      link.residual = wanted(link);
      link.direction = link.residual * link.weight;
      return link.residual * link.direction;
    });
    const double goal = size * square(tolerance);
    for (int32_t round = 0; size > goal && round < 2 * network.links + 8; ++round) {
      push_by(&LinkState::direction);
      const double step = size / sum_over_links([&](LinkState& link) {
                            link.response = dot(link.along, across(link, &NetworkAtom::push));
                            return link.direction * link.response;
                          });
      const double next = sum_over_links([&](LinkState& link) {
        link.multiplier += step * link.direction;
        link.residual -= step * link.response;
        return square(link.residual) * link.weight;
      });
      sum_over_links([&](LinkState& link) {
        return link.direction = link.residual * link.weight + next / size * link.direction;
      });
      size = next;
    }
    push_by(&LinkState::multiplier);
  }

  MOTE_HOST_DEVICE void push_by(double LinkState::*strength) const {
    for_each_atom([&](int32_t i, NetworkAtom& atom) {
      Vec3d sum;
      for_each_arm(atom, [&](const LinkState& link, double sign) {
        sum = scale_add(sign * link.*strength, link.along, sum);
      });
      atom.push = sum * (1 / mass[i]);
    });
  }

  MOTE_HOST_DEVICE void add_pushes(Values values) const {
    for_each_atom([&](int32_t /*i*/, NetworkAtom& atom) { atom.*values += atom.push; });
  }

  /// RATTLE: takes out of velocities, or accelerations, what would change a link's length.
  MOTE_HOST_DEVICE void project(Values rates) const {
    solve(1e-8, [&](const LinkState& link) { return -dot(link.along, across(link, rates)); });
    add_pushes(rates);
  }

  MOTE_HOST_DEVICE void load_projected(Values rates, Vec3Array<double> from) const {
    for_each_atom([&](int32_t i, NetworkAtom& atom) { atom.*rates = from.load(i); });
    project(rates);
  }

  /// SHAKE restores the lengths between these positions, and returns false if it cannot.
  MOTE_HOST_DEVICE bool restore(Values positions, const Box& box) const {
    constexpr int most_rounds = 200;
    constexpr double tolerance = 1e-10;
    const auto shortfall = [&](const LinkState& link) {
      return (square(link.length) - norm2(box.shortest(across(link, positions)))) / 2;
    };
    for (int round = 0; round < most_rounds; ++round) {
      const double error2 = sum_over_links(
          [&](const LinkState& link) { return square(shortfall(link) / square(link.length)); });
      if (!std::isfinite(error2)) return false;
      if (error2 < square(tolerance) * network.links) return true;
      // The links have turned since they were measured, so a closer solution of each round would gain
      // nothing.
      solve(0.02, shortfall);
      add_pushes(positions);
    }
    return false;
  }
};

}  // namespace mote
