// Outputs in object storage, such as /vsis3/bucket/key. A failure is an output error.
#pragma once

#include <filesystem>
#include <string>

namespace rasterproc {

bool is_in_object_storage(const std::string& name);

/// Throws if the server knows no such bucket, which an upload would learn only after the work.
void check_bucket_exists(const std::string& name);

/// Asks the server anew. Throws if it gives no clear answer.
bool object_exists(const std::string& name);

/// Copies a file to an object, which the server replaces only once all of it has come.
void upload(const std::filesystem::path& file, const std::string& name);

/// Does nothing if there is no such object.
void remove_object(const std::string& name);

}  // namespace rasterproc
