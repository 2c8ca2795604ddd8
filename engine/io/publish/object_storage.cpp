#include "io/publish/object_storage.hpp"

#include <cpl_vsi_error.h>

#include <algorithm>
#include <array>

#include "core/bytes.hpp"
#include "io/remote/remote_files.hpp"
#include "os/files.hpp"

namespace rasterproc {

void check_bucket_exists(const Location& name) {
  const std::string& text = name.text();
  const std::string bucket = text.substr(0, text.find('/', text.find('/', 1) + 1));
  if (bucket == text)
    fail(ErrorKind::usage, "the output '{}' is a bucket, and not a file in one", name);
  const ReadSettings timeouts_and_retries;
  const Reply reply;
  VSICurlPartialClearCache(bucket.c_str());
  if (VSIStatBufL status{}; VSIStatL(bucket.c_str(), &status) != 0 && reply.is_not_found())
    fail(ErrorKind::output, "cannot write {}: there is no bucket {}", name, bucket);
}

bool object_exists(const Location& name) {
  start_gdal();
  JobContext silent;
  return with_error_prefix(ErrorKind::output, "cannot write " + name.text(), [&] {
    const std::optional<VSIStatBufL> status =
        RemoteFiles(silent, false).stat(name.text(), VSI_STAT_EXISTS_FLAG | VSI_STAT_NATURE_FLAG);
    return status && !VSI_ISDIR(status->st_mode);
  });
}

// To close an upload completes it, whatever has been written. So nothing here stops halfway: the
// file is mapped, and after a failed request GDAL itself abandons the upload.
void upload(const Location& file, const Location& name) {
  const os::MappedFile source(file);
  std::span<const std::byte> rest = source.bytes();
  if (std::error_code unknown; rest.size() != std::filesystem::file_size(file, unknown))
    fail(ErrorKind::output, "cannot write {}: {} cannot be read", name, file);

  // An upload may have 10,000 parts, and S3 wants each to have 5 MiB or more.
  const std::string part_mib =
      std::to_string(std::max<std::uint64_t>(16, rest.size() / mib / 9000 + 1));
  const CPLConfigOptionSetter part_size("VSIS3_CHUNK_SIZE", part_mib.c_str(), true);
  const ReadSettings timeouts_and_retries;
  const GdalMessages messages;
  // Azure shows a blob of its other type while that grows.
  constexpr std::array<const char*, 2> whole_blob{"BLOB_TYPE=BLOCK", nullptr};
  VSIErrorReset();
  VSILFILE* object = VSIFOpenEx2L(name.c_str(), "wb", TRUE,
                                  name.text().starts_with("/vsiaz/") ? whole_blob.data() : nullptr);
  bool is_written = object != nullptr;
  while (is_written && !rest.empty()) {
    const std::size_t bytes = std::min<std::size_t>(rest.size(), 4 * mib);
    is_written = VSIFWriteL(rest.data(), 1, bytes, object) == bytes;
    rest = rest.subspan(bytes);
    source.release_pages();
  }
  if (object != nullptr && VSIFCloseL(object) != 0) is_written = false;
  VSICurlPartialClearCache(name.c_str());
  if (!is_written && VSIGetLastErrorNo() != VSIE_None)
    CPLError(CE_Failure, CPLE_FileIO, "%s", VSIGetLastErrorMsg());
  if (is_written) return;
  CPLError(CE_Failure, CPLE_FileIO, "check the connection, and that the keys may write there");
  messages.check(false, ErrorKind::output, "write", name.text());
}

void remove_object(const Location& name) {
  const ReadSettings timeouts_and_retries;
  const GdalMessages messages;
  if (object_exists(name))
    messages.check(VSIUnlink(name.c_str()) == 0, ErrorKind::output, "remove", name.text());
}

}  // namespace rasterproc
