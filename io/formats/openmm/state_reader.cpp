#include "io/formats/common/file_format.hpp"
#include "io/formats/common/particle_rows.hpp"
#include "io/formats/openmm/xml_file.hpp"
#include "io/formats/topology/topology_format.hpp"

namespace mote {

static Structure read_openmm_state(const ReadRequest& request) {
  const XmlFile file(request.path, "State");
  Structure state{.units = UnitSystem::metal};
  for (const XmlFile::Node node : file.root().child("Positions").children("Position"))
    state.position.push_back(file.vector(node) * nanometre);
  for (const XmlFile::Node node : file.root().child("Velocities").children("Velocity"))
    state.velocity.push_back(file.vector(node) * nanometre);
  if (state.position.empty()) file.fail(file.root(), "the State has no positions");
  if (!state.velocity.empty() && state.velocity.size() != state.size())
    file.fail(file.root(), "the State has not as many velocities as positions");
  file.read_box(state);
  return share_of_rows(std::move(state), request.lines.share());
}

void add_openmm_state_format(FileFormats& formats) {
  formats.push_back(
      {.name = "openmm_state",
       .title = "OpenMM State",
       .extensions = std::vector<std::string>{".xml"},
       .contents = std::vector{FileFormat::box},
       .can_be_divided = true,
       .names_elements = false,
       .is_in_nanometres = true,
       .is_ours = [](const std::filesystem::path& /*path*/, std::string_view /*start*/) { return false; },
       .read = read_openmm_state});
}

}  // namespace mote
