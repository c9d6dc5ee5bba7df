"""Two clouds and a loss, as Core takes them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from . import losses
from ._bridge import RunOptions, Session
from ._clouds import Cloud, Shape, boundary_of
from ._names import choose

if TYPE_CHECKING:
    from typing_extensions import Unpack

Lengths = Literal["relative", "absolute"]
Precision = Literal["automatic", "single", "double"]


class LossOptions(RunOptions, total=False):
    """What every function with a loss takes, beside the RunOptions.

    lengths: "relative" takes a loss's lengths as fractions of the target's size, which is twice its
        RMS distance to its centroid. "absolute" takes them in the units of the data.
    input_weights, target_weights: a mass for each point, or the name of a data set's point array.
    weight_by_area: weights the vertices of meshes by their share of the surface.
    normalize_weights: if off, Sinkhorn with a reach compares the masses as they are.
    precision: of the terms of pairs of points.
    skip_invalid_points: leaves out points that are not finite. Their results are NaN.
    """

    lengths: Lengths
    input_weights: ArrayLike | str | None
    target_weights: ArrayLike | str | None
    weight_by_area: bool
    normalize_weights: bool
    precision: Precision
    skip_invalid_points: bool


def comparison(
    loss: losses.Loss, lengths: Lengths, precision: Precision, normalize_weights: bool = True
) -> dict[str, Any]:
    if not isinstance(loss, losses.Loss) or type(loss) is losses.Loss:
        raise ValueError(f"loss must be such as mongekit.Sinkhorn(blur=0.05), not {loss!r}.")
    return {
        "loss": loss._packed(),
        "lengths": choose("lengths", lengths, Lengths),
        "precision": choose("precision", precision, Precision),
        "normalize_weights": normalize_weights,
    }


class Problem:
    """`faces` says of the input and the target whether their faces are read under any loss."""

    def __init__(
        self,
        input: Shape,
        target: Shape,
        loss: losses.Loss,
        faces: tuple[bool, bool] = (False, False),
        /,
        *,
        lengths: Lengths = "relative",
        input_weights: ArrayLike | str | None = None,
        target_weights: ArrayLike | str | None = None,
        weight_by_area: bool = False,
        normalize_weights: bool = True,
        precision: Precision = "automatic",
        skip_invalid_points: bool = False,
        **run: Unpack[RunOptions],
    ) -> None:
        self.session = Session(**run)
        self._comparison = comparison(loss, lengths, precision, normalize_weights)
        uses_surfaces = isinstance(loss, (losses.Surface, losses.Varifold))

        def read(name: str, data: Shape, weights: Any, with_faces: bool) -> Cloud:
            return Cloud(
                name,
                data,
                weights=weights,
                # The Automatic loss samples faces by their area already.
                by_area=weight_by_area and not isinstance(loss, losses.Automatic),
                skip_invalid=skip_invalid_points,
                with_faces=with_faces or uses_surfaces,
            )

        self.input = read("Input", input, input_weights, faces[0])
        skin = boundary_of("Target", target) if uses_surfaces else None
        self.target = skin or read("Target", target, target_weights, faces[1])
        if isinstance(loss, losses.Paired):
            self._drop_broken_pairs()

    def _drop_broken_pairs(self) -> None:
        clouds = self.input, self.target
        masks = [cloud.valid for cloud in clouds if cloud.valid is not None]
        if masks and self.input.count == self.target.count:
            for cloud in clouds:
                cloud.keep(masks[0] & masks[-1])

    def call(self, operation: str, **arguments: Any) -> dict[str, Any]:
        clouds = {"input": self.input.packed(), "target": self.target.packed()}
        return self.session.call(operation, **clouds, **self._comparison, **arguments)
