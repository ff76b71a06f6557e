// The explorer's view. It sends control positions and displays frames. All other logic is in Python.

const MAX_PENDING_REQUESTS = 8; // Enough concurrent requests to hide the latency of a remote kernel.
const REPLY_TIMEOUT_MS = 3000; // With no reply for this long, show a notice and resend the moves.
const MIN_INTERVAL_MS = 12; // Just under one frame of a 60 Hz display.
const GRAB_RADIUS_PX = 20; // Lets a handle on a panel's edge be grabbed from outside the panel.
const ARROW_DIRECTIONS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

function appendElement(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Pipelines requests, throttled to the kernel's render time so that no queue forms.
// Moves between two requests are merged, and the latest is always sent.
function createPipeline(channel, root, showFrame) {
  const view = Math.random();
  let moves = {},
    hasUnsentMoves = false,
    hasRetried = false;
  let sentCount = 0,
    acknowledgedCount = 0,
    renderMs = 0,
    lastSendTime = 0;
  let flushTimer = 0,
    retryTimer = 0;
  function flush() {
    clearTimeout(flushTimer);
    if (!hasUnsentMoves || sentCount - acknowledgedCount >= MAX_PENDING_REQUESTS) return;
    // The margin over the render time allows for the kernel's message handling.
    const delayMs =
      lastSendTime + Math.max(MIN_INTERVAL_MS, 1.2 * renderMs + 3) - performance.now();
    if (delayMs > 0) return void (flushTimer = setTimeout(flush, delayMs));
    try {
      channel.send({ view, sequence: ++sentCount, moves });
    } catch {
      return root.classList.add("lu-dead"); // The kernel has been shut down.
    }
    hasUnsentMoves = false;
    lastSendTime = performance.now();
    retryTimer ||= setTimeout(retry, REPLY_TIMEOUT_MS);
  }
  function send(change) {
    moves = { ...moves, ...change }; // Kept until acknowledged, in case a request is lost.
    hasUnsentMoves = true;
    hasRetried = false;
    flush();
  }
  function retry() {
    root.classList.add("lu-waiting");
    acknowledgedCount = Math.max(acknowledgedCount, sentCount - MAX_PENDING_REQUESTS + 1);
    retryTimer = 0;
    if (!hasRetried) send({}); // Only once, or requests for a slow frame would accumulate.
    hasRetried = true;
  }
  function receiveFrame(frame) {
    if (frame.view === view) acknowledgedCount = Math.max(acknowledgedCount, frame.sequence);
    const settled = !hasUnsentMoves && sentCount === acknowledgedCount;
    if (settled) moves = {};
    renderMs = frame.render_ms;
    clearTimeout(retryTimer);
    retryTimer = sentCount > acknowledgedCount ? setTimeout(retry, REPLY_TIMEOUT_MS) : 0;
    root.classList.remove("lu-waiting");
    showFrame(frame, settled);
    flush();
  }
  const updateConnectionState = () => root.classList.toggle("lu-dead", !channel.comm_live);
  channel.on("msg:custom", receiveFrame).on("comm_live_update", updateConnectionState);
  return {
    send,
    isReady: () => !hasUnsentMoves,
    stop() {
      channel.off("msg:custom", receiveFrame).off("comm_live_update", updateConnectionState);
      clearTimeout(flushTimer);
      clearTimeout(retryTimer);
    },
  };
}

function addSlider(row, control, sendMove, pipeline) {
  const lastIndex = control.texts.length - 1;
  const input = appendElement(row, "input", {
    type: "range",
    min: 0,
    max: lastIndex,
    ariaLabel: control.label,
  });
  const output = appendElement(row, "span", { className: "lu-value" });
  output.style.width = `${Math.max(...control.texts.map((text) => text.length)) + 0.5}ch`;
  const setPosition = (index) => {
    input.value = index;
    output.textContent = input.ariaValueText = control.texts[input.value];
  };
  const selectIndex = (index) => {
    setPosition(index);
    sendMove(+input.value);
  };
  input.oninput = () => selectIndex(input.value);
  if (control.kind === "steps") {
    let playTimer = 0;
    const addButton = (textContent, title, onclick) =>
      appendElement(row, "button", { textContent, title, ariaLabel: title, onclick });
    const pause = () => {
      clearInterval(playTimer);
      playTimer = 0;
      playButton.textContent = "Play";
    };
    const advance = () => {
      if (+input.value === lastIndex || !row.isConnected) pause();
      else if (pipeline.isReady()) selectIndex(+input.value + 1);
    };
    addButton("−1", "One iteration back", () => {
      pause();
      selectIndex(+input.value - 1);
    });
    addButton("+1", "One iteration forward", () => {
      pause();
      selectIndex(+input.value + 1);
    });
    const playButton = addButton("Play", "Play or pause", () => {
      if (playTimer) return pause();
      if (+input.value === lastIndex) selectIndex(0);
      // Playback takes 7 s, unless that needs under 2.5 or over 25 frames a second.
      playTimer = setInterval(advance, Math.min(400, Math.max(40, 7000 / lastIndex)));
      playButton.textContent = "Pause";
    });
    playButton.className = "lu-play";
    input.onpointerdown = pause;
  }
  return setPosition;
}

function addChoice(row, control, sendMove) {
  const setPosition = (index) => buttons.forEach((button, i) => (button.ariaPressed = i === index));
  const buttons = control.texts.map((textContent, i) =>
    appendElement(row, "button", {
      textContent,
      onclick: () => {
        setPosition(i);
        sendMove(i);
      },
    }),
  );
  return setPosition;
}

// An invisible button over the drawn ring, so that the keyboard can reach the point.
function addHandle(picture, control, sendMove, handles) {
  const title = `${control.label}: drag it, or use the arrow keys`;
  const button = appendElement(picture, "button", {
    className: "lu-handle",
    title,
    ariaLabel: title,
  });
  const state = { position: [0, 0], box: control.box, button, sendMove };
  handles.push(state);
  button.onkeydown = (event) => {
    if (!ARROW_DIRECTIONS[event.key]) return;
    event.preventDefault();
    const [left, bottom, right, top] = control.box,
      stepFraction = event.shiftKey ? 0.05 : 0.01;
    const [dx, dy] = ARROW_DIRECTIONS[event.key];
    const [x, y] = state.position;
    state.position = [
      x + dx * stepFraction * (right - left),
      y + dy * stepFraction * (top - bottom),
    ];
    sendMove(state.position);
  };
  return (position) => {
    state.position = position;
    button.style.left = `${100 * position[0]}%`;
    button.style.top = `${100 * (1 - position[1])}%`;
  };
}

// A pointer press anywhere in a panel starts dragging the nearest handle in it.
function enableDragging(picture, handles) {
  let activeHandle = null;
  const getPointerPosition = (event) => {
    const box = picture.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
  };
  const findNearestHandle = ([x, y]) => {
    const getDistance = ({ position }) =>
      Math.hypot((position[0] - x) * picture.clientWidth, (position[1] - y) * picture.clientHeight);
    const isInPanel = ({ box }) => x >= box[0] && y >= box[1] && x <= box[2] && y <= box[3];
    return handles
      .filter((handle) => isInPanel(handle) || getDistance(handle) < GRAB_RADIUS_PX)
      .sort((a, b) => getDistance(a) - getDistance(b))[0];
  };
  picture.onpointerdown = (event) => {
    if (event.button !== 0 || !(activeHandle = findNearestHandle(getPointerPosition(event))))
      return;
    event.preventDefault();
    picture.setPointerCapture(event.pointerId);
    activeHandle.button.focus({ preventScroll: true, focusVisible: false });
    activeHandle.sendMove(getPointerPosition(event));
  };
  picture.onpointermove = (event) => {
    activeHandle?.sendMove(getPointerPosition(event));
    picture.style.cursor = activeHandle
      ? "grabbing"
      : findNearestHandle(getPointerPosition(event))
        ? "grab"
        : "";
  };
  picture.onpointerup = picture.onpointercancel = () => (activeHandle = null);
}

async function render({ model, el }) {
  const scene = model.get("scene");
  const channel = await model.widget_manager.get_model(scene.channel);
  const root = appendElement(el, "div", { className: "lu-explorer" });
  const picture = appendElement(root, "div", { className: "lu-picture" });
  picture.style.aspectRatio = scene.size.join("/");
  appendElement(picture, "img", {
    src: scene.background,
    alt: scene.description,
    draggable: false,
  });
  // The shadow root isolates the SVG's ids and styles from the page and from other explorers.
  const layer = appendElement(picture, "div", { ariaHidden: true }).attachShadow({ mode: "open" });
  appendElement(layer, "style", {
    textContent: "svg { width: 100%; height: 100%; display: block; stroke-linejoin: round }",
  });
  const svgContainer = appendElement(layer, "div", { style: "height: 100%" });
  const readout = appendElement(root, "div", { className: "lu-readout", role: "status" });
  const controlPanel = appendElement(root, "div", { className: "lu-controls" });

  const positionSetters = {},
    handles = [];
  function showFrame(frame, settled) {
    svgContainer.innerHTML = frame.svg;
    readout.textContent = readout.title = frame.readout;
    readout.classList.toggle("lu-failed", frame.failed);
    // While requests are pending, this frame's positions are stale and must not reset the controls.
    if (settled) for (const name in positionSetters) positionSetters[name](frame.positions[name]);
    root.dataset.settled = settled;
    root.dataset.frames = +(root.dataset.frames ?? 0) + 1;
  }
  const pipeline = createPipeline(channel, root, showFrame);
  for (const [name, control] of Object.entries(scene.controls)) {
    const sendMove = (position) => {
      root.dataset.settled = false;
      pipeline.send({ [name]: position });
    };
    if (control.kind === "handle") {
      positionSetters[name] = addHandle(picture, control, sendMove, handles);
    } else {
      const row = appendElement(controlPanel, "div", {
        className: `lu-${control.kind}`,
        role: "group",
        ariaLabel: control.label,
      });
      appendElement(row, "span", { textContent: control.label });
      positionSetters[name] = (control.kind === "choice" ? addChoice : addSlider)(
        row,
        control,
        sendMove,
        pipeline,
      );
    }
  }
  enableDragging(picture, handles);
  // Arrow keys belong to the control that has the focus: Jupyter matches no shortcut on an element
  // with this attribute. Notebook 7 looks for it before the key reaches the control.
  const suppressShortcuts = ({ key, target }) =>
    root.contains(target) &&
    target.toggleAttribute("data-lm-suppress-shortcuts", key in ARROW_DIRECTIONS);
  addEventListener("keydown", suppressShortcuts, true);
  showFrame(scene.frame, true);
  pipeline.send({}); // After a page reload, this fetches the kernel's current state.
  return () => {
    pipeline.stop();
    removeEventListener("keydown", suppressShortcuts, true);
  };
}

export default { render };
