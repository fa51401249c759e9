#include "io/checkpoint/checkpoint_file.hpp"

#include <fmt/format.h>

#include <cstring>

#include "io/checksum.hpp"
#include "io/formats/hdf5.hpp"
#include "io/text_input.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

constexpr size_t preamble_bytes = 512;
constexpr std::string_view signature = "mote checkpoint\n";

std::string preamble(int64_t version, std::istream& file) {
  file.seekg(preamble_bytes);
  std::string text = fmt::format("{}version {}\n{}\n", signature, version, fingerprint(file));
  text.resize(preamble_bytes);
  return text;
}

void write_entries(const fs::path& path, const Archive& archive) {
  const h5::Handle file = h5::create_file(path, preamble_bytes);
  for (const auto& entry : archive.entries()) {
    std::visit(
        [&]<class Values>(const Values& values) {
          h5::write_dataset(file, entry.first, {values.size()},
                            h5::native_type<typename Values::value_type>(), values.data());
        },
        entry.second);
  }
  h5::flush(file);
}

Archive::Entry read_entry(const h5::Handle& dataset) {
  const h5::Handle type(H5Dget_type(dataset.id()));
  if (H5Tget_class(type.id()) == H5T_FLOAT) return h5::read_dataset<double>(dataset);
  if (H5Tget_size(type.id()) == sizeof(int64_t)) return h5::read_dataset<int64_t>(dataset);
  if (H5Tget_size(type.id()) == sizeof(int32_t)) return h5::read_dataset<int32_t>(dataset);
  const std::vector<char> bytes = h5::read_dataset<char>(dataset);
  return std::string(bytes.begin(), bytes.end());
}

void verify(const fs::path& path) {
  std::ifstream file = open_input(path);
  std::string found(preamble_bytes, '\0');
  file.read(found.data(), preamble_bytes);
  const size_t number = signature.size() + std::strlen("version ");
  const std::optional<int64_t> version =
      parse_integer(found.substr(number, found.find('\n', number) - number));
  if (!file || !found.starts_with(signature) || !version) {
    throw DamagedCheckpoint(fmt::format("{} is damaged, or is not a checkpoint", path.string()));
  }
  if (found != preamble(*version, file)) {
    throw DamagedCheckpoint(fmt::format("{} is damaged: it does not match its checksum", path.string()));
  }
  if (*version != checkpoint_version) {
    throw InputError(fmt::format("{} has format version {}, and this mote reads version {}; use a newer one",
                                 path.string(), *version, checkpoint_version));
  }
}

}  // namespace

void write_checkpoint(const fs::path& path, const Archive& archive) {
  try {
    write_entries(path, archive);
  } catch (const h5::Error& error) {
    throw RunError(fmt::format("cannot write {}: {}", path.string(), error.what()));
  }
  std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out);
  const std::string text = preamble(checkpoint_version, file);
  const bool read_whole = file.eof() && !file.bad();
  file.clear();
  file.seekp(0).write(text.data(), std::ssize(text));
  file.close();
  if (!file || !read_whole) {
    throw RunError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  }
}

Archive read_checkpoint(const fs::path& path) {
  verify(path);
  try {
    const h5::Handle file = h5::open_file(path);
    Archive::Entries entries;
    for (const std::string& name : h5::list_datasets(file)) entries[name] = read_entry(h5::open(file, name));
    return Archive(std::move(entries));
  } catch (const h5::Error& error) {
    throw DamagedCheckpoint(fmt::format("{} is damaged: {}", path.string(), error.what()));
  }
}

}  // namespace mote
