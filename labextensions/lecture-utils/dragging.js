// Each frame of a drag makes the kernel busy and then idle, and at each change JupyterLab swaps the
// tab's icon and fetches it again. Holding the busy status for the whole drag avoids those fetches.

export default {
  id: "lecture-utils:dragging",
  autoStart: true,
  activate(app) {
    let busyStatus;
    addEventListener(
      "pointerdown",
      ({ target }) => {
        busyStatus?.dispose();
        if (target.closest(".lu-picture, .lu-controls")) busyStatus = app.status?.setBusy();
      },
      true,
    );
    for (const type of ["pointerup", "pointercancel"])
      addEventListener(type, () => busyStatus?.dispose(), true);
  },
};
