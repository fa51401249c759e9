// The keys of `output`.
#include "io/deck/sections/sections.hpp"
#include "io/formats/common/file_format.hpp"
#include "sim/keys/codecs.hpp"

namespace mote {

static Choices choices(SnapshotFormat /*tag*/) {
  return {"h5md", "gadget", "extxyz", "lammps_dump", "xtc", "dcd", "netcdf"};
}
static Choices choices(SnapshotField /*tag*/) {
  return {"position", "velocity", "force", "energy", "stress", "cna"};
}
static Choices choices(SnapshotPrecision /*tag*/) { return {"float64", "float32"}; }

static void declare(Section& s, LogConfig& c) {
  s.key("every", c.every, "When to write a row. The start and each stage's end get one too.")
      .otherwise(
          "100 steps; with hermite, ias15 or whfast, a few hundred times in the run; with a cosmology, every "
          "step");
}

static void declare(Section& s, SnapshotsConfig& c) {
  s.key("every", c.every, "When to write a frame.").required();
  s.key("format", c.format,
        "These write trajectory.h5md; snapshot_0000.hdf5 and so on; and trajectory.xyz, .dump, .xtc, .dcd "
        "and .nc.")
      .otherwise("gadget for gravity alone, else h5md");
  s.key("group", c.group, "Only these particles.").otherwise("all");
  using Fields = Codec<std::vector<SnapshotField>>;
  const auto read_fields = [&c](const Document& value, DeckReader& reader) {
    Fields::read(value, {}, reader, c.fields = {});
    c.names_fields = true;
  };
  s.custom_key(
      "fields",
      "What a frame holds. Positions are always written, and for xtc, dcd and netcdf are the default alone.",
      read_fields, [&c] { return Fields::write(c.fields); }, [] { return Fields::schema({}); });
  s.key("precision", c.precision, "float32 halves the file.");
}

static void declare(Section& s, CheckpointConfig& c) {
  s.key("every", c.every, "When to write one, in simulated steps or time.");
  s.key("every_wall", c.every_wall, "The longest wall-clock time between two.");
  s.key("at_end", c.at_end, "Writes one at the end, so that the run can be lengthened.");
}

static void declare(Section& s, RenderConfig& c) {
  s.key("every", c.every, "When to draw a picture.").required();
  s.key("size", c.movie.size, "Width and height in pixels.")
      .at_least(smallest_picture)
      .at_most(largest_picture);
  s.key("fps", c.movie.fps, "Frames a second in movie.mp4, which needs ffmpeg.").at_least(0.01).at_most(1000);
}

void declare(Section& s, OutputConfig& c) {
  s.key("log", c.log, "The totals in log.csv.");
  s.key("snapshots", c.snapshots, "Frames of the particles.").otherwise("none");
  s.key("checkpoint", c.checkpoint,
        "What --resume goes on from. A run that is told to stop always writes one.");
  s.key("final", c.final_state, "A file name for the end state, ending in " + writable_extensions() + ".")
      .otherwise("none");
  s.key("render", c.render, "Pictures in frames/, drawn as `view` says, with no display.").otherwise("none");
}

}  // namespace mote
