// Stands in for the viewer in a build without viz/.
#include "app/viewing/viewing.hpp"
#include "sim/config/output_plan.hpp"

namespace mote {
namespace {

[[noreturn]] void refuse(const std::string& what) {
  throw InputError(
      what + " needs the viewer, and this mote was built without it; docs/building.md lists what it takes");
}

}  // namespace

const char* viewer_support() { return "none"; }

std::unique_ptr<RunWindow> open_run_window(const std::string& /*name*/) { refuse("--view"); }

std::unique_ptr<RunPictures> make_run_pictures(Replica /*replica*/, const Config& config,
                                               const std::filesystem::path& /*folder*/, bool /*quiet*/) {
  if (movie_of(config)) refuse("output.render");
  return nullptr;
}

DrawingRate time_drawing(Replica /*replica*/, const Config& /*config*/, int /*frames*/,
                         const std::function<void()>& /*advance*/) {
  refuse("this workload");
}

void view_command(const ViewOptions& /*options*/) { refuse("mote view"); }

void render_command(const RenderOptions& /*options*/) { refuse("mote render"); }

}  // namespace mote
