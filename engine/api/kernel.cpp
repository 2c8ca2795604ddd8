#include "rasterproc/kernel.hpp"

#include "core/fail.hpp"
#include "core/location.hpp"
#include "core/text.hpp"
#include "kernel/kernel_file.hpp"
#include "kernel/source/embedded.hpp"
#include "options/spelling.hpp"

namespace rasterproc {

Kernel Kernel::find(const std::string& name, const std::string& entry) {
  const bool has_folder = !Location(name).parent_path().empty();
  const bool has_extension = name.ends_with(".cl");
  std::error_code unknown;
  const bool exists = std::filesystem::exists(Location(name), unknown);
  if ((has_folder || has_extension) && exists) return from_file(Location(name).path(), entry);

  const std::string stem = name.substr(0, name.size() - (has_extension ? 3 : 0));
  if (auto built_in = respelling_errors([&] { return parse_built_in(stem, entry); }))
    return Kernel(std::move(*built_in));
  if (has_folder) fail(ErrorKind::usage, "there is no kernel file {}", name);
  if (const Location file = exists ? "./" + name : name + ".cl";
      std::filesystem::is_regular_file(file, unknown)) {
    fail(ErrorKind::usage, "there is no built-in kernel '{}'; for the file, write {}", name, file);
  }
  fail(ErrorKind::usage, "there is no {}built-in kernel '{}'; {}", has_extension ? "file or " : "",
       name, suggestion(stem, names_of(built_in_kernels())));
}

Kernel Kernel::from_file(const std::filesystem::path& path, const std::string& entry) {
  return Kernel(respelling_errors([&] { return load_kernel_file(path, entry); }));
}

Kernel Kernel::from_source(const std::string& source, const std::string& name,
                           const std::string& entry) {
  return Kernel(
      respelling_errors([&] { return parse_kernel_file(source, name, std::nullopt, entry); }));
}

Kernel Kernel::from_expression(const std::string& expression) {
  return Kernel(respelling_errors([&] { return parse_expression(expression); }));
}

std::vector<Kernel> Kernel::built_ins() {
  std::vector<Kernel> kernels;
  for (const EmbeddedFile& file : built_in_kernels()) {
    kernels.push_back(from_source(std::string(file.text), std::string(file.name)));
  }
  return kernels;
}

}  // namespace rasterproc
