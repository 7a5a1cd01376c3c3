"""The plot of one tree diagram. The wheel zooms, a drag pans, and a double click resets."""

from collections.abc import Iterable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPen

from wwbrowser.core.plot_colours import SIDE_COLOURS
from wwbrowser.core.typing import Floats
from wwbrowser.explain.diagrams import Step, TreeDiagram
from wwbrowser.gui.explanation.markers import create_edge_pen, draw_marker
from wwbrowser.gui.widgets.layouts import fit_rect
from wwbrowser.gui.widgets.plot_widget import ThemedPlot
from wwbrowser.gui.widgets.qimage_conversion import convert_to_qimage
from wwbrowser.gui.widgets.theme import apply_opacity, get_theme

_NODE_HIT_RADIUS_PX, _EDGE_HIT_RADIUS_PX = 7, 8
_MIN_PATCH_RADIUS_PX, _MAX_PATCH_RADIUS_PX, _LIT_PATCH_RADIUS_PX = 3.5, 26, 17


class _TreeItem(pg.GraphicsObject):
    """A custom item, so that the plot uses the same markers as the images."""

    def __init__(self) -> None:
        super().__init__()
        self.diagram: TreeDiagram | None = None
        self.step = Step.RESULT
        self.patches: list[QImage] = []
        self.highlighted_nodes: list[int] = []
        self.radius_px = 3.0

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewRangeChanged(self) -> None:
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_options: object) -> None:
        if (diagram := self.diagram) is None or self.step is Step.BLOCKS:
            return
        transform, box, lit_nodes = painter.transform(), self.getViewBox(), self.highlighted_nodes
        points, edges = [transform.map(QPointF(x, y)) for x, y in diagram.xy.tolist()], diagram.tree.result.edges
        self.radius_px = float(np.clip(np.sqrt(box.width() * box.height() / len(points)) / 16 + 1, 2, 7))
        width_px = float(np.clip(self.radius_px / 3, 0.9, 1.8))
        if self.patches:
            median_px = np.median([QLineF(points[i], points[j]).length() for i, j in edges.tolist()])
            self.radius_px = float(np.clip(0.36 * median_px, _MIN_PATCH_RADIUS_PX, _MAX_PATCH_RADIUS_PX))
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        plain_lines, link_lines = (
            [QLineF(points[i], points[j]) for i, j in node_pairs.tolist()]
            for node_pairs in diagram.list_edges(self.step)
        )
        self._paint_edges(painter, plain_lines, False, width_px)
        # In the order of insertion into the tree, so that neither image's points are always on top.
        self._paint_nodes(painter, points, [edges[0, 0], *edges[:, 1].tolist()], self.radius_px)
        self._paint_edges(painter, list(map(self._trim_line, link_lines)), True, width_px)
        if self.step is Step.COUNT:
            painter.setPen(QColor(get_theme().foreground))
            for number, node in enumerate(diagram.list_piece_nodes().tolist(), 1):
                painter.drawText(points[node] + QPointF(-5 - 4 * len(str(number)), -self.radius_px - 3), str(number))
        if lit_nodes:
            painter.fillRect(transform.mapRect(self.boundingRect()), apply_opacity(get_theme().panel, 0.6))
            painter.setPen(create_edge_pen(is_link=True, width_px=2))
            painter.drawLines(
                [QLineF(points[i], points[j]) for i, j in edges[np.isin(edges, lit_nodes).all(axis=1)].tolist()]
            )
            # Partners in the whole tree need not be adjacent in a plane's.
            sides = diagram.tree.sample_indices
            painter.setPen(QPen(QColor(get_theme().foreground), 1, Qt.PenStyle.DashLine))
            painter.drawLines(
                [QLineF(points[lit_nodes[0]], points[i]) for i in lit_nodes if sides[i] != sides[lit_nodes[0]]]
            )
            radius = max(self.radius_px + 2.5, _LIT_PATCH_RADIUS_PX * bool(self.patches) * min(box.height() / 300, 1))
            self._paint_nodes(painter, points, lit_nodes[::-1], radius)

    def _trim_line(self, line: QLineF) -> QLineF:
        """Stop short of the nodes, but keep a part however close they are: a link must never be hidden."""
        fraction = min(self.radius_px / (line.length() or 1), 0.3)
        return QLineF(line.pointAt(fraction), line.pointAt(1 - fraction))

    def _paint_edges(self, painter: QPainter, lines: list[QLineF], is_link: bool, width_px: float) -> None:
        pen = create_edge_pen(is_link=is_link, width_px=width_px)
        if is_link and self.step is Step.CUT:
            # The papers mark a cut edge by a transverse line.
            ticks = [line.normalVector().unitVector() for line in lines if line.length() > 0]
            centres = [line.center() for line in lines if line.length() > 0]
            painter.setPen(create_edge_pen(is_link=False, width_px=width_px))
            painter.drawLines(lines)
            offsets = [QPointF(tick.dx(), tick.dy()) * (4 + 2 * width_px) for tick in ticks]
            lines = [QLineF(centre - offset, centre + offset) for centre, offset in zip(centres, offsets, strict=True)]
        painter.setPen(pen)
        painter.drawLines(lines)

    def _paint_nodes(self, painter: QPainter, points: list[QPointF], nodes: list[int], radius: float) -> None:
        assert self.diagram
        sides, types = self.diagram.tree.sample_indices.tolist(), self.diagram.tree.point_types.tolist()
        for node in nodes:
            if not self.patches:
                draw_marker(painter, points[node], sides[node], types[node], radius)
                continue
            rect = QRectF(points[node].x() - radius, points[node].y() - radius, 2 * radius, 2 * radius)
            painter.drawImage(rect, self.patches[node], fit_rect(1, 1, QRectF(self.patches[node].rect())))
            painter.setPen(QPen(QColor(SIDE_COLOURS[sides[node]]), min(1 + radius / 10, 2.5)))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(rect, 1.5, 1.5)


class TreePlot(ThemedPlot):
    nodes_hovered = Signal(list)
    """A node followed by its partners, or the two ends of an edge."""
    node_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._item = _TreeItem()
        self._press_point: QPointF | None = None
        self.addItem(self._item, ignoreBounds=True)
        self.setAccessibleName("Spanning tree")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    @property
    def diagram(self) -> TreeDiagram:
        assert self._item.diagram
        return self._item.diagram

    @property
    def highlighted_nodes(self) -> list[int]:
        return self._item.highlighted_nodes

    def set_diagram(
        self, diagram: TreeDiagram, step: Step, other_diagrams: list[TreeDiagram], *, has_axis_labels: bool
    ) -> None:
        self._item.step = step
        self.highlight_nodes([])
        if diagram is not self._item.diagram:
            is_unfolded = diagram.axis_names is None
            self._item.diagram = diagram
            self._item.patches = list(map(convert_to_qimage, diagram.tree.patches if is_unfolded else ()))
            for side in ("left", "bottom"):
                self.plotItem.showAxis(side, not is_unfolded)
            self.setAspectLocked(is_unfolded)
            self.setAccessibleDescription(diagram.title)
            self.fit_view(other_diagrams)
        self.set_axis_labels(*(diagram.axis_names if diagram.axis_names and has_axis_labels else ("", "")))

    def highlight_nodes(self, nodes: list[int]) -> None:
        self._item.highlighted_nodes = nodes
        self._item.update()

    def get_node_pixels(self) -> Floats:
        """Return the nodes' widget coordinates in pixels, shape (n, 2)."""
        transform = self._item.deviceTransform(self.viewportTransform())
        return self.diagram.xy * (transform.m11(), transform.m22()) + (transform.dx(), transform.dy())

    def fit_view(self, other_diagrams: Iterable[TreeDiagram] = ()) -> None:
        """Show the whole diagram, on axes that would also hold those of `other_diagrams` in the same plane."""
        names = self.diagram.axis_names
        xy = np.vstack(
            [self.diagram.xy, *(other.xy for other in other_diagrams if names and other.axis_names == names)]
        )
        low, high = xy.min(axis=0), xy.max(axis=0)
        margin = np.maximum((high - low) * 0.07, 0.02 * np.abs(self.diagram.xy).max() + 1e-3)
        x_range, y_range = zip(low - margin, high + margin, strict=True)
        self.setRange(xRange=x_range, yRange=y_range, padding=0)
        self._item.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.nodes_hovered.emit([] if event.buttons() else self._find_nodes_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._press_point = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.position() == self._press_point and (nodes := self._find_nodes_at(event.position())):
            self.node_clicked.emit(nodes[0])

    def mouseDoubleClickEvent(self, _event: QMouseEvent) -> None:
        self.fit_view()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.nodes_hovered.emit([])

    def _find_nodes_at(self, point: QPointF) -> list[int]:
        if self._item.step is Step.BLOCKS:
            return []
        offsets, edges = self.get_node_pixels() - point.toTuple(), np.vstack(self.diagram.list_edges(self._item.step))
        if (distances := np.hypot(*offsets.T)).min() < max(self._item.radius_px + 1, _NODE_HIT_RADIUS_PX):
            nodes = [int(distances.argmin())]
            return nodes + self.diagram.tree.find_partners(nodes)
        starts, vectors = offsets[edges[:, 0]], offsets[edges[:, 1]] - offsets[edges[:, 0]]
        fractions = (-(starts * vectors).sum(axis=1) / np.maximum(np.square(vectors).sum(axis=1), 1e-9)).clip(0, 1)
        distances = np.hypot(*(starts + fractions[:, None] * vectors).T)
        return edges[distances.argmin()].tolist() if distances.min(initial=np.inf) < _EDGE_HIT_RADIUS_PX else []
