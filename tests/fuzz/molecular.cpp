// The first line is a file's extension, and the rest its contents. A psf file's parameters follow a form
// feed.
#include <sys/mman.h>
#include <unistd.h>

#include <set>

#include "io/formats/read_topology.hpp"
#include "tests/fuzz/target.hpp"

namespace {

class FileInMemory {
 public:
  explicit FileInMemory(std::string_view bytes) {
    mote::fuzz::expect(write(descriptor_, bytes.data(), bytes.size()) == std::ssize(bytes),
                       "the file is written");
  }
  FileInMemory(const FileInMemory&) = delete;
  FileInMemory& operator=(const FileInMemory&) = delete;
  ~FileInMemory() { close(descriptor_); }

  std::filesystem::path path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_ = memfd_create("input", 0);
};

void read_molecular_file(const std::string& name, std::string_view bytes) {
  using namespace mote;
  const size_t feed = name == "a.psf" ? std::min(bytes.find('\f'), bytes.size()) : bytes.size();
  const FileInMemory file(bytes.substr(0, feed));
  const FileInMemory parameters(bytes.substr(feed));
  const std::filesystem::path path = file.path();
  const bool is_topology = name == "a.prmtop" || name == "a.top" || name == "a.psf" || name == "a.xml";
  if (is_topology) {
    TopologyInputs inputs{.coordinates = "none"};
    inputs.parameters.push_back(parameters.path());
    // The seed of a GROMACS topology has this many atoms.
    Structure part = topology_format_of(name)->read.value({path, inputs, 54}).structure;
    part.position.resize(part.mass.size());
    return fuzz::expect_sound(part);
  }
  const std::set<std::string> own = {"a.pdb", "a.crd", "a.rst7", "a.xtc", "a.dcd"};
  if (!own.contains(name)) return;
  TextInput input(path);
  LineReader lines(input, name);
  fuzz::expect_sound(format_of(name)->read({path, -1, std::nullopt, nullptr, lines}));
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return mote::fuzz::accept_or_refuse(data, size, [](std::istream& text) {
    std::string extension;
    std::getline(text, extension);
    read_molecular_file("a." + extension, mote::read_rest(text));
  });
}
