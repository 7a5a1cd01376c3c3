"""The two compared images, side by side or stacked, with the part that each node of the tree comes from."""

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from wwbrowser.core.plot_colours import SIDE_COLOURS
from wwbrowser.explain.diagrams import Step
from wwbrowser.explain.explanation import Explanation
from wwbrowser.explain.report import PairReport
from wwbrowser.gui.explanation.markers import draw_marker
from wwbrowser.gui.widgets.image_label import map_region_to_rect
from wwbrowser.gui.widgets.qimage_conversion import convert_to_qimage, draw_rounded_image, enable_antialiasing
from wwbrowser.gui.widgets.theme import apply_opacity, get_theme, paint_focus_ring
from wwbrowser.gui.widgets.zoom_input import ARROW_DIRECTIONS

_HIT_RADIUS_PX, _GAP_PX = 10, 14
_EXCLUDED_RGBA = np.array([20, 10, 30, 200], np.uint8)
_UNLINKED_OPACITY, _UNLIT_OPACITY = 0.32, 0.55


class ImagePair(QWidget):
    """Side 0 is the query and side 1 the match. With the focus, the arrow keys go through the links."""

    nodes_hovered = Signal(list)
    """The nodes of one part, followed by their partners."""
    node_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.TabFocus, accessibleName="The two pictures")
        self.highlighted_nodes: list[int] = []
        self._tree: Explanation | None = None
        self._is_small = True
        self._step, self._link_index, self._captions = Step.RESULT, -1, list[str]()
        self._images, self._scaled_images, self._masks = list[QImage](), list[QImage](), list[QImage]()
        self.setMinimumSize(90, 60)

    def set_report(self, report: PairReport, step: Step, *, is_small: bool) -> None:
        """A small pair has no captions, and no lines between its parts until one is lit."""
        tree, self._is_small = report.explanation, is_small
        if self._tree is None or any(a is not b for a, b in zip(tree.images, self._tree.images, strict=True)):
            self.set_images(list(map(convert_to_qimage, tree.images)))
        self._tree, self._step, self._captions, self._link_index = tree, step, report.names, -1
        masks = (provenance.excluded_mask for provenance in tree.provenances)
        self._masks = [
            QImage() if mask is None else convert_to_qimage(mask[..., None] * _EXCLUDED_RGBA) for mask in masks
        ]
        self.setToolTip("Click a block to see its pixels" if tree.explainer.block_colour_space else "")
        self.highlight_nodes([])

    def set_images(self, images: list[QImage]) -> None:
        """Show the same two images at another resolution."""
        self._images, self._scaled_images = images, [QImage(), QImage()]
        self.update()

    def highlight_nodes(self, nodes: list[int]) -> None:
        self.highlighted_nodes = nodes
        self.update()

    def get_image_rects(self) -> list[QRectF]:
        """Return the rectangles side by side at one height, or stacked at one width, whichever is larger."""
        caption_px = 0 if self._is_small else self.fontMetrics().height() + 4
        bounds = QRectF(self.rect().adjusted(_GAP_PX * self._is_small, caption_px, 0, 0))
        aspects = np.array([image.width() / image.height() for image in self._images])
        height = max(min(bounds.height(), (bounds.width() - _GAP_PX) / aspects.sum()), 4)
        width = max(min(bounds.width(), (bounds.height() - caption_px - 4) / (1 / aspects).sum()), 4)
        if height**2 * aspects.sum() * 1.2 >= width**2 * (1 / aspects).sum():
            first, second = (QRectF(0, 0, height * aspect, height) for aspect in aspects)
            second.moveLeft(first.right() + _GAP_PX)
        else:
            first, second = (QRectF(0, 0, width, width / aspect) for aspect in aspects)
            second.moveTop(first.bottom() + caption_px + 4)
        offset = bounds.center() - (first | second).center()
        return [QRectF(rect.translated(offset).toRect()) for rect in (first, second)]

    def get_node_rects(self) -> list[QRectF]:
        assert self._tree
        rects, pairs = (
            self.get_image_rects(),
            zip(self._tree.sample_indices.tolist(), self._tree.boxes.tolist(), strict=True),
        )
        return [map_region_to_rect(rects[side], *box) for side, box in pairs]

    def paintEvent(self, _event: QPaintEvent) -> None:
        if (tree := self._tree) is None:
            return
        image_rects, node_rects = self.get_image_rects(), self.get_node_rects()
        with QPainter(self) as painter:
            enable_antialiasing(painter)
            for side, rect in enumerate(image_rects):
                self._paint_image(painter, side, rect)
            if tree.explainer.is_tiled:
                self._paint_blocks(painter, tree, node_rects)
            else:
                radius = float(np.clip(image_rects[0].width() / 70, 2.4, 6))
                is_dimmed = ~tree.linked_mask & self._step.shows_links
                for rect, side, is_hollow in zip(node_rects, tree.sample_indices, is_dimmed, strict=True):
                    draw_marker(painter, rect.center(), side, is_hollow, radius)
            self._paint_highlight(painter, tree, node_rects)
            paint_focus_ring(painter, self)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        nodes = self._find_nodes_at(event.position())
        self.nodes_hovered.emit(nodes + self._tree.find_partners(nodes) if self._tree else [])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if nodes := self._find_nodes_at(event.position()):
            self.node_clicked.emit(nodes[0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._tree and (direction := ARROW_DIRECTIONS.get(Qt.Key(event.key()))):
            links = sorted(self._tree.cross_edges.tolist())
            self._link_index = (self._link_index + sum(direction)) % len(links)
            self.nodes_hovered.emit(links[self._link_index])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.highlighted_nodes:
            self.node_clicked.emit(self.highlighted_nodes[0])
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Leave, QEvent.Type.FocusOut):
            self.nodes_hovered.emit([])
        return super().event(event)

    def _paint_image(self, painter: QPainter, side: int, rect: QRectF) -> None:
        # Scaled once, since painting aliases at large downscale factors.
        if self._scaled_images[side].size() != (size := (rect.size() * self.devicePixelRatioF()).toSize()):
            self._scaled_images[side] = self._images[side].scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        draw_rounded_image(painter, self._scaled_images[side], rect)
        painter.drawImage(rect, self._masks[side])
        if self._is_small:
            draw_marker(painter, rect.topLeft() + QPointF(-7, 5), side, 0, 4.5)
            return
        metrics = self.fontMetrics()
        caption = QRectF(rect.left() + 15, rect.top() - metrics.height() - 3, rect.width() - 15, metrics.height())
        draw_marker(painter, QPointF(rect.left() + 5, caption.center().y()), side, 0, 4.5)
        painter.setPen(QColor(get_theme().muted))
        painter.drawText(
            caption, metrics.elidedText(self._captions[side], Qt.TextElideMode.ElideMiddle, int(caption.width()))
        )

    def _paint_blocks(self, painter: QPainter, tree: Explanation, node_rects: list[QRectF]) -> None:
        """Shade the blocks that are not lit or, with none lit, that have no link. The earlier steps show the grid."""
        if not self._step.shows_links:
            painter.setPen(QPen(apply_opacity("white", 0.7), 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRects(node_rects)
        lit_nodes = self.highlighted_nodes or (
            np.flatnonzero(tree.linked_mask).tolist() if self._step.shows_links else []
        )
        if lit_nodes:
            shade, sides = QPainterPath(), tree.sample_indices
            for rect in self.get_image_rects():
                shade.addRoundedRect(rect, 4, 4)
            # Two nodes may share a block, which would cancel out.
            for rect in {(sides[node], *tree.boxes[node]): node_rects[node] for node in lit_nodes}.values():
                shade.addRect(rect)
            painter.fillPath(
                shade, apply_opacity("black", _UNLIT_OPACITY if self.highlighted_nodes else _UNLINKED_OPACITY)
            )

    def _paint_highlight(self, painter: QPainter, tree: Explanation, node_rects: list[QRectF]) -> None:
        nodes, sides = self.highlighted_nodes, tree.sample_indices
        if not (nodes or self._is_small) and self._step.shows_links:
            links = tree.drawn_links.tolist()
            lines = [QLineF(node_rects[i].center(), node_rects[j].center()) for i, j in links]
            for pen in (QPen(apply_opacity("black", 0.3), 2.4), QPen(apply_opacity("white", 0.75), 1)):
                painter.setPen(pen)
                painter.drawLines(lines)
            for node in np.unique(links).tolist() if tree.explainer.is_tiled else ():
                draw_marker(painter, node_rects[node].center(), sides[node], 0, 3.2)
        ends = [node for node in nodes if sides[node] != sides[nodes[0]]]
        for pen in (QPen(apply_opacity("black", 0.6), 3.5), QPen(QColor("white"), 1.5)):
            painter.setPen(pen)
            painter.drawLines([QLineF(node_rects[nodes[0]].center(), node_rects[end].center()) for end in ends])
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for node in nodes:
            painter.setPen(QPen(QColor(SIDE_COLOURS[sides[node]]), 2.5))
            margin = 0 if tree.explainer.is_tiled else 8
            painter.drawRect(node_rects[node].adjusted(-margin, -margin, margin, margin))

    def _find_nodes_at(self, point: QPointF) -> list[int]:
        if self._tree is None:
            return []
        if self._tree.explainer.is_tiled:
            return [node for node, rect in enumerate(self.get_node_rects()) if rect.contains(point)]
        distances = np.array([QLineF(rect.center(), point).length() for rect in self.get_node_rects()])
        return np.flatnonzero((distances == distances.min()) & (distances < _HIT_RADIUS_PX)).tolist()
