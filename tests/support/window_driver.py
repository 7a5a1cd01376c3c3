"""A driver that operates the real main window through mouse and keyboard events."""

import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import wwbrowser as ww
from wwbrowser.core.plot_colours import SIDE_COLOURS
from wwbrowser.gui.app.collection_page import CollectionPage
from wwbrowser.gui.app.main_window import MainWindow
from wwbrowser.gui.grid.cell_painter import get_image_rect
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.widgets.qimage_conversion import convert_to_array
from wwbrowser.search.query import ImageQuery

LEFT_BUTTON = Qt.MouseButton.LeftButton
NO_BUTTON = Qt.MouseButton.NoButton
NO_MODIFIER = Qt.KeyboardModifier.NoModifier
WAIT_TIMEOUT_MS = 90_000


class WindowDriver:
    def __init__(self, qtbot, window: MainWindow):
        self.qtbot, self.window = qtbot, window

    @property
    def page(self) -> CollectionPage:
        return self.window.page

    @property
    def search(self) -> SearchController:
        return self.page.search

    @property
    def grid_names(self):
        """The file names of the grid's images, in display order."""
        model = self.page.grid.model()
        return [model.index(row).data() for row in range(model.rowCount())]

    @property
    def query_name(self):
        query = self.search.ranking.query
        return query.image.name if isinstance(query, ImageQuery) else None

    @property
    def selected_names(self):
        return [index.data() for index in self.page.grid.selectionModel().selectedIndexes()]

    def wait_until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=WAIT_TIMEOUT_MS)

    def wait_until_idle(self):
        for _ in range(2):
            self.wait_until(lambda: not self.window.tasks.is_busy)
            self.qtbot.wait(25)

    def open_directory(self, image_directory):
        self.window.open_directory(image_directory)
        self.wait_until_idle()
        return self

    def click_widget(self, widget, point=None, modifier=NO_MODIFIER):
        point = widget.rect().center() if point is None else _round_point(point)
        QTest.mouseClick(widget, LEFT_BUTTON, modifier, point)
        self.wait_until_idle()

    def click_menu_action(self, action):
        menu = action.associatedObjects()[0]
        menu.popup(QPoint(50, 50))
        self.click_widget(menu, menu.actionGeometry(action).center())
        self.window.activateWindow()
        self.wait_until_idle()

    def scroll_to_cell(self, name):
        grid = self.page.grid
        index = grid.model().index(self.grid_names.index(name))
        grid.scrollTo(index)
        return grid.visualRect(index)

    def click_cell(self, name, modifier=NO_MODIFIER):
        self.click_widget(self.page.grid.viewport(), self.scroll_to_cell(name).center(), modifier)

    def assert_cell_shows(self, path):
        """Assert that the grid cell of `path` is painted with that image."""
        grid = self.page.grid
        rect = get_image_rect(grid.model(), self.grid_names.index(path.name), self.scroll_to_cell(path.name)).toRect()
        grid.viewport().repaint()
        self.wait_until_idle()
        cell_pixels = grab_pixels(grid.viewport())[rect.top() : rect.bottom(), rect.left() : rect.right()]
        assert np.abs(_compute_block_means(cell_pixels) - _compute_block_means(ww.load_image(path))).mean() < 8

    def double_click(self, widget, point):
        """Send the four events of a real double click, and let the window become idle between the clicks."""
        self.click_widget(widget, point)
        QTest.mouseDClick(widget, LEFT_BUTTON, NO_MODIFIER, point)
        QTest.mouseRelease(widget, LEFT_BUTTON, NO_MODIFIER, point)
        self.wait_until_idle()

    def move_mouse(self, widget, point, buttons=NO_BUTTON, modifier=NO_MODIFIER):
        point = QPointF(point)
        event = QMouseEvent(QMouseEvent.Type.MouseMove, point, widget.mapToGlobal(point), NO_BUTTON, buttons, modifier)
        QApplication.sendEvent(widget, event)

    def drag_mouse(self, widget, *points, modifier=NO_MODIFIER):
        QTest.mousePress(widget, LEFT_BUTTON, modifier, _round_point(points[0]))
        for point in points[1:]:
            self.move_mouse(widget, point, LEFT_BUTTON, modifier)
        QTest.mouseRelease(widget, LEFT_BUTTON, modifier, _round_point(points[-1]))
        self.wait_until_idle()

    def scroll_wheel(self, widget, point, step_count):
        point, phase = QPointF(point), Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(point, point, QPoint(), QPoint(0, 120 * step_count), NO_BUTTON, NO_MODIFIER, phase, False)
        QApplication.sendEvent(widget, event)
        self.wait_until_idle()

    def press_keys(self, *keys):
        for key in keys:
            widget, combination = QApplication.focusWidget() or self.window, QKeySequence(key)[0]
            QTest.keyClick(widget, combination.key(), combination.keyboardModifiers())
            self.wait_until_idle()

    def drop_data(self, data):
        """Drop `data` on the window, and return the drop action that the drag source would receive."""
        supported_actions = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        for event_type in (QDragEnterEvent, QDropEvent):
            event = event_type(QPointF(99, 99), supported_actions, data, LEFT_BUTTON, Qt.KeyboardModifier.ShiftModifier)
            QApplication.sendEvent(self.window, event)
        self.wait_until_idle()
        return event.dropAction()

    def find_dialog[T](self, dialog_type: type[T]) -> T:
        return next(child for child in self.window.findChildren(dialog_type) if child.isVisible())

    def dismiss_notification(self):
        assert self.window.notification_bar.isVisible()
        self.window.notification_bar.hide()
        return self.window.notification_bar.message.text()


def _compute_block_means(pixels):
    """Return the mean colours of a 6 × 6 grid of blocks, as integers (6, 6, 3)."""
    return np.asarray(Image.fromarray(pixels.astype(np.uint8)).resize((6, 6), Image.Resampling.BOX), int)


def grab_pixels(widget):
    """Return what the widget paints, as RGB integers (height, width, 3)."""
    return convert_to_array(widget.grab().toImage())[..., :3].astype(int)


def _round_point(point):
    return QPointF(point).toPoint()


def assert_tree_is_painted(panel):
    """Assert that both side colours are painted, together on over 30% of the filled nodes (point type 0)."""
    plot = panel.pair_views[0].plots[0]
    pixels = grab_pixels(plot.viewport())
    x, y = plot.get_node_pixels()[plot.diagram.tree.point_types == 0].astype(int).T
    if plot.diagram.axis_names is None:
        # The nodes of an unfolded tree are patches, in frames of the side colours.
        y, x = np.nonzero(np.ptp(pixels, axis=2) > 150)
    side_colours = np.array([QColor(colour).getRgb()[:3] for colour in SIDE_COLOURS])
    distances = np.abs(pixels[y, x][:, None] - side_colours).max(axis=2)
    assert (distances < 30).any(axis=0).all()
    assert (distances < 30).any(axis=1).mean() > 0.3
