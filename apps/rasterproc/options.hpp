#pragma once

#include <array>
#include <string>
#include <string_view>

#include "rasterproc/kernel.hpp"

namespace rasterproc::cli {

/// An option of rasterproc itself. This one table gives the parser and the help.
struct Option {
  enum class Group { step, input, output, resources, information };
  enum class Takes { nothing, one, many };

  Group group;
  std::string_view name;
  Takes takes;
  std::string_view value;
  std::string_view help;
};

// clang-format off
inline constexpr std::array options = [] {
  using enum Option::Group;
  using enum Option::Takes;
  return std::to_array<Option>({
    {step, "kernel", one, "K", "A built-in's name, or a .cl file"},
    {step, "calc", one, "EXPRESSION", "Arithmetic on the inputs A, B, ..., as in '(A-B)/(A+B)'"},
    {step, "param", many, "NAME=VALUE", "A parameter of the kernel; --NAME VALUE does the same"},
    {step, "outputs", one, "A,B", "The kernel's outputs to write (default: the first)"},
    {step, "edge", one, "RULE", "What lies outside the raster: nodata, clamp or mirror"},
    {step, "halo", one, "N[,M]", "How many cells a kernel without a header reaches"},
    {step, "entry", one, "NAME", "The kernel function, in a file that has several"},

    {input, "band", one, "N[,N...]|all", "The band for each input of the kernel (default: 1)"},
    {input, "src-nodata", one, "V[,V...]", "The value that is missing, instead of the declared one"},
    {input, "oo", many, "KEY=VALUE", "An open option of GDAL"},
    {input, "window", one, "X,Y,W,H", "Compute only these cells"},

    {output, "to", one, "FILE", "Write the steps so far; the next starts from the inputs"},
    {output, "of", one, "FORMAT", "A format of GDAL (default: by the extension)"},
    {output, "co", many, "KEY=VALUE", "A creation option of GDAL"},
    {output, "ot", one, "TYPE", "The pixel type, such as Byte, Int16 or Float32"},
    {output, "nodata", one, "V|none", "The value for missing cells; none writes a mask"},
    {output, "compress", nothing, "", "ZSTD level 1, with the predictor that suits the type"},
    {output, "overwrite", nothing, "", "Replace an existing output"},

    {output, "resume", nothing, "", "Go on from where an interrupted job stopped"},
    {output, "preview", one, "FILE.png", "Also make a small picture of the result"},
    {resources, "device", one, "DEVICE", "auto (default), gpu, cpu, an index or part of a name"},
    {resources, "device-memory", one, "SIZE", "A ceiling, such as 64M or 1.5G"},
    {resources, "host-memory", one, "SIZE", "Likewise (default: half of what is available)"},
    {resources, "tile", one, "WxH", "The tile size (default: the fastest that fits)"},
    {resources, "threads", one, "N", "Threads for files and a CPU device (default: all)"},
    {resources, "storage", one, "KIND", "auto (default), image or buffer"},
    {resources, "precision", one, "KIND", "auto (default), single or double"},

    {information, "explain", nothing, "", "Print the plan and its memory bill; compute nothing"},
    {information, "report", one, "FILE.json", "Write the plan, and what happened"},
    {information, "check", nothing, "", "Fail if the kernel reads past its halo (slower)"},
    {information, "list-kernels", nothing, "", "List the built-in kernels"},
    {information, "list-devices", nothing, "", "List the OpenCL devices"},
    {information, "json", nothing, "", "Give either list as JSON"},
    {information, "quiet", nothing, "", "Print only warnings and errors"},
    {information, "help", nothing, "", "Print this; after --kernel K, describe K"},
    {information, "version", nothing, "", "Print the version"},
  });
}();
// clang-format on

/// The flag for a kernel's parameter, without its dashes. Empty if the name is one of rasterproc's
/// own, so that only --param sets it.
std::string flag_for(const Parameter& parameter);

}  // namespace rasterproc::cli
