"""Each filter: a function of the package, and where its results go."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPolyData, vtkTable, vtkUnstructuredGrid

from .. import _api as mongekit
from .. import _vtk
from .._bridge import Session
from .._grids import image_array
from .._problem import Problem
from . import outputs as out
from .algorithm import Filter
from .outputs import Like

MOST_FRAMES = 100_000


def _unit_times(frames: int) -> Sequence[float]:
    if not 2 <= frames <= MOST_FRAMES:
        raise ValueError(f"number_of_frames must be between 2 and {MOST_FRAMES}, but is {frames}.")
    return [k / (frames - 1) for k in range(frames)]


class PointCloudDistance(Filter):
    outputs = Like(moves=False), vtkTable
    functions = mongekit.distance, Problem

    def write(self, data: list[Any], result: Any, step: int, outputs: list[Any]) -> None:
        out.copy(data[0], outputs[0], moves=False)
        arrays = {"Velocity": result.velocity, "Distance": result.distance}
        out.add(outputs[0], arrays, "Distance", "Velocity")
        out.add_fields(outputs[0], result.details)
        out.table(outputs[1], [result.details])


class SurfaceDistance(Filter):
    outputs = Like(moves=False), vtkTable
    functions = (mongekit.surface_distance,)

    def write(self, data: list[Any], result: Any, step: int, outputs: list[Any]) -> None:
        out.copy(data[0], outputs[0], moves=False)
        arrays = {
            "SignedDistance": result.signed_distance,
            "Distance": result.distance,
            "ClosestPoint": result.closest_point,
            "HasSign": result.has_sign,
        }
        out.add(outputs[0], arrays, "SignedDistance")
        out.add_fields(outputs[0], result.details)
        out.table(outputs[1], [result.details])


class PointCloudGradientFlow(Filter):
    outputs = Like(), vtkTable, vtkPolyData
    functions = mongekit.gradient_flow, Problem
    own = ("input_time",)

    def times(self) -> Sequence[float]:
        clock = {name: self.values[name] for name in ("time_step", "duration")}
        return Session().call("flow_times", **clock)["times"].tolist()

    def write(self, data: list[Any], result: Any, step: int, outputs: list[Any]) -> None:
        frame = result[step]
        out.copy(data[0], outputs[0])
        out.move(outputs[0], frame.points)
        arrays = {"Velocity": frame.velocity, "Speed": np.linalg.norm(frame.velocity, axis=1)}
        out.add(outputs[0], arrays, "Speed", "Velocity", keep=True)
        out.add_fields(outputs[0], frame.details)
        times = result.times[: step + 1]
        out.table(outputs[1], frame.history, Time=times)
        paths = len(result.tracked)
        # A line needs two points, even before it has any length.
        steps = np.minimum(np.arange(max(step, 1) + 1), step)
        lines = np.arange(paths)[:, None] + paths * steps
        out.cloud(outputs[2], frame.trajectories.reshape(-1, 3), lines)
        out.add(outputs[2], {"Time": np.repeat(times, paths)}, "Time")
        outputs[2].GetCellData().AddArray(out.new_array("InputId", result.tracked))


class PointCloudRegistration(Filter):
    inputs = "input", "target", "apply_to", "input_landmarks", "target_landmarks"
    outputs = Like(), Like(2), vtkTable
    functions = mongekit.register, Problem
    own = ("apply_inverse",)

    def solve(self, data: list[Any], options: dict[str, Any]) -> Any:
        landmarks = dict(zip(self.inputs[3:], data[3:]))
        return mongekit.register(data[0], data[1], **landmarks, **options)

    def write(self, data: list[Any], result: Any, step: int, outputs: list[Any]) -> None:
        outputs[1].Initialize()
        for given, output, inverse in (
            (data[0], outputs[0], False),
            (data[2], outputs[1], bool(self.values["apply_inverse"])),
        ):
            if given is None or not _vtk.leaves(given):
                continue
            points, normals = _vtk.points(given), _vtk.normals(given)
            if normals is not None:
                normals = result.apply_to_normals(points, normals, inverse=inverse)
            out.copy(given, output)
            moved = result.points if output is outputs[0] else result.apply(points, inverse=inverse)
            out.move(output, moved, normals)
            matrix = np.linalg.inv(result.matrix) if inverse else result.matrix
            out.add_fields(output, {"Matrix": matrix.ravel()})
        volumes = result.volume_change if self.values["model"] == "Smooth" else None
        out.add(outputs[0], {"VolumeChange": volumes, "Residual": result.residual}, "Residual")
        out.add_fields(outputs[0], result.details)
        if result.rival_matrix is not None:
            out.add_fields(outputs[0], {"RivalMatrix": result.rival_matrix.ravel()})
        out.table(outputs[2], [{**result.details, "Matrix": result.matrix.ravel()}])


class TransportPlan(Filter):
    outputs = Like(), vtkPolyData, Like(), Like(1), vtkTable, vtkPolyData
    functions = mongekit.transport_plan, Problem
    own = "input_time", "carry_arrays", "number_of_frames"

    def _is_exact(self) -> bool:
        return type(self.values.get("loss")).__name__ == "ExactTransport"

    def kinds(self) -> Sequence[Like | type]:
        interpolation = vtkPolyData if self._is_exact() else Like()
        return *self.outputs[:2], interpolation, *self.outputs[3:]

    def times(self) -> Sequence[float]:
        return _unit_times(self.values["number_of_frames"])

    def solve(self, data: list[Any], options: dict[str, Any]) -> Any:
        """All is written once, and the interpolation then only moves."""
        cargo = out.point_arrays(data[1]) if self.values["carry_arrays"] else {}
        plan = mongekit.transport_plan(*data, carry=cargo, **options)
        points, lines, moving, target, table, sample = kept = [
            out.new_output(kind, data) for kind in self.kinds()
        ]
        arrays = {
            "Destination": plan.destination,
            "Displacement": plan.displacement,
            "Unmatched": plan.unmatched,
        }
        taken = out.point_arrays(data[0])
        for name, values in plan.carried.items():
            kind = cargo[name].dtype
            if kind.kind != "f" and values.dtype.kind == "f":
                values = np.floor(np.nan_to_num(values) + 0.5)
            while name in taken or name in arrays:
                name = f"Target{name}"
            arrays[name] = values.astype(kind)
        arrays["DisplacementLength"] = np.linalg.norm(plan.displacement, axis=1)
        out.copy(data[0], points)
        out.add(points, arrays, "DisplacementLength", "Displacement", keep=True)
        out.add_fields(points, plan.details)

        starts, ends = (_vtk.points(given).astype(float) for given in data)
        pairs = np.column_stack([plan.input_id, plan.target_id + len(starts)])
        both, drawn = np.concatenate([starts, ends]), pairs[plan.sample].T
        out.cloud(lines, both, pairs)
        out.cloud(sample, both[drawn.ravel()], np.arange(drawn.size).reshape(drawn.shape).T)
        for output, some in (lines, slice(None)), (sample, plan.sample):
            for name, values in ("InputId", plan.input_id), ("TargetId", plan.target_id):
                output.GetCellData().AddArray(out.new_array(name, values[some]))
            output.GetCellData().SetScalars(out.new_array("Mass", plan.mass[some]))
        out.add_fields(lines, plan.details)
        out.copy(data[1], target)
        out.add(target, {"Unmatched": plan.target_unmatched}, "Unmatched")
        out.table(table, [plan.details])

        # An exact plan may split a point's mass. Then each line has a point of its own.
        splits = (np.diff(plan.input_id) == 0).any()
        if self._is_exact() and (splits or not points.IsA("vtkPolyData")):
            out.cloud(moving, starts[plan.input_id])
            arrays = {name: own[plan.input_id] for name, own in out.point_arrays(points).items()}
            out.add(moving, {**arrays, "Mass": plan.mass}, "DisplacementLength")
            return kept, starts[plan.input_id], ends[plan.target_id]
        out.copy(points, moving)
        return kept, starts, plan.destination

    def write(self, data: list[Any], result: Any, step: int, outputs: list[Any]) -> None:
        kept, starts, ends = result
        for given, output in zip(kept, outputs):
            out.copy(given, output)
        time = self.times()[step]
        out.move(outputs[2], (1 - time) * starts + time * ends)


class FieldTransport(Filter):
    outputs = vtkImageData, vtkImageData, vtkTable
    functions = (mongekit.field_transport,)
    own = "input_time", "number_of_frames"

    def times(self) -> Sequence[float]:
        return _unit_times(self.values["number_of_frames"])

    def _add(self, image: Any, on_cells: bool, name: str, values: Any, is_active: bool) -> None:
        """Values of cells also go to the points, as their means."""

        def attach(arrays: Any, grid: Any) -> None:
            arrays.AddArray(out.new_array(name, grid.reshape(-1, *grid.shape[3:], order="F")))
            if is_active:
                (arrays.SetActiveVectors if grid.ndim > 3 else arrays.SetActiveScalars)(name)

        if on_cells:
            attach(image.GetCellData(), values)
            for axis in np.flatnonzero(np.array(image.GetDimensions()) > 1):
                count = values.shape[axis]
                mode: Any = "wrap" if self.values["periodic"][axis] else "clip"
                sides = (values.take(np.arange(count + 1) - k, axis, mode=mode) for k in (0, 1))
                values = sum(sides) / 2
        attach(image.GetPointData(), values)

    def write(self, data: list[Any], result: Any, step: int, outputs: list[Any]) -> None:
        on_cells = image_array("Input", data[0], self.values["input_density"])[1] == "cells"
        outputs[0].ShallowCopy(data[0])
        outputs[1].Initialize()
        outputs[1].CopyStructure(data[0])
        self._add(outputs[0], on_cells, "Displacement", result.displacement, True)
        self._add(outputs[1], on_cells, "Density", result.at(self.times()[step]), True)
        for image in outputs[:2]:
            if result.mass_change is not None:
                self._add(image, on_cells, "MassChange", result.mass_change, False)
            out.add_fields(image, result.details)
        out.table(outputs[2], [result.details])


class _Diffusion(Filter):
    inputs = ("input",)

    def write_embedding(self, result: Any, output: Any) -> None:
        coordinates = result.diffusion_coordinates
        if self.values["show_embedding"]:
            out.move(output, coordinates)
        arrays = {
            "DiffusionCoordinates": coordinates,
            "FirstCoordinate": coordinates[:, 0],
            "Component": result.component,
        }
        out.add(output, arrays, "FirstCoordinate")
        out.add_fields(output, {"Eigenvalues": result.eigenvalues, **result.details})

    def write_spectrum(self, result: Any, output: Any) -> None:
        out.table(
            output,
            [result.details] * len(result.eigenvalues),
            Index=np.arange(len(result.eigenvalues), dtype=np.int32),
            Eigenvalue=result.eigenvalues,
            Residual=result.residuals,
            VectorErrorBound=result.vector_error_bounds,
        )


class DiffusionMap(_Diffusion):
    outputs = Like(), vtkTable
    functions = (mongekit.diffusion_map,)
    own = "show_embedding", "input_coordinates"

    @classmethod
    def properties(cls) -> set[str]:
        return super().properties() - {"table_values"}

    def solve(self, data: list[Any], options: dict[str, Any]) -> Any:
        points = data[0]
        if array := self.values["input_coordinates"]:
            _vtk.require_plain("Input", points)
            points = _vtk.point_array("Input", points, array)
        return mongekit.diffusion_map(points, table_values="coordinates", **options)

    def write(self, data: list[Any], result: Any, step: int, outputs: list[Any]) -> None:
        out.copy(data[0], outputs[0])
        self.write_embedding(result, outputs[0])
        self.write_spectrum(result, outputs[1])


class HorizontalDiffusionMap(_Diffusion):
    outputs = vtkUnstructuredGrid, vtkPolyData, vtkTable
    functions = (mongekit.horizontal_diffusion_map,)
    own = "show_embedding", "keep_links"

    def solve(self, data: list[Any], options: dict[str, Any]) -> Any:
        _vtk.require_plain("Input", data[0])
        grid = out.unstructured(data[0])
        arrays = out.point_arrays(grid)
        per_cell = [grid.GetCellData().GetArray(name) for name in ("Weight", "BaseDistance")]
        if "FiberId" not in arrays or any(array is None for array in per_cell):
            raise ValueError(
                "Input is not a bundle: it needs the point array FiberId, and lines with the cell "
                "arrays Weight and BaseDistance."
            )
        offsets = vtk_to_numpy(grid.GetCells().GetOffsetsArray())
        corners = vtk_to_numpy(grid.GetCells().GetConnectivityArray())
        ends = corners.take(offsets[:-1, None] + np.arange(2), mode="clip")
        fibers = arrays["FiberId"]
        is_link = (np.diff(offsets) == 2) & (fibers[ends[:, 0]] != fibers[ends[:, 1]])
        weights, distances = (vtk_to_numpy(array)[is_link] for array in per_cell)
        places = arrays.get("FiberCoordinates", _vtk.points(grid))
        bundle = mongekit.Bundle(fibers, places, ends[is_link], weights, distances)
        if not self.values["keep_links"]:
            kept = np.flatnonzero(~is_link)
            kinds = np.array([grid.GetCellType(cell) for cell in kept], np.uint8)
            cells = out.new_cells(
                np.cumsum([0, *np.diff(offsets)[kept]]),
                corners[np.repeat(~is_link, np.diff(offsets))],
            )
            if len(kept) == 0:
                kinds = np.ones(len(fibers), np.uint8)
                cells = out.even_cells(np.arange(len(fibers))[:, None])
            grid.GetCellData().Initialize()
            grid.SetCells(out.new_array("", kinds), cells)
        return mongekit.horizontal_diffusion_map(bundle, **options), grid

    def write(self, data: list[Any], result: Any, step: int, outputs: list[Any]) -> None:
        maps, grid = result
        outputs[0].ShallowCopy(grid)
        self.write_embedding(maps, outputs[0])
        arrays = out.point_arrays(grid)
        _, firsts, fibers = np.unique(arrays["FiberId"], return_index=True, return_inverse=True)

        def of_fibers(values: Any) -> Any:
            if values.dtype.kind != "f":
                return values[firsts]
            sums = np.zeros((len(firsts), *values.shape[1:]))
            np.add.at(sums, fibers, values)
            return (sums.T / np.bincount(fibers)).T

        out.cloud(outputs[1], of_fibers(_vtk.points(grid)))
        out.add(outputs[1], {name: of_fibers(values) for name, values in arrays.items()})
        self.write_embedding(maps.base, outputs[1])
        self.write_spectrum(maps, outputs[2])


FILTERS: Sequence[type[Filter]] = (
    PointCloudDistance,
    SurfaceDistance,
    PointCloudGradientFlow,
    PointCloudRegistration,
    TransportPlan,
    FieldTransport,
    DiffusionMap,
    HorizontalDiffusionMap,
)
