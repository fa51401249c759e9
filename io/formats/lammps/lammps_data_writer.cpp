#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "io/formats/common/cell.hpp"
#include "io/formats/common/coefficient_text.hpp"
#include "io/formats/common/file_format.hpp"
#include "io/formats/common/note_text.hpp"
#include "io/formats/common/stated_units.hpp"
#include "io/formats/lammps/lammps_data.hpp"
#include "io/version.hpp"
#include "kernels/core/errors.hpp"
#include "sim/model/leader_output.hpp"

namespace mote {
namespace {

std::vector<std::optional<double>> masses_by_type(const System& system) {
  std::vector<std::optional<double>> masses;
  for (const TypeCensus& type : system.type_census()) {
    if (type.lightest < type.heaviest) {
      throw InputError(
          fmt::format("a LAMMPS data file has one mass for each type, but those of type {} differ; "
                      "use .csv or .h5md",
                      system.type_names[masses.size()]));
    }
    masses.push_back(type.lightest == type.heaviest ? std::optional(type.lightest) : std::nullopt);
  }
  return masses;
}

std::string_view atom_style_of(const System& system) {
  const Topology& topology = system.topology;
  const auto has = [](const BondedList& interactions) { return !interactions.type_names.empty(); };
  const std::string_view bonded_style = has(topology.dihedrals) || has(topology.impropers) ? "molecular"
                                        : has(topology.angles)                             ? "angle"
                                        : has(topology.bonds) || !system.molecule.empty()  ? "bond"
                                                                                           : "";
  if (!system.charge.empty()) return bonded_style.empty() ? "charge" : "full";
  return bonded_style.empty() ? "atomic" : bonded_style;
}

void write_data_header(OutputFile& file, const System& system, const Box& box, int64_t step) {
  RunNote note = system.note;
  note.periodic = {box.periodic(0), box.periodic(1), box.periodic(2)};
  file.write(fmt::format("{}{}, step {}, {}\n\n{} atoms\n{} atom types\n", data_title_start, version, step,
                         note_text(note), system.total(), system.type_names.size()));
  for (size_t kind = 0; kind < bonded_headings.size(); ++kind) {
    const BondedList& interactions = *system.topology.kinds()[kind];
    if (interactions.type_names.empty()) continue;
    file.write(fmt::format("{1} {0}s\n{2} {0} types\n", usual_bonded_kinds[kind], interactions.total(),
                           interactions.type_names.size()));
  }
  file.write("\n");
  for (int axis = 0; axis < 3; ++axis) {
    file.write(fmt::format("{1} {2} {0}lo {0}hi\n", "xyz"[axis], box.origin[axis],
                           box.origin[axis] + box.size[axis]));
  }
  if (box.tilted()) file.write(fmt::format("{} {} {} xy xz yz\n", box.xy, box.xz, box.yz));
}

/// Labels are all or none, and each must be one word that starts like a name.
void write_data_labels(OutputFile& file, std::string_view kind, const std::vector<std::string>& names) {
  const auto can_label = [](const std::string& name) {
    return name.find_first_of("0123456789*") != 0 && name.find_first_of(" #") == std::string::npos &&
           !parse_real(name);
  };
  if (names.empty() || !std::ranges::all_of(names, can_label)) return;
  file.write(fmt::format("\n{} Type Labels\n\n", kind));
  for (size_t index = 0; index < names.size(); ++index)
    file.write(fmt::format("{} {}\n", index + 1, names[index]));
}

void write_data_masses(OutputFile& file, const System& system, std::vector<std::optional<double>> unused) {
  if (system.mass.empty()) return;
  const std::vector<std::optional<double>> masses = masses_by_type(system);
  unused.resize(masses.size());
  file.write("\nMasses\n\n");
  for (size_t index = 0; index < masses.size(); ++index) {
    file.write(fmt::format("{} {}\n", index + 1, masses[index].value_or(unused[index].value_or(1))));
  }
}

bool has_cross_pairs_in(const Coefficients& coefficients) {
  return std::ranges::any_of(coefficients.rows,
                             [](const auto& row) { return row.types.front() != row.types.back(); });
}

/// A section needs a row for each type, and built-in water, for one, has none for its bonds.
bool is_whole(const Coefficients& coefficients, size_t types) {
  return coefficients.rows.size() == (has_cross_pairs_in(coefficients) ? types * (types + 1) / 2 : types);
}

void write_data_coefficients(OutputFile& file, std::string_view kind, const Coefficients& coefficients,
                             const std::vector<std::string>& names) {
  const std::vector<Coefficients::Row>& rows = coefficients.rows;
  if (rows.empty() || !is_whole(coefficients, names.size())) return;
  std::map<std::string, size_t> numbers;
  for (size_t index = 0; index < names.size(); ++index) numbers[names[index]] = index + 1;
  const bool has_cross_pairs = has_cross_pairs_in(coefficients);
  file.write(fmt::format("\n{}{} Coeffs{}{}\n\n", kind, has_cross_pairs ? "IJ" : "",
                         heading_of(coefficients).empty() ? "" : " # ", heading_of(coefficients)));
  for (const Coefficients::Row& row : rows) {
    const size_t first = numbers.at(row.types.front());
    const size_t second = numbers.at(row.types.back());
    if (has_cross_pairs) file.write(fmt::format("{} ", std::min(first, second)));
    file.write(fmt::format("{} {}\n", std::max(first, second), words_of(coefficients, row)));
  }
}

void write_data_atoms(OutputFile& file, const System& system, const State& state, const Box& box) {
  const std::string_view style = atom_style_of(system);
  const bool has_molecules = style != "atomic" && style != "charge";
  file.write(fmt::format("\nAtoms # {}\n\n", style));
  for_each_piece(system, state, [&](const System& piece, const State& piece_state) {
    for (int32_t i = 0; i < piece.size(); ++i) {
      const Vec3i image = box.image_of(piece_state.position[i]);
      const Vec3d r = piece_state.position[i] - box.shift(image);
      const std::string molecule =
          has_molecules ? fmt::format(" {}", piece.molecule.empty() ? 0 : piece.molecule[i]) : "";
      const std::string charge = piece.charge.empty() ? "" : fmt::format(" {}", piece.charge[i]);
      file.write(fmt::format("{}{} {}{} {} {} {} {} {} {}\n", piece.id[i], molecule, piece.type[i] + 1,
                             charge, r.x, r.y, r.z, image.x, image.y, image.z));
    }
  });
}

void write_data_velocities(OutputFile& file, const System& system, const State& state) {
  if (state.velocity.empty()) return;
  file.write("\nVelocities\n\n");
  for_each_piece(system, state, [&](const System& piece, const State& piece_state) {
    for (int32_t i = 0; i < piece.size(); ++i) {
      const Vec3d v = piece_state.velocity[i];
      file.write(fmt::format("{} {} {} {}\n", piece.id[i], v.x, v.y, v.z));
    }
  });
}

void write_data_interactions(OutputFile& file, size_t kind, const System& system) {
  for_interactions_of_each_piece(
      system, kind, [&](const System& piece, const BondedList& interactions, size_t before) {
        if (before == 0) file.write(fmt::format("\n{}s\n\n", bonded_headings.at(kind)));
        for (size_t interaction = 0; interaction < interactions.size(); ++interaction) {
          std::string row =
              fmt::format("{} {}", before + interaction + 1, interactions.type[interaction] + 1);
          for (const int32_t tag : interactions[interaction]) row += fmt::format(" {}", piece.id[tag]);
          file.write(row + '\n');
        }
      });
}

std::vector<std::string> data_file_caveats(const System& system, std::optional<UnitSystem> /*units*/) {
  std::vector<std::string> caveats;
  if (!system.state.box.fully_periodic()) {
    caveats.emplace_back(
        "gets a box that encloses the particles, and only its title says that it is not periodic, so LAMMPS "
        "needs a boundary command");
  }
  std::vector<std::string> kinds;
  const auto check = [&](const char* kind, const Coefficients& coefficients, size_t types) {
    if (!coefficients.rows.empty() && !is_whole(coefficients, types)) kinds.emplace_back(kind);
  };
  check("pair", system.pair_coefficients, system.type_names.size());
  for (size_t kind = 0; kind < usual_bonded_kinds.size(); ++kind) {
    const BondedList& interactions = *system.topology.kinds()[kind];
    check(usual_bonded_kinds.at(kind), interactions.coefficients, interactions.type_names.size());
  }
  if (!kinds.empty())
    caveats.push_back(
        fmt::format("gets no {} coefficients, since some types have none", fmt::join(kinds, " or ")));
  return caveats;
}

void check_lammps_data_fits(const System& system, std::optional<UnitSystem> /*units*/) {
  masses_by_type(system);
  if (!system.topology.others.empty())
    throw InputError(fmt::format("a LAMMPS data file has no place for the {}s; use .h5md",
                                 system.topology.others.front().first));
  if (system.total() == 0) throw InputError("a LAMMPS data file needs at least one atom");
  if (system.size() > 0 && system.id.front() < 1)
    throw InputError("a LAMMPS data file needs ids from 1; use .csv or .h5md");
}

Structure read_data_in_units(const ReadRequest& request) {
  Structure data = read_lammps_data(request.lines);
  if (!data.units) doubt_mentioned_units(data, data.file_units.remarks, request.units, request.path.string());
  convert_stated_units(data, request.units);
  return data;
}

bool starts_as_data_file(const std::filesystem::path& /*path*/, std::string_view start) {
  const auto has = [&](std::string_view words) { return start.find(words) != std::string_view::npos; };
  return has("atoms") && has("atom types") && has("xlo xhi");
}

}  // namespace

void write_lammps_data(OutputFile& file, const System& system, const State& state, const TextExtras& extras) {
  // LAMMPS wants every atom inside the bounds of an axis that is not periodic.
  const Box box = enclosing_box(system, state);
  const std::vector<const BondedList*> kinds = system.topology.kinds();
  write_data_header(file, system, box, state.step);
  write_data_labels(file, "Atom", system.type_names);
  for (size_t kind = 0; kind < kinds.size(); ++kind)
    write_data_labels(file, bonded_headings[kind], kinds[kind]->type_names);
  write_data_masses(file, system, extras.type_masses);
  if (extras.has_coefficients) {
    write_data_coefficients(file, "Pair", system.pair_coefficients, system.type_names);
    for (size_t kind = 0; kind < kinds.size(); ++kind) {
      write_data_coefficients(file, bonded_headings[kind], kinds[kind]->coefficients,
                              kinds[kind]->type_names);
    }
  }
  write_data_atoms(file, system, state, box);
  write_data_velocities(file, system, state);
  for (size_t kind = 0; kind < kinds.size(); ++kind) write_data_interactions(file, kind, system);
}

void add_lammps_data_format(FileFormats& formats) {
  formats.push_back(
      {.name = "lammps_data",
       .title = "LAMMPS data file",
       .extensions = std::vector<std::string>{".data", ".lmp", ".lammps", "data.*"},
       .contents = std::vector{FileFormat::bonds, FileFormat::coefficients, FileFormat::charges,
                               FileFormat::molecules, FileFormat::box},
       .can_be_divided = true,
       .names_elements = true,
       .is_in_nanometres = false,
       .is_ours = [](const std::filesystem::path& /*path*/,
                     std::string_view start) { return start.starts_with("LAMMPS data file from mote"); },
       .read = read_data_in_units,
       .write_text = write_lammps_data,
       .recognizes = starts_as_data_file,
       .check_fits = check_lammps_data_fits,
       .caveats = data_file_caveats});
}

}  // namespace mote
