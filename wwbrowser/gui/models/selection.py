"""The selected images, which the grid, the map, the tree and the viewer share."""

from collections.abc import Sequence

from psygnal import Signal


class Selection:
    changed = Signal()
    changed_by_user = Signal()

    def __init__(self) -> None:
        self.current_id: int | None = None
        """The selected image that is explained and viewed."""
        self.image_ids: list[int] = []

    def select_images(
        self, current_id: int | None, image_ids: Sequence[int] | None = None, *, by_user: bool = True
    ) -> None:
        """Replace the selection. `image_ids` defaults to the current image alone."""
        self.current_id = current_id
        self.image_ids = list(image_ids) if image_ids is not None else [] if current_id is None else [current_id]
        if by_user:
            self.changed_by_user.emit()
        self.changed.emit()
