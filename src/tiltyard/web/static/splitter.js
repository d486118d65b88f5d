// The line between the two panes, which can be dragged to make room for a wide table.

const [LEAST, MOST] = [22, 72]; // percent of the width
const KEY_STEP = 4;

export function mountSplitter() {
  const splitter = document.getElementById("splitter");
  const place = (percent) => {
    splitter.ariaValueNow = Math.round(Math.max(LEAST, Math.min(percent, MOST)) * 10) / 10;
    splitter.parentElement.style.setProperty("--split", `${splitter.ariaValueNow}%`);
  };
  splitter.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  });
  splitter.addEventListener("pointermove", ({ pointerId, clientX }) => {
    if (splitter.hasPointerCapture(pointerId)) place((100 * clientX) / innerWidth);
  });
  splitter.addEventListener("keydown", ({ key }) => {
    const way = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (way) place(Number(splitter.ariaValueNow) + way * KEY_STEP);
  });
}
