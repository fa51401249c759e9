#include "io/formats/read_topology.hpp"
#include <fmt/format.h>
#include <fmt/ranges.h>
#include "io/formats/read_structure.hpp"
#include "sim/base/names.hpp"
#include "sim/builders/parts/room.hpp"
#include "sim/model/pair_hint.hpp"
#include "sim/structure/file_units.hpp"
#include "sim/structure/reordering.hpp"

namespace mote {

namespace {

namespace fs = std::filesystem;

const TopologyFormat& format_of_topology(const PartConfig& recipe) {
  const fs::path& path = recipe.topology.value();
  // AMBER's topologies are often called .top too.
  const std::string start = start_of_text(path);
  const TopologyFormat* format =
      topology_format_of(start.starts_with("%version") || start.starts_with("%flag") ? "any.prmtop" : path);
  if (format == nullptr) {
    const auto names = mapped(topology_formats(), [](const TopologyFormat& one) {
      return fmt::format("{} ({})", fmt::join(one.extensions.value, " "), one.title.value);
    });
    throw InputError(
        fmt::format("cannot tell the format of {} by its name, which should end in one of: {}. Text may be "
                    "compressed with gzip; unpack anything else",
                    path.string(), fmt::join(names, "; ")));
  }
  const TopologyInputs& inputs = recipe.inputs;
  for (const auto& [key, is_given] : {std::pair{"parameters", !inputs.parameters.empty()},
                                      {"include", !inputs.include.empty()},
                                      {"define", !inputs.define.empty()}}) {
    if (is_given && std::ranges::count(format->keys.value, key) == 0)
      throw InputError(
          fmt::format("a topology from {} has no use for the key '{}'", format->title.value, key));
  }
  return *format;
}

Structure read_coordinates(const fs::path& path, std::optional<int64_t> frame, const Config& config) {
  Structure file = read_structure(path, frame, config.units);
  put_in_order(file, nullptr);
  file.topology = {};
  file.pair_coefficients = {};
  file.note.gravitational_constant.reset();
  resolve_units(file, std::nullopt, config);
  return file;
}

bool is_from_topology(const Structure& file) {
  return std::ranges::any_of(file.pair_coefficients.rows,
                             [](const Coefficients::Row& row) { return PairHint(row.style).states_mixing; });
}

TopologyFile read_checkpoint_as_topology(const TopologyRequest& request) {
  Structure file = read_structure(request.path);
  if (!is_from_topology(file))
    throw InputError(request.path.string() + " is not from a run of a topology; give it as the part's file");
  put_in_order(file, nullptr);
  const bool has_box = file.box.has_value();
  file.image.clear();
  file.note.constraints.reset();
  return {std::move(file), {}, has_box};
}

void check_same_count(const Structure& file, const fs::path& path, size_t atoms) {
  if (file.size() != atoms)
    throw InputError(
        fmt::format("the topology has {} atoms, but {} has {}", atoms, path.string(), file.size()));
}

/// Programs spell names differently, as in 1HB and HB1, so only their first letters are compared.
void doubt_other_order(const AtomNames& others, const fs::path& path, Structure& part) {
  for (size_t atom = 0; atom < std::min(others.atom.size(), part.names.atom.size()); ++atom) {
    const std::string own = AtomNames::text(part.names.atom, atom, "");
    const std::string other = AtomNames::text(others.atom, atom, own);
    const auto letter = [](const std::string& name) {
      return name.substr(std::min(name.find_first_not_of("0123456789"), name.size()), 1);
    };
    if (same_name(letter(own), letter(other)) || part.mass[atom] == 0) continue;
    return part.add_doubt(
        {Doubt::Answer::ignore,
         fmt::format("atom {} is {} in the topology but {} in {}, so their orders may differ", atom + 1,
                     shown(own), shown(other), path.string()),
         "names"});
  }
}

std::optional<Box> box_for_topology(const TopologyFile& topology, const Structure& coordinates,
                                    const BoxConfig& wanted) {
  if (coordinates.box && !topology.forbids_box) return coordinates.box;
  if (wanted.size) {
    const Vec3d tilt = wanted.tilt.value_or(Vec3d{});
    return Box{wanted.origin.value_or(Vec3d{}), *wanted.size, tilt.x, tilt.y, tilt.z};
  }
  if (topology.needs_box && !(wanted.periodic && wanted.periodic->empty()))
    throw InputError("the topology is for a periodic box, and the coordinates have none; give box.size");
  return topology.box;
}

void add_restraints(const TopologyFile& topology, const PartConfig& recipe, const Config& config,
                    Structure& part) {
  const std::optional<fs::path>& path = recipe.inputs.restraint_reference;
  const bool needs_reference =
      std::ranges::any_of(topology.restraints, [](const AtomRestraint& one) { return !one.reference; });
  if (path && !needs_reference)
    part.warnings.emplace_back(
        "restraint_reference has no effect, since no restraint in the topology needs it");
  if (topology.restraints.empty()) return;
  if (!recipe.rotate.empty()) throw InputError("a topology with restraints cannot be rotated");
  const Structure reference =
      path ? read_coordinates(*path, std::nullopt, config) : Structure{.position = part.position};
  check_same_count(reference, path.value_or(""), part.size());
  Box box = part.box.value_or(Box{});
  if (part.box && (config.box.periodic || !part.knows_boundaries)) box.boundary = boundaries_of(config.box);
  BondedList& list = entry_for(part.topology.others, position_restraint_kind);
  list.arity = 1;
  for (const AtomRestraint& one : topology.restraints) {
    const Vec3d arm =
        box.shortest(one.reference.value_or(reference.position[one.atom]) - part.position[one.atom]);
    if (!one.is_periodic && arm != one.reference.value() - part.position[one.atom])
      throw InputError(
          fmt::format("atom {} is over half the box from its reference, where only a restraint with "
                      "periodicdistance is supported",
                      one.atom + 1));
    list.members.push_back(one.atom);
    list.type.push_back(static_cast<int32_t>(list.size()));
    list.type_names.push_back(fmt::format("part{}_{}", &recipe - config.system.data(), list.size()));
    list.coefficients.rows.push_back(
        {{list.type_names.back()},
         "",
         {one.stiffness.x, one.stiffness.y, one.stiffness.z, one.radius, arm.x, arm.y, arm.z}});
  }
}

/// The topology does not say what the deck of an earlier run added to it.
void doubt_dropped_settings(const RunNote& earlier, const Config& config, Structure& part) {
  if (config.run.empty()) return;
  if (earlier.constraints && earlier.constraints->bonds > config.constraints.value().bonds)
    part.add_doubt(
        {Doubt::Answer::ignore,
         "the coordinates are from a run that constrained more bonds than the deck's constraints do",
         "constraints"});
  if (earlier.hydrogen_mass && !config.hydrogen_mass && !part.note.hydrogen_mass)
    part.add_doubt({Doubt::Answer::ignore,
                    fmt::format("the coordinates are from a run with hydrogen_mass: {}, which the deck lacks",
                                *earlier.hydrogen_mass),
                    "hydrogen_mass"});
}

void warn_of_other_cutoff(const TopologyFile& topology, const Config& config, Structure& part) {
  const std::optional<PairConfig>& own = config.forces.pair(PairStyle::lj);
  if (!topology.vdw || !own) return;
  const auto describe = [](const StatedVdw& vdw) {
    return fmt::format("cutoff {:.5g}{}{}", vdw.cutoff,
                       vdw.switch_from ? fmt::format(", switch {:.5g}", *vdw.switch_from) : "",
                       vdw.has_mesh   ? ", method pme"
                       : vdw.has_tail ? ", tail"
                                      : "");
  };
  const std::string taken =
      describe({own->cutoff.value_or(0), own->switch_from, own->tail, own->method == VdwMethod::pme});
  if (taken != describe(*topology.vdw))
    part.warnings.push_back(
        fmt::format("the topology's Lennard-Jones has {}, but the deck's, which counts, has {}",
                    describe(*topology.vdw), taken));
}

void keep_rows_on_leader(Structure& part, Communicator& ranks) {
  if (!ranks.leads()) {
    part.for_each_array([]<class T>(std::vector<T>& values) { values = std::vector<T>(); });
    part.topology = part.topology.without_interactions();
  }
  part.row.resize(part.size());
  std::iota(part.row.begin(), part.row.end(), 0);
}

}  // namespace

void add_checkpoint_topology_format(TopologyFormats& formats) {
  formats.push_back({.title = "Mote",
                     .extensions = std::vector<std::string>{".h5"},
                     .keys = std::vector<std::string>{},
                     .read = read_checkpoint_as_topology,
                     .expand = nullptr});
}

const TopologyFormat* topology_format_of(const fs::path& path) {
  for (const TopologyFormat& format : topology_formats()) {
    if (std::ranges::count(format.extensions.value, extension_of(path)) > 0) return &format;
  }
  return nullptr;
}

Structure read_topology(const PartConfig& recipe, const Config& config, Communicator* ranks) {
  const TopologyInputs& inputs = recipe.inputs;
  const TopologyFormat& format = format_of_topology(recipe);
  Structure coordinates = with_key(fmt::format("system.{}.coordinates", &recipe - config.system.data()), [&] {
    return read_coordinates(inputs.coordinates.value(), recipe.frame, config);
  });
  TopologyFile topology = format.read.value({*recipe.topology, inputs, coordinates.size()});
  Structure part = std::move(topology.structure);
  check_same_count(coordinates, *inputs.coordinates, part.mass.size());
  doubt_other_order(coordinates.names, *inputs.coordinates, part);
  part.box = box_for_topology(topology, coordinates, config.box);
  if (topology.needs_tilt && part.box && !part.box->tilted() && !config.box.tilt)
    throw InputError(
        "the topology is for a box with oblique angles, and this one has none; give the coordinates their "
        "angles, or box.tilt");
  part.knows_boundaries = coordinates.knows_boundaries && coordinates.box && !topology.forbids_box;
  part.position = std::move(coordinates.position);
  part.velocity = std::move(coordinates.velocity);
  if (part.box) part.image = std::move(coordinates.image);
  part.note.seed = coordinates.note.seed;
  std::ranges::copy(coordinates.warnings, std::back_inserter(part.warnings));
  std::ranges::copy(coordinates.doubts, std::back_inserter(part.doubts));
  if (inputs.names) {
    Structure named = read_coordinates(*inputs.names, std::nullopt, config);
    check_same_count(named, *inputs.names, part.size());
    if (named.names.atom.empty()) throw InputError(inputs.names->string() + " has no names of atoms");
    part.names = std::move(named.names);
  }
  if (part.names.atom.empty()) part.names = std::move(coordinates.names);
  for (std::vector<int64_t>* names : {&part.names.chain, &part.names.insertion_code}) {
    if (std::ranges::count(*names, 0) == std::ssize(*names)) names->clear();
  }
  doubt_dropped_settings(coordinates.note, config, part);
  if (config.constraints.value().water &&
      std::ranges::any_of(inputs.define, [](const std::string& name) { return name.ends_with("FLEXIBLE"); }))
    part.warnings.emplace_back(
        "FLEXIBLE is defined, but water stays rigid unless the deck has constraints: {water: false}");
  warn_of_other_cutoff(topology, config, part);
  add_restraints(topology, recipe, config, part);
  if (ranks != nullptr) keep_rows_on_leader(part, *ranks);
  return part;
}

std::string expanded_topology(const PartConfig& recipe) {
  const auto expand = format_of_topology(recipe).expand.value;
  return expand != nullptr ? expand({*recipe.topology, recipe.inputs, 0}) : "";
}

StructureReader reader_for(const Config& config, Communicator* ranks) {
  return [&config, ranks](const PartConfig& recipe) {
    if (recipe.topology) return read_topology(recipe, config, ranks);
    const fs::path path = recipe.main_file();
    if (topology_format_of(path) != nullptr && format_of(path) == nullptr)
      throw InputError(
          fmt::format("{} is a topology; give it as the part's topology, with coordinates", path.string()));
    Structure file = read_structure(path, recipe.frame, config.units, ranks,
                                    config.cosmology ? CosmicLengths::comoving : CosmicLengths::physical);
    if (is_from_topology(file))
      throw InputError(fmt::format(
          "{} is from a run of a topology; give it as both the part's topology and its coordinates",
          path.string()));
    return file;
  };
}

}  // namespace mote
