target_sources(mote_io PRIVATE
  csv_fields.cpp
  csv_table.cpp
  formats.cpp
  gadget_binary_reader.cpp
  gadget_hdf5_reader.cpp
  gadget_meaning.cpp
  gadget_reader.cpp
  gadget_writer.cpp
  h5md_connectivity.cpp
  h5md_reader.cpp
  h5md_writer.cpp
  hdf5.cpp
  lammps_data_reader.cpp
  lammps_data_writer.cpp
  live_frame.cpp
  snapshot_series.cpp
  time_series.cpp)
