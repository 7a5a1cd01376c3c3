from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QScrollBar,
    QWidget,
)


def list_visible_panels(page):
    return [panel.isVisible() for panel in (page.grid, page.map_panel, page.tree_panel, page.filmstrip)]


def test_first_view_has_grid_map_and_rg_tree(driver):
    assert list_visible_panels(driver.page) == [True, True, True, False]
    assert driver.page.map_panel.canvas.scene.tiles
    assert driver.page.tree_panel.pair_views[0].plots[0].diagram.axis_names == ("Red", "Green")


def test_keys_switch_modes_and_browse_keeps_its_sizes(driver):
    page, window_size = driver.page, driver.window.size()
    page.workspace.columns.setSizes([150, 700, 450])
    expected_sizes = page.workspace.columns.sizes(), page.workspace.panels.sizes()
    driver.press_keys("K")
    assert list_visible_panels(page) == [False, True, False, True]
    assert page.map_panel.width() == driver.window.width()
    driver.press_keys("E")
    assert list_visible_panels(page) == [False, False, True, True]
    driver.click_widget(page.toolbar.mode_selector.get_button("Browse"))
    assert (page.workspace.columns.sizes(), page.workspace.panels.sizes()) == expected_sizes
    assert driver.window.size() == window_size


def test_grid_column_collapses_without_leaving_a_strip(driver):
    columns = driver.page.workspace.columns
    columns.moveSplitter(columns.sizes()[0] + 260, 2)
    assert columns.sizes()[1] >= 340
    columns.moveSplitter(columns.sizes()[0] + 40, 2)
    assert columns.sizes()[1] == 0


def test_visible_controls_have_accessible_names(driver):
    driver.click_cell("reefs-01.jpg")
    control_types = QAbstractButton, QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox, QLineEdit
    for key in ("Ctrl+Shift+L", "F3", "F4", "Space"):
        driver.press_keys(key)
        unnamed = [
            (type(control).__name__, control.toolTip())
            for control in driver.page.findChildren(QWidget)
            if isinstance(control, control_types) and control.isVisible() and not isinstance(control, QScrollBar)
            # The parts of a composite control go by its name.
            if not isinstance(control.parent(), control_types)
            if not (control.accessibleName() or (isinstance(control, QAbstractButton) and control.text()))
        ]
        assert not unnamed
