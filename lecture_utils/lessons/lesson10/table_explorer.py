"""Lesson 10's explorer for a table that the user brings."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ...core.arguments import require_choice, require_positive
from ...core.cards import Card
from ...datasets import penguins
from ...drawing.lifecycle import display_with_still, register_widget
from ...drawing.upload import Upload
from .table_fit import (
    DESCRIPTION,
    EPOCHS,
    Analysis,
    analyse_table,
    choose_default_columns,
    get_reference_method,
    is_logistic,
)

PENALTIES = [0, 0.001, 0.01, 0.1, 1]
CARD_STYLE = "height:190px;overflow:auto;line-height:1.4"  # The page must not jump.


def read_with_notes(read: Any, *source: Any, **options: Any) -> tuple[Any, str]:
    """Return the table, and the warnings that `read` issued, as text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", UserWarning)
        table = read(*source, **options)
    notes = [f"Note: {warning.message}." for warning in caught]
    if options:  # They were meant for one file, but apply to every upload.
        notes.append(f"Read with {', '.join(f'{k}={v!r}' for k, v in options.items())}.")
    return table, " ".join(dict.fromkeys(notes))


def close_widget(widget: Any) -> None:
    attributes = [getattr(widget, name) for name in ("layout", "style") if hasattr(widget, name)]
    for part in *getattr(widget, "children", ()), *attributes:
        close_widget(part)
    widget.close()


class TableExplorer(widgets.VBox):
    """A file picker, four menus, a check box for each influential row, and the resulting fit."""

    def __init__(self, penalty: float, method: str, options: dict[str, Any]) -> None:
        self.options, self.is_updating = options, False
        self.upload, self.result = Upload(), widgets.HTML()
        self.row_choices = widgets.HBox(layout={"flex_flow": "row wrap"})
        self.checkboxes: dict[int, widgets.Checkbox] = {}  # By row number.
        self.label = widgets.Dropdown(description="predict")
        self.features = widgets.SelectMultiple(description="from", rows=5)
        self.method = widgets.Dropdown(description="method", options=[method])
        penalties = [(f"{value:g}", value) for value in sorted({*PENALTIES, penalty})]
        self.penalty = widgets.Dropdown(description="penalty", options=penalties, value=penalty)
        limit = widgets.Label(f"CSV, TSV, text or xlsx, up to {self.upload.limit // 10**6} MB")
        columns = [
            widgets.VBox([self.upload, limit]),
            widgets.VBox([self.label, self.method, self.penalty]),
            self.features,
        ]
        super().__init__([widgets.HBox(columns), self.row_choices, self.result])
        self.add_class("lu-explorer")
        self.upload.on_msg(self.receive_upload)
        for menu in self.label, self.features, self.method, self.penalty:
            menu.observe(self.refit, "value")
        register_widget(DESCRIPTION, self.dispose)

    def receive_upload(self, widget: Any, file: dict[str, str], content: list[Any]) -> None:
        from ...tables.reader import parse_table

        name = file["name"]
        try:
            if not content:
                raise ValueError(f"{name} is too large to upload: pass its path instead")
            self.load_table(*read_with_notes(parse_table, content[0], name, **self.options), name)
        except ValueError as error:
            text = (
                f"{error}.\nTo pass an option or a path, put it between the brackets of "
                f"explore.own_table() and run the cell again. The menus belong to {self.source}."
            )
            self.show_analysis(Analysis(None, Card("bad", "Not read.", text), {}))

    def load_table(
        self,
        table: Any,
        notes: str,
        source: str,
        label: str | None = None,
        features: list[str] | None = None,
    ) -> None:
        """Offer this table's columns, or refuse it and change nothing."""
        table = table.rename(columns=str).set_axis(range(1, len(table) + 1))
        names = list(table.columns)
        if not names or len(set(names)) < len(names):
            raise ValueError(f"each column needs a name of its own, but {source} has {names}")
        default_label, numeric, counters = choose_default_columns(table)
        label = default_label if label is None else str(label)
        features = [features] if isinstance(features, str) else features
        features = [str(name) for name in (numeric if features is None else features)]
        if unknown := [name for name in (label, *features) if name not in names]:
            raise ValueError(f"{source} has no column {unknown[0]!r}; it has {names}")
        self.table, self.notes, self.source, self.counters = table, notes, source, counters
        for checkbox in self.checkboxes.values():
            close_widget(checkbox)
        self.checkboxes = {}
        self.is_updating = True  # One fit for the whole change, not one for each menu.
        self.label.options = self.features.options = names
        self.label.value, self.features.value = label, [name for name in features if name != label]
        self.is_updating = False
        self.refit()

    def refit(self, change: Any = None) -> None:
        if self.is_updating:
            return
        label, method = self.label.value, self.method.value
        left_out = sorted(row for row, checkbox in self.checkboxes.items() if checkbox.value)
        table = self.table.drop(index=left_out)
        logistic = is_logistic(table, label)
        method = method if method in EPOCHS else get_reference_method(logistic)
        self.is_updating = True
        self.method.options = [*EPOCHS, get_reference_method(logistic)]
        self.method.value, self.penalty.disabled, self.is_updating = method, not logistic, False
        features = list(self.features.value)
        try:
            analysis = analyse_table(
                table, self.source, label, features, method, self.penalty.value
            )
        except (ValueError, TypeError) as error:
            analysis = Analysis(None, Card("bad", "No fit.", f"In {self.source}: {error}"), {})
        unused = [name for name in self.counters if name not in (label, *features)]
        notes = [
            *(f"You left out row {row}." for row in left_out),
            *(f"{name!r} counts the rows, so it is not chosen." for name in unused),
            self.notes,
        ]
        text = f"{analysis.card.text}\n{' '.join(notes)}".strip()
        self.row_choices.children = list(
            map(self.get_checkbox, sorted({*left_out, *analysis.influence}))
        )
        self.show_analysis(replace(analysis, card=replace(analysis.card, text=text)))

    def get_checkbox(self, row: int) -> widgets.Checkbox:
        if row not in self.checkboxes:
            self.checkboxes[row] = widgets.Checkbox(
                description=f"Leave out row {row}", indent=False, layout={"width": "170px"}
            )
            self.checkboxes[row].observe(self.refit, "value")
        return self.checkboxes[row]

    def show_analysis(self, analysis: Analysis) -> None:
        self.still, self.card, self.influence = analysis.still, analysis.card, analysis.influence
        self.caption = f'<div style="{CARD_STYLE}">{self.card._repr_html_()}</div>'
        self.result.value = (self.still._repr_html_() if self.still else "") + self.caption

    def dispose(self) -> None:
        for widget in self, *self.checkboxes.values():
            close_widget(widget)
        self.table, self.still, self.result.value = "", None, ""

    def _ipython_display_(self) -> None:
        display_with_still(self, DESCRIPTION, self.still, self.caption)


def own_table(
    table: Any = None,
    label: str | None = None,
    features: list[str] | None = None,
    penalty: float = 0,
    method: str = "momentum",
    **options: Any,
) -> TableExplorer:
    """Fit a table: an upload, a DataFrame, or the path of a file. It opens on the penguins.

    `penalty` and `method` set those menus. Other options go to the reader of files and uploads.
    """
    from ...tables.reader import check_options, read_table

    check_options(**options)
    require_choice(method, "method", (*EPOCHS, "exact", "newton"))
    penalty = require_positive(penalty, "penalty", or_zero=True)
    notes, source = "", "your table"
    if table is None:
        table, source, label = penguins(), "the penguins", label or "body_mass_g"
        features = features or ["species", "flipper_length_mm", "sex"]
    elif isinstance(table, str | Path):
        source = Path(table).name
        table, notes = read_with_notes(read_table, table, **options)
    elif not hasattr(table, "select_dtypes"):
        raise TypeError(f"table must be a DataFrame or a file's path, not {type(table).__name__}")
    explorer = TableExplorer(penalty, method, options)
    explorer.load_table(table, notes, source, label, features)
    return explorer
