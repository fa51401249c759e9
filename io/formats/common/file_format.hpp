// All that the program knows of a file format. Each describes itself beside its reader, and
// io/formats/registry.cpp lists them.
#pragma once

#include <filesystem>

#include "io/formats/common/molecular_frame.hpp"
#include "io/formats/common/text_frame.hpp"
#include "io/support/output_file.hpp"
#include "sim/base/required.hpp"
#include "sim/base/unit_names.hpp"
#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

/// What a writer needs to know beyond the state.
struct RunDescription {
  const System& system;
  UnitSystem units;
  std::string resolved_deck;
};

/// What becomes of a cosmological snapshot's lengths. With physical ones it loses its box.
enum class CosmicLengths { physical, comoving };

struct StatedCosmology {
  CosmologyConfig cosmology;
  bool is_certain;  ///< Otherwise the file may as well be of a plain run.
  bool has_h;       ///< Otherwise the deck must confirm that it is 1.
};

struct ReadRequest {
  const std::filesystem::path& path;
  int64_t frame;                    ///< A negative one counts from the end.
  std::optional<UnitSystem> units;  ///< For a file whose units are no system of ours.
  Communicator* ranks;
  LineReader& lines;  ///< At the file's start, with this rank's share of the rows.
  CosmicLengths lengths = CosmicLengths::physical;
};

/// A format of one text frame after another has these. `skip` and `read` start on a frame's first line.
struct TextFrames {
  std::optional<UnitSystem> (*skip)(LineReader&);  ///< Returns any units that the frame states.
  Structure (*read)(LineReader&, std::optional<UnitSystem>);
  void (*write)(OutputFile&, const TextFrame&);
  bool needs_bounds;  ///< Even for a system with no box.
};

struct TextExtras {
  std::optional<UnitSystem> units;
  /// A conversion passes these two on and a run does not, since its deck may have replaced the file's values.
  bool has_coefficients = false;
  std::vector<std::optional<double>> type_masses;  ///< For the types that have no particles.
};

/// Gives the states after the first, and then null.
using NextState = std::function<const State*()>;

/// The functions throw InputError, or RunError if writing fails. One that does not apply is left null.
struct FileFormat {
  /// What a file may hold beyond positions, types and velocities. A conversion warns of what it loses.
  enum Content { bonds, coefficients, charges, molecules, residues, radii, box, extra_columns };

  Required<std::string> name, title;
  /// Extensions are in lower case, with the usual one first. "data.*" stands for any name that begins so.
  Required<std::vector<std::string>> extensions;
  Required<std::vector<Content>> contents;
  Required<bool> can_be_divided;
  /// If this is true, a type with an element's name and no mass gets that element's mass.
  Required<bool> names_elements;
  /// A conversion rescales such a format's numbers, where it leaves those of other text formats unchanged.
  Required<bool> is_in_nanometres;
  /// Tells from a file's first bytes whether Mote wrote it.
  Required<bool (*)(const std::filesystem::path&, std::string_view start)> is_ours;

  /// A format has `text_frames`, or else `read` and at most one of the two writers.
  std::optional<TextFrames> text_frames;
  Structure (*read)(const ReadRequest&) = nullptr;
  void (*write_text)(OutputFile&, const System&, const State&, const TextExtras&) = nullptr;
  /// A failure leaves no part of the file.
  void (*write_binary)(const std::filesystem::path&, const RunDescription&, const SnapshotsConfig&,
                       const State& first, const NextState&) = nullptr;
  /// Only a trajectory with no `text_frames` has this.
  int64_t (*count_frames)(const std::filesystem::path&) = nullptr;
  /// A format whose files may have any name needs this. `start` is the first kilobytes, in lower case.
  bool (*recognizes)(const std::filesystem::path&, std::string_view start) = nullptr;
  /// Refuses a system that the format cannot hold.
  void (*check_fits)(const System&, std::optional<UnitSystem>) = nullptr;
  /// Lists what a conversion changes beyond `contents`. Each item follows the file's name in a warning.
  std::vector<std::string> (*caveats)(const System&, std::optional<UnitSystem>) = nullptr;
  std::vector<std::string> read_only_extensions;
  /// A binary trajectory with no names may have this in place of `write_binary`.
  OpenAppender open_appender = nullptr;
  /// A run writes each molecule whole, with its centre in the box.
  bool is_for_molecules = false;
  /// Looks only at the header of a file of any format, and throws nothing.
  std::optional<StatedCosmology> (*stated_cosmology)(const std::filesystem::path&) = nullptr;

  bool is(std::string_view other) const { return name.value == other; }
  bool holds(Content content) const { return std::ranges::count(contents.value, content) > 0; }
  bool is_text() const { return text_frames || write_text != nullptr; }
  bool has_frames() const { return text_frames || count_frames != nullptr; }
};

using FileFormats = std::vector<FileFormat>;

/// The registry is defined with the formats, above this layer.
const FileFormats& file_formats();

/// The extension is in lower case, and comes before any .gz.
std::string extension_of(const std::filesystem::path& path);
/// Goes by the file's name alone, and returns null if that tells nothing.
const FileFormat* format_of(const std::filesystem::path& path);
bool is_named_as_deck(const std::filesystem::path& path);
/// Throws InputError unless Mote can write a file of this name.
const FileFormat& writable_format(const std::filesystem::path& path);
/// Returns a list for messages, like ".csv, .data or .xyz".
std::string writable_extensions();

/// Counts a negative frame from the end. Throws InputError if the file has no such frame.
int64_t frame_index(const std::string& file, int64_t wanted, int64_t frames);

constexpr const char* only_some_have_frames =
    "only a trajectory, such as an H5MD, XYZ or .gro file or a LAMMPS dump, has frames";

}  // namespace mote
