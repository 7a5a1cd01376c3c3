"""The dialog that asks for one name, and offers existing ones."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from wwbrowser.gui.dialogs.base import Dialog
from wwbrowser.gui.widgets.labels import Label
from wwbrowser.services.indexes import MAX_NAME_LENGTH


class NamePrompt(Dialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        label: str,
        on_name: Callable[[str], object],
        text: str = "",
        choices: Sequence[str] = (),
        *,
        allows_empty: bool = False,
    ) -> None:
        super().__init__(parent, title)
        self.edit = QLineEdit(maxLength=MAX_NAME_LENGTH)
        field: QWidget = self.edit
        if choices:
            field = box = QComboBox(insertPolicy=QComboBox.InsertPolicy.NoInsert)
            box.setLineEdit(self.edit)
            box.addItems(choices)
        self.build_layout(Label(label), field, on_apply=lambda: on_name(" ".join(self.edit.text().split())))
        self.apply_button.setText("OK")
        self.edit.textChanged.connect(lambda text: self.apply_button.setEnabled(allows_empty or bool(text.strip())))
        self.edit.setText(text)
        self.edit.textChanged.emit(text)
        self.edit.selectAll()
        field.setFocus()
        self.setMinimumWidth(360)
