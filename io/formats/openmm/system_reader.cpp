#include <fmt/format.h>
#include <set>
#include "io/formats/common/file_format.hpp"
#include "io/formats/openmm/xml_file.hpp"
#include "io/formats/topology/topology_builder.hpp"
#include "sim/base/rotation.hpp"

namespace mote {

namespace {

class OpenmmSystemReader {
 public:
  explicit OpenmmSystemReader(const TopologyRequest& request)
      : request_(request), file_(request.path, "System") {}

  TopologyFile read() {
    const Node nonbonded = file_.root().child("Forces").find_child_by_attribute("type", "NonbondedForce");
    for (const Node force : file_.root().child("Forces").children()) check_supported(force, nonbonded);
    if (nonbonded.empty()) file_.fail(file_.root(), "the System has no NonbondedForce");
    add_particles(nonbonded);
    for_each(nonbonded, "Exceptions", [&](Node node) { add_exception(node); });
    for_each(file_.root(), "Constraints", [&](Node node) {
      const Members ends = members_of(node, "p", 2);
      if (constrained_.insert(std::minmax(ends[0], ends[1])).second)
        builder_.add("bond", ends, "constraint", {file_.real(node, "d") * nanometre});
    });
    add_bonds_and_angles();
    add_torsions();
    for (const Node force : forces("CMAPTorsionForce")) add_cmaps(force);
    for (const Node force : forces("CustomExternalForce")) add_restraints(force);
    TopologyFile topology =
        at_place([&] { return request_.path.string(); }, [&] { return std::move(builder_).finish(); });
    topology.structure.warnings = warnings_;
    // OpenMM gives every System and State a box, which its first two methods ignore.
    topology.forbids_box = file_.real(nonbonded, "method") < 2;
    Structure with_box;
    if (!topology.forbids_box) file_.read_box(with_box);
    topology.box = with_box.box;
    const auto has = [&](const char* option) { return nonbonded.attribute(option).as_bool(); };
    constexpr double lj_pme = 5;
    if (!topology.forbids_box)
      topology.vdw = {file_.real(nonbonded, "cutoff") * nanometre,
                      has("useSwitchingFunction")
                          ? std::optional(file_.real(nonbonded, "switchingDistance") * nanometre)
                          : std::nullopt,
                      has("dispersionCorrection"), file_.real(nonbonded, "method") == lj_pme};
    return topology;
  }

 private:
  using Node = XmlFile::Node;
  using Members = TopologyBuilder::Members;
  using Pair = std::pair<int32_t, int32_t>;

  void check_supported(Node force, Node nonbonded) {
    const std::string type = force.attribute("type").value();
    if (type.ends_with("Barostat") || type.ends_with("Thermostat")) {
      warnings_.push_back(fmt::format("{}: the {} has no effect, since the deck's stages set the ensemble",
                                      file_.place_of(force), shown(type)));
      return;
    }
    constexpr std::array<std::string_view, 7> known = {
        "HarmonicBondForce", "HarmonicAngleForce",  "PeriodicTorsionForce", "RBTorsionForce",
        "CMAPTorsionForce",  "CustomExternalForce", "CMMotionRemover"};
    if (force != nonbonded && std::ranges::count(known, type) == 0)
      file_.fail(force, fmt::format("{} {} is not supported",
                                    type == "NonbondedForce" ? "a second" : "the force", shown(type)));
    for (const char* offsets : {"ParticleOffsets", "ExceptionOffsets"}) {
      if (!force.child(offsets).first_child().empty())
        file_.fail(force.child(offsets), fmt::format("{} are not supported", offsets));
    }
    if (!force.attribute("includeDirectSpace").as_bool(true))
      file_.fail(force, "includeDirectSpace=\"0\" is not supported");
  }

  std::vector<Node> forces(std::string_view type) const {
    std::vector<Node> found;
    for (const Node force : file_.root().child("Forces").children()) {
      if (force.attribute("type").value() == type) found.push_back(force);
    }
    return found;
  }

  /// An error that has no place yet gets that of the node.
  void for_each(Node parent, const char* list, const std::function<void(Node)>& visit) const {
    for (const Node node : parent.child(list).children()) {
      try {
        visit(node);
      } catch (const InputError& error) {
        if (std::string_view(error.what()).starts_with(request_.path.string())) throw;
        file_.fail(node, error.what());
      }
    }
  }

  Members members_of(Node node, const char* letter, int count) const {
    Members members;
    for (int k = 1; k <= count; ++k)
      members.push_back(file_.index(node, letter + std::to_string(k), charges_.size()));
    return members;
  }

  void add_particles(Node nonbonded) {
    std::map<std::pair<double, double>, int32_t> known;
    std::vector<int32_t> types;
    for_each(nonbonded, "Particles", [&](Node node) {
      // Rounding gives a type the same name and values in every System, so that two can be joined.
      const auto rounded = [](double value) {
        return parse_real(fmt::format("{:.11g}", value)).value_or(value);
      };
      const double epsilon = rounded(file_.real(node, "eps") * kilojoule);
      const double sigma = epsilon == 0 ? 0 : rounded(file_.real(node, "sig") * nanometre);
      const auto [entry, is_new] = known.try_emplace({epsilon, sigma});
      if (is_new)
        entry->second = builder_.add_type(fmt::format("s{:.5g}e{:.5g}", sigma, epsilon), {epsilon, sigma});
      types.push_back(entry->second);
      charges_.push_back(file_.real(node, "q"));
    });
    const auto particles = file_.root().child("Particles").children();
    if (std::distance(particles.begin(), particles.end()) != std::ssize(types))
      file_.fail(nonbonded, "the NonbondedForce has not as many particles as the System");
    for_each(file_.root(), "Particles", [&](Node node) {
      const int32_t atom = builder_.atoms();
      builder_.add_atom("", types[atom], file_.real(node, "mass"), charges_[atom]);
      if (!node.first_child().empty()) add_site(atom, node.first_child());
    });
  }

  void add_site(int32_t site, Node node) {
    const std::string_view kind = node.name();
    int parents = 0;
    while (!node.attribute(fmt::format("p{}", parents + 1).c_str()).empty()) ++parents;
    if (parents < 2 || parents > 4)
      file_.fail(node, fmt::format("a {} with {} particles is not supported", shown(kind), parents));
    Members members = members_of(node, "p", parents);
    members.insert(members.begin(), site);
    // Mote measures from the first parent, so its weight is what the others leave of the sum.
    const auto weights = [&](const char* name, double sum) {
      std::vector<double> values(3);
      for (int k = 2; k <= parents; ++k) sum -= values[k - 2] = file_.real(node, name + std::to_string(k));
      if (std::abs(sum - file_.real(node, name + std::string("1"))) > 1e-6)
        file_.fail(node, "the weights do not add up as they must");
      return values;
    };
    if (kind == "TwoParticleAverageSite" || kind == "ThreeParticleAverageSite")
      return builder_.add_site(members, SiteStyle::linear, weights("w", 1));
    if (kind == "OutOfPlaneSite")
      return builder_.add_site(
          members, SiteStyle::out_of_plane,
          {file_.real(node, "w12"), file_.real(node, "w13"), file_.real(node, "wc") / nanometre});
    if (kind != "LocalCoordinatesSite")
      file_.fail(node, fmt::format("the site {} is not supported", shown(kind)));
    builder_.add_site(members, SiteStyle::linear, weights("wo", 1));
    const Vec3d at =
        Vec3d{file_.real(node, "pos1"), file_.real(node, "pos2"), file_.real(node, "pos3")} * nanometre;
    std::vector<double> values = weights("wx", 0);
    // A site on the first axis may have no second one.
    const bool is_on_axis = at.y == 0 && at.z == 0;
    if (!is_on_axis) std::ranges::copy(weights("wy", 0), std::back_inserter(values));
    values.insert(values.end(), {at.x, at.y, at.z});
    builder_.add_site(members, is_on_axis ? SiteStyle::fixed_distance : SiteStyle::local_frame, values);
  }

  void add_exception(Node node) {
    const Members pair = members_of(node, "p", 2);
    builder_.exclude(pair[0], pair[1]);
    const double product = file_.real(node, "q");
    const double epsilon = file_.real(node, "eps") * kilojoule;
    if (product == 0 && epsilon == 0) return;
    const double own = charges_[pair[0]] * charges_[pair[1]];
    if (own == 0 && product != 0)
      throw InputError("an exception that gives a charge to a neutral particle is not supported");
    // Rounding lets pairs with one factor share a type.
    builder_.add_one_four_pair(pair, {epsilon, file_.real(node, "sig") * nanometre},
                               own == 0 ? 0 : std::round(product / own * 1e12) / 1e12);
  }

  /// A bond between the ends of an angle, which is no arm of another, is that angle's Urey-Bradley spring.
  void add_bonds_and_angles() {
    std::map<Pair, std::vector<double>> springs;
    std::set<Pair> arms;
    const auto for_each_angle = [&](const std::function<void(Node, const Members&)>& visit) {
      for (const Node force : forces("HarmonicAngleForce"))
        for_each(force, "Angles", [&](Node node) { visit(node, members_of(node, "p", 3)); });
    };
    for_each_angle([&](Node /*node*/, const Members& members) {
      springs[std::minmax(members[0], members[2])];
      arms.insert({std::minmax(members[0], members[1]), std::minmax(members[1], members[2])});
    });
    for (const Node force : forces("HarmonicBondForce")) {
      for_each(force, "Bonds", [&](Node node) {
        const Members ends = members_of(node, "p", 2);
        const Pair pair = std::minmax(ends[0], ends[1]);
        if (constrained_.contains(pair)) return;
        const std::vector<double> values = {file_.real(node, "k") * kilojoule / (2 * nanometre * nanometre),
                                            file_.real(node, "d") * nanometre};
        const auto spring = springs.find(pair);
        if (spring == springs.end() || !spring->second.empty() || arms.contains(pair))
          return builder_.add("bond", ends, "harmonic", values);
        spring->second = values;
      });
    }
    for_each_angle([&](Node node, const Members& members) {
      std::vector<double> values = std::exchange(springs[std::minmax(members[0], members[2])], {});
      const double rest = degrees_of(file_.real(node, "a"));
      // AMBER's value of pi is a little too large.
      values.insert(values.begin(),
                    {file_.real(node, "k") * kilojoule / 2, rest < 180.001 ? std::min(rest, 180.0) : rest});
      builder_.add("angle", members, values.size() == 4 ? "charmm" : "harmonic", values);
    });
  }

  void add_torsions() {
    for (const Node force : forces("PeriodicTorsionForce")) {
      for_each(force, "Torsions", [&](Node node) {
        builder_.add_wave(members_of(node, "p", 4), file_.real(node, "k") * kilojoule,
                          file_.real(node, "periodicity"), degrees_of(file_.real(node, "phase")));
      });
    }
    for (const Node force : forces("RBTorsionForce")) {
      for_each(force, "Torsions", [&](Node node) {
        builder_.add("dihedral", members_of(node, "p", 4), "ryckaert_bellemans",
                     mapped(indices_below(6), [&](int32_t n) {
                       return file_.real(node, "c" + std::to_string(n)) * kilojoule;
                     }));
      });
    }
  }

  /// OpenMM's grids start at 0 degrees with the first angle running fastest, and Mote's at -180 with the
  /// second.
  void add_cmaps(Node force) {
    std::vector<std::vector<double>> grids;
    for_each(force, "Maps", [&](Node map) {
      const size_t size = file_.index(map, "size", 361);
      std::vector<double> given;
      for (const Node energy : map.children()) given.push_back(file_.real(energy, "e") * kilojoule);
      if (size % 2 != 0 || given.size() != size * size)
        throw InputError("a map needs an even size, and an energy for each point");
      std::vector<double>& grid = grids.emplace_back(1, static_cast<double>(size));
      for (size_t k = 0; k < given.size(); ++k)
        grid.push_back(given[(k / size + size / 2) % size + size * ((k + size / 2) % size)]);
    });
    for_each(force, "Torsions", [&](Node node) {
      Members members = members_of(node, "a", 4);
      const Members second = members_of(node, "b", 4);
      if (!std::equal(members.begin() + 1, members.end(), second.begin()))
        throw InputError("a CMAP whose torsions do not share three atoms is not supported");
      members.push_back(second.back());
      builder_.add("cmap", members, "grid", grids[file_.index(node, "map", grids.size())]);
    });
  }

  /// A State's values override the defaults.
  std::map<std::string, double> global_parameters(Node force) const {
    std::map<std::string, double> values;
    for_each(force, "GlobalParameters",
             [&](Node node) { values[node.attribute("name").value()] = file_.real(node, "default"); });
    const FileFormat* format = format_of(request_.inputs.coordinates.value());
    if (values.empty() || format == nullptr || !format->is("openmm_state")) return values;
    const XmlFile state(*request_.inputs.coordinates, "State");
    const Node given = state.root().child("Parameters");
    for (auto& [name, value] : values) {
      if (!given.attribute(name.c_str()).empty()) value = state.real(given, name);
    }
    return values;
  }

  /// Returns the name of a harmonic restraint's constant, and what that is multiplied by to make a stiffness.
  static std::pair<std::string, double> stiffness_in(Node force) {
    std::string energy = force.attribute("energy").value();
    std::erase_if(energy, [](unsigned char letter) { return std::isspace(letter) != 0 || letter == ';'; });
    for (const std::string_view square :
         {"*periodicdistance(x,y,z,x0,y0,z0)^2", "*((x-x0)^2+(y-y0)^2+(z-z0)^2)"}) {
      const size_t at = energy.find(square);
      if (at == std::string::npos) continue;
      const std::string rest = energy.substr(0, at) + energy.substr(at + square.size());
      if (rest.starts_with("(") && rest.ends_with("/2)")) return {rest.substr(1, rest.size() - 4), 1};
      if (rest.starts_with("0.5*")) return {rest.substr(4), 1};
      return rest.ends_with("/2") ? std::pair(rest.substr(0, rest.size() - 2), 1.0) : std::pair(rest, 2.0);
    }
    return {};
  }

  void add_restraints(Node force) {
    const std::pair<std::string, double> stiffness = stiffness_in(force);
    std::map<std::string, double> values = global_parameters(force);
    if (const std::optional<double> number = parse_real(stiffness.first)) values[stiffness.first] = *number;
    std::vector<std::string> names;
    for_each(force, "PerParticleParameters",
             [&](Node node) { values[names.emplace_back(node.attribute("name").value())]; });
    if (!values.contains(stiffness.first) || !values.contains("x0") || !values.contains("y0") ||
        !values.contains("z0"))
      file_.fail(force, fmt::format("a CustomExternalForce is supported only as a restraint like "
                                    "k*periodicdistance(x, y, z, x0, y0, z0)^2, and not {}",
                                    shown(force.attribute("energy").value())));
    for_each(force, "Particles", [&](Node node) {
      for (size_t k = 0; k < names.size(); ++k)
        values[names[k]] = file_.real(node, fmt::format("param{}", k + 1));
      builder_.add_restraint(
          {file_.index(node, "index", charges_.size()),
           Vec3d{1, 1, 1} *
               (values[stiffness.first] * stiffness.second * kilojoule / (nanometre * nanometre)),
           0, Vec3d{values["x0"], values["y0"], values["z0"]} * nanometre,
           std::string_view(force.attribute("energy").value()).find("periodic") != std::string_view::npos});
    });
  }

  const TopologyRequest& request_;
  XmlFile file_;
  TopologyBuilder builder_{Mixing::arithmetic};
  std::vector<double> charges_;
  std::set<Pair> constrained_;
  std::vector<std::string> warnings_;
};

}  // namespace

void add_openmm_system_format(TopologyFormats& formats) {
  formats.push_back(
      {.title = "OpenMM",
       .extensions = std::vector<std::string>{".xml"},
       .keys = std::vector<std::string>{},
       .read = [](const TopologyRequest& request) { return OpenmmSystemReader(request).read(); },
       .expand = nullptr});
}

}  // namespace mote
