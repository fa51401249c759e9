#include "io/formats/checkpoint/checkpoint_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "io/formats/common/hdf5.hpp"
#include "io/support/checksum.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

constexpr size_t preamble_bytes = 512;
constexpr std::string_view signature = "mote checkpoint\n";

constexpr const char* packed_names = "packed/names";
constexpr const char* packed_types = "packed/types";
constexpr const char* packed_lengths = "packed/lengths";
/// These names are in the order of Archive::Entry's types.
constexpr std::array packed_values = {"packed/float64", "packed/int64", "packed/int32", "packed/text"};
static_assert(packed_values.size() == std::variant_size_v<Archive::Entry>);

bool describes_a_stage(const std::string& name) { return name.find("/stages/") != std::string::npos; }

bool is_packed(const std::string& name) { return name.starts_with("packed/"); }

/// Returns the stages' entries as a few long ones: their names, types and lengths, and each type's values.
Archive::Entries packed_stage_entries(const Archive::Entries& entries) {
  Archive::Entries packed;
  std::string names;
  std::vector<int32_t> types;
  std::vector<int64_t> lengths;
  for (const auto& entry : entries) {
    if (!describes_a_stage(entry.first)) continue;
    (names += entry.first) += '\n';
    types.push_back(static_cast<int32_t>(entry.second.index()));
    std::visit(
        [&]<class Values>(const Values& own) {
          auto& all =
              std::get<Values>(packed.try_emplace(packed_values.at(types.back()), Values()).first->second);
          all.insert(all.end(), own.begin(), own.end());
          lengths.push_back(std::ssize(own));
        },
        entry.second);
  }
  packed[packed_names] = std::move(names);
  packed[packed_types] = std::move(types);
  packed[packed_lengths] = std::move(lengths);
  return packed;
}

void unpack_entries(Archive::Entries& entries) {
  Archive::Entries taken;
  for (auto next = entries.lower_bound("packed/"); next != entries.end() && is_packed(next->first);)
    taken.insert(entries.extract(next++));
  if (taken.empty()) return;
  const Archive packed(std::move(taken));
  const std::vector<std::string> names = packed.lines(packed_names);
  const std::vector<int32_t>& types = packed.array<int32_t>(packed_types, names.size());
  const std::vector<int64_t>& lengths = packed.array<int64_t>(packed_lengths, names.size());
  std::array<int64_t, packed_values.size()> used{};
  for (size_t index = 0; index < names.size(); ++index) {
    const auto type = static_cast<size_t>(types[index]);
    if (type >= used.size() || !packed.has(packed_values.at(type))) Archive::fail(packed_types);
    std::visit(
        [&]<class Values>(const Values& all) {
          if (lengths[index] < 0 || lengths[index] > std::ssize(all) - used.at(type))
            Archive::fail(packed_lengths);
          const auto first = all.begin() + used.at(type);
          entries[names[index]] = Values(first, first + lengths[index]);
        },
        packed.entries().at(packed_values.at(type)));
    used.at(type) += lengths[index];
  }
}

std::string preamble(int64_t stored_version, std::istream& file) {
  file.seekg(preamble_bytes);
  std::string text = fmt::format("{}version {}\n{}\n", signature, stored_version, fingerprint(file));
  text.resize(preamble_bytes);
  return text;
}

template <class Values>
void write_divided(const h5::Handle& file, const std::string& name, const Values& own,
                   Archive::Divided layout) {
  const hid_t type = h5::native_type<typename Values::value_type>();
  const size_t in_plane = own.size() / layout.planes + layout.id_range.others;
  const h5::Handle dataset = h5::create_dataset(file, name, {layout.planes * in_plane}, type);
  size_t first = 0;
  const auto write = [&](const Values& part) {
    const size_t count = part.size() / layout.planes;
    for (size_t plane = 0; plane < layout.planes; ++plane)
      h5::write_rows(dataset, {plane * in_plane + first, count}, type, part.data() + plane * count);
    first += count;
  };
  write(own);
  Communicator& ranks = *layout.id_range.ranks;
  Values part;
  for (int32_t rank = 1; rank < ranks.size(); ++rank) {
    ranks.send_to(rank, name);
    ranks.receive_from(rank, part);
    write(part);
  }
}

void write_entries(const fs::path& path, const Archive& archive) {
  const h5::Handle file = h5::create_file(path, preamble_bytes);
  const auto write = [&](const auto& entry) {
    std::visit(
        [&]<class Values>(const Values& values) {
          if (const auto divided = archive.divided().find(entry.first); divided != archive.divided().end())
            return write_divided(file, entry.first, values, divided->second);
          h5::write_dataset(file, entry.first, {values.size()},
                            h5::native_type<typename Values::value_type>(), values.data());
        },
        entry.second);
  };
  for (const auto& entry : archive.entries()) {
    if (!describes_a_stage(entry.first)) write(entry);
  }
  std::ranges::for_each(packed_stage_entries(archive.entries()), write);
  h5::flush(file);
}

Archive::Entry read_entry(const h5::Handle& dataset, h5::Run rows) {
  const auto read = [&]<class Values>(Values values) -> Archive::Entry {
    values.resize(rows.count);
    h5::read_rows(dataset, rows, h5::native_type<typename Values::value_type>(), values.data());
    return values;
  };
  const h5::Handle type(H5Dget_type(dataset.id()));
  if (h5::shape_of(dataset).size() != 1) throw h5::Error("an entry is not a plain array");
  if (H5Tget_class(type.id()) == H5T_FLOAT) return read(std::vector<double>());
  if (H5Tget_size(type.id()) == sizeof(int64_t)) return read(std::vector<int64_t>());
  return H5Tget_size(type.id()) == sizeof(int32_t) ? read(std::vector<int32_t>()) : read(std::string());
}

template <class Work>
auto reading_checkpoint(const fs::path& path, const Work& work) {
  try {
    return work();
  } catch (const h5::Error& error) {
    throw DamagedCheckpoint(fmt::format("{} is damaged: {}", path.string(), error.what()));
  }
}

int64_t version_in(std::string_view preamble_text, const fs::path& path) {
  const std::string_view number = preamble_text.substr(signature.size() + std::strlen("version "));
  const std::optional<int64_t> stored_version = parse_integer(number.substr(0, number.find('\n')));
  if (!preamble_text.starts_with(signature) || !stored_version)
    throw DamagedCheckpoint(fmt::format("{} is damaged, or is not a checkpoint", path.string()));
  return *stored_version;
}

std::string read_preamble(std::istream& file) {
  std::string text(preamble_bytes, '\0');
  return file.read(text.data(), preamble_bytes) ? text : std::string(preamble_bytes, '\0');
}

}  // namespace

void write_checkpoint(const fs::path& path, const Archive& archive) {
  h5::writing(path, [&] { archive.with_divided_entries([&] { write_entries(path, archive); }); });
  std::fstream file(path, std::ios::binary | std::ios::in | std::ios::out);
  const std::string text = preamble(newest_checkpoint_version, file);
  const bool read_whole = file.eof() && !file.bad();
  file.clear();
  file.seekp(0).write(text.data(), std::ssize(text));
  file.close();
  if (!file || !read_whole) {
    throw RunError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  }
}

Archive read_checkpoint(const fs::path& path, bool in_parts) {
  std::ifstream file = open_input(path);
  const std::string found = read_preamble(file);
  const int64_t stored_version = version_in(found, path);
  if (found != preamble(stored_version, file)) {
    throw DamagedCheckpoint(fmt::format("{} is damaged: it does not match its checksum", path.string()));
  }
  if (stored_version < 1 || stored_version > newest_checkpoint_version) {
    throw InputError(
        fmt::format("{} has format version {}, and this mote reads up to version {}; use a newer one",
                    path.string(), stored_version, newest_checkpoint_version));
  }
  return read_verified_checkpoint(path, in_parts);
}

Archive read_verified_checkpoint(const fs::path& path, bool in_parts) {
  constexpr size_t longest_short_array = 64;
  return reading_checkpoint(path, [&] {
    const auto file = std::make_shared<const h5::Handle>(h5::open_file(path));
    // Copies are unstacked, and outputs rolled back, from whole entries.
    const bool may_wait = in_parts && !h5::exists(*file, "copies/count");
    Archive::Entries entries;
    Archive::Unread unread{fs::absolute(path).string()};
    for (const std::string& name : h5::list_datasets(*file)) {
      const h5::Handle dataset = h5::open(*file, name);
      const size_t size = h5::checked_size(dataset);
      const bool waits =
          may_wait && size > longest_short_array && !describes_outputs(name) && !is_packed(name);
      entries[name] = read_entry(dataset, {0, waits ? 0 : size});
      if (waits) unread.sizes[name] = size;
    }
    unpack_entries(entries);
    std::ifstream start = open_input(path);
    migrate(entries, version_in(read_preamble(start), path));
    if (may_wait) {
      unread.read = [file, path](const std::string& name, size_t first, size_t count) {
        return reading_checkpoint(path, [&] { return read_entry(h5::open(*file, name), {first, count}); });
      };
    }
    return Archive(std::move(entries), std::move(unread));
  });
}

}  // namespace mote
