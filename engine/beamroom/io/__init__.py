"""Problems, results and snapshots in HDF5."""
