// Presents the open notebook in place, so that its explorers and editors stay live.
// Moving through the slides changes only classes on the page, never the notebook.

import { listenForKeys } from "./keys.js";

const SLIDE_WIDTH = 1180,
  SLIDE_HEIGHT = 720; // In pixels before scaling. Between 4:3 and 16:9, to suit both.
const MIN_SHRINK_FACTOR = 0.7; // A tall slide shrinks by at most this factor, to stay legible, and then scrolls.

// Returns an array of cells for each slide, according to the cells' slide_type metadata.
function groupIntoSlides(notebook) {
  const slides = [];
  for (const cell of notebook.widgets) {
    const slideType = cell.model.getMetadata("slideshow")?.slide_type;
    if (slideType === "skip" || slideType === "notes") continue;
    if (slideType === "slide" || slideType === "subslide" || !slides.length) slides.push([]);
    slides.at(-1).push(cell);
  }
  return slides;
}

function appendElement(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

class Presentation {
  constructor(app, notebook) {
    Object.assign(this, { app, notebook, config: notebook.notebookConfig, cells: [] });
    this.abortController = new AbortController();
    const { signal } = this.abortController;

    // "Full" windowing detaches cells from the DOM according to their offset in the whole notebook.
    if (this.config.windowingMode === "full")
      notebook.notebookConfig = { ...this.config, windowingMode: "defer" };
    for (const cell of notebook.widgets) cell.syncCollapse = false; // Expanding a cell is then not saved.
    notebook.addClass("lu-slides");
    document.body.classList.add("lu-presenting");
    this.addButtons();

    this.resizeObserver = new ResizeObserver(() => this.updateScale());
    this.resizeObserver.observe(notebook.viewportNode);
    addEventListener("resize", () => this.updateScale(), { signal });
    // A double click would turn the slide's text into its Markdown source.
    const blockMarkdownEditing = (event) =>
      event.target.closest(".jp-MarkdownCell") && event.stopPropagation();
    addEventListener("dblclick", blockMarkdownEditing, { signal, capture: true });
    listenForKeys(this, signal);
    app.shell.layoutModified?.connect(this.stopIfHidden, this);

    const startsByActiveCell = ([first]) =>
      notebook.widgets.indexOf(first) <= notebook.activeCellIndex;
    this.showSlide(groupIntoSlides(notebook).findLastIndex(startsByActiveCell));
  }

  addButtons() {
    this.toolbar = appendElement(this.notebook.node, "nav", {
      className: "lu-slide-bar",
      tabIndex: -1,
    });
    const addButton = (textContent, title, onclick) =>
      appendElement(this.toolbar, "button", { textContent, title, ariaLabel: title, onclick });
    // An explorer without a kernel asks for Run All Cells, and the menu bar is hidden.
    addButton("Run all", "Run All Cells", () =>
      this.app.commands.execute("notebook:run-all-cells"),
    );
    addButton("‹", "Previous slide", () => this.moveBy(-1));
    this.counter = appendElement(this.toolbar, "span", {
      className: "lu-slide-number",
      role: "status",
    });
    addButton("›", "Next slide", () => this.moveBy(1));
    addButton("×", "Leave the slides", () => this.stop());
  }

  showSlide(index) {
    const slides = groupIntoSlides(this.notebook);
    this.index = Math.max(0, Math.min(index, slides.length - 1));
    for (const cell of this.cells) cell.removeClass("lu-on-slide");
    this.cells = slides[this.index] ?? [];
    for (const cell of this.cells) this.attachCell(cell);
    this.counter.textContent = `${this.index + 1} / ${slides.length}`;
    this.notebook.outerNode.scrollTop = 0;
    this.updateScale();
    this.focusToolbar();
  }

  // JupyterLab attaches cells to the DOM during idle time, so this one may not be attached yet.
  attachCell(cell) {
    cell.addClass("lu-on-slide");
    const index = this.notebook.widgets.indexOf(cell);
    cell.dataset.windowedListIndex = index;
    if (!cell.node.isConnected) this.notebook.layout.insertWidget(index, cell);
  }

  moveBy(offset) {
    this.showSlide(this.index + offset);
  }

  focusToolbar() {
    this.notebook.setMode("command", { focus: false });
    this.toolbar.focus();
  }

  updateScale() {
    const windowScale = Math.min(innerWidth / SLIDE_WIDTH, innerHeight / SLIDE_HEIGHT);
    const contentScale = innerHeight / this.notebook.viewportNode.offsetHeight;
    const scale = Math.max(MIN_SHRINK_FACTOR * windowScale, Math.min(windowScale, contentScale));
    this.notebook.node.style.setProperty("--lu-width", `${SLIDE_WIDTH}px`);
    this.notebook.node.style.setProperty("--lu-scale", scale);
  }

  get codeCells() {
    return this.cells.filter((cell) => cell.model.type === "code");
  }

  selectCell(cell) {
    this.notebook.activeCellIndex = this.notebook.widgets.indexOf(cell);
  }

  // Select the slide's first code cell, unless one of them is selected already.
  selectCodeCell() {
    if (this.codeCells.length && !this.codeCells.includes(this.notebook.activeCell))
      this.selectCell(this.codeCells[0]);
    return this.codeCells.length > 0;
  }

  editCell() {
    if (this.selectCodeCell()) this.notebook.mode = "edit";
  }

  // Run a cell and select the slide's next, without leaving the slide or inserting a cell.
  runCell() {
    if (!this.selectCodeCell()) return;
    const next = this.codeCells[this.codeCells.indexOf(this.notebook.activeCell) + 1];
    this.app.commands.execute("notebook:run-cell");
    this.focusToolbar();
    if (next) this.selectCell(next);
  }

  // A link on a slide can open another notebook, which hides this one.
  stopIfHidden() {
    if (!this.notebook.isVisible) this.stop();
  }

  stop() {
    const { notebook, cells } = this;
    this.app.shell.layoutModified?.disconnect(this.stopIfHidden, this);
    this.abortController.abort();
    this.resizeObserver.disconnect();
    document.body.classList.remove("lu-presenting");
    notebook.removeClass("lu-slides");
    if (this.config.windowingMode === "full") notebook.notebookConfig = this.config;
    for (const cell of notebook.widgets) {
      cell.removeClass("lu-on-slide");
      cell.syncCollapse = true; // Restores the collapsed state from the cell's metadata.
    }
    // Selecting a cell under a collapsed heading would expand it, and the change would be saved.
    if (cells.length && !cells[0].isHidden) this.selectCell(cells[0]);
    this.toolbar.remove();
    notebook.scrollToItem(notebook.activeCellIndex, "start");
    if (notebook.isVisible) notebook.activate();
  }
}

export default {
  id: "lecture-utils:slides",
  autoStart: true,
  activate(app) {
    appendElement(document.head, "link", {
      rel: "stylesheet",
      href: new URL("slides.css", import.meta.url),
    });
    app.commands.addCommand("lecture-utils:present", {
      label: "Slides",
      caption: "Present from the selected cell",
      execute() {
        const notebook = app.shell.currentWidget?.content;
        if (notebook?.notebookConfig && !notebook.hasClass("lu-slides"))
          new Presentation(app, notebook);
      },
    });
  },
};
