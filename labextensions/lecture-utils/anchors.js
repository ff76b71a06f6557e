// JupyterLab compares a link's percent-encoded fragment with heading ids without decoding it, and so
// finds no heading that contains a formula, a bracket or a Greek letter. This decodes it first.

function decodeFragment(fragment) {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment; // It contains a bare %, so it was not encoded.
  }
}

export default {
  id: "lecture-utils:anchors",
  autoStart: true,
  activate(app) {
    const createNew = ({ content: notebook }) => {
      const setFragment = notebook.setFragment.bind(notebook);
      notebook.setFragment = (fragment) => setFragment(decodeFragment(fragment));
    };
    app.docRegistry.addWidgetExtension("Notebook", { createNew });
  },
};
