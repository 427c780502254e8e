// Plays a run's replay. The picture is drawn already: each element that changes names a table of
// values for one attribute, and the entry to use at each position of the slider.

const MILLISECONDS_PER_FRAME = 140;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T[]}
 */
function all(selector, kind) {
  const found = [...document.querySelectorAll(`.replay ${selector}`)];
  return found.flatMap((element) => (element instanceof kind ? [element] : []));
}

const tables = all("data", HTMLDataElement).map((table) => ({
  attribute: table.dataset.sets || "",
  values: table.value.split("|"),
}));

const moving = all("[data-play]", SVGElement).map((element) => {
  const [table, ...runs] = (element.dataset.play || "").split(" ");
  const { attribute, values } = tables[Number(table)];
  /** @type {string[]} */
  const byPosition = runs.flatMap((run) => {
    const [entry, times = 1] = run.split("*").map(Number);
    return Array(times).fill(values[entry]);
  });
  return { element, attribute, byPosition };
});

const [controls] = all(".controls", HTMLElement);
const [button] = all(".controls button", HTMLButtonElement);
const [slider] = all("input", HTMLInputElement);
const captions = all(".status", SVGElement);
const last = Number(slider.max);
let shown = last;
let timer = 0;

/** @param {number} position */
function show(position) {
  for (const { element, attribute, byPosition } of moving) {
    const value = byPosition[position];
    if (value === byPosition[shown]) continue;
    if (attribute === "text") element.textContent = value;
    else element.setAttribute(attribute, value);
  }
  shown = position;
  slider.value = String(position);
  slider.setAttribute("aria-valuetext", captions.map((line) => line.textContent).join(". "));
}

function pause() {
  window.clearInterval(timer);
  timer = 0;
  button.textContent = "Play";
}

function playOrPause() {
  if (timer) return pause();
  if (shown === last) show(0);
  button.textContent = "Pause";
  timer = window.setInterval(() => {
    show(shown + 1);
    if (shown === last) pause();
  }, MILLISECONDS_PER_FRAME);
}

/** @param {{ value: string }} control */
function seek(control) {
  pause();
  show(Number(control.value));
}

button.addEventListener("click", playOrPause);
slider.addEventListener("input", () => seek(slider));
slider.addEventListener("keydown", (event) => {
  if (event.key !== " ") return;
  event.preventDefault();
  playOrPause();
});
for (const jump of all(".events button", HTMLButtonElement)) {
  jump.disabled = false;
  jump.addEventListener("click", () => seek(jump));
}
controls.hidden = false;
show(last);
