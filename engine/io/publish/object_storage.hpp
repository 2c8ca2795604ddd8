// Outputs in object storage, such as /vsis3/bucket/key. A failure is an output error.
#pragma once

#include "core/job_context.hpp"
#include "core/location.hpp"

namespace rasterproc {

/// Throws if the server knows no such bucket, which an upload would learn only after the work.
void check_bucket_exists(const Location& name);

/// Asks the server anew, and throws if it gives no clear answer. If the keys may not look, the
/// object is taken to exist, which throws unless `overwrites`.
bool object_may_exist(const Location& name, bool overwrites);

/// Copies a file to an object, which the server replaces only once all of it has come, and then
/// checks that it has.
void upload(const Location& file, const Location& name, JobContext& context);

/// Does nothing if there is no such object, or the keys may not look for it.
void remove_object(const Location& name);

}  // namespace rasterproc
