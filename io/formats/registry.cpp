// The file formats. Each line calls a function in its format's folder.
#include "io/formats/common/file_format.hpp"

namespace mote {

#define MOTE_FORMAT(add)  \
  void add(FileFormats&); \
  add(formats)

static FileFormats register_formats() {
  FileFormats formats;
  MOTE_FORMAT(add_csv_format);
  MOTE_FORMAT(add_lammps_data_format);
  MOTE_FORMAT(add_xyz_format);
  MOTE_FORMAT(add_lammps_dump_format);
  MOTE_FORMAT(add_gro_format);
  MOTE_FORMAT(add_h5md_format);
  MOTE_FORMAT(add_gadget_format);
  MOTE_FORMAT(add_checkpoint_format);
  return formats;
}

const FileFormats& file_formats() {
  static const FileFormats formats = register_formats();
  return formats;
}

}  // namespace mote
