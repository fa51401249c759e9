// Gadget snapshots. docs/files.md describes the layout that is written, and the dialects that are read.
#pragma once

#include <array>

#include "io/formats/common/file_format.hpp"
#include "io/formats/gadget/gadget_units.hpp"
#include "sim/config/config.hpp"

namespace mote {

constexpr int32_t gadget_layout_version = 1;

/// Starts the name of the dataset for each of State::fields.
constexpr std::string_view gadget_field_prefix = "MoteField_";

struct GadgetSnapshot {
  std::string dialect;
  int64_t files = 1;
  Structure bodies;  ///< With `units` set. Only Mote's own may have a box.
};

/// By its first bytes.
bool is_gadget_binary(const std::filesystem::path& path);
/// Whether this is a readable HDF5 file with no sign that Mote wrote it.
bool is_foreign_snapshot(const std::filesystem::path& path);

/// A file, or the whole set that it is a member of. With no units asked for, Mote's own files keep theirs
/// and others get galactic ones. Throws InputError.
GadgetSnapshot read_gadget(const std::filesystem::path& path, std::optional<UnitSystem> units = std::nullopt);

/// Keeps its own copy of what it needs of the system.
class GadgetWriter {
 public:
  GadgetWriter(const RunDescription& run, SnapshotsConfig contents);

  void change_system(const System& system);
  /// The file is whole or absent. Throws RunError.
  void write(const std::filesystem::path& path, const State& state) const;

  /// The bodies of one PartType, by id.
  struct Family {
    std::vector<int32_t> tag, type;
    std::vector<int64_t> id;
    std::vector<double> mass, radius;
  };
  static constexpr size_t part_types = 6;

 private:
  UnitSystem units_;
  GadgetUnits stored_units_;
  bool has_box_;
  std::string deck_, note_;
  SnapshotsConfig contents_;
  Named<TypeConfig> declared_types_;
  std::vector<std::string> type_names_;
  std::array<Family, part_types> families_;
};

/// What a snapshot takes on disk, roughly.
double gadget_snapshot_bytes(const SnapshotsConfig& contents, const System& system, UnitSystem units);

}  // namespace mote
