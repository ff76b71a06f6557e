// The new version of a lesson that the learner has changed is saved beside it, as NAME_v2.ipynb and
// so on (see lecture_utils/support/copies.py). Opening an older version shows a notification.

const LESSON_PATH_PATTERN = /^((?:.*\/)?(?:\d\d|[A-Z])_[^/]*?)(?:_v(\d+))?\.ipynb$/;

function parsePath(path) {
  const [, name, version = 1] = path.match(LESSON_PATH_PATTERN) ?? [];
  return { path, name, version: +version };
}

async function notifyOfNewerVersion({ commands, serviceManager }, path) {
  const opened = parsePath(path);
  if (!opened.name) return;
  const directory = await serviceManager.contents.get(path.replace(/\/?[^/]*$/, ""));
  const [newest] = directory.content
    .map((file) => parsePath(file.path))
    .filter(({ name, version }) => name === opened.name && version > opened.version)
    .sort((a, b) => b.version - a.version);
  if (!newest) return;
  const callback = () => commands.execute("docmanager:open", { path: newest.path });
  commands.execute("apputils:notify", {
    message: `There is a newer version of this lesson: ${newest.path}. Your work stays here.`,
    type: "info",
    options: { autoClose: 15000, actions: [{ label: "Open it", callback }] },
  });
}

export default {
  id: "lecture-utils:newer",
  autoStart: true,
  activate(app) {
    const createNew = (panel, context) =>
      void context.ready.then(() => notifyOfNewerVersion(app, context.path));
    app.docRegistry.addWidgetExtension("Notebook", { createNew });
  },
};
