"""The notebook widgets, which talk to the scripts in `static/`. Importing them imports anywidget.

A notebook stores only a reference to a widget, which means nothing to a new kernel or to an export.
So each widget is followed by an ordinary output that is kept up to date, and which the widget
hides for as long as it is alive.
"""

import html
import json
import string
import uuid
import warnings
from collections.abc import Hashable
from importlib import resources
from typing import ClassVar

import numpy as np
import pandas as pd
import traitlets
from anywidget import AnyWidget
from IPython.display import display, update_display

from fca_pandas.arrays.inputs import Cell, SetsLike, Table
from fca_pandas.arrays.labels import mention
from fca_pandas.arrays.set_array import SetArray
from fca_pandas.frames.schema import set_column
from fca_pandas.io.files import File, write_bytes
from fca_pandas.plotting.diagram import Positions, Style, diagram
from fca_pandas.plotting.interactive import diagram_content, diagram_look
from fca_pandas.plotting.scene import Json
from fca_pandas.plotting.walk import STEPS, Members, Place, Walk

# In place of a widget whose kernel is gone, Jupyter writes an error. The record replaces it.
# The error of a widget whose script cannot be loaded stays in sight.
_HIDE_DEAD_WIDGET = (
    "<style>.jp-OutputArea-child:has(+ * .fca-record)"
    ":not(:has(.fca-widget, .jupyter-widgets-error-widget)) { display: none }</style>"
)


def _static(*names: str) -> str:
    """Return files of the folder `static` as one text, since a widget takes a single module."""
    folder = resources.files("fca_pandas.plotting") / "static"
    return "\n".join(folder.joinpath(name).read_text("utf-8") for name in names)


class _RecordedWidget(AnyWidget):
    """A widget whose subclasses give `_record_html`, and call `_update_record` after a change."""

    _record_id = traitlets.Unicode().tag(sync=True)
    _displayed = False

    @traitlets.default("_record_id")
    def _new_record_id(self) -> str:
        return f"fca-{uuid.uuid4().hex}"

    def _record_html(self) -> str:
        raise NotImplementedError

    def _record(self) -> dict[str, str]:
        html = f'<div class="fca-record {self._record_id} tex2jax_ignore mathjax_ignore">'
        html += f"{_HIDE_DEAD_WIDGET}{self._record_html()}</div>"
        return {"text/plain": repr(self), "text/html": html}

    def _update_record(self) -> None:
        if self._displayed:
            update_display(self._record(), raw=True, display_id=self._record_id)

    def _ipython_display_(self) -> None:
        bundle = self._repr_mimebundle_()
        assert bundle is not None
        data, metadata = bundle
        # This output is never updated, so any text in it would become false.
        display(data | {"text/plain": ""}, metadata=metadata, raw=True)
        display(self._record(), raw=True, display_id=self._record_id)
        self._displayed = True


class Browser(_RecordedWidget):
    """A notebook widget that walks a concept lattice. `df.fca.browse()` makes one.

    Parameters
    ----------
    table : DataFrame or Series
        The rows that `rows` selects from, unless the walk has data of its own.
    walk : Walk
        What computes each step.
    start : label, collection, mapping or Series
        The attributes that are chosen at first.

    Attributes
    ----------
    selection : frozenset or GradedSet
        The chosen attributes. Set it to go somewhere; `observe(callback, "selection")` follows it.
    """

    _esm = _static("common.js", "browser.js")
    _css = _static("theme.css", "browser.css")

    selection = traitlets.Any()
    _view = traitlets.Dict().tag(sync=True)
    _found = traitlets.Dict().tag(sync=True)
    _page = traitlets.Dict().tag(sync=True)

    def __init__(self, table: Table, walk: Walk, start: SetsLike) -> None:
        super().__init__()
        self._table = table.copy(deep=False) if walk.data is None else walk.data
        self._walk = walk
        self._history: list[Members] = []
        self._show(Place(walk, walk.read(start)))
        self.selection = self._cell(self._place.chosen)
        self.on_msg(self._act)

    @property
    def intent(self) -> Cell:
        """All attributes that the matching rows share: the selection and what it implies."""
        return self._cell(self._place.intent)

    @property
    def extent(self) -> pd.Index:
        """The labels of the matching rows."""
        return self._walk.context.objects[self._place.extent]

    @property
    def rows(self) -> Table:
        """The matching rows, of `data` if that was given."""
        return self._table.iloc[self._place.extent]

    @traitlets.validate("selection")
    def _select(self, proposal: traitlets.Bunch) -> Cell:
        self._go(self._walk.read(proposal["value"]))
        return self._cell(self._place.chosen)

    def _act(self, _: object, message: Json, _buffers: object) -> None:
        """Answer a message from `browser.js`.

        A step names its whole target, so a click on a stale page still goes where it says.
        """
        match message:
            case {"go": pairs}:
                self._go(dict(pairs))
                self.selection = self._cell(self._place.chosen)
            case {"back": _} if self._history:
                self._show(Place(self._walk, self._history.pop()))
                self.selection = self._cell(self._place.chosen)
            case {"search": query}:
                self._found = self._place.search(query)
            case {"page": start}:
                self._page = self._place.page(start)
            case {"more": shown}:
                self._view = self._view | self._place.view(shown + 5 * STEPS)
        self.send({"done": True})  # the page says so when it has to wait for this

    def _go(self, chosen: Members) -> None:
        if chosen != self._place.chosen:
            # The place comes first, so that Ctrl-C in a long step leaves the history as it was.
            place = Place(self._walk, chosen)
            self._history.append(self._place.chosen)
            self._show(place)

    def _show(self, place: Place) -> None:
        self._place = place
        with self.hold_sync():
            self._view = place.view(STEPS) | {"depth": len(self._history)}
            self._found, self._page = place.search(""), place.page(0)
        self._update_record()

    def _cell(self, chosen: Members) -> Cell:
        return SetArray(self._walk.sets(chosen), self._walk.context.intent_dtype)[0]

    def __repr__(self) -> str:
        place, names = self._place, ", ".join(self._walk.names(self._place.chosen))
        return f"<Browser at {{{names}}}: {place.count:,} of {self._walk.context.n:,} objects>"

    def _record_html(self) -> str:
        """Return the place and its first rows, in words that stay true if the browser moves."""
        place, page = self._place, self._place.page(0)
        chosen = ", ".join(self._walk.names(place.chosen))
        implied = ", ".join(self._view["implied"])
        text = f"{place.count:,} of {self._walk.context.n:,} objects"
        text += f" have {{{chosen}}}." if chosen else "."
        text += f" All of them have {{{implied}}}." if implied else ""
        rows = pd.DataFrame(page["cells"], page["labels"], page["columns"])
        table = rows.to_html(border=0) if place.count else ""
        left_out = place.count > len(rows) or page["hidden_columns"]
        ending = "Run the cell to browse" + (", and to see the rest." if left_out else ".")
        return f"<p>{html.escape(text)}</p>{table}<p>{ending}</p>"


class Picture(_RecordedWidget):
    """A picture of a frame in which rows can be selected."""

    _esm: str
    _css = _static("theme.css", "picture.css")
    _saved_traits: ClassVar[tuple[str, ...]] = "_content", "_selected"

    selection = traitlets.Any([])
    _content = traitlets.Dict().tag(sync=True)
    _selected = traitlets.List(traitlets.Int()).tag(sync=True)  # positions, as labels may repeat

    def __init__(self, frame: pd.DataFrame, **state: object) -> None:
        self._frame = frame.copy()
        super().__init__(**state)

    @property
    def selected(self) -> pd.DataFrame:
        """The selected rows of the frame that is drawn."""
        return self._frame.iloc[self._selected]

    def save(self, path: File) -> None:
        """Write the picture as it stands to one HTML file, which needs no network and no Python.

        The file holds all that pointing shows, such as the first objects of each concept.

        Parameters
        ----------
        path : str, path or buffer
            Where to write.

        See Also
        --------
        fca_pandas.ConceptAccessor.plot : Without `interactive`, a figure for PDF, SVG or PNG.

        Examples
        --------
        >>> concepts = fca.load_dataset("planets").fca.concepts()
        >>> concepts.fca.plot(interactive=True).save("planets.html")
        """
        write_bytes(path, self._page().encode())

    def _page(self) -> str:
        state = json.dumps({name: getattr(self, name) for name in self._saved_traits})
        return string.Template(_static("page.html")).substitute(
            title=html.escape(self._content["title"]),
            css=self._css,
            module=self._esm,
            state=state.replace("<", r"\u003c"),  # so that no label can end the script element
        )

    def _record_html(self) -> str:
        """Return the saved page in a frame, and a line for where frames are not shown."""
        return (
            f'<iframe sandbox="allow-scripts" title="{html.escape(self._content["title"])}" '
            f'style="width: 100%; height: {self._content["height"]}px; border: 0" '
            f'srcdoc="{html.escape(self._page())}"></iframe>'
            f"<p>{html.escape(self._content['title'])}. Run the cell to use this picture from "
            "Python.</p>"
        )

    @traitlets.validate("selection")
    def _select(self, proposal: traitlets.Bunch) -> list[Hashable]:
        index, value = self._frame.index, proposal["value"]
        several = pd.api.types.is_list_like(value) and not isinstance(value, tuple)
        labels = list(value) if several else [value]
        if any(map(pd.api.types.is_bool, labels)) and index.dtype != bool:
            raise TypeError("selection takes index labels. For a mask, use frame.index[mask].")
        if labels != index[self._selected].tolist():
            if absent := [label for label in labels if label not in index]:
                raise KeyError(f"The picture has no row {mention(pd.Index(absent))}.")
            self._selected = pd.unique(index.get_indexer_for(labels)).tolist()
        return index[self._selected].tolist()

    @traitlets.observe("_selected")
    def _follow_selection(self, _: traitlets.Bunch) -> None:
        self.selection = self._frame.index[self._selected].tolist()
        self._update_record()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._content['title']}>"


class Diagram(Picture):
    """A line diagram to point at and drag. `concepts.fca.plot(interactive=True)` makes one.

    Parameters
    ----------
    concepts : DataFrame
        The concepts to draw.
    style : Style
        The keywords of `plot`.
    pos : DataFrame, mapping or None
        Where the nodes start, as in `plot`.

    Attributes
    ----------
    selection : list
        The index labels of the selected nodes. It can be set, and
        `observe(callback, "selection")` follows it.
    """

    _esm = _static("common.js", "picture.js", "diagram.js")
    _saved_traits = *Picture._saved_traits, "_xy", "_look"

    _xy = traitlets.List[list[float]]().tag(sync=True)
    _look = traitlets.Dict().tag(sync=True)

    def __init__(self, concepts: pd.DataFrame, style: Style, pos: Positions | None) -> None:
        scene = diagram(concepts, style, pos)
        content, xy = diagram_content(concepts, scene), scene.nodes()
        look = diagram_look(scene, xy, "")
        super().__init__(concepts, _content=content, _xy=xy.tolist(), _look=look)
        self._style = style
        self.observe(self._place_labels, "_xy")

    @property
    def pos(self) -> pd.DataFrame:
        """The `x` and `y` of each node as it stands, for `plot(pos=)` and `to_tikz(pos=)`.

        Assign positions to move the nodes.
        """
        return pd.DataFrame(self._xy, self._frame.index, ["x", "y"], dtype=float)

    @pos.setter
    def pos(self, pos: Positions) -> None:
        self._xy = diagram(self._frame, self._style, pos).nodes().tolist()

    @property
    def extent(self) -> pd.Index:
        """The objects that belong to a selected node to any degree, in the table's order."""
        extents = set_column(self.selected, "extent")
        return extents.dtype.universe[np.unique(extents.sets.codes)]

    def _place_labels(self, _: traitlets.Bunch) -> None:
        """Show what `plot(pos=)` would draw, with its warning on overlaps as a remark."""
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            scene = diagram(self._frame, self._style, self.pos)
        remarks = [str(warning.message) for warning in caught if "overlap" in str(warning.message)]
        self._look = diagram_look(scene, np.array(self._xy), " ".join(remarks))
        self._update_record()


class Scatter(Picture):
    """A scatter plot whose dots name their rules. `rules.fca.plot(interactive=True)` makes one.

    Parameters
    ----------
    rules : DataFrame
        The rules that are drawn.
    content : dict
        The dots and the texts.

    Attributes
    ----------
    selection : list
        The index labels of the selected rules. It can be set, and
        `observe(callback, "selection")` follows it.
    """

    _esm = _static("common.js", "picture.js", "scatter.js")

    def __init__(self, rules: pd.DataFrame, content: Json) -> None:
        super().__init__(rules, _content=content)
