// The file formats. Each line calls a function in its format's folder.
#include "io/formats/common/file_format.hpp"
#include "io/formats/topology/topology_format.hpp"

namespace mote {

#define MOTE_FORMAT(add)        \
  void add(decltype(formats)&); \
  add(formats)

static FileFormats register_formats() {
  FileFormats formats;
  MOTE_FORMAT(add_csv_format);
  MOTE_FORMAT(add_lammps_data_format);
  MOTE_FORMAT(add_xyz_format);
  MOTE_FORMAT(add_lammps_dump_format);
  MOTE_FORMAT(add_gro_format);
  MOTE_FORMAT(add_pdb_format);
  MOTE_FORMAT(add_amber_restart_format);
  MOTE_FORMAT(add_charmm_crd_format);
  MOTE_FORMAT(add_openmm_state_format);
  MOTE_FORMAT(add_xtc_format);
  MOTE_FORMAT(add_dcd_format);
  MOTE_FORMAT(add_netcdf_format);
  MOTE_FORMAT(add_h5md_format);

  MOTE_FORMAT(add_gadget_format);
  MOTE_FORMAT(add_checkpoint_format);
  return formats;
}

const FileFormats& file_formats() {
  static const FileFormats formats = register_formats();
  return formats;
}

static TopologyFormats register_topology_formats() {
  TopologyFormats formats;
  MOTE_FORMAT(add_prmtop_format);
  MOTE_FORMAT(add_top_format);
  MOTE_FORMAT(add_psf_format);
  MOTE_FORMAT(add_openmm_system_format);
  MOTE_FORMAT(add_checkpoint_topology_format);
  return formats;
}

const TopologyFormats& topology_formats() {
  static const TopologyFormats formats = register_topology_formats();
  return formats;
}

}  // namespace mote
