#include "io/remote/listing.hpp"

#include <cpl_http.h>

#include "io/remote/remote_files.hpp"

namespace rasterproc {
namespace {

std::vector<std::string> fresh_entries(const std::string& url) {
  VSICurlPartialClearCache(url.c_str());
  return StringList(VSIReadDir(url.c_str())).strings();
}

/// One attempt at a web server's index page. GDAL says nothing if that fails or is cut short. So we
/// fetch the page too, for its status, and believe only listings that agree.
bool try_index_page(const std::string& url, std::vector<std::string>& names, Reply& reply) {
  names = fresh_entries(url);
  if (constexpr std::string_view prefix = "/vsicurl/"; url.starts_with("/vsicurl/http")) {
    const std::string page = url.substr(prefix.size()) + (url.ends_with('/') ? "" : "/");
    const std::unique_ptr<CPLHTTPResult, decltype(&CPLHTTPDestroyResult)> result(
        CPLHTTPFetch(page.c_str(), nullptr), CPLHTTPDestroyResult);
    if (!result || result->nStatus != 0) reply.note_failure();
    if (reply.is_error()) return false;
  }
  if (names == fresh_entries(url) && (!names.empty() || fresh_entries(url).empty())) return true;
  reply.note_failure();
  return false;
}

}  // namespace

std::optional<std::vector<std::string>> try_bucket_listing(const std::string& url, int most_files,
                                                           Reply& reply) {
  const std::unique_ptr<VSIDIR, decltype(&VSICloseDir)> folder(VSIOpenDir(url.c_str(), 0, nullptr),
                                                               VSICloseDir);
  std::vector<std::string> names;
  while (folder) {
    reply.forget_messages();  // only the call that ends a listing can have lost a page
    if (most_files > 0 && std::ssize(names) > most_files) break;
    const VSIDIREntry* entry = VSIGetNextDirEntry(folder.get());
    if (entry == nullptr) break;
    names.emplace_back(entry->pszName);
  }
  return reply.has_lost_page() ? std::nullopt : std::optional(names);
}

std::vector<std::string> list_remote_folder(const Location& folder) {
  JobContext silent;
  const auto files = std::make_shared<RemoteFiles>(silent, true);
  std::string url = folder.as_virtual_file().text();
  std::vector<std::string> names;
  if (Location(url).network_prefix() != 0U) {  // a folder in an archive
    files->run([&] { names = fresh_entries(files->guarded(url)); });
    return names;
  }
  while (url.ends_with('/') && url.find('/', 1) < url.size() - 1) url.pop_back();
  const bool exists = files->request(url, [&](Reply& reply) {
    if (!folder.is_in_object_storage()) return try_index_page(url, names, reply);
    const auto listed = try_bucket_listing(url, 0, reply);
    if (listed) names = *listed;
    return listed.has_value();
  });
  return exists ? names : std::vector<std::string>();
}

std::optional<bool> is_remote_folder(const Location& path) {
  VSIStatBufL status{};
  const auto is_found = [&](const std::string& name) {
    return VSIStatExL(name.c_str(), &status, VSI_STAT_EXISTS_FLAG | VSI_STAT_NATURE_FLAG) == 0;
  };
  // A listing has usually left the answer in GDAL's cache, which a guarded name would discard.
  bool exists = is_found(path.text());
  if (!exists) {
    JobContext silent;
    const auto files = std::make_shared<RemoteFiles>(silent, true);
    files->run([&] { exists = is_found(files->guarded(path.text())); });
  }
  return exists ? std::optional<bool>(VSI_ISDIR(status.st_mode)) : std::nullopt;
}

}  // namespace rasterproc
