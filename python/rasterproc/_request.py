"""The translation of a call's keywords into the engine's jobs."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from rasterproc import _native
from rasterproc._errors import UsageError
from rasterproc._features import FeatureNames, Features, crs_text, is_features
from rasterproc._kernels import Kernel, Kernels, Step, options_of, text_of
from rasterproc._paths import Source, anchored, names_for_engine

_OF_INPUTS, _OF_OUTPUT, _OF_JOB = map(options_of, ("input", "output", "job"))
_PER_INPUT = [keyword for keyword, *_, is_per_input in _native.options() if is_per_input]
_ALL = {*_OF_INPUTS, *_OF_OUTPUT, *_OF_JOB, "device"}

ONLY_FOR_FILES = {
    "band",
    "open_options",
    "format",
    "creation_options",
    "src_crs",
    "zoom",
    "encoding",
}
ONLY_FOR_FILES |= {"compress", "overwrite", "preview", "resume", "rough_overviews", "stats"}
OF_THE_GRID = {"like", "dst_crs", "resolution", "extent"}

_PATHS = ("like", "cutline", "temp_dir")

Output: TypeAlias = "bytes | list[Any] | _native.Table | None"


def texts_of(name: str, value: Any) -> list[str]:
    if name in ("open_options", "creation_options"):
        if isinstance(value, Mapping):
            return [f"{key}={text_of(each)}" for key, each in value.items()]
        return [value] if isinstance(value, str) else list(value)
    # "byte" is signed to NumPy, but not to GDAL.
    if name == "dtype" and str(value).lower() != "byte":
        with contextlib.suppress(TypeError):
            return [np.dtype(value).name]
    if name in ("src_crs", "dst_crs", "bbox_crs"):
        return [crs_text(value)]
    if name == "zoom":
        return [text_of(value, "-")]
    if name == "tile":
        return [text_of((value, value) if isinstance(value, int | np.integer) else value, "x")]
    if name == "window" and hasattr(value, "col_off"):  # rasterio's
        return [text_of([f"{number:.15g}" for number in value.flatten()])]
    if name == "window" and _is_list(value) and any(map(_is_list, value)):
        raise UsageError("`window` is (x, y, width, height) or a Window, and not two ranges")
    return [text_of(value)]


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range)


@dataclasses.dataclass(frozen=True)
class Request:
    """All of a job but its inputs and its output. Unlike a job, it can go to another process."""

    steps: Sequence[Step]
    options: Mapping[str, Any]
    is_abandoned: Callable[[], bool] | None = None  # polled while the job runs
    later_chains: Sequence[Sequence[Step]] = ()  # each has an output of its own
    measurements: Sequence[str] = ()  # of the whole raster, for a job that computes a part of it
    # The inputs that are burnt, by their place among all inputs. Methods count only the others.
    burnt: Mapping[int, Features] = dataclasses.field(default_factory=dict)
    prefers_features: bool = False  # of a last step that can give those or cells

    @staticmethod
    def of(kernel: Kernels, keywords: Mapping[str, Any], refused: Collection[str] = ()) -> Request:
        """Sorts the keywords into options and, for a lone kernel, parameters, which come first."""
        if isinstance(kernel, Mapping):
            raise UsageError("a dict of several outputs is for `run`, `plan` and `open`")
        if isinstance(kernel, Kernel | str | os.PathLike):
            kernel = kernel if isinstance(kernel, Kernel) else Kernel(kernel)
            names = _ALL - kernel._parameter_types.keys()
            steps = [Step(kernel, **{k: v for k, v in keywords.items() if k not in names})]
            keywords = {name: value for name, value in keywords.items() if name in names}
        else:
            chain = [kernel] if isinstance(kernel, Step) else kernel
            steps = [each if isinstance(each, Step) else Step(each) for each in chain]
        options = {name: value for name, value in keywords.items() if value is not None}
        for name in options:
            if name in refused:
                raise UsageError(f"`{name}` does not apply here; it is for files, with `run`")
            if name not in _ALL:
                raise UsageError(f"`{name}` is not an option; give a parameter to its Step")
            if name == "cutline" and is_features(options[name]):
                options[name] = Features._of(options[name])
            elif name in _PATHS and not isinstance(options[name], str | os.PathLike):
                raise UsageError(f"`{name}` is a path, not a {type(options[name]).__name__}")
        return Request(steps, options)

    @staticmethod
    def of_several(
        chains: Iterable[Kernels], keywords: Mapping[str, Any], refused: Collection[str] = ()
    ) -> Request:
        """All keywords are options, which the chains share."""
        steps = [Request.of(chain, {}).steps for chain in chains]
        if not steps:
            raise UsageError("the dict of outputs is empty")
        return dataclasses.replace(Request.of(steps[0], keywords, refused), later_chains=steps[1:])

    @property
    def chains(self) -> list[Sequence[Step]]:
        return [self.steps, *self.later_chains]

    @property
    def device(self) -> str:
        return str(self.options.get("device", "auto"))

    @property
    def takes_stacks(self) -> bool:
        return any(step._kernel._takes_stack for step in self.steps)

    @property
    def has_layer_axis(self) -> bool:
        """Whether the first axis of an array holds layers that one job takes together."""
        return self.takes_stacks or self.gives_rows or "group" in self.options

    @property
    def changes_grid(self) -> bool:
        return bool(self.options.keys() & OF_THE_GRID)

    @property
    def gives_rows(self) -> bool:
        return self._gives_rows(self.steps)

    def _gives_rows(self, chain: Sequence[Step]) -> bool:
        return any(
            step._kernel._gives_rows or (self.prefers_features and step._kernel._may_give_features)
            for step in chain[-1:]
        )

    def as_features(self) -> Request:
        return dataclasses.replace(self, prefers_features=True)

    def key(self) -> Hashable | None:
        """Equal for requests on arrays that do the same. None if one reads a file."""
        steps = tuple(step._key() for step in self.steps)
        if None in steps or self.options.keys() & {"cutline", "like"} or self.burnt:
            return None
        return (steps, self.prefers_features), *(
            (name, _is_list(value), *texts_of(name, value)) for name, value in self.options.items()
        )

    def naming(self, inputs: Iterable[Any]) -> tuple[Request, list[Any]]:
        """Spreads any mappings among the inputs, and adds the arrays that are parameters.

        Returns a request that has their names and the features, and the other inputs.
        """
        given = [*inputs, *(step._arrays for steps in self.chains for step in steps)]
        pairs = [
            pair
            for each in given
            for pair in (
                each.items()
                if isinstance(each, Mapping) and not is_features(each)
                else [(None, each)]
            )
        ]
        burnt = {i: Features._of(value) for i, (_, value) in enumerate(pairs) if is_features(value)}
        names = [name for name, _ in pairs]
        values = [value for i, (_, value) in enumerate(pairs) if i not in burnt]
        if all(name is None for name in names) and not burnt:
            return self, values
        first, *later = ([step._without_arrays() for step in steps] for steps in self.chains)
        request = dataclasses.replace(self, steps=first, later_chains=later, burnt=burnt)
        if all(name is None for name in names):
            return request, values
        if "name" in self.options:
            raise UsageError("name the inputs with a dict or with `name`, not with both")
        return request.but(name=names), values

    def for_workers(self) -> Request:
        """Returns a copy for a process that may have started in another folder."""
        given = {name: self.options[name] for name in self.options.keys() & _PATHS}
        paths = {name: each for name, each in given.items() if not isinstance(each, Features)}
        return self.but(**{name: anchored(os.fspath(path)) for name, path in paths.items()})

    def knowing(self, *measurements: str) -> Request:
        return dataclasses.replace(self, measurements=(*self.measurements, *measurements))

    def but(self, **options: Any) -> Request:
        """Returns a copy with these options changed. None removes an option."""
        merged = {**self.options, **options}
        return dataclasses.replace(self, options={k: v for k, v in merged.items() if v is not None})

    def input_options(self, index: int, count: int) -> _native.Options:
        """Returns the options of one input of `count`. A list has a value for each input."""
        count += len(self.burnt)
        return self._options_at([i for i in range(count) if i not in self.burnt][index], count)

    def _options_at(self, index: int, count: int) -> _native.Options:
        own = dict(self.options)
        for name in _PER_INPUT:
            if _is_list(values := own.get(name, 0)):
                if len(values) != count:
                    raise UsageError(f"`{name}` has {len(values)} values for {count} inputs")
                own[name] = values[index]
        return _for_engine(own, _OF_INPUTS)

    def has_src_nodata(self, index: int, count: int) -> bool:
        return _OF_INPUTS["src_nodata"] in dict(self.input_options(index, count))

    def job_options(self) -> _native.Options:
        return _for_engine(self.options, _OF_JOB)

    def job(self, inputs: Iterable[_native.Input], *outputs: Output) -> _native.Job:
        """Each chain writes to a path, to an array for each band, to a table, or (None) nowhere."""
        names, options, every = FeatureNames(), dict(self.options), list(inputs)
        count = len(every) + len(self.burnt)
        for place, features in self.burnt.items():
            name = names.name(features, "features").encode()
            every.insert(place, _native.Input.from_path(name, self._options_at(place, count)))
        if isinstance(cutline := options.get("cutline"), Features):
            options["cutline"] = names.name(cutline, "cutline")
        job = _native.Job(every, _for_engine(options, _OF_JOB))
        for steps, to in zip(self.chains, outputs, strict=True):
            job.add_chain(
                [step._for_engine(names) for step in steps],
                _native.Table() if to is None and self._gives_rows(steps) else to,
                _for_engine(options, _OF_OUTPUT),
            )
            options["preview"] = None  # it shows the first output
        names.add_to(job)
        for state in self.measurements:
            job.add_measurement(state)
        return job

    @contextlib.contextmanager
    def job_for_files(
        self, inputs: Sequence[Source | _native.Input], *outputs: str | _native.Table | None
    ) -> Iterator[_native.Job]:
        """An input that is the engine's already has its options."""
        bands = self.options.get("band", 1)
        if len(inputs) == 1 and not self.burnt and _is_list(bands):
            inputs = [*inputs] * len(bands)
        files = [each for each in inputs if not isinstance(each, _native.Input)]
        with names_for_engine(files) as listed:
            names = map(os.fsencode, listed)
            sources = [
                each
                if isinstance(each, _native.Input)
                else _native.Input.from_path(next(names), self.input_options(index, len(inputs)))
                for index, each in enumerate(inputs)
            ]
            yield self.job(
                sources, *(os.fsencode(to) if isinstance(to, str) else to for to in outputs)
            )


def _for_engine(options: Mapping[str, Any], flags: Mapping[str, str]) -> _native.Options:
    return [
        (flags[name], os.fsencode(text))
        for name, value in options.items()
        if name in flags and value is not None
        for text in texts_of(name, value)
    ]
