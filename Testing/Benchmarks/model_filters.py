"""Shape models, through the filters. filters.py calls these."""

import tempfile
from pathlib import Path
from typing import Any

import atlas_scores
import model_scores
import numpy as np
from reference import morphometrics
from scan_filters import DATA, Result, run
from sized_filters import peak_memory
from support import column, output

CPD_PAIRS = 3


def posed_pairs(shapes: list[Any]) -> list[tuple[Any, Any, Any, Any]]:
    """For a peer: the first shape on some others, as their landmarks pose and scale it."""
    first, pairs = shapes[0], []
    center = first.landmarks.mean(0)
    weights = np.full(len(first.landmarks), 1 / len(first.landmarks))
    for shape in shapes[1 : 1 + CPD_PAIRS]:
        u, _, v = np.linalg.svd((first.landmarks - center).T @ shape.landmarks)
        sizes = [morphometrics.radius(s.landmarks, weights) for s in (shape, first)]
        x, marks = (
            sizes[0] / sizes[1] * (points - center) @ u @ v + shape.landmarks.mean(0)
            for points in (first.vertices, first.landmarks)
        )
        pairs.append((x, marks, shape.vertices, shape.landmarks))
    return pairs


def shape_model(name: str, count: str = "0", diffusion: str = "1") -> Result:
    """The seconds are those of ShapeModel alone, for one specimen."""
    if name == "generated":
        made = atlas_scores.families.collection(int(count), families=10, closed=True, spread=0.4)
        shapes = [model_scores.refined(shape) for shape in made]
    else:
        shapes = atlas_scores.teeth(DATA) if name == "teeth" else atlas_scores.bones(DATA, name)
    seconds: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        matched = atlas_scores.match(shapes, Path(folder))
        model = model_scores.model_of(
            matched,
            Path(folder),
            UseHorizontalDiffusion=int(diffusion),
            NumberOfVertices=10_000 if name == "generated" else 0,
        )
        run(matched, seconds)
        run(model, seconds)
        peak = peak_memory()
        model.GetClientSideObject().AddObserver("WarningEvent", lambda *_: None)
        has_no_unit = name in ("teeth", "generated")
        units = model_scores.root_areas(shapes) if has_no_unit else 1
        scores = model_scores.landmark_scores(shapes, model, units)
        scores |= model_scores.surface_scores(shapes, model, 1 + len(shapes) // 20)
        scores["converged"] = column(output(model, 2), "Converged").mean()
    notes = [f"{key} {value:.3g}" for key, value in scores.items()]
    notes += [f"{seconds[0] / len(shapes):.2f} s to match", peak]
    return {
        "seconds": seconds[1] / len(shapes),
        "vertices": output(model).GetNumberOfPoints(),
        "note": ", ".join(notes),
        "pairs": posed_pairs(shapes),
    }
