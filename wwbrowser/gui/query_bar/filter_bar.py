"""The filter controls: a collapsible bar, and the name field, which is in the toolbar until there is one for words."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import accumulate

from PySide6.QtCore import QDate, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QDateEdit, QDoubleSpinBox, QFrame, QLineEdit

from wwbrowser.core.errors import InputError
from wwbrowser.core.formatting import sanitize_text
from wwbrowser.gui.models.search_controller import SearchController
from wwbrowser.gui.query_bar.search_edit import SearchEdit
from wwbrowser.gui.widgets.buttons import create_button
from wwbrowser.gui.widgets.labels import Label
from wwbrowser.gui.widgets.layouts import create_hbox, create_vbox, set_properties
from wwbrowser.search.filters import Filter
from wwbrowser.search.metadata_filters import EquipmentFilter, ExposureFilter, FlagFilter, RatingFilter, WordsFilter
from wwbrowser.search.query import ImageQuery, SimilarityQuery, TextQuery
from wwbrowser.search.query_parsing import FilterOptions, parse_filter_options

_SIGNIFICANCE_LEVELS = (None, 0.001, 0.01, 0.05, 0.1)
_NO_DATE = QDate(1800, 1, 1)
_MAX_DIRECTORY_COUNT = 2000
_MARK_FILTERS: dict[str, Filter | None] = {
    "Any rating or flag": None,
    **{"★" * rating + " or more" * (rating < 5): RatingFilter(rating) for rating in range(1, 6)},
    "Picked": FlagFilter("pick"),
    "Unflagged": FlagFilter("none"),
    "Not rejected": FlagFilter("not-rejected"),
    "Rejected": FlagFilter("reject"),
}


class _OptionalDateEdit(QDateEdit):
    """A date limit, where the minimum date means no limit."""

    def __init__(self, tooltip: str) -> None:
        super().__init__()
        set_properties(self, minimumDate=_NO_DATE, date=_NO_DATE, specialValueText="any", displayFormat="yyyy-MM-dd")
        set_properties(self, calendarPopup=True, keyboardTracking=False, toolTip=tooltip, accessibleName=tooltip)

    def get_date(self) -> date | None:
        return None if (day := self.date()) == _NO_DATE else date(day.year(), day.month(), day.day())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if self.get_date() is None:
            self.calendarWidget().showToday()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Delete:
            self.setDate(_NO_DATE)
            return
        if self.get_date() is None and (event.text().isdigit() or event.key() == Qt.Key.Key_Up):
            self.setDate(QDate(QDate.currentDate().year(), 1, 1))
            self.setSelectedSection(QDateEdit.Section.YearSection)
        super().keyPressEvent(event)


class _MegapixelSpinBox(QDoubleSpinBox):
    """A size limit, where 0 means no limit."""

    def __init__(self, tooltip: str) -> None:
        super().__init__()
        set_properties(
            self, specialValueText="any", suffix=" MP", decimals=1, maximum=300, toolTip=tooltip, accessibleName=tooltip
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.text() == self.specialValueText() and event.text().isdigit():
            self.selectAll()
        super().keyPressEvent(event)


class FilterBar(QFrame):
    def __init__(self, search: SearchController) -> None:
        super().__init__()
        set_properties(self, objectName="bar", visible=False)
        self._search, self._directories = search, [""]
        self.name_edit = SearchEdit("Name or keyword", "Words in the name, folder, keywords, caption, camera or tags")
        self.name_edit.setMaximumWidth(220)
        self.directory_box = set_properties(QComboBox(), minimumContentsLength=12, maxVisibleItems=20)
        self.directory_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.directory_box.addItem("All folders", "")
        self.date_edits = [_OptionalDateEdit(f"The {bound} day; Delete for any") for bound in ("first", "last")]
        self.size_boxes = [_MegapixelSpinBox(f"At {bound} this many megapixels") for bound in ("least", "most")]
        self.other_directories_box = QCheckBox("Leave out the query's folder")
        self.fold_box = set_properties(QCheckBox("Fold bursts"), toolTip="Show only the best of nearly identical shots")
        self.significance_box = QComboBox()
        self.significance_box.setToolTip(
            "Hide the matches that the WW test rejects.\np is only nominal, but for random pixels."
        )
        self.significance_box.addItems(
            [f"Hide if p < {level}" if level else "Any significance" for level in _SIGNIFICANCE_LEVELS]
        )
        self.marks_box = set_properties(QComboBox(), accessibleName="Rating or flag", maxVisibleItems=20)
        self.marks_box.addItems(list(_MARK_FILTERS))
        self.equipment_edit = QLineEdit(placeholderText="Camera or lens", clearButtonEnabled=True)
        self.exposure_edit = QLineEdit(placeholderText="iso>1600 f<2.8", clearButtonEnabled=True)
        self.exposure_edit.setToolTip("Exposure: any of iso, f, s and mm, each with <, = or >, such as s<1/500 mm=35")
        self.reset_button = create_button("Reset", self.reset_filters)
        date_range = Label("Taken", "muted"), self.date_edits[0], Label("to", "muted"), self.date_edits[1]
        size_range = Label("Size", "muted"), self.size_boxes[0], Label("to", "muted"), self.size_boxes[1]
        top_row = create_hbox(
            self.directory_box, self.marks_box, 6, *date_range, 6, *size_range, None, self.reset_button
        )
        text_edits, options = (self.equipment_edit, self.exposure_edit), (self.other_directories_box, self.fold_box)
        self._bottom_row = create_hbox(*text_edits, self.significance_box, 4, *options, None)
        self.setLayout(create_vbox(top_row, self._bottom_row, margins=(14, 6, 14, 6)))
        for control, name in (
            (self.directory_box, "Folder"),
            (self.significance_box, "Significance"),
            (self.equipment_edit, "Camera or lens"),
            (self.exposure_edit, "Exposure"),
        ):
            control.setAccessibleName(name)

        self._debounce_timer = debounce_timer = QTimer(self, singleShot=True, interval=0)
        debounce_timer.timeout.connect(self._apply_filters)
        signals = [
            *(edit.textChanged for edit in (self.name_edit, self.equipment_edit, self.exposure_edit)),
            self.marks_box.currentIndexChanged,
            self.directory_box.currentIndexChanged,
            self.significance_box.currentIndexChanged,
        ]
        signals += [edit.dateChanged for edit in self.date_edits] + [box.valueChanged for box in self.size_boxes]
        for signal in (*signals, self.other_directories_box.toggled, self.fold_box.toggled):
            signal.connect(lambda _value: debounce_timer.start())
        self._own_filters: tuple[Filter, ...] = ()
        """The query's filters that the controls stand for. Others, from a saved search, are shown as chips."""
        search.query_changed.connect(self._show_query)
        search.results_changed.connect(self._update_controls)

    @property
    def other_filters(self) -> list[Filter]:
        return [item for item in self._search.query.filters if item not in self._own_filters]

    @property
    def _text_edits(self) -> dict[Callable[[str], Filter], QLineEdit]:
        return {WordsFilter: self.name_edit, EquipmentFilter: self.equipment_edit, ExposureFilter: self.exposure_edit}

    def adopt_name_edit(self) -> None:
        self._bottom_row.insertWidget(0, self.name_edit)
        self.name_edit.show()

    def reset_filters(self) -> None:
        for edit in (self.name_edit, self.equipment_edit, self.exposure_edit):
            edit.clear()
        for combo_box in (self.directory_box, self.marks_box, self.significance_box):
            combo_box.setCurrentIndex(0)
        for date_edit, size_box in zip(self.date_edits, self.size_boxes, strict=True):
            date_edit.setDate(_NO_DATE)
            size_box.setValue(0)
        self.other_directories_box.setChecked(False)
        self.fold_box.setChecked(False)

    def showEvent(self, _event: QShowEvent) -> None:
        self._update_controls()

    def _apply_filters(self) -> None:
        min_size, max_size = (box.value() or None for box in self.size_boxes)
        first_day, last_day = (edit.get_date() for edit in self.date_edits)
        # The upper bounds are clamped, since a range can be inverted while the user is typing.
        options = FilterOptions(
            subfolder=self._directories[max(self.directory_box.currentIndex(), 0)],
            taken_from=first_day,
            taken_until=max(first_day, last_day) if first_day and last_day else last_day,
            min_megapixels=min_size,
            max_megapixels=max(min_size, max_size) if min_size and max_size else max_size,
            other_folders=self.other_directories_box.isChecked(),
        )
        query, significance = self._search.query, _SIGNIFICANCE_LEVELS[self.significance_box.currentIndex()]
        filters = [
            *parse_filter_options(self._search.ranking.snapshot.roots, options),
            _MARK_FILTERS[self.marks_box.currentText()],
        ]
        for filter_type, edit in self._text_edits.items():
            # An exposure condition is incomplete while it is typed.
            with suppress(InputError):
                filters += [filter_type(edit.text())] if edit.text().strip() else []
        other_filters = [item for item in query.filters if item not in self._own_filters]
        self._own_filters = tuple(filter(None, filters))
        self._search.adjust_query(
            replace(
                query,
                filters=(*self._own_filters, *other_filters),
                significance=significance,
                fold_bursts=self.fold_box.isChecked(),
            )
        )

    def _show_query(self) -> None:
        """Follow a query whose filters were set elsewhere: by a key, a saved search or the last session."""
        query = self._search.query
        if self._debounce_timer.isActive():
            return
        own_filters = [item for item in self._own_filters if not isinstance(item, WordsFilter)]
        if not set(own_filters) <= set(query.filters):
            self.reset_filters()
            own_filters = []
        self.fold_box.setChecked(query.fold_bursts)
        # A field that cannot be seen leaves its filter to a chip.
        words_filter = query.find_filter(WordsFilter) if self.name_edit.isVisible() else None
        if (text := words_filter.words if words_filter else "").strip() != self.name_edit.text().strip():
            self.name_edit.setText(text)
        self._own_filters = tuple(filter(None, (*own_filters, words_filter)))
        if query.significance in _SIGNIFICANCE_LEVELS:
            self.significance_box.setCurrentIndex(_SIGNIFICANCE_LEVELS.index(query.significance))
        self._debounce_timer.stop()

    def _update_controls(self) -> None:
        query = self._search.query
        self.significance_box.setEnabled(query.has_ww_statistic and isinstance(query, SimilarityQuery))
        if isinstance(query, TextQuery) or not query.scoring_methods.has_ww_statistic:
            self.significance_box.setCurrentIndex(0)
        self.other_directories_box.setEnabled(
            isinstance(query, ImageQuery | TextQuery) and bool(query.positive_examples)
        )
        if not self.isVisible():
            return
        current = self._directories[max(self.directory_box.currentIndex(), 0)]
        image_directories = self._search.ranking.snapshot.directories[0]
        ancestors = (prefix for path in image_directories for prefix in accumulate(path.split("/"), "{}/{}".format))
        directories = list(dict.fromkeys(["", *ancestors, current]))
        if len(directories[1:]) > _MAX_DIRECTORY_COUNT:
            directories = [path for path in directories if path.count("/") < 2 or path == current]
        if directories != self._directories:
            self._directories = directories
            self.directory_box.clear()
            self.directory_box.addItems(["All folders", *map(sanitize_text, directories[1:])])
            self.directory_box.setCurrentIndex(directories.index(current))
