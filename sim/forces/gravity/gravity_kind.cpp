#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/gravity/gravity_pass.hpp"
#include "sim/forces/gravity/gravity_term.hpp"
#include "sim/forces/gravity/paired_sum.hpp"
#include "sim/forces/gravity/periodic_plan.hpp"
#include "sim/forces/term/kind_bases.hpp"
#include "sim/parameters/softenings.hpp"

namespace mote {

static Choices choices(GravityMethod /*tag*/) { return {"auto", "direct", "fmm"}; }
static Choices choices(SofteningKernel /*tag*/) { return {"plummer", "spline", "none"}; }

static void declare(Section& s, GravityConfig& c) {
  s.key("method", c.method,
        "direct sums every pair; fmm is the fast multipole method. auto takes fmm above 30,000 bodies with "
        "mass, and in a periodic box a mesh and a tree.");
  s.key("accuracy", c.accuracy,
        "For fmm and a periodic box: the relative L2 error of the accelerations, which the run measures.")
      .at_least(1e-6)
      .at_most(0.1);
  s.key("softening", c.given_softening, "eps: a body's potential at its centre is -G m / eps.")
      .in(dim::length)
      .at_least(0)
      .otherwise("0, or with a density_field a fortieth of its spacing");
  s.key(
       "max_physical_softening", c.max_physical_softening,
       "With a cosmology, softening is comoving until it has grown to this. Types' own shrink in proportion.")
      .in(dim::length)
      .positive()
      .otherwise("no limit");
  s.key("kernel", c.given_kernel,
        "The shape of the softening. The spline is exactly Newtonian beyond 2.8 eps.")
      .otherwise("plummer, or with a cosmology spline");
  s.key("small_below", c.small_below, "For hybrid: bodies of less than this mass do not feel each other.")
      .in(dim::mass)
      .positive()
      .otherwise("all do");
  s.key("G", c.constant, "The gravitational constant.")
      .in(dim::gravitational_constant)
      .positive()
      .otherwise("that of the units");
}

namespace {

/// Direct sums and multipoles take about equally long on a GPU at this size. The CPU uses the same rule, so
/// that the results of the two can be compared.
constexpr int64_t most_direct_sources = 30'000;

bool uses_fmm(const GravityConfig& gravity, const System& system) {
  if (gravity.method != GravityMethod::automatic) return gravity.method == GravityMethod::fmm;
  return std::ranges::count_if(system.mass, [](double mass) { return mass > 0; }) > most_direct_sources;
}

/// These two return the method's name for a user.
std::string check_open_space(const GravityConfig& gravity, const System& system,
                             const Softenings& softenings) {
  const bool by_fmm = uses_fmm(gravity, system);
  if (!by_fmm && system.size() > max_direct_bodies) {
    throw KeyError("forces.gravity",
                   fmt::format("direct summation takes at most {} bodies", max_direct_bodies));
  }
  if (gravity.small_below && (by_fmm || std::ranges::max(system.mass) < *gravity.small_below))
    throw KeyError("forces.gravity.small_below",
                   by_fmm ? "this needs method: direct" : "every body is below this mass");
  if (by_fmm && softenings.distinct.size() > max_fmm_softenings) {
    throw KeyError("forces.gravity",
                   fmt::format("fmm takes at most {} different softenings, and the types have {}",
                               max_fmm_softenings, softenings.distinct.size()));
  }
  return by_fmm ? fmt::format("fast multipoles to an accuracy of {:g}", gravity.accuracy)
                : "direct summation";
}

std::string check_periodic_box(const GravityConfig& gravity, const System& system) {
  const auto refuse_if = [](bool is_wrong, const char* key, const char* message) {
    if (is_wrong) throw KeyError(key, fmt::format("{}. For open space, set box: {{periodic: []}}", message));
  };
  refuse_if(!system.state.box.fully_periodic() || system.state.box.tilted(), "forces.gravity",
            "a periodic box must repeat along x, y and z, and have no tilt");
  refuse_if(gravity.method != GravityMethod::automatic, "forces.gravity.method",
            "in a periodic box, this must be auto");
  refuse_if(gravity.small_below.has_value(), "forces.gravity.small_below", "this is not for a periodic box");
  refuse_if(std::ranges::max(system.mass) == 0, "forces.gravity",
            "in a periodic box, some body must have mass");
  const Vec3i mesh = PeriodicPlan(gravity, system).mesh_size();
  return fmt::format("a {} x {} x {} mesh and a tree, to an accuracy of {:g}", mesh.x, mesh.y, mesh.z,
                     gravity.accuracy);
}

/// Returns a line that describes the term. Throws KeyError.
std::string check_gravity(const GravityConfig& gravity, const System& system) {
  const Softenings softenings(gravity, system);
  const std::string method = system.state.box.any_periodic() ? check_periodic_box(gravity, system)
                                                             : check_open_space(gravity, system, softenings);
  const bool is_softened = softenings.distinct.back() > 0;
  if (is_softened && gravity.kernel == SofteningKernel::none) {
    throw KeyError("forces.gravity.kernel", "a type's softening needs the plummer or spline kernel");
  }
  return fmt::format("gravity by {}, G = {:.7g}, {}", method, gravity.constant.value(),
                     is_softened
                         ? fmt::format("{} softening {:g}", softenings.is_spline ? "spline" : "Plummer",
                                       fmt::join(softenings.distinct, ", "))
                         : "no softening");
}

class GravityKind final : public FieldKind<ConfiguredKind<std::optional<GravityConfig>>> {
 public:
  GravityKind()
      : FieldKind({.key = "gravity", .place = KeyPlace::deck, .source = "", .column = "gravity"},
                  "Newtonian gravity between all bodies, in open space or a periodic box.",
                  &ForcesConfig::gravity) {}

  TermNeeds needs(const ForcesConfig& /*forces*/) const override {
    return {.family = TermFamily::gravity,
            .lists = ListUse::none,
            .momentum = MomentumChange::none,
            .order = EvaluationOrder::field,
            .reads_first_box = false,
            .obstacle_to_batching = "",
            .obstacle_to_dividing = "",
            .obstacle_to_two_dimensions = ""};
  }

  void complete(ForcesConfig& forces, const ForcesConfig& /*in_effect*/, const Units& units,
                const ItemErrors& errors) const override {
    GravityConfig& gravity = *forces.gravity;
    gravity.given_softening = gravity.softening = gravity.given_softening.value_or(0);
    gravity.given_kernel = gravity.kernel =
        gravity.given_kernel.value_or(forces.background ? SofteningKernel::spline : SofteningKernel::plummer);
    if (!gravity.constant) gravity.constant = units.gravitational_constant;
    errors.add_if(!gravity.constant, "",
                  "these units have no gravitational constant: give G, or use nbody, solar or galactic");
    errors.add_if(gravity.kernel == SofteningKernel::none && gravity.softening > 0, "softening",
                  "a softening length needs the plummer or spline kernel");
  }

  void check_count(const ForcesConfig& forces, double fewest, double most_with_mass) const override {
    const GravityMethod method = forces.gravity->method;
    const bool is_direct = method == GravityMethod::direct ||
                           (method == GravityMethod::automatic && most_with_mass <= most_direct_sources);
    if (is_direct && fewest > max_direct_bodies)
      throw KeyError(
          "forces.gravity",
          fmt::format("direct summation takes at most {} bodies; set method: fmm", max_direct_bodies));
  }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    return {check_gravity(*forces.gravity, system)};
  }

  /// The size at which `auto` leaves direct sums differs between versions.
  bool keep_choices(ForcesConfig& forces, const System& system, const Archive& checkpoint) const override {
    if (forces.gravity->method != GravityMethod::automatic || forces.has_periodic_gravity(system.state.box) ||
        checkpoint.has("fmm/tolerance"))
      return false;
    forces.gravity->method = GravityMethod::direct;
    return true;
  }

  double bytes_per_particle(const MemoryQuery& query) const override {
    const GravityConfig& gravity = *query.forces.gravity;
    // It keeps no energy and virial for each body, which the caller has counted.
    if (query.system.state.box.any_periodic())
      return periodic_gravity_bytes(gravity, query.system, query.precision) - sizeof(EnergyVirial<double>);
    const double common = sort_bytes + sizeof(Body);
    if (!uses_fmm(gravity, query.system)) {
      const bool sorts =
          PairedSum::sorts(query.system.size(), Softenings(gravity, query.system).is_spline, /*is_gpu=*/true);
      return (sorts ? common : 0) + sizeof(uint64_t) * gravity_sums_per_body * FixedPointSums::planes;
    }
    // Cells, expansions and lists, as measured on a Plummer sphere; the lists grow as the accuracy tightens.
    return common + (query.precision == Precision::mixed ? 46 : 84) +
           20 * std::pow(1e-3 / gravity.accuracy, 0.4);
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    for (const System& system : replicas) check_gravity(*forces.gravity, system);
    const bool is_periodic = replicas.front().state.box.any_periodic();
    if (!is_periodic && !uses_fmm(*forces.gravity, replicas.front()))
      return make_direct_gravity(context, *forces.gravity, replicas);
    if (replicas.size() > 1) throw std::invalid_argument("only direct summation takes several replicas");
    return is_periodic ? make_periodic_gravity(context, forces, replicas.front())
                       : make_fmm(context, *forces.gravity, replicas.front());
  }
};

}  // namespace

void add_gravity_term(TermKinds& kinds) { kinds.push_back(std::make_unique<GravityKind>()); }

}  // namespace mote
