#pragma once

// A virtual file system of GDAL that hands each request to a RemoteFiles.

#include <memory>
#include <string>

namespace rasterproc {

class RemoteFiles;

/// Returns a new prefix. Put before a name such as /vsis3/bucket/key, it routes that through
/// `files` for as long as those live. GDAL's caches of archives and of a mosaic's parts go by name,
/// so they hold nothing for it yet.
std::string mount(const std::weak_ptr<RemoteFiles>& files);

}  // namespace rasterproc
