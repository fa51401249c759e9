// A thin layer over HDF5's C interface: handles that close themselves, and errors as exceptions.
// HDF5 is not thread-safe, so only one thread at a time may be in here.
#pragma once

#include <hdf5.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "io/folder/rollback.hpp"
#include "kernels/core/work_share.hpp"

namespace mote::h5 {

/// Holds HDF5's reason. Callers add the file, and decide whether it is the input's fault.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs `work`, which writes to `path`, and turns an Error into a RunError that names the file.
void writing(const std::filesystem::path& path, const std::function<void()>& work);

using Shape = std::vector<hsize_t>;

/// A run of indices along one axis.
struct Run {
  hsize_t first, count;

  static Run of(WorkShare share, hsize_t length) {
    const hsize_t first = length * share.rank / share.ranks;
    return {first, length * (share.rank + 1) / share.ranks - first};
  }
};

class Handle {
 public:
  Handle() = default;
  /// Throws if `id` reports a failure.
  explicit Handle(hid_t id);
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle();

  hid_t id() const { return id_; }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

void check(herr_t status);

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::is_same_v<T, std::int32_t>) return H5T_NATIVE_INT32;
  if constexpr (std::is_same_v<T, char>) return H5T_NATIVE_UCHAR;
  return H5I_INVALID_HID;
}

/// A file with a preamble, such as a checkpoint, does not start with HDF5's signature.
bool starts_as_hdf5(const std::filesystem::path& path);

enum class Access { read, write };

/// HDF5 leaves the first `preamble_bytes` (zero, or a power of two from 512) to the caller.
Handle create_file(const std::filesystem::path& path, hsize_t preamble_bytes = 0);
Handle open_file(const std::filesystem::path& path, Access access = Access::read);
void flush(const Handle& file);

/// Paths may have several levels; missing groups are made.
Handle create_group(const Handle& parent, const std::string& path);
Handle open(const Handle& parent, const std::string& path);
bool exists(const Handle& parent, const std::string& path);
void link(const Handle& target, const Handle& parent, const std::string& name);

/// Text is variable-length UTF-8, which is what h5py and MDAnalysis read as str.
void set_attribute(const Handle& object, const std::string& name, const std::string& text);
void set_attribute(const Handle& object, const std::string& name, const Shape& shape, hid_t type,
                   const void* values);
/// Some readers know only fixed-length text.
void set_fixed_text_attribute(const Handle& object, const std::string& name, const std::string& text);
void set_fixed_text_attribute(const Handle& object, const std::string& name,
                              const std::vector<std::string>& texts);
bool has_attribute(const Handle& object, const std::string& name);
bool is_text_attribute(const Handle& object, const std::string& name);
std::string text_attribute(const Handle& object, const std::string& name);
std::vector<double> real_attribute(const Handle& object, const std::string& name);
/// These two throw unless the attribute has `count` values.
std::vector<double> real_attribute(const Handle& object, const std::string& name, size_t count);
std::vector<std::string> texts_attribute(const Handle& object, const std::string& name, size_t count);

/// `type` is that of the values in memory, and in the file too unless `stored_type` is given.
Handle write_dataset(const Handle& parent, const std::string& name, const Shape& shape, hid_t type,
                     const void* values, std::optional<hid_t> stored_type = std::nullopt);
void write_dataset(const Handle& parent, const std::string& name, const std::string& text);
void write_dataset(const Handle& parent, const std::string& name, const std::vector<std::string>& texts);

template <class T>
Handle write_dataset(const Handle& parent, const std::string& name, const std::vector<T>& values) {
  return write_dataset(parent, name, {values.size()}, native_type<T>(), values.data());
}

/// These three handle a dataset some rows at a time.
Handle create_dataset(const Handle& parent, const std::string& name, const Shape& shape, hid_t type);
void write_rows(const Handle& dataset, Run rows, hid_t type, const void* values);
void read_rows(const Handle& dataset, Run rows, hid_t type, void* values);

Shape shape_of(const Handle& dataset);
/// Throws if the dataset claims more values than its file could hold, before anything is allocated for them.
size_t checked_size(const Handle& dataset);

template <class T>
std::vector<T> read_dataset(const Handle& dataset) {
  std::vector<T> values(checked_size(dataset));
  check(H5Dread(dataset.id(), native_type<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}
/// Reads only one rank's part of the rows.
template <class T>
std::vector<T> read_dataset(const Handle& dataset, WorkShare share) {
  const size_t size = checked_size(dataset);
  const Shape shape = shape_of(dataset);
  if (shape.empty() || size == 0) return read_dataset<T>(dataset);
  const Run rows = Run::of(share, shape.front());
  std::vector<T> values(size / shape.front() * rows.count);
  read_rows(dataset, rows, native_type<T>(), values.data());
  return values;
}
std::vector<std::string> read_texts(const Handle& dataset);

/// Returns the names of a dataset's values, if its type is an enumeration.
std::map<std::int64_t, std::string> enumerated_names(const Handle& dataset);

/// Returns the names of a group's direct members.
std::vector<std::string> list_members(const Handle& group);
/// Returns the path of every dataset below a group.
std::vector<std::string> list_datasets(const Handle& group);

/// Returns where a contiguous dataset lies in the file.
Extent extent_of(const Handle& dataset);

/// A dataset that grows by one row at a time along its first axis.
class Series {
 public:
  Series() = default;
  Series(const Handle& parent, const std::string& name, const Shape& row, hid_t type);
  explicit Series(Handle dataset);

  const Handle& dataset() const { return dataset_; }
  hsize_t rows() const { return shape_.front(); }
  size_t values_per_row() const;

  /// `type` is that of the values in memory.
  void append(hid_t type, const void* values);
  /// A large row is added first, and then written in parts along its own first axis.
  void add_row();
  void write(hid_t type, const void* values, Run part);
  void read(hsize_t row, hid_t type, void* values, std::optional<Run> part = std::nullopt) const;
  /// Returns any chunks that the last row began. They are unfiltered, and never move.
  std::vector<Extent> new_chunks() const;

 private:
  Handle dataset_;
  Shape shape_;
};

}  // namespace mote::h5
