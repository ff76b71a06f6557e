"""A file picker that checks the size in the browser, as a large message closes the websocket."""

import anywidget
import traitlets


class Upload(anywidget.AnyWidget):
    """Sends a message {"name": ...} with the file's bytes, or with none if it is over the limit."""

    # Jupyter's server drops the kernel's connection at a message of 10 MiB.
    limit = traitlets.Int(8_000_000).tag(sync=True)
    _esm = """
    function render({ model, el }) {
      // A visible file input would keep showing the name of a rejected file.
      const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
      const button = document.createElement("button");
      button.className = "jupyter-widgets jupyter-button widget-button";
      button.textContent = "Choose a file";
      button.onclick = () => input.click();
      input.onchange = async () => {
        const [file] = input.files;
        if (!file) return;
        const buffers = file.size > model.get("limit") ? [] : [await file.arrayBuffer()];
        model.send({ name: file.name }, undefined, buffers);
        input.value = ""; // Otherwise choosing the same file again fires no change event.
      };
      el.append(button, input);
    }
    export default { render };
    """
