// Outputs in object storage, such as /vsis3/bucket/key. A failure is an output error.
#pragma once

#include "core/location.hpp"

namespace rasterproc {

/// Throws if the server knows no such bucket, which an upload would learn only after the work.
void check_bucket_exists(const Location& name);

/// Asks the server anew. Throws if it gives no clear answer.
bool object_exists(const Location& name);

/// Copies a file to an object, which the server replaces only once all of it has come.
void upload(const Location& file, const Location& name);

/// Does nothing if there is no such object.
void remove_object(const Location& name);

}  // namespace rasterproc
