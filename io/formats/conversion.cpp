#include "io/formats/conversion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/deck/stored_deck.hpp"
#include "io/formats/common/loaded_frame.hpp"
#include "io/formats/gadget/gadget.hpp"
#include "io/formats/h5md/h5md.hpp"
#include "io/formats/lammps/lammps_data.hpp"
#include "io/formats/state_writer.hpp"
#include "io/formats/table/csv_table.hpp"
#include "kernels/core/errors.hpp"

namespace mote {
namespace {

std::vector<std::string> what_is_left_out(const LoadedFrame& frame, FileFormat format,
                                          std::optional<UnitSystem> units) {
  const System& system = frame.system;
  const bool is_data = format == FileFormat::lammps_data;
  const bool has_columns = format == FileFormat::xyz || format == FileFormat::lammps_dump;
  const bool is_hdf5 = format == FileFormat::h5md || format == FileFormat::gadget;
  std::vector<std::string> lost;
  const auto add_if = [&](bool is_lost, const char* what) {
    if (is_lost) lost.emplace_back(what);
  };
  add_if(!is_data && format != FileFormat::h5md && !system.topology.empty(), "bonds");
  add_if(!is_data && !system.pair_coefficients.rows.empty(), "coefficients");
  add_if((format == FileFormat::gadget || format == FileFormat::gro) && !system.charge.empty(), "charges");
  add_if(format == FileFormat::gadget && !system.molecule.empty(), "molecules");
  add_if(!has_columns && format != FileFormat::gadget && format != FileFormat::csv && !system.radius.empty(),
         "radii");
  const auto is_number = [](const std::string& name) { return parse_integer(name).has_value(); };
  add_if(format == FileFormat::lammps_dump && !names_are_elements(system, units) &&
             !std::all_of(system.type_names.begin(), system.type_names.end(), is_number),
         "types' names");
  add_if(format == FileFormat::csv && system.has_box, "box");
  add_if(!has_columns && !is_hdf5 &&
             (!frame.force.empty() || !system.state.energy.empty() || !system.state.fields.empty()),
         "extra columns");
  return lost;
}

SnapshotsConfig contents_of(const State& state) {
  SnapshotsConfig contents{.fields = {SnapshotField::position}};
  if (!state.velocity.empty()) contents.fields.push_back(SnapshotField::velocity);
  if (!state.acceleration.empty()) contents.fields.push_back(SnapshotField::force);
  if (!state.energy.empty()) contents.fields.push_back(SnapshotField::energy);
  return contents;
}

bool can_follow_in_h5md(const System& first, const System& next) {
  const auto same_field = [](const auto& a, const auto& b) { return a.first == b.first; };
  const Named<std::vector<double>>& fields = first.state.fields;
  return first.id == next.id && first.type == next.type && first.type_names == next.type_names &&
         first.mass == next.mass && first.has_box == next.has_box &&
         first.state.box.boundary == next.state.box.boundary &&
         contents_of(first.state).fields == contents_of(next.state).fields &&
         std::equal(fields.begin(), fields.end(), next.state.fields.begin(), next.state.fields.end(),
                    same_field);
}

class FileConverter {
 public:
  FileConverter(const FrameSource& source, const std::filesystem::path& target, const Conversion& conversion)
      : source_(source),
        target_(target),
        format_(format_of(target)),
        conversion_(conversion),
        units_(conversion.units) {}

  std::vector<std::string> run() {
    if (format_ == FileFormat::h5md) {
      replace_file(target_, [&](const std::filesystem::path& partial) { write_h5md(partial); });
    } else if (format_ == FileFormat::gadget) {
      const System system = load_for_hdf5(0);
      GadgetWriter(describe(system), contents_of(system.state)).write(target_, system.state);
    } else {
      write_text_file(target_, [&](OutputFile& file) {
        for (int64_t index = 0; index < conversion_.frames; ++index) write_text(file, load(index));
      });
    }
    return warnings_;
  }

 private:
  std::string name() const { return source_.file().string(); }

  LoadedFrame load(int64_t index) {
    // Every other format for atoms is in angstroms.
    const bool is_in_nm = source_.format() == FileFormat::gro && !conversion_.units;
    const Structure file =
        source_.read(conversion_.first_frame + index, is_in_nm ? UnitSystem::metal : conversion_.units);
    if (file.units && conversion_.units && file.units != conversion_.units) {
      throw InputError(fmt::format("{} is in {} units, which convert does not change; leave out --units",
                                   name(), name_of(*file.units)));
    }
    if (file.units) units_ = file.units;
    LoadedFrame frame(file);
    frame.system.note.units = units_;
    if (!file.step && source_.size() > 1) {
      frame.system.state.step = (conversion_.first_frame + index + source_.size()) % source_.size();
    }
    check_format_fits(format_, frame.system, units_);
    if (index == 0) {
      deck_ = file.deck;
      warnings_ = file.warnings;
      if (units_ && !units_of(*units_).si && file.file_units.stated != UnitSizes{})
        warnings_.push_back(name() +
                            " has physical units; in reduced ones its numbers are taken as they are");
      warn_of_changes(frame);
    }
    return frame;
  }

  void warn_of_changes(const LoadedFrame& frame) {
    if (const std::vector<std::string> lost = what_is_left_out(frame, format_, units_); !lost.empty()) {
      warnings_.push_back(fmt::format("{} has no place for the {}", target_.string(), fmt::join(lost, ", ")));
    }
    if (format_ == FileFormat::lammps_data && !frame.system.state.box.fully_periodic()) {
      warnings_.push_back(target_.string() +
                          " gets a box that encloses the particles, and only its title says "
                          "that it is not periodic, so LAMMPS needs a boundary command");
    }
    if (const std::vector<std::string> kinds = partial_coefficients(frame.system);
        format_ == FileFormat::lammps_data && !kinds.empty()) {
      warnings_.push_back(fmt::format("{} gets no {} coefficients, since some types have none",
                                      target_.string(), fmt::join(kinds, " or ")));
    }
    if (velocities_depend_on_units(frame)) {
      warnings_.emplace_back("velocities are converted to angstrom/ps; --units real would give angstrom/fs");
    }
  }

  /// Those of a .gro file do, and so do those of other programs' XYZ, where other files' numbers pass
  /// through.
  bool velocities_depend_on_units(const LoadedFrame& frame) const {
    const bool may_depend =
        !conversion_.units && units_ == UnitSystem::metal && has_text_frames(source_.format());
    return may_depend && format_ != FileFormat::gro && !frame.system.state.velocity.empty() &&
           source_.read(conversion_.first_frame, UnitSystem::real).units == UnitSystem::real;
  }

  [[noreturn]] void ask_for_units() const {
    throw InputError(fmt::format("{} does not say what units it is in, and {} must; give --units", name(),
                                 target_.string()));
  }

  void write_text(OutputFile& file, const LoadedFrame& frame) const {
    const System& system = frame.system;
    if (format_ == FileFormat::csv) return write_csv_table(file, system, system.state);
    if (format_ == FileFormat::lammps_data)
      return write_lammps_data(file, system, system.state, {true, frame.type_masses});
    if (format_ == FileFormat::gro && !units_ && !system.state.velocity.empty()) ask_for_units();
    write_text_frame(file, format_, {system, system.state, units_, system.state.velocity, frame.force});
  }

  /// These formats state their units, and hold masses and accelerations.
  System load_for_hdf5(int64_t index) {
    LoadedFrame frame = load(index);
    System& system = frame.system;
    if (!units_) ask_for_units();
    if (system.size() == 0) throw InputError(name() + " has a frame with no particles");
    if (system.mass.empty() && units_ != UnitSystem::lj) {
      throw InputError(
          fmt::format("{} needs masses, and {} does not give them all", target_.string(), name()));
    }
    system.mass.resize(system.size(), 1);
    const double unit = units_of(units_.value()).mv2_to_energy;
    for (size_t i = 0; i < frame.force.size(); ++i) {
      system.state.acceleration.push_back(system.mass[i] > 0 ? frame.force[i] * (1 / (system.mass[i] * unit))
                                                             : Vec3d{});
    }
    return std::move(system);
  }

  RunDescription describe(const System& system) const {
    // A Gadget file's own deck no longer describes it in other units.
    const bool deck_holds = !deck_.empty() && config_in_file(deck_).units == units_;
    return {system, units_.value(), deck_holds ? deck_ : deck_of_units_alone(units_.value())};
  }

  void write_h5md(const std::filesystem::path& path) {
    const System first = load_for_hdf5(0);
    H5mdWriter writer(path, describe(first), contents_of(first.state));
    writer.append(first.state);
    for (int64_t index = 1; index < conversion_.frames; ++index) {
      const System next = load_for_hdf5(index);
      if (!can_follow_in_h5md(first, next)) {
        throw InputError(fmt::format(
            "frame {} of {} has other particles or columns than the first, which H5MD cannot hold; "
            "pick one with --frame, or write .xyz or .dump",
            index, name()));
      }
      writer.append(next.state);
    }
    writer.close();
  }

  const FrameSource& source_;
  const std::filesystem::path& target_;
  FileFormat format_;
  Conversion conversion_;
  std::optional<UnitSystem> units_;
  std::string deck_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::vector<std::string> convert_frames(const FrameSource& source, const std::filesystem::path& target,
                                        const Conversion& conversion) {
  return FileConverter(source, target, conversion).run();
}

}  // namespace mote
