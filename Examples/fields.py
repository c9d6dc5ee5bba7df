"""A rising thermal: where its dye goes, and a frame between its steps. Then an ensemble."""

import samples
from gallery import FLAT, Canvas, Pictures, Proxy, arrows, canvas, number
from legends import Scale
from paraview import simple
from PIL import Image
from sheets import panels, row, sheet, titled

QUARTERS = (0, 0.25, 0.5, 0.75, 1)
DYE = Scale("Dye (1 at its release)", QUARTERS, "Inferno (matplotlib)")
SMOKE = Scale("Smoke (1 at the chimney)", QUARTERS, "Inferno (matplotlib)")
DISTANCE = Scale("Transport distance (km)", (0, 1, 2, 3, 4, 5))
WIND = Scale("Wind direction (degrees)", (0, 90, 180, 270, 360), "Turbo")
FIELD = {"Representation": "Surface", **FLAT}
WINDS = [22.5 * k for k in range(16)]


def tank(stage: Canvas, source: Proxy, time: float) -> Image.Image:
    stage.show(source, "Dye", DYE, **FIELD)
    stage.look((80, 126, 0), 112)
    return stage.snap(time)


def dyed_arrows(moved: Proxy) -> Proxy:
    """From every fifth point, where there is much dye."""
    sparse = simple.ExtractSubset(Input=moved, VOI=[4, 124, 0, 190, 0, 0])
    sparse.SampleRateI = sparse.SampleRateJ = 5
    return arrows(simple.Calculator(Input=sparse, Function="Displacement * (Dye > 0.65)"), "Result")


def motion(stage: Canvas) -> Image.Image:
    run = samples.tank([5, 7, 9])
    saved = simple.ExtractTimeSteps(Input=run, TimeStepIndices=[0, 2])
    moved = simple.FieldTransport(Input=saved, Target=saved, InputTime=5, TargetStepOffset=1)
    ends = {f"Saved at {time} s": tank(stage, saved, time) for time in (5, 9)}
    stage.show(dyed_arrows(moved), color=(40, 190, 255), lift=1, **FLAT)
    ends[f"Displacement, {number(moved, 'LossDistance'):.0f} mm RMS"] = tank(stage, moved, 5)
    between = {
        "Temporal Interpolator fades it": tank(stage, simple.TemporalInterpolator(Input=saved), 7),
        "Temporal Transport moves it": tank(stage, simple.TemporalTransport(Input=saved), 7),
        "The simulation's own frame": tank(stage, run, 7),
    }
    return sheet(
        "Warm dye that rises in a tank",
        titled("Where did it go between two saved steps?", panels(ends)),
        titled("What lay between them, at 7 s?", panels(between)),
        DYE.bar(),
    )


def ensemble(stage: Canvas) -> Image.Image:
    def smoke(source: Proxy, name: str) -> Image.Image:
        stage.show(source, name, SMOKE, **FIELD)
        stage.look((2, 2, 0), 5.8)
        return stage.snap()

    runs = [samples.plume(degrees) for degrees in WINDS]
    three = runs[1:4]
    mean = simple.PythonCalculator(
        Input=three, Expression=" + ".join(f"inputs[{k}].PointData['Smoke'] / 3" for k in range(3))
    )
    means = {
        "The mean of three runs": smoke(mean, "result"),
        "Their barycenter": smoke(simple.FieldBarycenter(Input=three), "Density"),
    }

    matrix = simple.DistanceMatrix(Input=runs, Density=["POINTS", "Smoke"])
    stage.show(simple.OutputPort(matrix, 1), "Distance", DISTANCE, on="CELLS", **FLAT)
    stage.look((len(runs) / 2, len(runs) / 2, 0), len(runs))
    distances = panels({"Distances between all runs": stage.snap()})

    numbered = simple.GenerateIds(Input=simple.DiffusionMap(Input=matrix, NumberOfCoordinates=2))
    by_wind = simple.Calculator(Input=numbered, Function=f"PointIds * {WINDS[1]}")
    stage.show(by_wind, "Result", WIND, PointSize=40, RenderPointsAsSpheres=1)
    stage.fit(zoom=1.1)
    layout = panels({"Their diffusion map": stage.snap()})
    parts = [SMOKE.under(panels(means), 240), DISTANCE.under(distances), WIND.under(layout)]
    return sheet(f"A chimney's plume in {len(runs)} winds", row(parts))


def pictures() -> Pictures:
    with canvas(320, 270) as stage:
        yield "fields", motion(stage)
    with canvas(260, 260) as stage:
        yield "fields-ensemble", ensemble(stage)
