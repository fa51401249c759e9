#include "io/formats/conversion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/deck/stored_deck.hpp"
#include "io/formats/common/loaded_frame.hpp"
#include "io/formats/state_writer.hpp"
#include "kernels/core/errors.hpp"

namespace mote {
namespace {

std::vector<std::string> what_is_left_out(const LoadedFrame& frame, const FileFormat& format) {
  const System& system = frame.system;
  std::vector<std::string> lost;
  const auto add_if = [&](bool is_lost, const char* what) {
    if (is_lost) lost.emplace_back(what);
  };
  add_if(!format.holds(FileFormat::bonds) && !system.topology.empty(), "bonds");
  add_if(!format.holds(FileFormat::coefficients) && !system.pair_coefficients.rows.empty(), "coefficients");
  add_if(!format.holds(FileFormat::charges) && !system.charge.empty(), "charges");
  add_if(!format.holds(FileFormat::molecules) && !system.molecule.empty(), "molecules");
  add_if(!format.holds(FileFormat::residues) && !system.names.residue.empty(), "residues' names");
  add_if(!format.holds(FileFormat::radii) && !system.radius.empty(), "radii");
  add_if(!format.holds(FileFormat::box) && system.has_box, "box");
  add_if(!format.holds(FileFormat::extra_columns) &&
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

bool can_follow(const System& first, const System& next) {
  const auto field_name = &Named<std::vector<double>>::value_type::first;
  return first.id == next.id && first.type == next.type && first.type_names == next.type_names &&
         first.mass == next.mass && first.has_box == next.has_box &&
         first.state.box.boundary == next.state.box.boundary &&
         contents_of(first.state).fields == contents_of(next.state).fields &&
         std::ranges::equal(first.state.fields, next.state.fields, {}, field_name, field_name);
}

class FileConverter {
 public:
  FileConverter(const FrameSource& source, const std::filesystem::path& target, const Conversion& conversion)
      : source_(source),
        target_(target),
        format_(writable_format(target)),
        conversion_(conversion),
        units_(conversion.units) {}

  std::vector<std::string> run() {
    if (!format_.is_text()) {
      write_binary();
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
    const bool is_in_nm = source_.format().is_in_nanometres && !conversion_.units;
    Structure file =
        source_.read(conversion_.first_frame + index, is_in_nm ? UnitSystem::metal : conversion_.units);
    if (conversion_.label) conversion_.label(file);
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
    if (const std::vector<std::string> lost = what_is_left_out(frame, format_); !lost.empty()) {
      warnings_.push_back(fmt::format("{} has no place for the {}", target_.string(), fmt::join(lost, ", ")));
    }
    if (format_.caveats != nullptr) {
      for (const std::string& caveat : format_.caveats(frame.system, units_))
        warnings_.push_back(target_.string() + " " + caveat);
    }
    if (velocities_depend_on_units(frame)) {
      warnings_.emplace_back("velocities are converted to angstrom/ps; --units real would give angstrom/fs");
    }
  }

  /// The velocities of .gro files and of other programs' XYZ files are rescaled, unlike those of the rest.
  bool velocities_depend_on_units(const LoadedFrame& frame) const {
    const bool may_depend = !conversion_.units && units_ == UnitSystem::metal && source_.format().text_frames;
    return may_depend && !format_.is_in_nanometres && !frame.system.state.velocity.empty() &&
           source_.read(conversion_.first_frame, UnitSystem::real).units == UnitSystem::real;
  }

  [[noreturn]] void ask_for_units() const {
    throw InputError(fmt::format("{} does not say what units it is in, and {} must; give --units", name(),
                                 target_.string()));
  }

  void write_text(OutputFile& file, const LoadedFrame& frame) const {
    const System& system = frame.system;
    if (!format_.text_frames)
      return format_.write_text(file, system, system.state, {units_, true, frame.type_masses});
    if (format_.is_in_nanometres && !units_ && !system.state.velocity.empty()) ask_for_units();
    format_.text_frames->write(file, {system, system.state, units_, system.state.velocity, frame.force});
  }

  /// Binary formats state their units, and hold masses and accelerations.
  System load_for_binary(int64_t index) {
    LoadedFrame frame = load(index);
    System& system = frame.system;
    if (!units_) ask_for_units();
    if (system.size() == 0) throw InputError(name() + " has a frame with no particles");
    if (system.mass.empty() && units_ != UnitSystem::lj && format_.open_appender == nullptr) {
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

  void write_binary() {
    const System first = load_for_binary(0);
    System next;
    int64_t index = 0;
    write_binary_file(
        format_, target_, describe(first), contents_of(first.state), first.state, [&]() -> const State* {
          if (++index == conversion_.frames) return nullptr;
          next = load_for_binary(index);
          if (can_follow(first, next)) return &next.state;
          throw InputError(
              fmt::format("frame {} of {} has other particles or columns than the first, which {} cannot "
                          "hold; pick one with --frame, or write .xyz or .dump",
                          index, name(), target_.string()));
        });
  }

  const FrameSource& source_;
  const std::filesystem::path& target_;
  const FileFormat& format_;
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
