#include "kernel/kernel_file.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "kernel/header/parameters.hpp"
#include "kernel/plain_form.hpp"
#include "kernel/source/embedded.hpp"
#include "kernel/source/preprocessor.hpp"

namespace rasterproc {
namespace {

/// Whether the code has `name(arguments)`.
bool has_function(Tokens code, std::string_view name, std::string_view arguments) {
  const std::array<std::string_view, 4> opening{name, "(", arguments, ")"};
  return std::search(code.begin(), code.end(), opening.begin(), opening.end()) != code.end();
}

bool has_pixel_function(Tokens code, std::string_view name) {
  return has_function(code, name, "PIXEL") || has_function(code, name, "PIXELS");
}

/// Throws if `functions` use one of `names`, which would compile but give wrong cells.
void refuse_uses(const KernelFile& file, const std::vector<std::string>& functions,
                 const std::vector<std::string_view>& names, std::string_view why) {
  if (const std::optional<Token> use = find_use(names, functions, file.code, file.live))
    fail(ErrorKind::kernel, "{}: '{}' {}", file.source.locate(use->offset), use->text, why);
}

void check_functions(const KernelFile& file) {
  std::vector<std::string> functions;
  for (const Header::Pass& pass : file.header->passes) {
    const std::string& name = functions.emplace_back("make_" + pass.name);
    if (pass.block ? has_function(file.code, name, "BLOCK") : has_pixel_function(file.code, name))
      continue;
    fail(ErrorKind::kernel, "{}: the pass needs a function '{} {}({})'", pass.halo[0].place,
         pass.block ? "void" : "real", name, pass.block ? "BLOCK" : "PIXEL");
  }
  if (!file.header->tables.empty() && !has_function(file.code, "setup", "SETUP")) {
    fail(ErrorKind::kernel, "{}: a table needs a function 'void setup(SETUP)' to fill it",
         file.header->tables[0].entries.place);
  }
  refuse_uses(file, functions, {"set_output"}, "is for pixel(); a pass has set_layer");
  functions.insert(functions.end(), {"setup", "pixel"});
  refuse_uses(file, functions,
              {"get_global_id", "get_global_size", "get_global_offset", "get_local_id",
               "get_local_size", "get_group_id", "get_num_groups"},
              "depends on the tile; in the pixel form, use position and raster_size");
}

void check_plain_form(const KernelFile& file) {
  if (file.header && (!file.header->passes.empty() || !file.header->tables.empty() ||
                      !file.header->measures.empty()))
    fail(ErrorKind::kernel, "{}: measures, passes and tables are for the pixel form",
         file.plain->place);
  const auto is_for_pixels = [](const Parameter& parameter) {
    return parameter.type > ParameterType::matrix;
  };
  if (file.header &&
      (!file.header->levels.empty() || file.header->knows_place_if || file.header->takes_any_grid))
    fail(ErrorKind::kernel, "{}: 'levels', 'place' and 'any_grid' are for the pixel form",
         file.plain->place);
  if (file.takes_stack() || file.info.is_picture || (file.header && !file.header->uses.empty()) ||
      std::ranges::any_of(file.info.parameters, is_for_pixels)) {
    fail(ErrorKind::kernel,
         "{}: stacks, pictures, other kernels, intervals, ramps, classes, dates, lengths and lists "
         "are for the pixel form",
         file.plain->place);
  }
  refuse_uses(file, {file.plain->entry},
              {"read_imagei", "read_imageui", "write_imagei", "write_imageui"},
              "is for images of integers, and these hold floats whatever the raster's type; use "
              "read_imagef and write_imagef");
}

void check_pixel_form(const KernelFile& file, const std::string& entry) {
  const std::string& name = file.info.name;
  if (!has_pixel_function(file.code, "pixel")) {
    fail(ErrorKind::kernel, "{}:1: the file has neither 'real pixel(PIXEL)' nor a kernel function",
         name);
  }
  if (!file.header) {
    fail(ErrorKind::kernel,
         "{}:1: 'real pixel(PIXEL)' needs a header that begins '//! rasterproc 1'", name);
  }
  if (file.info.inputs.empty() || file.info.outputs.empty()) {
    fail(ErrorKind::kernel, "{}:1: the header has no '{}' line", name,
         file.info.inputs.empty() ? "input" : "output");
  }
  for (const Parameter& parameter : file.info.parameters) {
    if (is_text(parameter.type))
      fail(ErrorKind::kernel, "{}: '{}' is of the type {}, which OpenCL cannot be given", name,
           parameter.name, to_string(parameter.type));
  }
  if (!entry.empty()) {
    fail(ErrorKind::usage, "`--entry` is for plain kernels, and {} is in the pixel form", name);
  }
}

void check_is_built_in(const KernelFile& file) {
  if (file.is_built_in()) return;
  if (file.ends_chain() || file.info.may_give_features)
    fail(ErrorKind::kernel,
         "{}: 'ends_with' is for built-in kernels, which can follow this one in a chain",
         file.info.name);
  fail(ErrorKind::kernel,
       "{}: 'whole_raster' is for the built-in operations, which a kernel can 'use'",
       file.info.name);
}

KernelUses uses_of(const KernelFile& file) {
  const auto has = [&](auto... names) { return (mentions(file.source.tokens(), names) || ...); };
  const auto has_bounds = [](const Parameter& parameter) {
    return parameter.type == ParameterType::ramp || parameter.type == ParameterType::classes;
  };
  return {.cell_size = has("cell_size"),
          .ground =
              has("cell_size", "grid_right", "grid_down", "metres_per_unit") ||
              file.info.gives_rows() ||
              std::ranges::count(file.info.parameters, ParameterType::length, &Parameter::type) > 0,
          .north = has("grid_right", "grid_down") && !(file.header && file.header->is_isotropic),
          .position = has("position") || (file.header && (file.header->knows_place_if ||
                                                          !file.header->levels.empty())),
          .globe = has("latitude", "longitude", "true_north"),
          .input_types = std::ranges::any_of(file.info.parameters, has_bounds),
          .vectors = has("PIXELS"),
          .local_memory =
              file.plain && (mentions(file.code, "local") || mentions(file.code, "__local"))};
}

/// Checks a use against what the used kernel declares.
void check_use(const Header::Use& use, const KernelFile& used) {
  const KernelInfo& info = used.info;
  if (!used.header) fail(ErrorKind::kernel, "{} has no header, so its halo is unknown", info.name);
  if (used.ends_chain())
    fail(ErrorKind::kernel, "{} ends a chain, so no kernel can use it", info.name);
  if (use.inputs.size() != info.inputs.size())
    fail(ErrorKind::kernel, "{} takes {}, not {}", info.name, counted(info.inputs.size(), "input"),
         use.inputs.size());
  if (use.outputs.size() > info.outputs.size())
    fail(ErrorKind::kernel, "{} has only {}", info.name, counted(info.outputs.size(), "output"));
}

Kernel load_used(const Header::Use& use, const std::optional<Location>& folder, int depth) {
  constexpr int most_depth = 8;
  if (depth == most_depth)
    fail(ErrorKind::kernel, "kernels use each other in a circle, or more than {} deep", most_depth);
  const Location path = (folder.value_or("") / use.kernel).lexically_normal();
  std::optional<KernelFile> used =
      use.is_file ? load_kernel_file(path, {}, depth + 1) : parse_built_in(use.kernel);
  if (!used) {
    fail(ErrorKind::kernel,
         "there is no built-in kernel '{}'; put a file's name in double quotes, or {}", use.kernel,
         suggestion(use.kernel, names_of(built_in_kernels())));
  }
  check_use(use, *used);
  return kernel_of(std::move(*used));
}

}  // namespace

Kernel::Kernel(KernelFile file) : file_(std::make_shared<const KernelFile>(std::move(file))) {}

const KernelInfo& Kernel::info() const& { return file_->info; }

bool KernelFile::takes_stack() const {
  return std::ranges::any_of(info.inputs, &KernelInput::is_stack);
}

std::optional<KernelFile> parse_built_in(const std::string& name, const std::string& entry) {
  const auto found = std::ranges::find(built_in_kernels(), name, &EmbeddedFile::name);
  if (found == built_in_kernels().end()) return std::nullopt;
  return parse_kernel_file(found->text, name, std::nullopt, entry);
}

KernelFile load_kernel_file(const Location& path, const std::string& entry, int depth) {
  return parse_kernel_file(read_kernel_text(path), path.text(), path.parent_path(), entry, depth);
}

KernelFile parse_expression(const std::string& text, const CalcOptions& options) {
  Calculation calculation = translate_calc(text, options);
  KernelFile file = parse_kernel_file(calculation.source, std::string(KernelFile::expression_name),
                                      std::nullopt, {});
  file.info.about = text;
  for (std::size_t i = 0; i < calculation.names.size(); ++i)
    file.info.inputs[calculation.letters + i].name = calculation.names[i].text;
  file.uses.input_types = true;
  file.uses.cell_size = file.uses.north = false;  // a cell's area takes no input for heights
  for (const Calculation::Measure& measure : calculation.measures) {
    if (measure.input) continue;
    file.arguments.push_back(kernel_of(
        parse_expression(text, {options.is_nodata, options.own_names, measure.argument})));
  }
  file.calculation = std::move(calculation);
  return file;
}

KernelFile copying_kernel(std::size_t inputs) {
  std::vector<std::string> letters;
  while (letters.size() < inputs) letters.push_back({static_cast<char>('A' + letters.size())});
  KernelFile file = parse_expression(inputs == 1 ? letters[0] : "[" + join(letters) + "]");
  file.is_copy = true;
  return file;
}

KernelFile giving_features(const std::string& name) {
  KernelFile file = parse_built_in(name).value();
  file.info.result = KernelResult::features;
  file.uses = uses_of(file);
  return file;
}

bool KernelFile::is_vectorised(std::string_view function) const {
  return has_function(code, function, "PIXELS");
}

bool KernelFile::is_built_in() const {
  const auto found = std::ranges::find(built_in_kernels(), info.name, &EmbeddedFile::name);
  return found != built_in_kernels().end() && !source.files()[0].is_on_disk &&
         found->text == source.files()[0].text;
}

KernelFile parse_kernel_file(std::string_view text, const std::string& name,
                             const std::optional<Location>& folder, const std::string& entry,
                             int depth) {
  KernelFile file{{}, SourceText(normalized(text, name), name, folder), {}, {}, {}, {}};
  file.header = parse_header(file.source.files());
  if (file.header) file.info = file.header->info;
  file.info.name = name;

  std::vector<std::string> given =
      file.header ? names_of(file.header->lets) : std::vector<std::string>();
  for (const Parameter& parameter : file.info.parameters) given.push_back(parameter.name);
  for (const KernelInput& input : file.info.inputs) {
    if (input.is_stack) given.push_back(layers_name(input));
  }
  file.live = without_dead_branches(file.source.tokens(), given);
  file.code = code_without_aliases(file.live);
  if (file.info.is_operation || file.ends_chain() || file.info.may_give_features) {
    check_is_built_in(file);
  } else if (!has_pixel_function(file.code, "pixel") &&
             (file.plain = find_signature(file.source, file.code, entry))) {
    match_signature(file);
    check_plain_form(file);
  } else {
    check_pixel_form(file, entry);
    check_functions(file);
  }
  file.uses = uses_of(file);
  if (!file.header) return file;
  for (const Header::Use& use : file.header->uses)
    file.used.push_back(with_error_prefix(ErrorKind::kernel, use.place,
                                          [&] { return load_used(use, folder, depth); }));
  return file;
}

}  // namespace rasterproc
