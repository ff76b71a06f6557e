"""One fit of the user's table: the default columns, the influential rows, the picture and card."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.cards import TONES, Card, format_value
from ...drawing import Still, dots, frame, line, panels, styled
from ...drawing.style import BLACK, RED
from ...fitting.linear import fit_linear
from ...fitting.logistic import fit_logistic
from .influence import compute_linear_influence, compute_logistic_influence, get_threshold

EPOCHS = {"momentum": None, "batch": None, "sgd": 20, "minibatch": 20}  # None: until converged.
MAX_POINTS = 2000  # More would only hide each other.
MAX_MARKED_ROWS = 4  # The card and the check boxes have room for these.
DESCRIPTION = "The loss of a fit falling epoch by epoch, beside its predictions against the labels."


@dataclass(frozen=True)
class Analysis:
    still: Still | None
    card: Card
    influence: dict[int, float]  # Of the marked rows, by row number, the largest first.


def is_logistic(table: Any, label: str) -> bool:
    return bool(table[label].nunique() == 2)


def get_reference_method(logistic: bool) -> str:
    """Return the method that descent is compared with."""
    return "newton" if logistic else "exact"


def choose_default_columns(table: Any) -> tuple[str, list[str], list[str]]:
    """Return a label, the numeric columns to fit, and those omitted because they count the rows."""
    # A column that is mostly missing would cost most of the rows.
    usable = [n for n in table if 2 * table[n].count() >= len(table) and table[n].nunique() > 1]
    numeric = [name for name in usable if table[name].dtype.kind in "iuf"]
    binary = [name for name in usable if name not in numeric and is_logistic(table, name)]
    counters = [name for name in numeric if counts_rows(table[name])]
    if len(numeric) - len(counters) + bool(binary) < 2 or counters == numeric:
        counters = []  # There is nothing else to fit, as with x = 1, 2, 3.
    numeric = [name for name in numeric if name not in counters]
    labels = numeric if len(numeric) > 1 else binary or numeric or list(table)
    return labels[-1], numeric, counters


def counts_rows(column: Any) -> bool:
    """Whether `column` holds consecutive integers that are not years. A tenth may be absent."""
    column = column.dropna()
    if not column.is_unique or (column % 1 != 0).any():
        return False
    low, high = int(column.min()), int(column.max())
    # In a short table, a measurement can be a shuffled run of integers by coincidence.
    is_run = high - low + 1 <= 1.1 * len(column)
    is_run = is_run and (column.is_monotonic_increasing or len(column) >= 20)
    return is_run and not 1800 <= low <= high <= 2100


def analyse_table(
    table: Any, source: str, label: str, features: list[str], method: str, penalty: float
) -> Analysis:
    """Fit logistic regression to a label of two values, and least squares to other numbers."""
    from ...tables.encoding import prepare

    features = [name for name in features if name != label]
    require_fittable(table, label, features)
    data = prepare(table, label, features)
    X, y, logistic = data.X, data.y.infer_objects(), is_logistic(table, label)
    reference = get_reference_method(logistic)
    methods = dict.fromkeys([method, reference])
    fits: dict[str, Any]
    if logistic:
        fits = {name: fit_logistic(X, y, penalty, name, EPOCHS.get(name)) for name in methods}
        fit, classes = fits[method], fits[method].classes.tolist()
        model = f"Logistic regression on {source}, for the probability that {label} is "
        model += f"{classes[1]}" + f", with penalty {penalty:g}" * (penalty > 0)
        labels, predicted = (y == classes[1]).to_numpy(float), fit.probability(X)
        influence = np.zeros(len(y))
        if fits[reference].status == "converged":  # Otherwise there is no minimiser to move.
            probability = fits[reference].probability(X)
            influence = compute_logistic_influence(X.to_numpy(), labels, probability, penalty)
    elif y.dtype.kind in "iuf":
        fits = {name: fit_linear(X, y, name, EPOCHS.get(name)) for name in methods}
        fit, classes = fits[method], None
        model = f"Linear regression on {source}, predicting {label}"
        model += ", with no penalty: that is for a label of two values" * (penalty > 0)
        labels, predicted = y.to_numpy(float), fit.predict(X)
        influence = compute_linear_influence(X.to_numpy(), labels)
    else:
        values = sorted(map(str, y.unique()))
        raise ValueError(
            f"{label!r} is text with {len(values)} values: {str(values[:5])[1:-1]}. "
            "A label is a number, or one of two words, always spelt alike."
        )
    largest = np.argsort(-influence)[:MAX_MARKED_ROWS]
    marked = {int(X.index[i]): i for i in largest if influence[i] > get_threshold(*X.shape)}
    lines = [
        f"{model}. {len(y):,} rows used, {data.left_out:,} with gaps left out. "
        + get_fit_message(fit),
        *(describe_row(table, row, label, features, influence[i]) for row, i in marked.items()),
    ]
    tone = "unsure" if marked and fit.status == "converged" else TONES[fit.status]
    card = Card(tone, f"{fit.status.capitalize()}.", "\n".join(lines), tabulate_coefficients(fits))
    still = draw_fit(fit.losses, labels, predicted, label, classes, marked)
    return Analysis(still, card, {row: float(influence[i]) for row, i in marked.items()})


def require_fittable(table: Any, label: str, features: list[str]) -> None:
    """Refuse a table that no choice in the menus can fit, or say why no feature is chosen."""
    if table.shape[1] < 2:
        raise ValueError(f"there is only one column, {label!r}. A fit needs a feature and a label")
    if len(table) < 2:
        raise ValueError(f"there is {'only one' if len(table) else 'no'} row. A fit needs two")
    if not features:
        raise ValueError(
            'choose at least one feature other than the label, in the menu "from". A column is '
            "chosen by default only if it is numeric, varies, and is at least half filled"
        )


def describe_row(table: Any, row: int, label: str, features: list[str], influence: float) -> str:
    """Identify an influential row by its number, its name if it has one, and its values."""
    names = [name for name in table if table[name].dtype.kind == "O"][:1]
    cells = {name: table.at[row, name] for name in (*names, *features[:3], label)}
    values = ", ".join(f"{name:.24} = {cell!s:.16}" for name, cell in cells.items())
    size = f"{influence:.1f}" if influence < 100 else "over 100"
    return (
        f"Row {row} is influential ({values}): it moves the predictions by {size} standard errors."
    )


def get_fit_message(fit: Any) -> str:
    """Return the fit's message, unless its advice is about an argument that the menus lack."""
    if fit.reason == "separable":
        return (
            "The classes are separable, so the loss has no minimum and the coefficients grow for "
            "ever. Choose a penalty, such as 0.01."
        )
    if fit.reason != "converged" and fit.losses[-1] > fit.losses[0]:
        return "The loss is higher than at the start. Choose another method."
    return str(fit.message)


def tabulate_coefficients(fits: dict[str, Any]) -> list[list[str]]:
    """Return a column for each fit that has coefficients. `shown` holds only the first few."""
    columns = [
        [method, *fit.shown, *map(format_value, fit.coef[len(fit.shown) - 1 :])]
        for method, fit in fits.items()
        if fit.shown
    ]
    names = ["", "intercept", *next(iter(fits.values())).names]
    return [list(row) for row in zip(names, *columns)] if columns else []


@styled()
def draw_fit(
    losses: np.ndarray,
    labels: np.ndarray,
    predicted: np.ndarray,
    name: str,
    classes: Any,
    marked: dict[int, int],
) -> Still:
    """`marked` maps the number of each influential row to its index in `labels`."""
    figure, (left, right) = panels(1, 1, height=3.3)
    figure.set_layout_engine("none")  # fixed margins are quicker, and stay put from fit to fit
    left.set_position((0.1, 0.24, 0.37, 0.58))
    right.set_position((0.6, 0.24, 0.37, 0.58))
    epochs = np.unique(np.geomspace(1, len(losses), 300).astype(int))
    line(left, epochs, losses[epochs - 1], RED)
    loss = "MSE" if classes is None else "log loss"
    frame(left, "The loss", "epochs + 1", loss, log="x")
    left.set_xlim(0.9, 1.1 * max(10, len(losses)))  # At least two powers of ten, for two ticks.
    rng = np.random.default_rng(0)
    name = name if len(name) < 32 else name[:30] + "…"
    if classes is None:
        points, ends = np.column_stack([labels, predicted]), (labels.min(), labels.max())
        line(right, ends, ends, BLACK, 0.5, linestyle=":")
        frame(right, "Dotted: a perfect prediction", name, "predicted")
    else:
        points = np.column_stack([predicted, labels + rng.uniform(-0.2, 0.2, len(labels))])
        frame(right, name, f"probability of {classes[1]!s:.20}", "")
        right.set_yticks([0, 1], [f"{value!s:.12}" for value in classes])
    dots(right, points[rng.permutation(len(points))[:MAX_POINTS]], size=0.6, alpha=0.5)
    if marked:
        right.margins(0.1, 0.15)  # Room for the row numbers.
    for row, index in marked.items():
        dots(right, points[index], RED, 1.3, marker="D")
        side = -1 if points[index, 0] > points[:, 0].mean() else 1  # Towards the other points.
        style: Any = {"ha": "left" if side > 0 else "right", "va": "center", "color": RED}
        right.annotate(
            f"row {row}", points[index], (10 * side, 0), textcoords="offset points", **style
        )
    for ax in left, right:
        ax.autoscale_view()
    return Still(figure, DESCRIPTION)
