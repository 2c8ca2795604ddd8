#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/system.hpp"

namespace rasterproc {

/// Lists the files that a job reads. It is asked only if an output would replace something, since a
/// mosaic may have thousands.
using ListInputs = std::function<std::vector<std::string>()>;

/// Keeps an output out of sight until it is whole.
///
/// The files are made in a locked folder beside the output, under their final names, because many
/// formats derive the names of side-cars from that. The folder goes when this does; one that a
/// killed job left behind is taken over.
class StagedOutput {
 public:
  /// Throws if the output may not be written, or its folder cannot be written to.
  StagedOutput(std::filesystem::path output, bool overwrite, ListInputs list_inputs);
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  ~StagedOutput();

  /// Where to make the output. Whatever appears beside it is published with it.
  [[nodiscard]] std::filesystem::path file() const;
  /// A place for a file that is not published.
  [[nodiscard]] std::filesystem::path scratch(std::string_view name) const {
    return folder_ / name;
  }

  /// Moves the files into place, the output itself last.
  void publish();

 private:
  [[nodiscard]] bool is_input(const std::filesystem::path& path) const;
  /// Whether something is there, which may be replaced; throws if it may not.
  [[nodiscard]] bool check_replaceable(const std::filesystem::path& path) const;
  void check(std::error_code error) const;

  std::filesystem::path output_;
  bool overwrite_;
  ListInputs list_inputs_;
  std::filesystem::path folder_;
  std::optional<os::FolderLock> lock_;
};

}  // namespace rasterproc
