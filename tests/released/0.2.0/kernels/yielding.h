//! rasterproc 1
//! param   offset int = 1 "Yields to a let"
//! default factor float = 2
//! default steps int = 3
//! halo    1
