// JupyterLab loads an extension by calling `init` and `get` on this object, which a bundler
// usually writes. Our plugins import nothing from JupyterLab, so they need no build.
{
  const baseUrl = document.currentScript.src;
  (window._JUPYTERLAB ??= {})["lecture-utils"] = {
    init() {},
    async get() {
      const files = ["slides.js", "newer.js", "dragging.js", "anchors.js", "saved.js"];
      const modules = await Promise.all(files.map((file) => import(new URL(file, baseUrl))));
      return () => modules.map((module) => module.default);
    },
  };
}
