#include "io/formats/common/hdf5.hpp"

#include <algorithm>
#include <numeric>

#include "io/folder/folder_record.hpp"
#include "kernels/core/errors.hpp"

namespace mote::h5 {
namespace {

[[noreturn]] void fail() {
  std::string reason = "HDF5 gave no reason";
  H5Ewalk2(
      H5E_DEFAULT, H5E_WALK_DOWNWARD,
      [](unsigned /*depth*/, const H5E_error2_t* error, void* deepest) -> herr_t {
        if (error->desc != nullptr) *static_cast<std::string*>(deepest) = error->desc;
        return 0;
      },
      &reason);
  // HDF5 does not free a thread's last errors when it ends.
  H5Eclear2(H5E_DEFAULT);
  // A failed system call comes with a page of detail, of which only the system's own words help.
  constexpr std::string_view lead = "error message = '";
  if (const size_t start = reason.find(lead); start != std::string::npos) {
    reason = reason.substr(start + lead.size());
    reason = reason.substr(0, reason.find('\''));
  }
  throw Error(reason);
}

Handle file_access() {
  // HDF5's own exit handler crashes on a file whose last write failed.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // The run's folder has its own lock. HDF5's would keep readers out, and fails on some cluster file systems.
  check(H5Pset_file_locking(access.id(), false, true));
  // Rows are written whole, so the chunk cache would only add a copy.
  check(H5Pset_cache(access.id(), 0, 0, 0, 0));
  return access;
}

/// Without time stamps, equal runs give equal files.
Handle creation_properties(hid_t kind) {
  Handle properties(H5Pcreate(kind));
  check(H5Pset_obj_track_times(properties.id(), false));
  return properties;
}

Handle making_groups() {
  Handle links(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(links.id(), 1));
  return links;
}

/// Takes over the strings that HDF5 allocated.
std::vector<std::string> adopt(const std::vector<char*>& pointers) {
  std::vector<std::string> texts;
  for (char* pointer : pointers) {
    texts.emplace_back(pointer != nullptr ? pointer : "");
    H5free_memory(pointer);
  }
  return texts;
}

herr_t collect_link(hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

Handle open_attribute(const Handle& object, const std::string& name, size_t count) {
  Handle attribute(H5Aopen(object.id(), name.c_str(), H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.id())).id()) !=
      static_cast<hssize_t>(count)) {
    throw Error("the attribute '" + name + "' has the wrong length");
  }
  return attribute;
}

Handle space_of(const Shape& shape) {
  return Handle(shape.empty() ? H5Screate(H5S_SCALAR)
                              : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.id(), H5T_VARIABLE));
  check(H5Tset_cset(type.id(), H5T_CSET_UTF8));
  return type;
}

/// Selects `runs` along the first axes and all of the others. Returns the file's and memory's dataspaces.
std::pair<Handle, Handle> select_block(const Handle& dataset, const std::vector<Run>& runs) {
  Shape count = shape_of(dataset);
  Shape start(count.size());
  if (runs.size() > count.size()) throw Error("a dataset has too few axes");
  for (size_t axis = 0; axis < runs.size(); ++axis)
    std::tie(start[axis], count[axis]) = std::pair(runs[axis].first, runs[axis].count);
  Handle in_file(H5Dget_space(dataset.id()));
  check(H5Sselect_hyperslab(in_file.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  return {std::move(in_file), space_of(count)};
}

}  // namespace

Handle::Handle(hid_t id) : id_(id) {
  if (id < 0) fail();
}

Handle::~Handle() {
  if (id_ >= 0 && H5Idec_ref(id_) < 0) H5Eclear2(H5E_DEFAULT);
}

void check(herr_t status) {
  if (status < 0) fail();
}

void writing(const std::filesystem::path& path, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    throw RunError("cannot write " + path.string() + ": " + error.what());
  }
}

bool starts_as_hdf5(const std::filesystem::path& path) {
  constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
  return first_bytes(path, signature.size()) == signature;
}

Handle create_file(const std::filesystem::path& path, hsize_t preamble_bytes) {
  const Handle access = file_access();
  const Handle properties = creation_properties(H5P_FILE_CREATE);
  check(H5Pset_userblock(properties.id(), preamble_bytes));
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, properties.id(), access.id()));
}

Handle open_file(const std::filesystem::path& path, Access access) {
  const Handle properties = file_access();
  return Handle(
      H5Fopen(path.c_str(), access == Access::write ? H5F_ACC_RDWR : H5F_ACC_RDONLY, properties.id()));
}

void flush(const Handle& file) { check(H5Fflush(file.id(), H5F_SCOPE_LOCAL)); }

Handle create_group(const Handle& parent, const std::string& path) {
  const Handle links = making_groups();
  return Handle(H5Gcreate2(parent.id(), path.c_str(), links.id(), creation_properties(H5P_GROUP_CREATE).id(),
                           H5P_DEFAULT));
}

Handle open(const Handle& parent, const std::string& path) {
  return Handle(H5Oopen(parent.id(), path.c_str(), H5P_DEFAULT));
}

bool exists(const Handle& parent, const std::string& path) {
  return H5Lexists(parent.id(), path.c_str(), H5P_DEFAULT) > 0;
}

void link(const Handle& target, const Handle& parent, const std::string& name) {
  check(H5Olink(target.id(), parent.id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

void set_attribute(const Handle& object, const std::string& name, const Shape& shape, hid_t type,
                   const void* values) {
  const Handle attribute(
      H5Acreate2(object.id(), name.c_str(), type, space_of(shape).id(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute.id(), type, values));
}

void set_attribute(const Handle& object, const std::string& name, const std::string& text) {
  const char* pointer = text.c_str();
  set_attribute(object, name, {}, text_type().id(), &pointer);
}

void set_fixed_text_attribute(const Handle& object, const std::string& name, const std::string& text) {
  const Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.id(), text.size() + 1));
  set_attribute(object, name, {}, type.id(), text.c_str());
}

void set_fixed_text_attribute(const Handle& object, const std::string& name,
                              const std::vector<std::string>& texts) {
  size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, text.size() + 1);
  std::string padded;
  for (const std::string& text : texts) padded += text + std::string(width - text.size(), '\0');
  const Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.id(), width));
  set_attribute(object, name, {texts.size()}, type.id(), padded.data());
}

bool has_attribute(const Handle& object, const std::string& name) {
  const htri_t found = H5Aexists(object.id(), name.c_str());
  check(found);
  return found > 0;
}

bool is_text_attribute(const Handle& object, const std::string& name) {
  const Handle attribute(H5Aopen(object.id(), name.c_str(), H5P_DEFAULT));
  return H5Tget_class(Handle(H5Aget_type(attribute.id())).id()) == H5T_STRING;
}

std::string text_attribute(const Handle& object, const std::string& name) {
  return texts_attribute(object, name, 1).front();
}

std::vector<std::string> texts_attribute(const Handle& object, const std::string& name, size_t count) {
  const Handle attribute = open_attribute(object, name, count);
  const Handle type(H5Aget_type(attribute.id()));
  if (H5Tget_class(type.id()) != H5T_STRING) throw Error("the attribute '" + name + "' is not text");
  if (H5Tis_variable_str(type.id()) > 0) {
    std::vector<char*> pointers(count);
    check(H5Aread(attribute.id(), type.id(), pointers.data()));
    return adopt(pointers);
  }
  const size_t width = H5Tget_size(type.id());
  std::string padded(width * count, '\0');
  check(H5Aread(attribute.id(), type.id(), padded.data()));
  std::vector<std::string> texts;
  for (size_t first = 0; first < padded.size(); first += width) {
    std::string& text = texts.emplace_back(padded, first, width);
    text.resize(std::min(text.find('\0'), width));
    // Fortran pads with blanks.
    text.erase(text.find_last_not_of(' ') + 1);
  }
  return texts;
}

std::vector<double> real_attribute(const Handle& object, const std::string& name) {
  constexpr hssize_t most_values = 1024;
  const Handle attribute(H5Aopen(object.id(), name.c_str(), H5P_DEFAULT));
  const hssize_t count = H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.id())).id());
  return real_attribute(object, name, std::clamp<hssize_t>(count, 1, most_values));
}

std::vector<double> real_attribute(const Handle& object, const std::string& name, size_t count) {
  std::vector<double> values(count);
  check(H5Aread(open_attribute(object, name, count).id(), H5T_NATIVE_DOUBLE, values.data()));
  return values;
}

Handle write_dataset(const Handle& parent, const std::string& name, const Shape& shape, hid_t type,
                     const void* values, std::optional<hid_t> stored_type) {
  Handle dataset = create_dataset(parent, name, shape, stored_type.value_or(type));
  check(H5Dwrite(dataset.id(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  return dataset;
}

void write_dataset(const Handle& parent, const std::string& name, const std::string& text) {
  const char* pointer = text.c_str();
  write_dataset(parent, name, {}, text_type().id(), &pointer);
}

void write_dataset(const Handle& parent, const std::string& name, const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), [](const std::string& text) { return text.c_str(); });
  write_dataset(parent, name, {texts.size()}, text_type().id(), pointers.data());
}

Handle create_dataset(const Handle& parent, const std::string& name, const Shape& shape, hid_t type) {
  return Handle(H5Dcreate2(parent.id(), name.c_str(), type, space_of(shape).id(), making_groups().id(),
                           creation_properties(H5P_DATASET_CREATE).id(), H5P_DEFAULT));
}

void write_rows(const Handle& dataset, Run rows, hid_t type, const void* values) {
  if (rows.count == 0) return;
  const auto [in_file, in_memory] = select_block(dataset, {rows});
  check(H5Dwrite(dataset.id(), type, in_memory.id(), in_file.id(), H5P_DEFAULT, values));
}

void read_rows(const Handle& dataset, Run rows, hid_t type, void* values) {
  if (rows.count == 0) return;
  const auto [in_file, in_memory] = select_block(dataset, {rows});
  check(H5Dread(dataset.id(), type, in_memory.id(), in_file.id(), H5P_DEFAULT, values));
}

Shape shape_of(const Handle& dataset) {
  const Handle space(H5Dget_space(dataset.id()));
  const int rank = H5Sget_simple_extent_ndims(space.id());
  check(rank);
  Shape shape(rank);
  check(H5Sget_simple_extent_dims(space.id(), shape.data(), nullptr));
  return shape;
}

size_t checked_size(const Handle& dataset) {
  // No compression reaches this ratio on coordinates.
  constexpr double max_compression = 64;
  hsize_t file_bytes = 0;
  check(H5Fget_filesize(Handle(H5Iget_file_id(dataset.id())).id(), &file_bytes));
  double values = 1;
  for (const hsize_t length : shape_of(dataset)) values *= static_cast<double>(length);
  if (values * sizeof(double) > max_compression * static_cast<double>(file_bytes)) {
    throw Error("a dataset claims more values than the file can hold");
  }
  return H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset.id())).id());
}

std::vector<std::string> read_texts(const Handle& dataset) {
  std::vector<char*> pointers(checked_size(dataset));
  check(H5Dread(dataset.id(), text_type().id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()));
  return adopt(pointers);
}

std::map<std::int64_t, std::string> enumerated_names(const Handle& dataset) {
  const Handle type(H5Dget_type(dataset.id()));
  std::map<std::int64_t, std::string> names;
  if (H5Tget_class(type.id()) != H5T_ENUM || H5Tget_size(type.id()) > sizeof(std::int64_t)) return names;
  const Handle base(H5Tget_super(type.id()));
  for (int member = 0; member < H5Tget_nmembers(type.id()); ++member) {
    std::int64_t value = 0;
    check(H5Tget_member_value(type.id(), member, &value));
    check(H5Tconvert(base.id(), H5T_NATIVE_INT64, 1, &value, nullptr, H5P_DEFAULT));
    names[value] = adopt({H5Tget_member_name(type.id(), member)}).front();
  }
  return names;
}

std::vector<std::string> list_members(const Handle& group) {
  std::vector<std::string> links;
  check(H5Literate(group.id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, collect_link, &links));
  return links;
}

std::vector<std::string> list_datasets(const Handle& group) {
  std::vector<std::string> links;
  check(H5Lvisit(group.id(), H5_INDEX_NAME, H5_ITER_INC, collect_link, &links));
  std::erase_if(links,
                [&](const std::string& name) { return H5Iget_type(open(group, name).id()) != H5I_DATASET; });
  return links;
}

Extent extent_of(const Handle& dataset) {
  const haddr_t offset = H5Dget_offset(dataset.id());
  if (offset == HADDR_UNDEF) fail();
  return {static_cast<std::int64_t>(offset), static_cast<std::int64_t>(H5Dget_storage_size(dataset.id()))};
}

Series::Series(const Handle& parent, const std::string& name, const Shape& row, hid_t type) : shape_{0} {
  shape_.insert(shape_.end(), row.begin(), row.end());
  Shape limit = shape_;
  limit.front() = H5S_UNLIMITED;
  // Small rows share a chunk, and large ones are split, since a chunk must stay under 4 GB.
  const hsize_t smallest_chunk = values_per_row() < 16 ? 512 : 1 << 15;
  constexpr hsize_t most_particles_per_chunk = 1 << 22;
  Shape chunk = shape_;
  chunk.front() = std::max<hsize_t>(1, smallest_chunk / values_per_row());
  if (!row.empty()) {
    const hsize_t pieces = (row.front() + most_particles_per_chunk - 1) / most_particles_per_chunk;
    chunk[1] = (row.front() + pieces - 1) / pieces;
  }
  const auto rank = static_cast<int>(shape_.size());
  const Handle properties = creation_properties(H5P_DATASET_CREATE);
  check(H5Pset_chunk(properties.id(), rank, chunk.data()));
  check(H5Pset_fill_time(properties.id(), H5D_FILL_TIME_NEVER));
  const Handle space(H5Screate_simple(rank, shape_.data(), limit.data()));
  dataset_ = Handle(
      H5Dcreate2(parent.id(), name.c_str(), type, space.id(), H5P_DEFAULT, properties.id(), H5P_DEFAULT));
}

Series::Series(Handle dataset) : dataset_(std::move(dataset)), shape_(shape_of(dataset_)) {
  if (shape_.empty()) throw Error("a time series has no time axis");
}

size_t Series::values_per_row() const {
  return std::accumulate(shape_.begin() + 1, shape_.end(), size_t{1}, std::multiplies());
}

void Series::append(hid_t type, const void* values) {
  add_row();
  write_rows(dataset_, {rows() - 1, 1}, type, values);
}

void Series::add_row() {
  ++shape_.front();
  check(H5Dset_extent(dataset_.id(), shape_.data()));
}

void Series::write(hid_t type, const void* values, Run part) {
  const auto [in_file, in_memory] = select_block(dataset_, {{rows() - 1, 1}, part});
  check(H5Dwrite(dataset_.id(), type, in_memory.id(), in_file.id(), H5P_DEFAULT, values));
}

std::vector<Extent> Series::new_chunks() const {
  Shape chunk(shape_.size());
  check(H5Pget_chunk(Handle(H5Dget_create_plist(dataset_.id())).id(), static_cast<int>(chunk.size()),
                     chunk.data()));
  std::vector<Extent> extents;
  Shape corner(shape_.size());
  corner[0] = rows() - 1;
  for (; corner[0] % chunk[0] == 0 && corner.at(1) < shape_[1]; corner[1] += chunk[1]) {
    unsigned filters = 0;
    haddr_t offset = 0;
    hsize_t bytes = 0;
    check(H5Dget_chunk_info_by_coord(dataset_.id(), corner.data(), &filters, &offset, &bytes));
    extents.push_back({static_cast<std::int64_t>(offset), static_cast<std::int64_t>(bytes)});
  }
  return extents;
}

void Series::read(hsize_t row, hid_t type, void* values, std::optional<Run> part) const {
  if (part && part->count == 0) return;
  const auto [in_file, in_memory] =
      part ? select_block(dataset_, {{row, 1}, *part}) : select_block(dataset_, {{row, 1}});
  check(H5Dread(dataset_.id(), type, in_memory.id(), in_file.id(), H5P_DEFAULT, values));
}

}  // namespace mote::h5
