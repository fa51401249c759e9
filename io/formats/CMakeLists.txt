target_sources(mote_io PRIVATE
  csv_fields.cpp
  csv_table.cpp
  formats.cpp
  h5md_reader.cpp
  h5md_writer.cpp
  hdf5.cpp
  lammps_data_reader.cpp
  lammps_data_writer.cpp
  live_frame.cpp
  time_series.cpp)
