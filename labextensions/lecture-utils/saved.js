// JupyterLab empties a cell's output before it runs the cell, and Run All empties them all at once,
// so no code in the kernel can protect them. Without PyTorch, lesson 15 is read from those outputs.
// After a cell raises PyTorchMissing, this restores the outputs that were loaded from the file to
// every unedited cell whose execution fails or is aborted.

const ERROR_NAME = "PyTorchMissing"; // Raised in lecture_utils/support/pytorch.py.
const NOTIFICATION_TEXT = "This cell needs PyTorch, so it did not run. It shows its saved output.";

function preserveOutputs(app, panel) {
  const findCell = (id) => panel.content.widgets.find((cell) => cell.model.id === id);
  const savedCells = new Map(
    panel.content.widgets
      .filter(({ model }) => model.type === "code")
      .map(({ model, outputHidden }) => [
        model.id,
        { ...model.toJSON(), trusted: model.trusted, outputHidden },
      ]),
  );
  const pendingRequests = new Map(); // From an execute request's msg_id to its cell's id.
  let failedCellId, notificationId;

  // Run All scrolls to the last cell, far from the one that shows the installation instructions.
  function scrollToFailedCell() {
    const notebook = panel.content,
      index = notebook.widgets.indexOf(findCell(failedCellId));
    if (index < 0 || notebook.activeCellIndex === index || notebook.hasClass("lu-slides")) return;
    notebook.activeCellIndex = index;
    notebook.scrollToItem(index, "center");
  }

  async function restoreOutputs(id, hasError) {
    const cell = findCell(id),
      savedCell = savedCells.get(id);
    if (!savedCell || cell?.model.sharedModel.getSource() !== savedCell.source) return;
    const future = cell.outputArea.future;
    await future?.done.catch(() => {}); // An error output can arrive after the reply.
    if (cell.outputArea.future !== future) return; // The cell has been executed again.
    cell.model.trusted = savedCell.trusted;
    cell.model.outputs.fromJSON(savedCell.outputs);
    cell.outputHidden = savedCell.outputHidden;
    if (!hasError) return scrollToFailedCell();
    if (notificationId)
      app.commands.execute("apputils:dismiss-notification", { id: notificationId });
    notificationId = await app.commands.execute("apputils:notify", {
      message: NOTIFICATION_TEXT,
      type: "info",
      options: { autoClose: 4000 },
    });
  }

  function handleMessage(_, { msg: { header, parent_header, metadata, content } }) {
    if (header.msg_type === "execute_request") pendingRequests.set(header.msg_id, metadata.cellId);
    if (header.msg_type !== "execute_reply") return;
    const id = pendingRequests.get(parent_header.msg_id);
    pendingRequests.delete(parent_header.msg_id);
    if (content.ename === ERROR_NAME) failedCellId ??= id;
    else if (id === failedCellId) failedCellId = content.status === "ok" ? undefined : id;
    else if (failedCellId && content.status !== "ok")
      restoreOutputs(id, content.status === "error");
  }

  const connectToKernel = () =>
    panel.sessionContext.session?.kernel?.anyMessage.connect(handleMessage);
  panel.sessionContext.kernelChanged.connect(connectToKernel);
  connectToKernel();
}

export default {
  id: "lecture-utils:saved",
  autoStart: true,
  activate(app) {
    const createNew = (panel, context) =>
      void context.ready.then(() => preserveOutputs(app, panel));
    app.docRegistry.addWidgetExtension("Notebook", { createNew });
  },
};
