// Keyboard handling during a presentation. JupyterLab's shortcuts collapse, insert and delete cells,
// and presentation remotes send some of those keys, so outside an editor all but Save are suppressed.

const PAGE_KEY_OFFSETS = { PageDown: 1, PageUp: -1 };
const KEY_OFFSETS = {
  ...PAGE_KEY_OFFSETS,
  ArrowRight: 1,
  ArrowDown: 1,
  " ": 1,
  ArrowLeft: -1,
  ArrowUp: -1,
};
const TEXT_INPUT_SELECTOR =
  ".cm-content, textarea, input:is([type=text], [type=number], :not([type]))";
const CONTROL_SELECTOR =
  ".jp-OutputArea :is(input, button, select), summary, a, .lu-slide-bar button";
const SUPPRESS_ATTRIBUTE = "data-lm-suppress-shortcuts";

// On an editor's first or last line, JupyterLab would move to a cell that may not be on the slide.
function wouldLeaveEditor({ key, target }, { editor }) {
  if (!target.closest(".cm-content") || target.closest(".jp-mod-completer-active")) return false;
  const { line } = editor.getCursorPosition();
  return (
    (key === "ArrowUp" && line === 0) || (key === "ArrowDown" && line === editor.lineCount - 1)
  );
}

// Returns the callback for this key, or null if the focused element should handle it.
function getKeyAction(event, presentation, isTabFocus) {
  const { key, target, shiftKey } = event;
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (key === "Enter" && (hasModifier || shiftKey)) return () => presentation.runCell();
  if (hasModifier) return null;
  if (key in PAGE_KEY_OFFSETS) return () => presentation.moveBy(PAGE_KEY_OFFSETS[key]);
  if (target.matches(TEXT_INPUT_SELECTOR)) {
    if (key === "Escape") return () => presentation.focusToolbar();
    return wouldLeaveEditor(event, presentation.notebook.activeCell) ? () => {} : null;
  }
  if (key === "Escape") return () => presentation.stop();
  if (isTabFocus && target.matches(CONTROL_SELECTOR)) return null;
  if (key === "Enter") return () => presentation.editCell();
  if (key === " " && shiftKey) return () => presentation.moveBy(-1);
  return key in KEY_OFFSETS ? () => presentation.moveBy(KEY_OFFSETS[key]) : null;
}

// Jupyter matches no shortcut on an element with this attribute. The key's default action still runs.
function suppressShortcuts({ key, ctrlKey, metaKey, target }) {
  const isSave = key === "s" && (ctrlKey || metaKey);
  if (isSave || target.closest(".cm-content") || target.hasAttribute(SUPPRESS_ATTRIBUTE)) return;
  target.setAttribute(SUPPRESS_ATTRIBUTE, "true");
  setTimeout(() => target.removeAttribute(SUPPRESS_ATTRIBUTE));
}

export function listenForKeys(presentation, signal) {
  let isTabFocus = false; // A control handles keys only if Tab focused it, not the pointer.
  addEventListener("pointerdown", () => (isTabFocus = false), { signal, capture: true });
  addEventListener(
    "keydown",
    (event) => {
      if (event.target.closest(".jp-Dialog")) return;
      isTabFocus ||= event.key === "Tab";
      const action = getKeyAction(event, presentation, isTabFocus);
      if (!action) return suppressShortcuts(event);
      event.preventDefault();
      event.stopPropagation();
      action();
    },
    { signal, capture: true },
  );
}
